package send_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

func (s *shell) open(options kafkaops.Options) *kafkaops.Cluster {
	s.t.Helper()
	options.Broker, options.Registry.URL = broker.Config{Brokers: s.Brokers}, s.env["KTRAWL_REGISTRY"]
	cluster, err := kafkaops.Open(options)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(cluster.Close)
	return cluster
}

func (s *shell) message(cluster *kafkaops.Cluster, topic string, offset int) *decode.Message {
	s.t.Helper()
	m, err := cluster.NextMessage(s.t.Context(), topic, 0, int64(offset), false, decode.Options{})
	if err != nil || m == nil {
		s.t.Fatalf("offset %d: %v", offset, err)
	}
	return m
}

func TestResendKeepsLogOrder(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	source, target, cluster := s.Topic(t, 1), s.Topic(t, 1), s.open(kafkaops.Options{})
	s.ProduceValues(t, source, `{ "a": 1 }`, "b")
	marked := []*decode.Message{s.message(cluster, source, 1), s.message(cluster, source, 0)}
	if _, err := s.open(kafkaops.Options{ReadOnly: true}).Resend(t.Context(), target, marked); !errors.Is(err, kafkaops.ErrReadOnly) {
		t.Errorf("a read-only cluster answered %v", err)
	}
	if result, err := cluster.Resend(t.Context(), target, marked); err != nil || result.Sent != 2 {
		t.Fatalf("%+v, %v", result, err)
	}
	s.holds(target, `{ "a": 1 }`, "b")
}

func TestEdited(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	topic, registry := s.Topic(t, 1), s.withRegistry()
	registry.SeedSchema("order", 1, 1, sr.Schema{Schema: orderSchema})
	registry.SeedSchema("order", 2, 2, sr.Schema{Schema: refundSchema})
	registry.SeedSchema("payment", 1, 3, sr.Schema{Schema: paymentSchema, Type: sr.TypeProtobuf})
	cluster := s.open(kafkaops.Options{})
	for offset, c := range []struct{ stored, header, edit, want, refusal string }{
		{stored: `{ "n": 1, "s": "é" }`, edit: "\ufeff{\r\n  \"n\": 9007199254740993\r\n}\r\n", want: `{"n":9007199254740993}`},
		{stored: `{"n":1}`, edit: `{"n":`, refusal: "not JSON"},
		{stored: "text", edit: "other text\n", want: "other text"},
		{stored: "\xff\xfe", edit: "x", refusal: "can be edited"},
		{stored: "\x00\x00\x00\x00\x01\x02", edit: "{\n\"id\": 2\n}", want: "\x00\x00\x00\x00\x01\x04"},
		{stored: "\x00\x00\x00\x00\x01\x02", edit: `{"id":"two"}`, refusal: "id"},
		{stored: "\x00\x00\x00\x00\x03\x02\x02\x0a\x01x", edit: `{"why":"y"}`, want: "\x00\x00\x00\x00\x03\x02\x02\x0a\x01y"},
		{stored: "\x0a\x01x", header: "\x00\x00\x00\x00\x03\x02\x02", edit: `{"why":"y"}`, want: "\x0a\x01y"},
	} {
		stored := &kgo.Record{Key: []byte("k"), Value: []byte(c.stored)}
		if c.header != "" {
			stored.Headers = []kgo.RecordHeader{{Key: decode.ValueSchemaHeader, Value: []byte(c.header)}}
		}
		s.Produce(t, topic, stored)
		original := s.message(cluster, topic, offset)
		edited, err := cluster.Edited(t.Context(), original, []byte(c.edit))
		switch {
		case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)), c.refusal == "" && err != nil:
			t.Errorf("%q edited to %q: %v", c.stored, c.edit, err)
		case err == nil && (string(edited.Value) != c.want || string(edited.Key) != "k" || edited.DecodedValue.DecodeError != "" || string(original.Value) != c.stored):
			t.Errorf("%q edited to %q is %q", c.stored, c.edit, edited.Value)
		}
	}
	masking := s.open(kafkaops.Options{Redact: []string{"$.n"}})
	if _, err := masking.Edited(t.Context(), s.message(masking, topic, 0), []byte(`{}`)); err == nil {
		t.Error("a message with masked fields was edited")
	}
}
