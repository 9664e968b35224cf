package security_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

func TestProfileCommands(t *testing.T) {
	cluster, topic := startFake(t, event, nil)
	path := filepath.Join(t.TempDir(), "ktrawl", "config.yaml")
	user := with().and("KTRAWL_CONFIG=" + path)
	expect(t, user.run(t, "profile", "list"), 0, "no profiles yet")
	expect(t, user.run(t, "profile", "add", "down", "-b", closedPort(t), "--max-bytes", "1GiB"), 0, "as the default")
	expect(t, user.run(t, "profile", "import", "prod", pki.File(t, "bootstrap.servers="+cluster.Address()), "--read-only", "--color", "red"), 0, "profile use prod")
	expect(t, user.run(t, "history", topic, "--retries", "1"), 1, "refused")
	expect(t, user.run(t, "history", topic, "--profile", "prod"), 0, "it-arrived")

	expect(t, user.run(t, "profile", "use", "prod"), 0)
	user.reads(t, topic)
	expect(t, user.run(t, "profile", "list"), 0, "down", cluster.Brokers[0], "default, read-only")
	expect(t, user.run(t, "profile", "show"), 0, "color: red", cluster.Brokers[0])
	expect(t, user.run(t, "batch", topic, "--from-beginning", "--group", "g"), 1, "read-only")

	before := readFile(t, path)
	expect(t, user.run(t, "profile", "add", "prod", "-b", "other"), 1, "--replace")
	expect(t, user.run(t, "profile", "add", "empty"), 2, "--brokers")
	expect(t, user.run(t, "profile", "add", "big", "-b", "a", "--max-bytes", "lots"), 2, "--max-bytes")
	expect(t, user.run(t, "profile", "import", "kerberos", pki.File(t, "security.protocol=SASL_SSL\nsasl.mechanism=GSSAPI")), 1, "GSSAPI")
	expect(t, user.run(t, "profile", "add", "pink", "-b", "a", "--color", "reed"), 2, "--color")
	expect(t, user.run(t, "profile", "use", "prdo"), 1, "down, prod")
	expect(t, user.run(t, "profile", "rename"), 2, "add, import")
	expect(t, user.run(t, "profile", "use"), 2, "use NAME")
	if readFile(t, path) != before {
		t.Error("a failed command changed the file")
	}
	expect(t, user.run(t, "profile", "remove", "prod"), 0)
	expect(t, user.run(t, "profile", "show"), 2, "no default")
}

func TestProfileSettingsReachTheEngine(t *testing.T) {
	cluster, topic := startFake(t, `{"type":"ping","sort":"by-profile","card":"4111","email":"a@example.com"}`, nil)
	profile := func(settings string) client {
		return with().and("KTRAWL_CONFIG=" + pki.File(t, "version: 1\ndefault: a\nprofiles:\n  a:\n    brokers: "+cluster.Address()+"\n    "+settings))
	}
	result := profile("redact: $.card\n    topics: {test-*: {type_from: $.sort, redact: $.email}}").run(t, "history", topic)
	expect(t, result, 0, `"messageType":"by-profile"`)
	if strings.Contains(result.Stdout, `"4111"`) || strings.Contains(result.Stdout, "example.com") {
		t.Errorf("not redacted: %s", result)
	}
	expect(t, profile("readonly: true").run(t, "history", topic), 1, "line 6", `"readonly"`)
	expect(t, profile("topics: {'test-[': {redact: $.card}}").run(t, "history", topic), 1, "glob")
	expect(t, profile("redact: card[").run(t, "history", topic), 2, "card[")
	expect(t, profile("max_bytes: lots").run(t, "history", topic), 1, "max_bytes")
}
