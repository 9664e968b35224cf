// Package serializers_test checks registry formats from the outside: through the
// commands, and against Confluent's own Python client when KTRAWL_TEST_PYTHON
// names an interpreter that has the packages in requirements.txt.
package serializers_test

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// samples holds the canonical form of each value in samples.py, by subject.
var samples = map[string]struct{ messageType, message, json string }{
	"order": {"shop.Order", "", `{"id":9007199254740993,"status":"PAID","total":-12.34,"placed":"2022-01-01T00:00:00.123Z",` +
		`"due":"2022-02-28","slot":"14:05:00.000250","token":"00112233-4455-6677-8899-aabbccddeeff",` +
		`"buyer":{"who":"花子","country":"JP"},"weights":[0.1,2.5],"flags":{"gift":true},"blob":"/wA="}`},
	"blob": {decode.Unknown, "", `"YWJj"`},
	"user": {"user_created", "", `{"type":"user_created","age":41,"id":9007199254740993}`},
	"payment": {"pay.Payment", "", `{"payment_id":18446744073709551615,"paid":false,"state":"DONE","card":{"last4":"4242"},` +
		`"at":"2022-01-01T00:00:00.123Z","amount":{"currency_code":"EUR","units":3,"nanos":0},"deltas":[-1,300]}`},
	"refund": {"pay.Dispute.Refund", "Refund", `{"cents":-5}`},
}

func TestConfluentSerializers(t *testing.T) {
	python := os.Getenv("KTRAWL_TEST_PYTHON")
	if python == "" {
		t.Skip("set KTRAWL_TEST_PYTHON to an interpreter with the packages in requirements.txt")
	}
	cluster, server := kafkatest.Start(t), srfake.New()
	defer server.Close()
	registry, err := decode.NewRegistry(decode.RegistryConfig{URL: server.URL()})
	if err != nil {
		t.Fatal(err)
	}
	witness := func(t *testing.T, action, topic string) {
		command := exec.CommandContext(t.Context(), python, "-B", "witness.py", action, cluster.Address(), server.URL(), topic)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("witness.py %s: %v\n%s", action, err, output)
		}
	}
	written, encoded := cluster.Topic(t, 1), cluster.Topic(t, 1)
	witness(t, "write", written)

	t.Run("ktrawl reads what they write", func(t *testing.T) {
		checkDecoding(t, registry, consume(t, cluster, written, 2*len(samples)))
	})
	t.Run("they read what ktrawl writes", func(t *testing.T) {
		cluster.Produce(t, encoded, encodeSamples(t, registry)...)
		witness(t, "read", encoded)
	})
}

func consume(t *testing.T, cluster *kafkatest.Cluster, topic string, count int) (records []record.Record) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for client := cluster.Client(t, kgo.ConsumeTopics(topic)); len(records) < count; {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			t.Fatalf("after %d of %d records: %v", len(records), count, err)
		}
		for _, fetched := range fetches.Records() {
			r := record.Record{Key: fetched.Key, Value: fetched.Value}
			for _, header := range fetched.Headers {
				r.Headers = r.Headers.Append(header.Key, header.Value)
			}
			records = append(records, r)
		}
	}
	return records
}

func checkDecoding(t *testing.T, registry *decode.Registry, records []record.Record) {
	decoder, err := decode.New(decode.Options{Validate: true}, registry)
	if err != nil {
		t.Fatal(err)
	}
	view := decoder.NewView(t.Context())
	for i, r := range records {
		subject, _ := r.Headers.Last("subject")
		want, byHeader := samples[string(subject)], i%2 == 1
		view.Reset(&r)
		message := view.Borrow()
		if message.Type != want.messageType {
			t.Errorf("%s: type %q, want %q", subject, message.Type, want.messageType)
		}
		for _, got := range []decode.Payload{message.DecodedKey, message.DecodedValue} {
			if string(got.Data) != want.json || got.Violation != "" || got.Schema == nil || (got.Schema.GUID != "") != byHeader {
				t.Errorf("%s, id in a header %v: %s%s\n got %q\nwant %q", subject, byHeader, got.DecodeError, got.Violation, got.Data, want.json)
			}
		}
	}
}

func encodeSamples(t *testing.T, registry *decode.Registry) (records []*kgo.Record) {
	for subject, sample := range samples {
		encoder, err := registry.Encoder(t.Context(), subject, 0, sample.message)
		if err != nil {
			t.Fatal(err)
		}
		value, err := encoder.Append(nil, []byte(sample.json))
		if err != nil {
			t.Fatalf("%s: %v", subject, err)
		}
		records = append(records, &kgo.Record{Value: value, Headers: []kgo.RecordHeader{{Key: "subject", Value: []byte(subject)}}})
	}
	return records
}
