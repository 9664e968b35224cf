package send_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

const (
	orderSchema   = `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"}]}`
	refundSchema  = `{"type":"record","name":"Refund","fields":[{"name":"cents","type":"long"}]}`
	paymentSchema = `syntax = "proto3"; package pay; message Payment { int64 id = 1; } message Refund { string why = 1; }`
	userSchema    = `{"type":"object","required":["name"]}`
)

// withRegistry gives the shell a registry, and fails the test if anything but a read reaches it.
func (s *shell) withRegistry() *srfake.Registry {
	server := srfake.New()
	s.t.Cleanup(server.Close)
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet {
			s.t.Errorf("the registry got %s %s", r.Method, r.URL)
		}
		return false
	})
	s.env["KTRAWL_REGISTRY"] = server.URL()
	return server
}

func TestSubjectEncodesEachFormat(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	topic, registry := s.Topic(t, 1), s.withRegistry()
	registry.SeedSchema("order", 1, 1, sr.Schema{Schema: orderSchema})
	registry.SeedSchema("order", 2, 2, sr.Schema{Schema: refundSchema})
	registry.SeedSchema("payment", 1, 3, sr.Schema{Schema: paymentSchema, Type: sr.TypeProtobuf})
	registry.SeedSchema("user", 1, 4, sr.Schema{Schema: userSchema, Type: sr.TypeJSON})

	s.run("send", topic, "--subject", "order", "--file", s.file("{\"cents\":1}\n{\"cents\":\"x\"}\n")).want(1, "line 2", "cents", "nothing was written")
	s.pipe(`{}`, "send", topic, "--subject", "user").want(1, "line 1", "name")
	s.pipe(`{}`, "send", topic, "--subject", "nobody").want(1, `no subject "nobody"`)
	s.pipe(`{}`, "send", topic, "--subject", "payment", "--message", "Other").want(1, "pay.Refund")
	s.pipe(`{"name":1}`, "send", topic, "--subject", "user", "--key-subject", "order", "--key", "k").want(1, "the key")

	s.pipe(`{"cents":-1}`, "send", topic, "--subject", "order", "--key-subject", "order", "--key", `{"cents":2}`).want(0)
	s.pipe(`{"id":1}`, "send", topic, "--subject", "order", "--subject-version", "1").want(0)
	s.pipe(`{"why":"x"}`, "send", topic, "--subject", "payment", "--message", "Refund").want(0)
	s.pipe(`{ "name": "é" }`, "send", topic, "--subject", "user").want(0)
	s.holds(topic, "\x00\x00\x00\x00\x02\x01", "\x00\x00\x00\x00\x01\x02", "\x00\x00\x00\x00\x03\x02\x02\x0a\x01x", "\x00\x00\x00\x00\x04{\"name\":\"é\"}")
	if key := s.stored(topic)[0].Key; string(key) != "\x00\x00\x00\x00\x02\x04" {
		t.Errorf("the key is %q", key)
	}
}

func TestConfluentReadsWhatSubjectWrote(t *testing.T) {
	python := os.Getenv("KTRAWL_TEST_PYTHON")
	if python == "" {
		t.Skip("set KTRAWL_TEST_PYTHON to an interpreter with the packages in test/serializers/requirements.txt")
	}
	s, registry := newShell(t, kafkatest.Start(t)), srfake.New()
	defer registry.Close()
	s.env["KTRAWL_REGISTRY"] = registry.URL()
	witness := func(action, topic string) {
		script := filepath.Join(kafkatest.Root(), "test", "serializers", "witness.py")
		if output, err := exec.CommandContext(t.Context(), python, "-B", script, action, s.Address(), registry.URL(), topic).CombinedOutput(); err != nil {
			t.Fatalf("witness.py %s: %v\n%s", action, err, output)
		}
	}
	theirs, ours := s.Topic(t, 1), s.Topic(t, 1)
	witness("write", theirs)
	for subject, flags := range map[string][]string{"order": nil, "blob": nil, "user": nil, "payment": nil, "refund": {"--message", "Refund"}} {
		var shown struct{ Value json.RawMessage }
		if err := json.Unmarshal([]byte(s.run("search", theirs, "-n", "1", "--header", "subject="+subject).want(0).Stdout), &shown); err != nil {
			t.Fatal(err)
		}
		s.pipe(string(shown.Value), append([]string{"send", ours, "--subject", subject, "--header", "subject=" + subject}, flags...)...).want(0)
	}
	witness("read", ours)
}

func otherCluster(t *testing.T) *shell {
	return newShell(t, kafkatest.StartFake(t, kfake.ClusterID("other")))
}

func TestSchemaIDsAcrossClusters(t *testing.T) {
	const order, longKey = "\x00\x00\x00\x00\x07\x02", "\x00\x00\x01\x7e\x12\x34\x56\x78"
	source, target := otherCluster(t), newShell(t, kafkatest.Start(t))
	from, to := source.Topic(t, 1), target.Topic(t, 1)
	source.Produce(t, from, &kgo.Record{Value: []byte("plain")}, &kgo.Record{Key: []byte(longKey), Value: []byte(order)},
		&kgo.Record{Key: []byte(order), Value: []byte("\x04"), Headers: []kgo.RecordHeader{{Key: "a"}, {Key: "__value_schema_id", Value: []byte(order[:5])}}})
	blind := source.file(source.dump(from))
	source.withRegistry().SeedSchema("orders-value", 1, 7, sr.Schema{Schema: orderSchema})
	replay := []string{"send", to, "--dump", "--file", source.file(source.dump(from))}
	mapped := slices.Concat(replay, []string{"--schema-ids", "map"})

	target.run(replay...).want(1, "line 2", "schema 7", "set --registry", "--schema-ids keep", "nothing was written")
	registry := target.withRegistry()
	target.run("send", to, "--dump", "--file", blind).want(1, "line 2", "make it again with --registry")
	target.run(replay...).want(1, "no such id", "--schema-ids map")
	registry.SeedSchema("refunds-value", 1, 7, sr.Schema{Schema: refundSchema})
	target.run(replay...).want(1, "a different schema", "nothing was written")
	target.run(mapped...).want(1, "register it first")
	target.holds(to)

	registry.SeedSchema("elsewhere", 1, 9, sr.Schema{Schema: orderSchema})
	registry.SeedSchema("elsewhere", 3, 7, sr.Schema{Schema: refundSchema})
	target.run(mapped...).want(0)
	target.holds(to, "plain", "\x00\x00\x00\x00\x09\x02", "\x04")
	got, want := target.stored(to), &kgo.Record{Key: []byte("\x00\x00\x00\x00\x09\x02"), Value: []byte("\x04"),
		Headers: []kgo.RecordHeader{{Key: "a"}, {Key: "__value_schema_id", Value: []byte("\x00\x00\x00\x00\x09")}}}
	if string(got[1].Key) != longKey || content(got[2]) != content(want) {
		t.Errorf("mapped to %s and %s", content(got[1]), content(got[2]))
	}

	replay[1] = target.Topic(t, 1)
	target.run(append(replay, "--schema-ids", "keep")...).want(0)
	target.withRegistry().SeedSchema("orders-value", 1, 7, sr.Schema{Schema: orderSchema})
	target.run(replay...).want(0)
	target.holds(replay[1], "plain", order, "\x04", "plain", order, "\x04")
	source.run("send", from, "--dump", "--file", blind).want(0, "sent 3 ")
}

func TestSameTextWithOtherReferencesIsRefused(t *testing.T) {
	const outer = `{"type":"record","name":"Outer","fields":[{"name":"order","type":"Order"}]}`
	source, target := otherCluster(t), newShell(t, kafkatest.Start(t))
	seed := func(s *shell, inner string) {
		registry := s.withRegistry()
		registry.SeedSchema("inner", 1, 1, sr.Schema{Schema: inner})
		registry.SeedSchema("outer", 1, 2, sr.Schema{Schema: outer, References: []sr.SchemaReference{{Name: "Order", Subject: "inner", Version: 1}}})
	}
	from, to := source.Topic(t, 1), target.Topic(t, 1)
	seed(source, orderSchema)
	source.pipe(`{"order":{"id":5}}`, "send", from, "--subject", "outer").want(0)
	// The same bytes fit this one, and mean something else.
	seed(target, strings.Replace(orderSchema, `"id"`, `"cents"`, 1))
	target.pipe(source.dump(from), "send", to, "--dump").want(1, "line 1", "nothing was written")
	target.pipe(source.dump(from), "send", to, "--dump", "--schema-ids", "map").want(1, "register it first")
	seed(target, orderSchema)
	target.pipe(source.dump(from), "send", to, "--dump").want(0)
}
