package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

// withoutBrokers leaves the choice of cluster to the profiles, and returns the address that it took away.
func (k *fakeKafka) withoutBrokers() string {
	address := k.env["KTRAWL_BROKERS"]
	delete(k.env, "KTRAWL_BROKERS")
	return address
}

func TestProfileCommands(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"type":"ping"}`)
	address := k.withoutBrokers()
	k.run(0, "profile", "list").says("no profiles yet")
	k.run(0, "profile", "add", "down", "-b", "no..such.host", "--max-bytes", "1GiB").says("as the default")
	k.run(0, "profile", "import", "prod", pki.File(t, "bootstrap.servers="+address), "--read-only", "--color", "red").says("profile use prod", "keep that file")
	k.run(1, "history", "one", "--retries", "1").says("does not resolve")
	k.run(0, "history", "one", "--profile", "prod").prints("ping")

	k.run(0, "profile", "use", "prod")
	k.run(0, "history", "one").prints("ping")
	k.run(0, "profile", "list", "-o", "table").prints("down", "no..such.host", "prod", address, "default, read-only")
	k.run(0, "profile").prints(`{"name":"prod","brokers":["` + address + `"],"default":true,"readOnly":true}]`)
	k.run(0, "profile", "list", "-o", "csv").prints("down,no..such.host,,false,false,")
	k.run(0, "profile", "list", "-o", "raw").printsOnly("down\nprod\n")
	k.run(0, "profile", "show").prints(address, "color: red")
	k.run(0, "__complete", "profile", "use", "").prints("down\nprod\n")
	k.run(1, "batch", "one", "--from-beginning", "--group", "g").says("read-only")

	k.run(0, "profile", "remove", "prod")
	k.run(2, "profile", "show").says("no default")
}

func TestFailedProfileCommandsChangeNothing(t *testing.T) {
	sh := newShell(t, "no..such.host")
	sh.run(0, "profile", "add", "prod", "-b", "a", "--username", "u", "--tls", "--password-env", "SECRET")
	sh.run(1, "profile", "add", "prod", "-b", "other").says("--replace")
	sh.run(2, "profile", "add", "empty").says("--brokers")
	sh.run(2, "profile", "add", "big", "-b", "a", "--max-bytes", "lots").says("--max-bytes")
	sh.run(2, "profile", "add", "pink", "-b", "a", "--color", "reed").says("--color")
	sh.run(2, "profile", "add", "leak", "-b", "a", "--registry", "http://u:hunter2@r").hides("hunter2")
	sh.run(1, "profile", "import", "kerberos", pki.File(t, "security.protocol=SASL_SSL\nsasl.mechanism=GSSAPI")).says("GSSAPI")
	sh.run(1, "profile", "use", "prdo").says("has prod")
	sh.run(2, "profile", "rename").says("add, import")
	sh.run(2, "profile", "use").says("use NAME")
	const want = "version: 1 default: prod profiles: prod: brokers: - a tls: enabled: true sasl: username: u password: env: SECRET"
	if text, err := os.ReadFile(sh.env["KTRAWL_CONFIG"]); strings.Join(strings.Fields(string(text)), " ") != want {
		t.Errorf("the file holds %s (%v)", text, err)
	}
}

func TestProfileSettingsReachTheEngine(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"type":"ping","sort":"by-profile","card":"visa-4111","email":"a@example.com"}`)
	address := k.withoutBrokers()
	history := func(code int, settings string) *job {
		k.env["KTRAWL_CONFIG"] = pki.File(t, "version: 1\ndefault: a\nprofiles:\n  a:\n    brokers: "+address+"\n    "+settings)
		return k.run(code, "history", "one")
	}
	history(0, "redact: $.card\n    topics: {o*: {type_from: $.sort, redact: $.email}}").prints(`"messageType":"by-profile"`).hides("visa", "example.com")
	history(1, "readonly: true").says("line 6", `"readonly"`)
	history(1, "topics: {'o[': {redact: $.card}}").says("glob")
	history(2, "redact: card[").says("card[")
	k.produceValues(strings.Repeat("x", 100))
	history(1, "max_bytes: 1").says("--max-bytes")
	k.run(0, "history", "one", "--max-bytes", "0")
	history(1, "max_bytes: lots").says("max_bytes")
}
