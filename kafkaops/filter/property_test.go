package filter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// facts are a message as plain Go values, from which its bytes are made.
type facts struct {
	kind, key, text string
	number          *big.Rat // nil when absent
	list, headers   []string
}

type generator struct{ *rand.Rand }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g generator) word() string {
	return g.pick("alert", "al", "é/ü", `q"\`, "a: b, c", "😀x", "line\n", "125", "0125.0", "unknown")
}

func (g generator) words() (words []string) {
	for range g.IntN(3) {
		words = append(words, g.word())
	}
	return words
}

func (g generator) numeral() (string, *big.Rat) {
	text := g.pick("125", "1.25e2", "12.50E+1", "1250e-1", "0.125e3", "-125", "12.5", "0", "9007199254740993", "9007199254740992", "900719925.4740993e7")
	number, _ := new(big.Rat).SetString(text)
	return text, number
}

// spell writes a JSON string, escaping characters at random.
func (g generator) spell(text string) string {
	spelled, eager := `"`, g.IntN(3) == 0
	for _, r := range text {
		switch plain, _ := json.Marshal(string(r)); {
		case eager && g.IntN(3) == 0:
			for _, unit := range utf16.AppendRune(nil, r) {
				spelled += fmt.Sprintf(g.pick(`\u%04x`, `\u%04X`), unit)
			}
		case eager && r == '/':
			spelled += `\/`
		default:
			spelled += string(plain[1 : len(plain)-1])
		}
	}
	return spelled + `"`
}

func (g generator) message() (facts, *record.Record) {
	f := facts{kind: "unknown", key: g.word(), text: g.word(), list: g.words(), headers: g.words()}
	r := &record.Record{Key: []byte(f.key)}
	member := func(name, raw string) string { return g.spell(name) + g.pick(":", " :\n") + raw }
	var elements []string
	for _, word := range f.list {
		elements = append(elements, g.spell(word))
	}
	members := []string{member("text", g.spell(f.text)), member("list", "["+strings.Join(elements, ", ")+"]")}
	if g.IntN(4) > 0 {
		var numeral string
		numeral, f.number = g.numeral()
		members = append(members, member("n", numeral))
	}
	switch kind := g.word(); g.IntN(3) {
	case 0:
		f.kind, members = kind, append(members, member("type", g.spell(kind)))
	case 1:
		f.kind, r.Headers = kind, r.Headers.Append("ce_type", []byte(kind))
	}
	for _, word := range f.headers {
		r.Headers = r.Headers.Append("h", []byte(word))
	}
	r.Value = []byte("{" + strings.Join(members, g.pick(",", " , ")) + "}")
	return f, r
}

// expression returns an expression and its meaning, written without the package's help.
func (g generator) expression(depth int) (string, func(facts) bool) {
	if depth == 0 {
		return g.condition()
	}
	a, holdsA := g.expression(g.IntN(depth))
	b, holdsB := g.expression(g.IntN(depth))
	switch g.IntN(5) {
	case 0:
		return "not " + a, func(f facts) bool { return !holdsA(f) }
	case 1, 2:
		return "(" + a + " or " + b + ")", func(f facts) bool { return holdsA(f) || holdsB(f) }
	}
	return "(" + a + " and " + b + ")", func(f facts) bool { return holdsA(f) && holdsB(f) }
}

func (g generator) condition() (string, func(facts) bool) {
	word, other := g.word(), g.word()
	numeral, number := g.numeral()
	spellsNumber := func(text string) bool {
		parsed, ok := new(big.Rat).SetString(text)
		return ok && parsed.Cmp(number) == 0
	}
	conditions := []struct {
		text  string
		holds func(facts) bool
	}{
		{"type == " + Quote(word), func(f facts) bool { return f.kind == word }},
		{"type in [" + Quote(word) + "," + Quote(other) + "]", func(f facts) bool { return f.kind == word || f.kind == other }},
		{`type contains "known"`, func(f facts) bool { return f.kind == "unknown" }},
		{"key == " + g.spell(word), func(f facts) bool { return f.key == word }},
		{"key == " + numeral, func(f facts) bool { return spellsNumber(f.key) }},
		{"header.h", func(f facts) bool { return len(f.headers) > 0 }},
		{"header.h != " + Quote(word), func(f facts) bool { return !slices.Contains(f.headers, word) }},
		{"header.h == " + numeral, func(f facts) bool { return slices.ContainsFunc(f.headers, spellsNumber) }},
		{"$.text == " + Quote(word), func(f facts) bool { return f.text == word }},
		{"$.text >= " + Quote(word), func(f facts) bool { return f.text >= word }},
		{"$..text contains " + Quote(word), func(f facts) bool { return strings.Contains(f.text, word) }},
		{`$.text =~ "é/."`, func(f facts) bool { return f.text == "é/ü" }},
		{`$ contains '"list":[]'`, func(f facts) bool { return len(f.list) == 0 }},
		{"$.list[*] == " + Quote(word), func(f facts) bool { return slices.Contains(f.list, word) }},
		{"key in $.list", func(f facts) bool { return slices.Contains(f.list, f.key) }},
		{"$.n == " + numeral, func(f facts) bool { return f.number != nil && f.number.Cmp(number) == 0 }},
		{"$.n < " + numeral, func(f facts) bool { return f.number != nil && f.number.Cmp(number) < 0 }},
		{"$['absent','n']", func(f facts) bool { return f.number != nil }},
	}
	chosen := conditions[g.IntN(len(conditions))]
	return chosen.text, chosen.holds
}

func TestMatchEqualsAPlainEvaluatorAndIsNeverRuledOut(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(5, 6))}
	view := viewOf(t, nil)
	padding := bytes.Repeat([]byte("\\\x00.zz"), sampleSize)
	matches, ruledOut := 0, 0
	for range 1500 {
		where, holds := g.expression(g.IntN(3))
		spec := Spec{Where: where}
		if g.IntN(5) == 0 {
			spec.Grep = g.pick("alert", "é/ü", "a: b, c", "😀x")
		}
		filter := mustCompile(t, spec)
		for range 20 {
			f, r := g.message()
			view.Reset(r)
			texts := slices.Concat([]string{f.kind, f.key, f.text}, f.list, f.headers)
			want := holds(f) && (spec.Grep == "" || slices.Contains(texts, spec.Grep))
			batch := slices.Concat(padding[:g.IntN(len(padding))], storedBytes(r), padding[:g.IntN(2)*g.IntN(len(padding))])
			if got, out := filter.Match(view), filter.RulesOut(batch); got != want || want && out {
				t.Fatalf("%+v on %q: match = %v, want %v; ruled out = %v", spec, storedBytes(r), got, want, out)
			} else if want {
				matches++
			} else if out {
				ruledOut++
			}
		}
	}
	if matches < 5000 || ruledOut < 3000 {
		t.Errorf("too little was exercised: %d matches, %d ruled out", matches, ruledOut)
	}
}

// typicalBatch has the lone backslashes that lengths put in a real one, and unrelated escapes.
func typicalBatch() (batch []byte) {
	random := rand.New(rand.NewPCG(7, 8))
	for len(batch) < 64<<10 {
		batch = append(batch, byte(random.Uint32()), 4, 0, byte(random.Uint32()), 20)
		batch = fmt.Appendf(batch, `sensor-%03d{"type":"temperature","id":%d,"trace":"%016x","device":{"site":"plant-%d","firmware":"2.4.1"},`+
			`"reading":{"value":%.1f,"unit":"celsius"},"note":"reading taken at the regular interval and relayed to the area gateway"}`,
			random.IntN(500), random.IntN(1e6), random.Uint64(), random.IntN(4), random.Float64()*40)
	}
	return append(batch, `\"\u003c\`...)
}

func absentFromTypicalBatch() map[string]Spec {
	return map[string]Spec{
		"type":   {Types: []string{"alert"}},
		"key":    {Key: new("sensor-917")},
		"number": {Path: "$.id", Equals: new("1234567")},
		"grep":   {Grep: "e3b0c44298fc1c14"},
		"field":  {Where: "$.reading.error > 1 or header.retry"},
	}
}

func TestRulesOutWhatIsAbsent(t *testing.T) {
	for name, spec := range absentFromTypicalBatch() {
		if !mustCompile(t, spec).RulesOut(typicalBatch()) {
			t.Errorf("%s is not ruled out", name)
		}
	}
}

func BenchmarkRulesOut(b *testing.B) {
	batch := typicalBatch()
	for name, spec := range absentFromTypicalBatch() {
		filter := mustCompile(b, spec)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(batch)))
			for b.Loop() {
				filter.RulesOut(batch)
			}
		})
	}
	b.Run("bytes.Contains", func(b *testing.B) {
		b.SetBytes(int64(len(batch)))
		for b.Loop() {
			_ = bytes.Contains(batch, []byte("alert"))
		}
	})
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		mustCompile(b, Spec{Where: `type == "alert" and ($.reading.value > 90 or header.retry >= 3)`})
	}
}

func TestSearchAgreesWithContains(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(9, 10))}
	text := func(size int, alphabet string) []byte {
		letters := make([]byte, size)
		for i := range letters {
			letters[i] = alphabet[g.IntN(len(alphabet))]
		}
		return letters
	}
	for range 2000 {
		const common = "ab\x00\x01\x80\xff"
		batch, needle := text(2*sampleSize+g.IntN(70), common), text(1+g.IntN(maxNeedle), g.pick(common, common+"z"))
		if places := []int{len(batch) - len(needle) - g.IntN(3)*g.IntN(40), g.IntN(len(batch))}; g.IntN(2) == 0 {
			copy(batch[places[g.IntN(2)]:], needle)
		}
		if got := search(batch, needle); got != bytes.Contains(batch, needle) {
			t.Fatalf("search for %q = %v", needle, got)
		}
	}
}
