package decode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

func TestPlainValues(t *testing.T) {
	v := newView(t, Options{}, nil)
	tooDeep := strings.Repeat("[", 1001) + strings.Repeat("]", 1001)
	for _, c := range []struct {
		value string
		kind  Kind
		data  string
	}{
		{"", Text, ""}, {"null", JSON, "null"}, {"a\xff\xfe\x00", Binary, "a\xff\xfe\x00"}, {`{"t":NaN}`, Text, `{"t":NaN}`},
		{"{\r\n  \"a b\": [1, 2]\r\n}\r\n", JSON, `{"a b":[1,2]}`}, {"\uFEFF{}", JSON, "{}"}, {tooDeep, Text, tooDeep},
		{`{"id":9007199254740993,"n":1.10}`, JSON, `{"id":9007199254740993,"n":1.10}`}, {bigEndian(200), Binary, bigEndian(200)},
	} {
		if got := read(t, v, valued(c.value)).DecodedValue; got.Kind != c.kind || string(got.Data) != c.data || got.DecodeError != "" {
			t.Errorf("%.40q: %+v", c.value, got)
		}
	}
	if m := read(t, v, &record.Record{}); m.DecodedKey.Kind != Null || m.DecodedValue.Kind != Null || m.Type != Tombstone {
		t.Errorf("null key and value: %+v", m)
	}
	for _, key := range []string{"", `{"a": 1}`, "42"} {
		if got := read(t, v, keyed(key, "")).DecodedKey; got.Kind != Text || got.Data == nil || string(got.Data) != key {
			t.Errorf("key %q: %+v", key, got)
		}
	}
}

func TestTypeRule(t *testing.T) {
	f := newFixture(t)
	f.SeedSchema("change", 1, 9, sr.Schema{Schema: `{"type":"record","name":"db.Envelope","fields":[
		{"name":"before","type":["null",{"type":"record","name":"Row","fields":[]}]},{"name":"op","type":"string"}]}`})
	f.SeedSchema("union", 1, 10, sr.Schema{Schema: `["shop.Order","Event"]`, References: []sr.SchemaReference{
		{Name: "shop.Order", Subject: "order", Version: 1}, {Name: "Event", Subject: "event", Version: 1}}})
	v := newView(t, Options{}, f.client)
	for _, c := range []struct {
		record *record.Record
		want   string
	}{
		{valued(`{"msgType":"e","kind":"d","eventType":"c","messageType":"b","type":"a"}`), "a"},
		{valued(`{"type":"","messageType":null,"eventType":true,"kind":{"type":"x"},"msgType":-1.50}`), "-1.50"},
		{valued(`{"t\u0079pe" : "a\u00e9\n"}`), "aé\n"},
		{valued(`{"type":"first","type":"second"}`), "first"},
		{valued(`[{"type":"a"}]`), Unknown},
		{valued(`{"type":"a",}`), Unknown},
		{valued(`{"specversion":"1.0","type":"com.shop.paid","data":{"type":"x"}}`, "type", "h"), "com.shop.paid"},
		{valued(`{}`, "eventType", "d", "type", "c", "__TypeId__", "b", "ce_type", "old", "ce_type", "a"), "a"},
		{valued(`text`, "ce_type", "", "type", "c", "__TypeId__", "com.shop.Order"), "com.shop.Order"},
		{&record.Record{Headers: valued("", "eventType", "gone").Headers}, "gone"},
		{valued(`{"before":null,"after":{"id":1},"source":{},"op":"c"}`), "create"},
		{valued(`{"schema":{"type":"struct"}, "payload": {"before":{},"op":"d"}}`), "delete"},
		{valued(`{"source":{},"op":"t"}`), "truncate"},
		{valued(`{"op":"c"}`), Unknown},
		{valued(`{"schema":null,"payload":7}`), Unknown},
		{valued(framed(9, "\x02\x02u")), "update"},
		{valued(framed(9, "\x00\x02?")), "db.Envelope"},
		{valued(framed(orderID, "\x02\x00")), "shop.Order"},
		{valued(framed(orderID, "\x02\x00"), "ce_type", "a"), "a"},
		{valued(framed(orderID, "\x02\x00 and more")), Unknown},
		{valued(framed(eventID, "\x00\x02\x02k")), "k"},
		{valued(framed(eventID, "\x00\x00")), "Event"},
		{valued(framed(eventID, "\x00\x02\x02k!")), Unknown},
		{valued(framed(10, "\x00\x02\x00")), "shop.Order"},
		{valued(framed(10, "\x02\x00\x00")), "Event"},
		{valued(framed(payID, "\x00")), "pay.Payment"},
		{valued(framed(payID, "\x02\x02\x0a\x01n")), "n"},
		{valued(framed(userID, `{"type":"u"}`)), "u"},
		{valued(framed(userID, `{}`)), Unknown},
	} {
		if got := read(t, v, c.record).Type; got != c.want {
			t.Errorf("%q: type %q, want %q", c.record.Value, got, c.want)
		}
	}
	if LiteralType("update") || LiteralType(Unknown) || LiteralType(Tombstone) || !LiteralType("alert") {
		t.Error("LiteralType is wrong")
	}
}

func TestTypeFrom(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		from   string
		record *record.Record
		want   string
	}{
		{"$.a.b", valued(`{"type":"x","a":{"b":"y"}}`), "y"},
		{"$.a", valued(`{"a":false}`), "false"},
		{"$.a", valued(`{"type":"x","a":[]}`), Unknown},
		{"$.a", &record.Record{}, Tombstone},
		{"$.status", valued(framed(orderID, "\x02\x02\x08PAID")), "PAID"},
		{"$..id", valued(framed(orderID, "\x02\x00")), "1"},
		{"$.nope", valued(framed(orderID, "\x02\x00")), Unknown},
		{" Header: x-kind ", valued(`{"type":"x"}`, "x-kind", "a", "x-kind", "b"), "b"},
		{"key", keyed("k", `{"type":"x"}`), "k"},
		{"key", keyed("\xff", ""), "/w=="},
		{"key", keyed(framed(orderID, "\x02\x00"), ""), `{"id":1,"status":null}`},
		{"schema", valued(framed(eventID, "\x00\x02\x02k")), "Event"},
		{"schema", valued(framed(eventID, "\x00")), Unknown},
		{"schema", valued(framed(userID, `{}`)), "User"},
	} {
		if got := read(t, newView(t, Options{TypeFrom: c.from}, f.client), c.record).Type; got != c.want {
			t.Errorf("%s of %q: %q, want %q", c.from, c.record.Value, got, c.want)
		}
	}
}

func TestBadOptionsNameTheirFlag(t *testing.T) {
	for want, opts := range map[string]Options{
		"--type-from \"name\"": {TypeFrom: "name"}, "--type-from \"header:\"": {TypeFrom: "header:"}, "--type-from: bad": {TypeFrom: "$["},
		"--redact": {Redact: []string{"email"}}, "--key-format: unknown": {KeyFormat: "xml"}, "--registry": {ValueFormat: "avro"},
		"missing.avsc": {ValueFormat: "missing.avsc"},
	} {
		if _, err := New(opts, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
}

func TestKeepOwnsItsBytes(t *testing.T) {
	v := newView(t, Options{}, nil)
	for _, value := range []string{`{"type":"a"}`, `{ "type": "a" }`} {
		r := keyed("k", value)
		v.Reset(r)
		kept := v.Keep()
		clear(r.Key)
		clear(r.Value)
		read(t, v, valued(`{ "type": "b" }`))
		if got := fmt.Sprintf("%s %s %s %s", kept.Type, kept.DecodedKey.Data, kept.DecodedValue.Data, kept.Value); got != `a k {"type":"a"} `+value {
			t.Errorf("kept %s", got)
		}
	}
}

func TestAsStored(t *testing.T) {
	for _, c := range []struct {
		opts   Options
		record *record.Record
		want   bool
	}{
		{Options{}, valued("{}", "a", "b"), true}, {Options{Redact: []string{"$..email"}}, keyed(bigEndian(42), "{}"), true},
		{Options{}, valued(framed(1, "")), false}, {Options{}, keyed(framed(1, ""), ""), false}, {Options{}, valued("", ValueSchemaHeader, "x"), false},
		{Options{KeyFormat: "int64"}, valued("{}"), false}, {Options{TypeFrom: "key"}, keyed("\xff", ""), false},
		{Options{TypeFrom: "header:h"}, valued("", "h", "\xff"), false},
	} {
		if got := newView(t, c.opts, nil).decoder.AsStored(c.record); got != c.want {
			t.Errorf("%+v, %+v: %v", c.opts, c.record, got)
		}
	}
}

func TestFields(t *testing.T) {
	var got []string
	for path, value := range Fields([]byte(`{"a":[1,{"b c":"x,]"},[]], "d":{ },"e":{"f":null},"g":2}`)) {
		got = append(got, path+"="+string(value))
	}
	if want := `$.a[*]=1 $.a[*]['b c']="x,]" $.a[*]=[] $.d={ } $.e.f=null $.g=2`; strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
}

func TestScanningDoesNotAllocate(t *testing.T) {
	v := newView(t, Options{}, newFixture(t).client)
	records := []*record.Record{
		keyed("k", `{"type": "a\n"}`), valued("text", "type", "b"), valued(framed(orderID, "\x02\x00")), valued(framed(eventID, "\x00\x02\x02k")),
	}
	if allocations := testing.AllocsPerRun(100, func() {
		for _, r := range records {
			v.Reset(r)
			v.Type()
			v.Borrow()
		}
	}); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzView(f *testing.F) {
	client := newFixture(f).client
	for _, seed := range []string{`{"type":"a","email":[1]}`, "\x00\x02\x02k", "\x04\x00\x02\x08\x01", "\x82\xa4type\x01\x01\xd6\xff\x00\x00\x00\x01", "\xdd\xff\xff\xff\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, opts := range []Options{{Validate: true}, {ValueFormat: "msgpack"}, {Redact: []string{"$.kind"}}} {
			v := newView(t, opts, client)
			for _, value := range []string{body, framed(eventID, body), framed(payID, body), framed(userID, body)} {
				if value == body && prefixID([]byte(body)) != 0 {
					continue // each new id would be a request
				}
				if m := read(t, v, valued(value)); m.Type == "" || m.DecodedValue.Kind == JSON && !v.spare.Scan(m.DecodedValue.Data) {
					t.Fatalf("%q became %+v", value, m)
				}
			}
		}
	})
}

func TestFootprintCountsEachCopyOnce(t *testing.T) {
	v, text := newView(t, Options{}, nil), strings.Repeat("x", 10_000)
	for value, copies := range map[string]int64{text: 1, `["` + text + `"]`: 1, `[ "` + text + `" ]`: 2} {
		v.Reset(valued(value))
		if size := v.Keep().Footprint(); size/10_000 != copies {
			t.Errorf("%.5s: %d bytes", value, size)
		}
	}
}
