package jsontext

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var samples = []string{
	``, ` `, `{}`, `[]`, ` { } `, `[ ]`, `0`, `-0`, `01`, `-`, `1.`, `1.5e+3`, `1e`, `.5`, `12345678901234567890`, `tru`, `true`, `nulll`,
	`"a"`, `"`, `"\`, `"\u00e9\ud83d\ude00\ud800x\/\b\f\r\t"`, `"\u12g4"`, `"\x"`, "\"\n\"", "\"\xff\"", "\"\xed\xa0\x80\"", `"日本語のテキスト、ASCII も少し"`,
	`{"a":1,}`, `[1,]`, `[,1]`, `{"a"}`, `{"a":}`, `{"a" 1}`, `{a:1}`, `[1}`, `{"a":1]`, `{}{}`, `1,2`, `[1]]`, `[1 2]`, `{"t":NaN}`, "[\x00]",
	"{\r\n\t\"type\" : \"a b\" ,\n \"n\" : [ 1 , { } ]\n}\n", `{"\u0074ype":"x","type":"y"}`, `{"in":{"type":"x"},"msgType":-1.5}`,
	`{"kind":[{"a":"]"}],"messageType":null,"eventType":false,"op":"c","source":{},"schema":true,"payload":"long enough for words"}`,
}

func checkAgainstStandard(t interface{ Fatalf(string, ...any) }, data []byte) {
	var plain Scanner
	shaping := Scanner{Shaping: true}
	want := json.Valid(data) && utf8.Valid(data)
	if got, shaped := plain.Scan(data), shaping.Scan(data); got != want || shaped != want {
		t.Fatalf("Scan(%q) = %v, with shape %v", data, got, shaped)
	}
	if !want {
		return
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, data)
	if got := AppendCompact(nil, data); string(got) != compact.String() || plain.Compact() != (len(got) == len(data)) {
		t.Fatalf("%q: compact form %q, Compact() %v", data, got, plain.Compact())
	}
	shape := shaping.Shape()
	if shaping.Scan(compact.Bytes()); shaping.Shape() != shape {
		t.Fatalf("%q: spaces change the shape", data)
	}
	var text string
	if got, ok := Text(compact.Bytes()); ok && (json.Unmarshal(data, &text) != nil || got != text) {
		t.Fatalf("Text(%q) = %q, want %q", data, got, text)
	}
	members := firstMembers(data)
	for member := range memberCount {
		if want, has := members[member]; plain.Has(member) != has || has && !bytes.Equal(plain.Value(member), want) {
			t.Fatalf("%q: member %d should be %q", data, member, want)
		}
	}
}

func firstMembers(data []byte) map[Member]json.RawMessage {
	members := map[Member]json.RawMessage{}
	decoder := json.NewDecoder(bytes.NewReader(data))
	for opener, _ := decoder.Token(); opener == json.Delim('{') && decoder.More(); {
		name, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		if member, ok := MemberNamed([]byte(name.(string))); ok && members[member] == nil {
			members[member] = value
		}
	}
	return members
}

func FuzzScan(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) <= MaxDepth {
			checkAgainstStandard(t, data)
		}
	})
}

func TestScanAgreesWithStandardOnEveryEdit(t *testing.T) {
	for _, sample := range samples {
		for at := range len(sample) {
			checkAgainstStandard(t, []byte(sample[:at]))
			for c := range 256 {
				edited := []byte(sample)
				edited[at] = byte(c)
				checkAgainstStandard(t, edited)
			}
		}
	}
}

func TestScanDepthLimit(t *testing.T) {
	var s Scanner
	for depth, want := range map[int]bool{MaxDepth: true, MaxDepth + 1: false, 1 << 20: false} {
		if got := s.Scan([]byte(strings.Repeat("[", depth) + strings.Repeat("]", depth))); got != want {
			t.Errorf("depth %d: %v", depth, got)
		}
	}
}

func TestShape(t *testing.T) {
	groups := [][]string{
		{`{"a":1,"b":"x"}`, `{"b":"","a":2.5}`, `{ "\u0061":1, "b":"x" }`},
		{`{"a":"x","b":1}`}, {`{"a":1}`}, {`{"a":null}`}, {`{"a":true}`, `{"a":false}`}, {`{"a":{}}`}, {`{"a":[]}`},
		{`{"a":[1]}`, `{"a":[1,2,3]}`}, {`{"a":[1,"x"]}`, `{"a":["x",1,"y",2]}`}, {`{"a":[[1]]}`},
		{`{"a":{"b":1},"c":1}`}, {`{"a":{"b":1,"c":1}}`}, {`{"b":{"a":1},"c":1}`}, {`{"":1}`}, {`[1]`}, {`1`},
		{`{"temperature_in":1}`}, {`{"temperature_on":1}`}, {`{"Temperature_in":1}`},
		{`[{"a":1},{"b":1}]`, `[{"b":1},{"a":1},{"b":2}]`}, {`[{"a":1,"b":1}]`},
	}
	s := Scanner{Shaping: true}
	groupOf := map[uint64]int{}
	for group, texts := range groups {
		for _, text := range texts {
			s.Scan([]byte(text))
			if other, seen := groupOf[s.Shape()]; seen && other != group {
				t.Errorf("%s has the shape of %s", text, groups[other][0])
			}
			groupOf[s.Shape()] = group
		}
	}
	if len(groupOf) != len(groups) {
		t.Errorf("%d shapes for %d groups", len(groupOf), len(groups))
	}
}

func TestAppendStringReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		var got string
		quoted := AppendString(nil, []byte(text))
		if err := json.Unmarshal(quoted, &got); err != nil || !utf8.Valid(quoted) || got != string([]rune(text)) {
			t.Fatalf("%q became %s: %v", text, quoted, err)
		}
	})
}
