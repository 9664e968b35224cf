package serializers_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

// mixedTopic holds one paid order in each format, and one that is cut short.
func mixedTopic(t *testing.T) (cluster *kafkatest.Cluster, topic, registry string) {
	server := srfake.New()
	t.Cleanup(server.Close)
	server.SeedSchema("a", 1, 1, sr.Schema{Schema: `{"type":"record","name":"FromAvro","fields":[{"name":"status","type":["null","string"]}]}`})
	server.SeedSchema("p", 1, 2, sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; message FromProtobuf { string status = 1; bool late = 2; }`})
	server.SeedSchema("j", 1, 3, sr.Schema{Type: sr.TypeJSON, Schema: `{"required":["id"]}`})
	cluster = kafkatest.Start(t)
	topic = cluster.Topic(t, 1)
	const prefix = "\x00\x00\x00\x00"
	cluster.ProduceValues(t, topic, prefix+"\x01\x02\x08PA", prefix+"\x01\x02\x08PAID", prefix+"\x02\x00\x0a\x04PAID",
		prefix+"\x03"+`{"type":"FromSchema","status":"PAID"}`, `{"type":"FromPlain","status":"PAID"}`)
	return cluster, topic, server.URL()
}

func expect(t *testing.T, result kafkatest.Result, code int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if result.Code != code || !strings.Contains(result.Stdout+result.Stderr, text) {
			t.Errorf("want exit %d and %q: %v", code, text, result)
		}
	}
}

func TestCommandsOnAMixedTopic(t *testing.T) {
	cluster, topic, registry := mixedTopic(t)
	run := func(command string, args ...string) kafkatest.Result {
		return cluster.Ktrawl(t, append([]string{command, topic, "--registry", registry, "--from-beginning"}, args...)...)
	}
	everyFormat := []string{"FromAvro", "FromProtobuf", "FromSchema", "FromPlain"}
	expect(t, run("history"), 0, append(everyFormat, "decodeError", "the data ends early")...)
	expect(t, run("batch", "-n", "4", "--path", "$.status", "--equals", "PAID", "--validate"), 0, append(everyFormat, "required")...)
	expect(t, run("wait", "--path", "$.late", "--equals", "false"), 0, `"name":"FromProtobuf"`)
	expect(t, cluster.Ktrawl(t, "history", topic), 0, "--registry")
}

func TestABrokenRegistryIsNeitherEmptyNorATimeout(t *testing.T) {
	cluster, topic, _ := mixedTopic(t)
	for want, answer := range map[string]http.HandlerFunc{
		"refused the login": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"did not answer":    func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		server := httptest.NewServer(answer)
		t.Cleanup(server.Close)
		for _, command := range []string{"history", "search", "wait", "batch"} {
			t.Run(command+" "+want, func(t *testing.T) {
				t.Parallel()
				result := cluster.Ktrawl(t, command, topic, "--registry", server.URL, "--from-beginning", "--types", "FromAvro", "--timeout", "3s")
				expect(t, result, 1, want)
			})
		}
	}
}
