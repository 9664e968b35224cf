package decode

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"
)

func TestEncoder(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ subject, message, json, want, fault string }{
		{subject: "order", json: "\uFEFF{ \"status\": \"PAID\", \"id\": 1 }\r\n", want: framed(orderID, "\x02\x02\x08PAID")},
		{subject: "pay", json: `{"paid":true}`, want: framed(payID, "\x00\x08\x01")},
		{subject: "pay", message: "Refund", json: `{"cents":5}`, want: framed(payID, "\x04\x00\x02\x08\x05")},
		{subject: "user", json: `{"age": 3}`, want: framed(userID, `{"age":3}`)},
		{subject: "user", json: `{"age":"3"}`, fault: "age"},
		{subject: "order", json: `{"id":`, fault: "not JSON"},
		{subject: "order", json: "\"\xff\"", fault: "UTF-8"},
		{subject: "pay", message: "Nope", fault: "pay.Note"},
		{subject: "user", message: "Nope", fault: "no message"},
		{subject: "nope", fault: `no subject "nope"`},
	} {
		got := []byte("kept")
		encoder, err := f.client.Encoder(t.Context(), c.subject, 0, c.message)
		if err == nil {
			got, err = encoder.Append(got, []byte(c.json))
		}
		if string(got) != "kept"+c.want || (err != nil) != (c.fault != "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%+v: %q, %v", c, got, err)
		}
	}
}

func TestEncoderRefusesToSkipEncryption(t *testing.T) {
	for rules, refused := range map[string]bool{
		`"domainRules":[{"kind":"TRANSFORM","mode":"WRITEREAD","type":"ENCRYPT","tags":["PII"]}]`: true,
		`"encodingRules":[{"kind":"TRANSFORM","mode":"WRITEREAD","type":"ENCRYPT_PAYLOAD"}]`:      true,
		`"domainRules":[{"type":"ENCRYPT","disabled":true},{"kind":"CONDITION","type":"CEL"}]`:    false,
	} {
		f := newFixture(t)
		f.Intercept(answering(200, `{"id":9,"schema":"\"int\"","ruleSet":{`+rules+`}}`))
		_, err := f.client.Encoder(t.Context(), "secret", 0, "")
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "in the clear") {
			t.Errorf("%s: %v", rules, err)
		}
		if got := read(t, newView(t, Options{}, f.client), valued(framed(9, "\x02"))).DecodedValue; string(got.Data) != "1" {
			t.Errorf("%s: read %+v", rules, got)
		}
	}
}

func TestDigestCoversTextAndReferences(t *testing.T) {
	const top = `["shop.Order"]`
	f := newFixture(t)
	f.SeedSchema("other", 1, 12, sr.Schema{Schema: `{"type":"record","name":"shop.Order","fields":[]}`})
	digests := map[int]string{}
	for id, subject := range map[int]string{10: "order", 11: "other", 13: "order"} {
		f.SeedSchema("top", id, id, sr.Schema{Schema: top, References: []sr.SchemaReference{{Name: "shop.Order", Subject: subject, Version: 1}}})
		var err error
		if digests[id], err = f.client.Digest(t.Context(), SchemaRef{ID: id}); err != nil {
			t.Fatal(err)
		}
	}
	if digests[10] != digests[13] || digests[10] == digests[11] {
		t.Errorf("got %v", digests)
	}
	if _, err := f.client.Digest(t.Context(), SchemaRef{ID: 99}); !IsNotFound(err) {
		t.Errorf("an unknown id gave %v", err)
	}
}
