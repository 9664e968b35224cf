package avro

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"testing"
)

func mustCompile(t testing.TB, text string, references ...string) *Schema {
	t.Helper()
	schema, err := Compile(text, references)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return schema
}

func decode(s *Schema, wire []byte) (string, error) {
	plan, body, err := s.Select(wire)
	if err != nil {
		return "", err
	}
	json, err := plan.AppendJSON(nil, body, nil)
	return string(json), err
}

func encode(s *Schema, json string) ([]byte, error) {
	write, err := s.Encoder("")
	if err != nil {
		return nil, err
	}
	return write(nil, []byte(json))
}

func unhex(text string) string {
	data, _ := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	return string(data)
}

func long(value int64) string { return string(binary.AppendVarint(nil, value)) }

func annotated(base, logical string) string {
	return `{"type":"` + base + `","logicalType":"` + logical + `"}`
}

const (
	money    = `{"type":"bytes","logicalType":"decimal","precision":6,"scale":2}`
	nulls    = `{"type":"array","items":"null"}`
	list     = `{"type":"record","name":"List","fields":[{"name":"next","type":["null","List"]}]}`
	twoTypes = `[{"type":"record","name":"shop.A","fields":[{"name":"x","type":"int"},{"name":"y","type":"int","default":7}]},
		{"type":"record","name":"shop.B","fields":[{"name":"x","type":"int"}]}]`
)

func TestCanonicalFormBothWays(t *testing.T) {
	for _, c := range []struct{ schema, wire, json string }{
		{money, unhex("fb2e"), `-12.34`},
		{`["null",` + money + `]`, unhex("02 04 fb2e"), `-12.34`},
		{`{"type":"fixed","name":"F","size":4,"logicalType":"decimal","precision":9,"scale":2}`, unhex("fffffb2e"), `-12.34`},
		{`"bytes"`, "abc", `"YWJj"`},
		{`["null","string"]`, "\x02\x08PAID", `"PAID"`},
		{`["null","string"]`, "\x00", `null`},
		{`["double","long"]`, "\x02" + long(9007199254740993), `9007199254740993`},
		{`"double"`, unhex("010000000000f87f"), `"NaN"`},
		{`"float"`, unhex("cdcccc3d"), `0.1`},
		{annotated("long", "timestamp-millis"), long(1640995200123), `"2022-01-01T00:00:00.123Z"`},
		{annotated("long", "timestamp-micros"), long(-1), `"1969-12-31T23:59:59.999999Z"`},
		{annotated("long", "timestamp-nanos"), long(-1 << 63), `"1677-09-21T00:12:43.145224192Z"`},
		{annotated("long", "timestamp-millis"), long(1<<63 - 1), `9223372036854775807`},
		{annotated("long", "local-timestamp-millis"), long(1640995200000), `"2022-01-01T00:00:00"`},
		{annotated("int", "date"), long(-1), `"1969-12-31"`},
		{annotated("int", "time-millis"), long(50_700_250), `"14:05:00.250"`},
		{annotated("long", "time-micros"), long(-5), `-5`},
		{annotated("long", "made-up"), long(5), `5`},
		{annotated("string", "date"), "\x02x", `"x"`},
		{`{"type":"fixed","name":"U","size":16,"logicalType":"uuid"}`, unhex("00112233445566778899aabbccddeeff"), `"00112233-4455-6677-8899-aabbccddeeff"`},
		{`{"type":"fixed","name":"D","size":12,"logicalType":"duration"}`, unhex("01000000 02000000 03000000"), `{"months":1,"days":2,"milliseconds":3}`},
		{`{"type":"record","name":"R","fields":[{"name":"z","type":"boolean"},{"name":"a","type":"int"}]}`, "\x01\x02", `{"z":true,"a":1}`},
		{`{"type":"record","name":"odd-name","fields":[{"name":"a-b","type":"string","default":null}]}`, "\x00", `{"a-b":""}`},
		{`{"type":"map","values":"int"}`, "\x04\x02b\x02\x02a\x04\x00", `{"b":1,"a":2}`},
		{list, "\x02\x00", `{"next":{"next":null}}`},
		{twoTypes, "\x02\x02", `{"x":1}`},
	} {
		schema := mustCompile(t, c.schema)
		if got, err := decode(schema, []byte(c.wire)); err != nil || got != c.json {
			t.Errorf("%s: decoded %s, %v; want %s", c.schema, got, err, c.json)
		}
		if got, err := encode(schema, c.json); err != nil || string(got) != c.wire {
			t.Errorf("%s: encoded %x, %v; want %x", c.schema, got, err, c.wire)
		}
	}
}

func TestBlocksWithSizes(t *testing.T) {
	got, err := decode(mustCompile(t, `{"type":"array","items":"int"}`), []byte(unhex("03 04 02 04  02 06  00")))
	if err != nil || got != "[1,2,3]" {
		t.Errorf("%s, %v", got, err)
	}
}

func TestReferencesAndNamespaces(t *testing.T) {
	schema := mustCompile(t,
		`{"type":"record","name":"Order","namespace":"shop","fields":[{"name":"a","type":"Buyer"},{"name":"b","type":"geo.Zip"},{"name":"c","type":"shop.Buyer"}]}`,
		`{"type":"fixed","name":"geo.Zip","size":1}`,
		`{"type":"record","name":"shop.Buyer","fields":[{"name":"zip","type":"geo.Zip"}]}`)
	if got, err := decode(schema, []byte("abc")); err != nil || got != `{"a":{"zip":"YQ=="},"b":"Yg==","c":{"zip":"Yw=="}}` {
		t.Errorf("%s, %v", got, err)
	}
	if _, err := Compile(`{"type":"array","items":"Missing"}`, nil); err == nil || !strings.Contains(err.Error(), "Missing") {
		t.Errorf("an undefined name gave %v", err)
	}
	if _, err := Compile("", nil); err == nil || !strings.Contains(err.Error(), "empty") {
		t.Errorf("an empty schema gave %v", err)
	}
}

func TestImpossibleDecimals(t *testing.T) {
	for attributes, c := range map[string]struct{ wire, json string }{
		`"type":"bytes","scale":5,"precision":2`:                     {"06 01e240", "1.23456"},
		`"type":"bytes","scale":127,"precision":64`:                  {"02 01", "0." + strings.Repeat("0", 126) + "1"},
		`"type":"bytes","scale":2`:                                   {"02 7b", "1.23"},
		`"type":"bytes","scale":-127,"precision":64`:                 {"02 61", `"YQ=="`},
		`"type":"fixed","name":"F","size":1,"scale":0,"precision":3`: {"61", `"YQ=="`},
	} {
		schema := mustCompile(t, `{"type":"record","name":"R","fields":[{"name":"n","type":{"logicalType":"decimal",`+attributes+`}},
			{"name":"sound","type":{"type":"fixed","name":"S","size":1,"logicalType":"decimal","scale":1,"precision":2},"default":"\u000f"}]}`)
		wire := unhex(c.wire + " 0f")
		if got, err := decode(schema, []byte(wire)); err != nil || got != `{"n":`+c.json+`,"sound":1.5}` {
			t.Errorf("%s: read %s, %v", attributes, got, err)
		}
		if got, err := encode(schema, `{"n":`+c.json+`}`); err != nil || string(got) != wire {
			t.Errorf("%s: wrote %x, %v", attributes, got, err)
		}
	}
}

func TestMalformedData(t *testing.T) {
	for _, c := range []struct{ schema, wire, want string }{
		{`"string"`, long(1 << 40), "ends early"},
		{`"string"`, long(-2), "ends early"},
		{`"int"`, long(1 << 31), "out of range"},
		{`"long"`, strings.Repeat("\xff", 11), "out of range"},
		{`"long"`, "\x02\x02", "1 of 2 bytes are left over"},
		{`"boolean"`, "\x02", "boolean"},
		{`{"type":"enum","name":"E","symbols":["A"]}`, "\x02", "enum symbol"},
		{twoTypes, "\x04", "union branch"},
		{twoTypes, "\x00\x02", "$.y: the data ends early"},
		{nulls, long(1<<62) + "\x00", "too large"},
		{nulls, long(-1<<63) + "\x00\x00", "too large"},
		{nulls, strings.Repeat(long(60_000), 1000) + "\x00", "too large"},
		{list, strings.Repeat("\x02", 5000) + "\x00", "too deeply"},
		{money, strings.Repeat("\x01", 5000), "out of range"},
	} {
		if _, err := decode(mustCompile(t, c.schema), []byte(c.wire)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %.20x: %v; want %q", c.schema, c.wire, err, c.want)
		}
	}
}

func TestValidateFindsWhatDecodingLetsPass(t *testing.T) {
	for _, c := range []struct{ schema, good, bad string }{
		{money, unhex("0f423f"), unhex("0f4240")},
		{`"string"`, "\x02a", "\x02\xff"},
		{annotated("string", "uuid"), "\x4800112233-4455-6677-8899-aabbccddeeff", "\x02x"},
		{annotated("int", "time-millis"), long(0), long(86_400_000)},
	} {
		plan := mustCompile(t, c.schema).plans[0]
		_, err := plan.AppendJSON(nil, []byte(c.bad), nil)
		if good, bad := plan.Validate([]byte(c.good)), plan.Validate([]byte(c.bad)); err != nil || good != nil || bad == nil {
			t.Errorf("%s: decode %v, good %v, bad %v", c.schema, err, good, bad)
		}
	}
}

func TestEncodeFillsDefaultsAndNamesFaults(t *testing.T) {
	schema := mustCompile(t, `{"type":"record","name":"R","fields":[{"name":"id","type":"int"},{"name":"note","type":["null","string"]},
		{"name":"state","type":{"type":"enum","name":"S","symbols":["NEW","PAID"]},"default":"PAID"},{"name":"again","type":["S","null"],"default":"NEW"},
		{"name":"prices","type":{"type":"array","items":`+money+`},"default":[]},
		{"name":"at","type":["null",`+annotated("long", "timestamp-millis")+`],"default":null}]}`)
	if wire, err := encode(schema, `{"id":1}`); err != nil || !bytes.Equal(wire, []byte{2, 0, 2, 0, 0, 0, 0}) {
		t.Errorf("defaults: %x, %v", wire, err)
	}
	for json, want := range map[string]string{
		`{}`: "$.id: missing", `[]`: "want an object", `{"id":"1"}`: "$.id: want a 32-bit integer", `{"id":1,"id":2}`: "twice",
		`{"id":1,"nope":1}`: `no field "nope"`, `{"id":1,"state":"OLD"}`: `one of "NEW", "PAID"`, `{"id":1,"note":5}`: "$.note: want a string",
		`{"id":1,"prices":[1,1.234]}`: "$.prices[1]: want at most 2 decimal places", `{"id":1,"prices":[10000]}`: "7 digits",
		`{"id":1,"at":"2026-03-01T14:05:00.0001Z"}`: "steps of 1ms", `{"id":1,"at":"today"}`: "a time such as",
	} {
		if _, err := encode(schema, json); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %q", json, err, want)
		}
	}
}

func TestEncoderPicksTheNamedBranch(t *testing.T) {
	schema := mustCompile(t, twoTypes)
	write, _ := schema.Encoder("A")
	if wire, err := write(nil, []byte(`{"x":1}`)); err != nil || !bytes.Equal(wire, []byte{0, 2, 14}) {
		t.Errorf("%x, %v", wire, err)
	}
	if _, err := schema.Encoder("C"); err == nil {
		t.Error("an unknown record was accepted")
	}
}
