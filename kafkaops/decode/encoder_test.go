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

func TestFingerprintIgnoresIDsAndLayout(t *testing.T) {
	here, there := newFixture(t), newFixture(t)
	refers := func(subject string) sr.Schema {
		return sr.Schema{Schema: `["shop.Order"]`, References: []sr.SchemaReference{{Name: "shop.Order", Subject: subject, Version: 1}}}
	}
	here.SeedSchema("top", 1, 10, refers("order"))
	there.SeedSchema("same", 1, 20, sr.Schema{Schema: strings.ReplaceAll(orderAvro, ",", ", ")})
	there.SeedSchema("other", 1, 21, sr.Schema{Schema: strings.Replace(orderAvro, `"long"`, `{"type":"long","logicalType":"timestamp-millis"}`, 1)})
	there.SeedSchema("top", 1, 22, refers("same"))
	there.SeedSchema("top", 2, 23, refers("other"))
	of := func(f *fixture, id int) string {
		fingerprint, err := f.client.Fingerprint(t.Context(), SchemaRef{ID: id})
		if err != nil {
			t.Fatal(err)
		}
		return fingerprint
	}
	if of(here, 10) != of(there, 22) || of(here, 10) == of(there, 23) || of(here, payID) != of(there, payID) || of(here, payID) == of(here, userID) {
		t.Error("fingerprints do not follow the schemas")
	}
	if _, err := here.client.Fingerprint(t.Context(), SchemaRef{ID: 99}); !IsNotFound(err) {
		t.Errorf("an unknown id gave %v", err)
	}
}
