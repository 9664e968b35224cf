package avro

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/twmb/avro"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// generated is a schema, with a source of values for the library to encode and
// of the JSON trees that they should decode to.
type generated struct {
	schema, branch string
	value          func() (native, want any)
}

func generateScalar(random *rand.Rand) generated {
	number := func(value any) json.Number { text, _ := json.Marshal(value); return json.Number(text) }
	text := func() string {
		return strings.Repeat([]string{"a", "é\"", "\x1b\n", "日"}[random.IntN(4)], random.IntN(12))
	}
	wide := func() int64 { return int64(random.Uint64()) >> random.IntN(64) }
	scalars := []generated{
		{`"boolean"`, "boolean", func() (any, any) { v := random.IntN(2) == 0; return v, v }},
		{`"int"`, "int", func() (any, any) { v := int32(wide()); return v, number(v) }},
		{`"long"`, "long", func() (any, any) { v := wide(); return v, number(v) }},
		{`"float"`, "float", func() (any, any) { v := random.Float32() + 1; return v, number(v) }},
		{`"double"`, "double", func() (any, any) { v := random.NormFloat64() * 1e6; return v, number(v) }},
		{`"string"`, "string", func() (any, any) { v := text(); return v, v }},
		{`"bytes"`, "bytes", func() (any, any) { v := []byte(text()); return v, base64.StdEncoding.EncodeToString(v) }},
		{`{"type":"bytes","logicalType":"decimal","precision":30,"scale":3}`, "bytes", func() (any, any) {
			v := big.NewRat(wide(), 1000)
			return v, json.Number(v.FloatString(3))
		}},
		{annotated("long", "timestamp-micros"), "long", func() (any, any) {
			v := time.UnixMicro(wide()>>8 | 1).UTC()
			return v, v.Format("2006-01-02T15:04:05.000000Z")
		}},
	}
	return scalars[random.IntN(len(scalars))]
}

func generate(random *rand.Rand, depth int) generated {
	if depth == 0 {
		return generateScalar(random)
	}
	inner := generate(random, random.IntN(depth))
	switch random.IntN(4) {
	case 0:
		return generated{`{"type":"array","items":` + inner.schema + `}`, "array", func() (any, any) {
			native, want := make([]any, random.IntN(4)), []any{}
			for i := range native {
				element, tree := inner.value()
				native[i], want = element, append(want, tree)
			}
			return native, want
		}}
	case 1:
		return generated{`{"type":"map","values":` + inner.schema + `}`, "map", func() (any, any) {
			native, want := map[string]any{}, map[string]any{}
			for _, key := range []string{"", "k", "\"é"}[:random.IntN(4)] {
				native[key], want[key] = inner.value()
			}
			return native, want
		}}
	}
	return generateRecord(random, depth)
}

func generateRecord(random *rand.Rand, depth int) generated {
	fields, texts := make([]generated, random.IntN(6)), []string{}
	for i := range fields {
		inner := generate(random, random.IntN(depth))
		if fields[i] = inner; random.IntN(3) == 0 {
			fields[i] = generated{schema: `["null",` + inner.schema + `]`, value: func() (any, any) {
				if native, want := inner.value(); random.IntN(3) > 0 {
					return map[string]any{inner.branch: native}, want
				}
				return nil, nil
			}}
		}
		texts = append(texts, fmt.Sprintf(`{"name":"f%d","type":%s}`, i, fields[i].schema))
	}
	name := fmt.Sprintf("R%d", random.Uint64())
	return generated{`{"type":"record","name":"` + name + `","fields":[` + strings.Join(texts, ",") + `]}`, name, func() (any, any) {
		native, want := map[string]any{}, map[string]any{}
		for i, f := range fields {
			native[fmt.Sprint("f", i)], want[fmt.Sprint("f", i)] = f.value()
		}
		return native, want
	}}
}

func TestAgreesWithTheLibrary(t *testing.T) {
	for seed := range uint64(400) {
		g := generateRecord(rand.New(rand.NewPCG(seed, 0)), 4)
		schema, library := mustCompile(t, g.schema), avro.MustParse(g.schema)
		native, want := g.value()
		wire, err := library.Encode(native)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		text, err := decode(schema, wire)
		var got any
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.UseNumber(); err != nil || decoder.Decode(&got) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %s, %v; want %v", seed, text, err, want)
		}
		again, err := encode(schema, text)
		var before, after any
		_, _ = library.Decode(wire, &before)
		if _, decodeErr := library.Decode(again, &after); err != nil || decodeErr != nil || fmt.Sprint(before) != fmt.Sprint(after) {
			t.Fatalf("seed %d: %s was encoded as %v: %v, %v", seed, text, after, err, decodeErr)
		}
	}
}

func FuzzDecode(f *testing.F) {
	schema := mustCompile(f, `{"type":"record","name":"R","fields":[{"name":"type","type":["null","string","long","double"]},
		{"name":"nulls","type":{"type":"array","items":`+nulls+`}},{"name":"price","type":`+money+`},
		{"name":"at","type":`+annotated("long", "timestamp-micros")+`},{"name":"more","type":{"type":"map","values":"R"}}]}`)
	f.Add([]byte("\x02\x02a\x02\x04\x00\x00\x04\xfb\x2e\x02\x02\x02k\x00\x00\x00\x00\x00\x00"))
	f.Add([]byte("\x00\x02" + long(1<<50)))
	needs := []jsontext.Need{jsontext.Build, jsontext.Skip, jsontext.Mention, jsontext.Skip, jsontext.Skip}
	f.Fuzz(func(t *testing.T, wire []byte) {
		plan := schema.plans[0]
		whole, err := plan.AppendJSON(nil, wire, nil)
		part, partErr := plan.AppendJSON(nil, wire, needs)
		if fmt.Sprint(err) != fmt.Sprint(partErr) || err != nil && plan.Validate(wire) == nil {
			t.Fatalf("whole: %v; in part: %v", err, partErr)
		}
		var scanner jsontext.Scanner
		if len(whole) > 1<<20+100*len(wire) || err == nil && (!scanner.Scan(whole) || !scanner.Scan(part)) {
			t.Fatalf("wrote %.200s and %.200s", whole, part)
		}
		if err == nil && plan.Validate(wire) == nil {
			again, err := encode(schema, string(whole))
			if text, _ := decode(schema, again); err != nil || text != string(whole) {
				t.Fatalf("%s came back as %s, %v", whole, text, err)
			}
		}
	})
}
