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

func TestMatchGoesByTextAndDoubtsReferences(t *testing.T) {
	const top = `["shop.Order"]`
	f := newFixture(t)
	f.SeedSchema("top", 1, 10, sr.Schema{Schema: top, References: []sr.SchemaReference{{Name: "shop.Order", Subject: "order", Version: 1}}})
	if _, same, err := f.client.Match(t.Context(), SchemaRef{ID: payID}, Digest(top)); same || err != nil {
		t.Errorf("another schema: %v, %v", same, err)
	}
	match, same, err := f.client.Match(t.Context(), SchemaRef{ID: 10}, Digest(top))
	if !same || err != nil {
		t.Fatalf("the same schema: %v, %v", same, err)
	}
	if match.Check(valued(framed(10, "\x00\x02\x02\x08PAID")), false) != nil || match.Check(valued(framed(10, "\x00\x02")), false) == nil {
		t.Error("the check does not follow the references")
	}
	if _, _, err := f.client.Match(t.Context(), SchemaRef{ID: 99}, ""); !IsNotFound(err) {
		t.Errorf("an unknown id gave %v", err)
	}
}
