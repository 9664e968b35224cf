package decode

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

func (f *fixture) guidHeader(subject string) string {
	schema, _ := f.GetSchema(subject, 1)
	guid, _ := jsontext.ParseUUID(schema.GUID)
	return "\x01" + string(guid)
}

func TestFramedValues(t *testing.T) {
	f := newFixture(t)
	v := newView(t, Options{}, f.client)
	for _, c := range []struct {
		record     *record.Record
		json, name string
	}{
		{valued(framed(orderID, "\x02\x02\x08PAID")), `{"id":1,"status":"PAID"}`, "avro shop.Order"},
		{valued(framed(payID, "\x00")), `{"paid":false}`, "protobuf pay.Payment"},
		{valued(framed(payID, "\x02\x00\x08\x01")), `{"paid":true}`, "protobuf pay.Payment"},
		{valued(framed(payID, "\x04\x00\x02\x08\x05")), `{"cents":5}`, "protobuf pay.Payment.Refund"},
		{valued(framed(userID, `{ "age": 1 }`)), `{"age":1}`, "json User"},
		{valued("\x02\x00", ValueSchemaHeader, f.guidHeader("order")), `{"id":1,"status":null}`, "avro shop.Order"},
		{valued("\x00\x02\x06abc", ValueSchemaHeader, f.guidHeader("order")), `{"id":0,"status":"abc"}`, "avro shop.Order"},
		{valued("", ValueSchemaHeader, f.guidHeader("pay")+"\x04\x00\x02"), `{"cents":0}`, "protobuf pay.Payment.Refund"},
		{valued(`{}`, ValueSchemaHeader, framed(userID, "")), `{}`, "json User"},
	} {
		got := read(t, v, c.record).DecodedValue
		ref, found := Framing(c.record, false)
		if string(got.Data) != c.json || got.Schema == nil || got.Schema.Format+" "+got.Schema.Name != c.name ||
			!found || ref != (SchemaRef{got.Schema.ID, got.Schema.GUID}) {
			t.Errorf("%q: %s, %q, %+v, %v", c.record.Value, got.Data, got.DecodeError, got.Schema, ref)
		}
	}
	r := &record.Record{Key: []byte("\x02\x00"), Headers: valued("", KeySchemaHeader, f.guidHeader("order")).Headers}
	if m := read(t, v, r); string(m.DecodedKey.Data) != `{"id":1,"status":null}` || m.Type != Tombstone {
		t.Errorf("a key with a header: %+v", m)
	}
}

func TestOneFieldIsBuiltAlone(t *testing.T) {
	v := newView(t, Options{}, newFixture(t).client)
	for _, c := range []struct{ value, name, want string }{
		{framed(orderID, "\x02\x02\x08PAID"), "status", `{"status":"PAID"}`},
		{framed(orderID, "\x02\x02\x08PAID"), "absent", `{}`},
		{framed(payID, "\x00"), "paid", `{"paid":false}`},
		{framed(payID, "\x00\x10\x01"), "@unknown", `{"@unknown":"EAE="}`},
		{`{"a":1,"b":2}`, "a", `{"a":1,"b":2}`},
	} {
		whole := read(t, v, valued(c.value)).DecodedValue.Data
		v.Reset(valued(c.value))
		if got := string(v.ValueWith(c.name).Data); got != c.want {
			t.Errorf("%s of %q: %s", c.name, c.value, got)
		}
		if got := v.ValueWith("another").Data; string(got) != string(whole) {
			t.Errorf("a second field of %q: %s", c.value, got)
		}
	}
	if v.Reset(valued(framed(orderID, "\x02\x02\x08PA"))); v.ValueWith("id").Kind == JSON || !v.Undecodable() {
		t.Error("a message that is cut short after the field passed for sound")
	}
}

func TestUndecodableValuesStayRaw(t *testing.T) {
	f := newFixture(t)
	f.SeedSchema("broken", 1, 9, sr.Schema{Schema: `message {`, Type: sr.TypeProtobuf})
	v := newView(t, Options{}, f.client)
	for want, r := range map[string]*record.Record{
		"$.status: the data ends early": valued(framed(orderID, "\x02\x02\x08PA")),
		"index 5 is out of range":       valued(framed(payID, "\x02\x0a")),
		"not JSON":                      valued(framed(userID, "{")),
		"no schema with id 77":          valued(framed(77, "x")),
		"no schema with GUID 0101":      valued("x", ValueSchemaHeader, strings.Repeat("\x01", 17)),
		"header is malformed":           valued("x", ValueSchemaHeader, "too short"),
		"schema 9 cannot be compiled":   valued(framed(9, "\x00")),
	} {
		got := read(t, v, r).DecodedValue
		if got.Kind != Binary || string(got.Data) != string(r.Value) || !strings.Contains(got.DecodeError, want) || !v.Undecodable() {
			t.Errorf("want %q: %+v", want, got)
		}
	}
	if err := v.decoder.Trouble(); err != nil {
		t.Errorf("one bad record is not trouble: %v", err)
	}
}

func TestEachIDDecodesByItsOwnReferences(t *testing.T) {
	f := newFixture(t)
	uses := func(name, subject string, version int) []sr.SchemaReference {
		return []sr.SchemaReference{{Name: name, Subject: subject, Version: version}}
	}
	const middle, top = `{"type":"record","name":"Mid","fields":[{"name":"leaf","type":"Leaf"}]}`, `{"type":"array","items":"Mid"}`
	for version, symbol := range map[int]string{1: "OLD", 2: "NEW"} {
		f.SeedSchema("a/leaf %", version, 10+version, sr.Schema{Schema: `{"type":"enum","name":"Leaf","symbols":["` + symbol + `"]}`})
		f.SeedSchema("mid", version, 20+version, sr.Schema{Schema: middle, References: uses("Leaf", "a/leaf %", version)})
		f.SeedSchema("top", version, 30+version, sr.Schema{Schema: top, References: uses("Mid", "mid", version)})
	}
	// A soft-deleted version is served only to those who ask for deleted ones.
	f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		hidden := strings.Contains(r.URL.Path, "leaf") && r.URL.Query().Get("deleted") != "true"
		if hidden {
			http.Error(w, `{"error_code":40402}`, http.StatusNotFound)
		}
		return hidden
	})
	v := newView(t, Options{}, f.client)
	for id, want := range map[int]string{31: `[{"leaf":"OLD"}]`, 32: `[{"leaf":"NEW"}]`} {
		if got := read(t, v, valued(framed(id, "\x02\x00\x00"))).DecodedValue; string(got.Data) != want {
			t.Errorf("id %d: %s, %s", id, got.Data, got.DecodeError)
		}
	}
}

func TestBinaryKeysAreNotFraming(t *testing.T) {
	f := newFixture(t)
	for _, registry := range []*Registry{nil, f.client} {
		v := newView(t, Options{}, registry)
		keys := []string{bigEndian(42), bigEndian(orderID<<24 | 0x020000), bigEndian(payID<<24 | 0x001001), bigEndian(42) + bigEndian(42)}
		for i := range int64(500) {
			keys = append(keys, bigEndian((100+i)<<24))
		}
		for _, key := range keys {
			if got := read(t, v, keyed(key, "{}")).DecodedKey; string(got.Data) != key || got.DecodeError != "" || v.Undecodable() {
				t.Fatalf("%x: %+v", key, got)
			}
		}
		if v.decoder.NeedsRegistry() || f.requests.Load() > maxGuesses+2 {
			t.Errorf("NeedsRegistry %v after %d requests", v.decoder.NeedsRegistry(), f.requests.Load())
		}
	}
	if got := read(t, newView(t, Options{}, f.client), keyed(framed(orderID, "\x80\x01\x00"), "")).DecodedKey; got.Kind != JSON {
		t.Errorf("a framed key of eight bytes: %+v", got)
	}
}

func TestLongKeysWhereUnknownIDsAreForbidden(t *testing.T) {
	f := newFixture(t)
	f.Intercept(answering(403, `{"error_code":403}`))
	v := newView(t, Options{}, f.client)
	for i := range int64(100) {
		if got := read(t, v, keyed(bigEndian((100+i)<<24), "{}")).DecodedKey; got.DecodeError != "" {
			t.Fatalf("%+v", got)
		}
	}
	if err := v.decoder.Trouble(); err != nil || f.requests.Load() > maxGuesses {
		t.Errorf("%v after %d requests", err, f.requests.Load())
	}
	if read(t, v, valued(framed(100, "\x02"))); v.decoder.Trouble() == nil {
		t.Error("a value's forbidden schema is not trouble")
	}
}

func TestAnotherFormatIsNoOutage(t *testing.T) {
	f := newFixture(t)
	f.Intercept(answering(200, `{"schemaType":"XSD","schema":"<schema/>"}`))
	v := newView(t, Options{}, f.client)
	if got := read(t, v, valued(framed(9, "{}"))).DecodedValue; !strings.Contains(got.DecodeError, "xsd schema 9") || v.decoder.Trouble() != nil {
		t.Errorf("%+v, %v", got, v.decoder.Trouble())
	}
}

func TestTheFirstReferenceWithANameCounts(t *testing.T) {
	f := newFixture(t)
	leaf := func(version int) sr.SchemaReference {
		return sr.SchemaReference{Name: "Leaf", Subject: "leaf", Version: version}
	}
	f.SeedSchema("leaf", 1, 11, sr.Schema{Schema: `{"type":"enum","name":"Leaf","symbols":["A"]}`})
	f.SeedSchema("leaf", 2, 12, sr.Schema{Schema: `{"type":"enum","name":"Leaf","symbols":["A","B"]}`})
	f.SeedSchema("mid", 1, 13, sr.Schema{Schema: `{"type":"record","name":"Mid","fields":[{"name":"leaf","type":"Leaf"}]}`, References: []sr.SchemaReference{leaf(1)}})
	f.SeedSchema("top", 1, 14, sr.Schema{Schema: `["Leaf","Mid"]`, References: []sr.SchemaReference{leaf(2), {Name: "Mid", Subject: "mid", Version: 1}}})
	if got := read(t, newView(t, Options{}, f.client), valued(framed(14, "\x02\x02"))).DecodedValue; string(got.Data) != `{"leaf":"B"}` {
		t.Errorf("%s, %s", got.Data, got.DecodeError)
	}
}

func TestWithoutARegistry(t *testing.T) {
	v := newView(t, Options{}, nil)
	if m := read(t, v, valued(framed(7, `{"type":"a"}`))); m.Type != "a" || v.decoder.NeedsRegistry() {
		t.Errorf("framed JSON: %+v", m)
	}
	if got := read(t, v, valued(framed(7, "\x02"))).DecodedValue; !strings.Contains(got.DecodeError, "--registry") || !v.decoder.NeedsRegistry() {
		t.Errorf("framed Avro: %+v", got)
	}
}

func TestEachSchemaIsFetchedOnceAndMissesExpire(t *testing.T) {
	f := newFixture(t)
	now := time.Now()
	f.client.now = func() time.Time { return now }
	var workers sync.WaitGroup
	for range 16 {
		v := newView(t, Options{}, f.client)
		workers.Go(func() {
			read(t, v, valued(framed(orderID, "\x02\x00")))
			read(t, v, valued(framed(77, "\x02")))
		})
	}
	if workers.Wait(); f.requests.Load() != 2 {
		t.Errorf("%d requests for two ids", f.requests.Load())
	}
	f.SeedSchema("late", 1, 77, sr.Schema{Schema: `"int"`})
	now = now.Add(missLifetime)
	if got := read(t, newView(t, Options{}, f.client), valued(framed(77, "\x02"))).DecodedValue; string(got.Data) != "1" {
		t.Errorf("a schema registered late: %+v", got)
	}
}

func answering(status int, body string) srfake.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
		return true
	}
}

func TestTroubleIsSaidPlainly(t *testing.T) {
	for _, c := range []struct {
		answer   srfake.Interceptor
		want     string
		requests int32
	}{
		{answering(401, ""), "refused the login", 1}, {answering(403, ""), "right to read", 2}, {answering(503, ""), "is failing", 2},
		{answering(404, "<html>"), "check --registry", 2}, {answering(200, "<html>"), "did not answer with JSON", 1},
		{answering(200, `{"status":"maintenance"}`), "as a schema registry does", 1},
		{func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }, "cannot be reached", 2},
	} {
		f := newFixture(t)
		f.Intercept(c.answer)
		client, now := connect(t, strings.Replace(f.URL(), "//", "//alice:hunter2@", 1)), time.Now()
		client.now = func() time.Time { return now }
		v := newView(t, Options{}, client)
		reason := read(t, v, valued(framed(orderID, "\x02\x00"))).DecodedValue.DecodeError
		read(t, v, valued(framed(eventID, "\x00\x00")))
		err := v.decoder.Trouble()
		if err == nil || err.Error() != reason || !strings.Contains(reason, c.want) || f.requests.Load() != c.requests ||
			strings.Contains(reason, "hunter2") || strings.Contains(reason, "alice") || client.Ping(t.Context()) == nil {
			t.Errorf("want %q: %v after %d requests", c.want, err, f.requests.Load())
		}
		f.ClearInterceptors()
		now = now.Add(minPause)
		if m := read(t, v, valued(framed(orderID, "\x02\x00"))); m.Type != "shop.Order" || client.Ping(t.Context()) != nil {
			t.Errorf("after %q: no recovery: %+v", c.want, m)
		}
	}
}

func TestLoginAndRetry(t *testing.T) {
	f := newFixture(t, srfake.WithAuth("Basic YTpi"))
	f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		return f.requests.Load() == 1 && answering(500, "")(w, r)
	})
	v := newView(t, Options{}, connect(t, strings.Replace(f.URL(), "http://", "a:b@", 1)))
	if m := read(t, v, valued(framed(orderID, "\x02\x00"))); m.Type != "shop.Order" || v.decoder.Trouble() != nil {
		t.Errorf("%+v", m)
	}
	if _, err := NewRegistry(RegistryConfig{URL: "ftp://a:secret@host"}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a bad address gave %v", err)
	}
}

func TestASilentRegistryIsTroubleAtTheDeadlineOnly(t *testing.T) {
	for _, cause := range []error{context.DeadlineExceeded, context.Canceled} {
		f := newFixture(t)
		ctx, cancel := context.WithCancelCause(t.Context())
		decoder := newView(t, Options{}, f.client).decoder
		f.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if decoder.Stalled() == nil {
				t.Error("not stalled during the request")
			}
			cancel(cause)
			<-r.Context().Done()
			return true
		})
		v := decoder.NewView(ctx)
		v.Reset(valued(framed(orderID, "\x02\x00")))
		if v.Type(); (decoder.Trouble() != nil) != errors.Is(cause, context.DeadlineExceeded) || !v.Undecodable() || decoder.Stalled() != nil {
			t.Errorf("%v: trouble is %v", cause, decoder.Trouble())
		}
		f.ClearInterceptors()
		if m := read(t, decoder.NewView(t.Context()), v.Record()); m.Type != "shop.Order" {
			t.Errorf("%v was remembered: %+v", cause, m)
		}
	}
}

func TestValidate(t *testing.T) {
	f := newFixture(t)
	checking, trusting := newView(t, Options{Validate: true}, f.client), newView(t, Options{}, f.client)
	for value, want := range map[string]string{
		framed(userID, `{"age":3}`): "", framed(userID, `{"age":-1}`): "/properties/age: minimum", framed(userID, `{}`): "required",
		framed(orderID, "\x02\x00"): "", framed(orderID, "\x02\x02\x02\xff"): "UTF-8", framed(orderID, "\x02"): "ends early",
		framed(payID, "\x00"): "", framed(payID, "\x00\x10\x01"): "field number 2", "plain": "",
	} {
		got := read(t, checking, valued(value)).DecodedValue.Violation
		if !strings.Contains(got, want) || (got == "") != (want == "") || read(t, trusting, valued(value)).DecodedValue.Violation != "" {
			t.Errorf("%q: %q, want %q", value, got, want)
		}
	}
}
