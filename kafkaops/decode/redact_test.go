package decode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

func TestRedactedValues(t *testing.T) {
	v := newView(t, Options{Redact: []string{"$..email", "$.pay[?@.by=='card'].by", "$.pay[?@.by=='card'].number"}}, newFixture(t).client)
	for value, want := range map[string]string{
		`{"email":"a","n":1.10,"in":{"email":{"x":1}},"email":"b"}`: `{"email":"[redacted]","n":1.10,"in":{"email":"[redacted]"},"email":"[redacted]"}`,
		`{"pay":[{"by":"card","number":4},{"by":"cash"}]}`:          `{"pay":[{"by":"[redacted]","number":"[redacted]"},{"by":"cash"}]}`,
		`{"em\u0061il":1}`:                 `{"em\u0061il":"[redacted]"}`,
		framed(eventID, "\x02a\x00"):       `{"email":"[redacted]","kind":null}`,
		framed(payID, "\x00\x12\x01a"):     `{"paid":false,"@unknown":"[redacted]"}`,
		`"{\"email\":\"a\"}"`:              Mask,
		`{"email":"a"`:                     maskText,
		`EMAIL=a`:                          maskText,
		"\xffa":                            maskText,
		framed(eventID, "\x02a\x00 extra"): maskText,
		`{"name":"a"}`:                     `{"name":"a"}`,
		"server started":                   "server started",
	} {
		if m := read(t, v, valued(value)); string(m.DecodedValue.Data) != want || m.Redacted != (want != value) {
			t.Errorf("%q: %s, Redacted %v", value, m.DecodedValue.Data, m.Redacted)
		}
	}
	v.Reset(valued(`{"email":"a"}`))
	if v.Borrow(); string(v.Value().Data) != `{"email":"a"}` {
		t.Errorf("filters see %s", v.Value().Data)
	}
}

func TestNothingElseLeaksAMaskedField(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		opts   Options
		record *record.Record
	}{
		{Options{Redact: []string{"$.type"}}, valued(`{"type":"secret"}`)},
		{Options{Redact: []string{"$.*"}}, valued(framed(eventID, "\x00\x02\x0csecret"))},
		{Options{Redact: []string{"$[?@=='secret']"}}, valued(`{"kind":"secret"}`)},
		{Options{Redact: []string{"$.user"}, TypeFrom: "$.user.email"}, valued(`{"user":{"email":"secret"}}`)},
		{Options{Redact: []string{"$.email"}, TypeFrom: "key"}, keyed(framed(eventID, "\x0csecret\x00"), "")},
		{Options{Redact: []string{"$.email"}}, keyed(`{"email": "secret"}`, "")},
		{Options{Redact: []string{"$.email"}}, keyed("\ufeff\n {\"email\": \"secret\"}\r\n", "")},
		{Options{Redact: []string{"$..email"}}, keyed(`[{"email":"secret"}]`, "")},
		{Options{Redact: []string{"$.email"}}, keyed(`Struct{id=1,email=secret}`, "")},
		{Options{Redact: []string{"$.email"}}, keyed("{\"email\":\"secret\xe9\"}", "")},
		{Options{Redact: []string{"$.email"}, KeyFormat: "json"}, keyed(`"{\"email\":\"secret\"}"`, "")},
		{Options{Redact: []string{"$.age"}, Validate: true}, valued(framed(userID, `{"age":"secret"}`))},
	} {
		m := read(t, newView(t, c.opts, f.client), c.record)
		shown := fmt.Sprintf("%s %s %s %s", m.Type, m.DecodedKey.Data, m.DecodedValue.Data, m.DecodedValue.Violation)
		if strings.Contains(shown, "secret") || !m.Redacted {
			t.Errorf("%+v: %s", c.opts, shown)
		}
	}
}

func TestKeysWithoutTheFieldStay(t *testing.T) {
	v := newView(t, Options{Redact: []string{"$.email"}}, nil)
	for _, key := range []string{"email-17", "user:{17}", "Struct{id=1}", ` {"id": 1}`, "[email]", "\xff{"} {
		if m := read(t, v, keyed(key, "{}")); string(m.DecodedKey.Data) != key || m.Redacted {
			t.Errorf("%q became %q", key, m.DecodedKey.Data)
		}
	}
}
