package decode

import (
	"encoding/binary"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

const (
	orderAvro = `{"type":"record","name":"Order","namespace":"shop","fields":[{"name":"id","type":"long"},{"name":"status","type":["null","string"]}]}`
	eventAvro = `{"type":"record","name":"Event","fields":[{"name":"email","type":"string"},{"name":"kind","type":["null","string"]}]}`
	payProto  = `syntax = "proto3"; package pay; message Payment { bool paid = 1; message Card {} message Refund { int64 cents = 1; } } message Note { string type = 1; }`
	userJSON  = `{"title":"User","type":"object","properties":{"age":{"type":"integer","minimum":0}},"required":["age"]}`
)

// The ids that newFixture gives those schemas.
const (
	orderID = iota + 1
	eventID
	payID
	userID
)

// fixture is a registry server with a client of it.
type fixture struct {
	*srfake.Registry
	client   *Registry
	requests atomic.Int32
}

func newFixture(t testing.TB, options ...srfake.Option) *fixture {
	t.Helper()
	f := &fixture{Registry: srfake.New(options...)}
	t.Cleanup(f.Close)
	f.Intercept(func(http.ResponseWriter, *http.Request) bool { f.requests.Add(1); return false })
	f.SeedSchema("order", 1, orderID, sr.Schema{Schema: orderAvro})
	f.SeedSchema("event", 1, eventID, sr.Schema{Schema: eventAvro})
	f.SeedSchema("pay", 1, payID, sr.Schema{Schema: payProto, Type: sr.TypeProtobuf})
	f.SeedSchema("user", 1, userID, sr.Schema{Schema: userJSON, Type: sr.TypeJSON})
	f.client = connect(t, f.URL())
	return f
}

func connect(t testing.TB, url string) *Registry {
	t.Helper()
	client, err := NewRegistry(RegistryConfig{URL: url, Attempts: 2})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func newView(t testing.TB, opts Options, registry *Registry) *View {
	t.Helper()
	decoder, err := New(opts, registry)
	if err != nil {
		t.Fatal(err)
	}
	return decoder.NewView(t.Context())
}

func framed(id int, body string) string { return string(appendPrefix(nil, id)) + body }

func bigEndian(value int64) string { return string(binary.BigEndian.AppendUint64(nil, uint64(value))) }

// valued makes a record from a value and pairs of header names and values.
func valued(value string, headers ...string) *record.Record {
	r := &record.Record{Value: []byte(value)}
	for i := 0; i < len(headers); i += 2 {
		r.Headers = r.Headers.Append(headers[i], []byte(headers[i+1]))
	}
	return r
}

func keyed(key, value string) *record.Record {
	return &record.Record{Key: []byte(key), Value: []byte(value)}
}

// read decodes a record, and checks that the order of asking changes nothing.
func read(t testing.TB, v *View, r *record.Record) *Message {
	t.Helper()
	v.Reset(r)
	first := v.Keep()
	v.Reset(r)
	typeFirst := string(v.Type())
	second := v.Keep()
	shaping := v.decoder.NewView(v.ctx)
	shaping.Reset(r)
	shaping.Type()
	shape := shaping.Shape()
	third := shaping.Keep()
	shaping.Reset(r)
	if typeFirst != first.Type || string(shaping.Type()) != first.Type || shaping.Shape() != shape {
		t.Errorf("%q: the type is %q when built, and %q or %q when not", r.Value, first.Type, typeFirst, shaping.Type())
	}
	for _, other := range []*Message{second, third} {
		if a, b := first.DecodedValue, other.DecodedValue; a.Kind != b.Kind || string(a.Data) != string(b.Data) || a.DecodeError != b.DecodeError {
			t.Errorf("%q: decoded as %+v and as %+v", r.Value, a, b)
		}
	}
	return first
}
