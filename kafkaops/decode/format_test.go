package decode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFormats(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"order.AVSC": "\uFEFF" + orderAvro + "\r\n", "pay/v1/pay.proto": "\uFEFF" + payProto,
		"pay/v1/wrap.proto": "syntax = \"proto3\";\r\nimport \"pay/v1/pay.proto\";\r\nmessage Wrap { pay.Note note = 1; }\r\n",
	} {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	t.Chdir(root)
	const uuid = "00112233-4455-6677-8899-aabbccddeeff"
	for _, c := range []struct {
		format, data string
		kind         Kind
		want         string // or part of the DecodeError
	}{
		{"string", `{ }`, Text, `{ }`}, {"string", framed(1, ""), Text, framed(1, "")}, {"bytes", "a", Binary, "a"},
		{" JSON ", `{ }`, JSON, `{}`}, {"json", framed(1, "[]"), JSON, `[]`}, {"json", "{", Text, "not JSON"},
		{"int16", "\xff\xfe", JSON, "-2"}, {"int32", "\x00\x00\x01\x00", JSON, "256"}, {"int64", bigEndian(9007199254740993), JSON, "9007199254740993"},
		{"int64", "abc", Binary, "takes 8 bytes"}, {"float", "\x3f\xc0\x00\x00", JSON, "1.5"}, {"double", bigEndian(0x3ff8 << 48), JSON, "1.5"},
		{"uuid", uuid, JSON, `"` + uuid + `"`}, {"uuid", "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff", JSON, `"` + uuid + `"`},
		{"msgpack", "\x83\xa1z\x93\xc0\xc3\xff\x01\xc4\x01a\xa1n\xcf" + strings.Repeat("\xff", 8), JSON, `{"z":[null,true,-1],"1":"YQ==","n":18446744073709551615}`},
		{"msgpack", "\x94\xd6\xff\x00\x00\x00\x01\xd4\x05a\xca\x3f\xc0\x00\x00\xcb" + bigEndian(0x3ff8<<48), JSON, `["1970-01-01T00:00:01Z",{"ext":5,"data":"YQ=="},1.5,1.5]`},
		{"msgpack", "\xdb\xff\xff\xff\xff", Binary, "ends early"}, {"msgpack", "\xdd\xff\xff\xff\xff", Binary, "ends early"},
		{"msgpack", "\x01\x01", Binary, "left over"}, {"msgpack", strings.Repeat("\x91", 2000), Binary, "too deeply"},
		{"order.AVSC", "\x00\x02\x06abc", JSON, `{"id":0,"status":"abc"}`}, {"order.AVSC", framed(7, "\x02\x00"), JSON, `{"id":1,"status":null}`},
		{"order.AVSC", "\x02", Binary, "ends early"},
		{"pay/v1/pay.proto", "\x08\x01", JSON, `{"paid":true}`}, {"pay/v1/pay.proto", framed(7, "\x02\x02"), JSON, `{"type":""}`},
		{"pay/v1/pay.proto#Refund", "\x08\x01", JSON, `{"cents":1}`}, {"pay/v1/pay.proto#Refund", framed(7, "\x00\x08\x01"), JSON, `{"cents":1}`},
		{"pay/v1/wrap.proto", "\x0a\x00", JSON, `{"note":{"type":""}}`},
	} {
		m := read(t, newView(t, Options{KeyFormat: c.format, ValueFormat: c.format}, nil), keyed(c.data, c.data))
		for _, got := range []Payload{m.DecodedKey, m.DecodedValue} {
			if got.Kind != c.kind || string(got.Data) != c.want && !strings.Contains(got.DecodeError, c.want) {
				t.Errorf("%s of %.20q: %q, %q; want %q", c.format, c.data, got.Data, got.DecodeError, c.want)
			}
		}
	}
	for _, format := range []string{"order.AVSC#Order", "pay/v1/pay.proto#Nope"} {
		if _, err := New(Options{ValueFormat: format}, nil); err == nil {
			t.Errorf("%s was accepted", format)
		}
	}
	for _, format := range Formats {
		newView(t, Options{ValueFormat: format}, nil)
	}
}
