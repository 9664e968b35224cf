package filter

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

func viewOf(t testing.TB, r *record.Record) *decode.View {
	t.Helper()
	decoder, err := decode.New(decode.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	view := decoder.NewView(t.Context())
	view.Reset(r)
	return view
}

func mustCompile(t testing.TB, spec Spec) *Filter {
	t.Helper()
	f, err := Compile(spec)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func storedBytes(r *record.Record) []byte { return slices.Concat(r.Key, r.Value, r.Headers) }

func sample() *record.Record {
	return &record.Record{
		Partition: 3, Offset: 9007199254740993, Timestamp: time.Date(2026, 3, 1, 14, 5, 0, 0, time.UTC).UnixMilli(),
		Key: []byte("o-17"),
		Value: []byte(`{"type": "alert", "id":9007199254740993, "n":4.2e1, "s":"42", "ok":true, "none":null, "ref":"o-17",
			"city":"Orl\u00e9ans", "url":"a\/b", "face":"\ud83d\ude00", "tags":["red",7], "reading":{"value":90.5}, "huge":1e999999999,
			"items":[{"sku":"A-1","n":1},{"sku":"B-2","n":5}]}`),
		Headers: record.Headers(nil).Append("retry", []byte("1")).Append("retry", []byte("03")).Append("void", nil).
			Append("empty", []byte{}).Append("trace id", []byte("a=b")).Append("raw", []byte{0, 0xff}).Append("ok", []byte("true")),
	}
}

func checkMatch(t *testing.T, spec Spec, r *record.Record, want bool) {
	t.Helper()
	f := mustCompile(t, spec)
	if got := f.Match(viewOf(t, r)); got != want {
		t.Errorf("%+v: match = %v", spec, got)
	}
	if want && f.RulesOut(storedBytes(r)) {
		t.Errorf("%+v rules out a match", spec)
	}
}

func TestSimpleFlags(t *testing.T) {
	equals := func(path, text string) Spec { return Spec{Path: path, Equals: &text} }
	for want, specs := range map[bool][]Spec{
		true: {
			{}, {Where: " \n"}, {Types: SplitTypes(" motion , alert,,")}, {Key: new("o-17")},
			{Headers: []string{"retry=1", "retry=03", "void", "empty=", "trace id=a=b"}},
			{Path: "$.none"}, {Path: "$..sku"}, equals("$.id", "9007199254740993"), equals("$.n", "42"), equals("$.s", "42"),
			equals("$.ok", "true"), equals("$.none", "null"), equals("$.items[*].sku", "B-2"), equals("$.city", "Orléans"),
			{Grep: "o-1"}, {Grep: "léa"}, {Grep: `\u00e9`}, {Grep: "a/b"}, {Grep: "😀"}, {Grep: "\x98"}, {Grep: `"type":"alert"`}, {Grep: "trace"}, {Grep: "a=b"},
			{Grep: `"type": "alert"`}, {Grep: `  "ok": true, `},
		},
		false: {
			{Types: []string{"Alert"}}, {Key: new("o-1")}, {Key: new("")}, {Headers: []string{"retry=3"}}, {Headers: []string{"void="}},
			{Headers: []string{"Retry"}}, {Path: "$.missing"}, equals("$.id", "9007199254740992"), equals("$.s", "42.0"),
			equals("$.missing", "null"), equals("$.ok", "TRUE"), {Grep: "ALERT"}, {Grep: `"id": 9,`}, {Key: new("o-17"), Grep: "nowhere"},
		},
	} {
		for _, spec := range specs {
			checkMatch(t, spec, sample(), want)
		}
	}
}

func TestExpressions(t *testing.T) {
	for want, expressions := range map[bool][]string{
		true: {
			`type == "alert" and ($.reading.value > 90 or header.retry >= 9)`, "TYPE='alert'&&!$.missing\r\n", `key == "x" and key == "y" or $.ok`,
			`not not key`, `$.none`, `$.none == null`, `$.missing != 1`, `$.n == 42.000`, `$.huge > 9e999999998`, `90 < $.reading.value`,
			`$.s < "5"`, `key == $.ref`, `$.items[*].n >= 5`, `$.items[?@.sku == 'B-2' && @.n > 1]`, `$['city'] == "Orl\u00e9ans"`,
			`header.retry == 3`, `header.retry <= 1`, `header.void`, `header.void == null`, `header["trace id"] contains "="`,
			`header.raw == "\x00\xff"`, `header.ok == true`, `partition in [1, 3]`, `type not in ["a"]`, `offset == 9007199254740993`,
			`offset > "9007199254740992"`, `size < "1KiB"`, `size > 100`, `timestamp == "2026-03-01T14:05:00Z"`, `timestamp > "15m"`, `"14:06" > timestamp`,
			`$.tags contains 7`, `"red" in $.tags`, `$.reading contains "value"`, `$.id contains "0993"`, `key =~ "^o-\d+\b"`, `key =~ "o-\\d"`, `$.city =~ "(?i)ORLÉ"`,
		},
		false: {
			`$.missing == null`, `$.missing < 1`, `$.missing >= 1`, `$.s == 42`, `$.n == "42"`, `$.s > 1`, `$.ok == "true"`, `$.ok > false`,
			`header.retry != 3`, `header.retry == "3"`, `header.empty == null`, `header.missing == null`, `key > 1`, `offset == 9007199254740992`,
			`timestamp > "5m"`, `$.tags contains "re"`, `$.none =~ "null"`, `$.none contains "n"`, `key contains null`, `not (key or $.ok)`, `key not contains "o"`,
		},
	} {
		for _, where := range expressions {
			checkMatch(t, Spec{Where: where, Now: time.Date(2026, 3, 1, 14, 15, 0, 0, time.UTC)}, sample(), want)
		}
	}
}

func TestMessagesWithoutJSON(t *testing.T) {
	tombstone := &record.Record{Timestamp: record.NoTimestamp}
	checkMatch(t, Spec{Where: `type == "tombstone" and $ == null and not key and key == null and not timestamp`}, tombstone, true)
	checkMatch(t, Spec{Where: `timestamp < "now" or key == ""`}, tombstone, false)
	broken := &record.Record{Key: []byte{}, Value: []byte(`{"id":12`)}
	checkMatch(t, Spec{Where: `type == "unknown" and key and $ contains "id"`, Key: new(""), Grep: `"id":1`}, broken, true)
	checkMatch(t, Spec{Path: "$.id"}, broken, false)
}

func TestExplainNamesTheFirstFailureAsWritten(t *testing.T) {
	for _, c := range []struct {
		spec   Spec
		passed int
		failed string
	}{
		{Spec{Types: []string{"alert"}, Path: "$.n", Equals: new("7"), Where: "partition == 1"}, 1, "--path $.n --equals 7"},
		{Spec{Where: ` key and  not ( $.ok or $.s ) and offset<5 `}, 1, `not ( $.ok or $.s )`},
		{Spec{Where: `key and $.n=1`}, 1, `$.n=1`},
		{Spec{Where: `$.a or $.b`}, 0, `$.a or $.b`},
		{Spec{Where: `key and $.ok`}, 2, ``},
	} {
		if passed, failed := mustCompile(t, c.spec).Explain(viewOf(t, sample())); passed != c.passed || failed != c.failed {
			t.Errorf("%+v: %d, %q", c.spec, passed, failed)
		}
	}
}

func TestSyntaxErrorsPointAtTheirColumn(t *testing.T) {
	for _, c := range []struct{ before, after, reason string }{
		{`type == `, ``, "expected a value"},
		{`type == `, `alert`, `in quotes, as "alert"`},
		{``, `status == 1`, "$.status"},
		{``, `.a.b == 1`, "as $.a.b"},
		{`key == "é" and `, ``, "expected a condition"},
		{`key `, `"a"`, "expected an operator"},
		{`key == 1 `, `type`, `"or" or the end`},
		{`key == 1`, `)`, `"or" or the end`},
		{`(key == 1`, ``, `"or" or )`},
		{`key not `, `1`, "in or contains"},
		{`key == `, `"abc`, "never closed"},
		{`$.a`, `[0 == 1`, "never closed"},
		{`key and $.a.`, ``, "bad JSONPath"},
		{`key and $.user`, `-id`, "needs brackets"},
		{`key in `, `(1)`, "a list"},
		{`key in `, `"a"`, "a list"},
		{`key in [1 `, `2]`, "a comma"},
		{`key in [`, `]`, "a value"},
		{`key in [1, `, `type]`, "holds only"},
		{`key `, `== [1]`, `"in"`},
		{`key =~ `, `"("`, "bad regular expression"},
		{`key =~ `, `1`, "in quotes"},
		{`offset `, `contains "1"`, "is a number"},
		{`partition == `, `"x"`, "a number"},
		{`timestamp > `, `"soon"`, "not a time"},
		{``, `header[1]`, "header's name"},
		{``, `"text"`, "needs an operand"},
		{strings.Repeat("(", maxNesting), `(key`, "at most 100"},
		{strings.Repeat(" ", maxExpression), `key`, "at most 256 KiB"},
	} {
		_, err := Compile(Spec{Where: c.before + c.after})
		bad, ok := errors.AsType[*SyntaxError](err)
		if !ok || bad.Offset != len(c.before) || !strings.Contains(bad.Reason, c.reason) {
			t.Errorf("%.40s: %v", c.before+c.after, err)
		}
	}
}

func TestErrorMessages(t *testing.T) {
	for want, spec := range map[string]Spec{
		"--where, column 14: expected \"and\", \"or\" or the end\n  key == \"日本 \" 1\n                 ^": {Where: "key == \"日本\x1b\" 1"},
		"--path, column 5: bad JSONPath: unexpected end\n  $.a[\n      ^":                                 {Path: "$.a["},
		"--equals needs --path, to say which field to compare":                                            {Equals: new("1")},
		`--header "=1" has no name: write NAME or NAME=VALUE`:                                             {Headers: []string{"=1"}},
	} {
		if _, err := Compile(spec); err == nil || err.Error() != want {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestWrittenConditionsMatchTheirMessage(t *testing.T) {
	r := sample()
	for path, raw := range decode.Fields(viewOf(t, r).Value().Data) {
		checkMatch(t, Spec{Where: FieldEquals(path, raw)}, r, true)
	}
	for name := range r.Headers.All() {
		checkMatch(t, Spec{Where: Header(string(name))}, r, true)
	}
	r.Key = []byte("\xff\"\\b\n\x1b\U000e0001é")
	checkMatch(t, Spec{Where: "key == " + Quote(string(r.Key))}, r, true)
	if got := FieldEquals("$.a", []byte(`"\u00e9"`)) + ", " + FieldEquals("$.b", []byte(`{"c":1}`)); got != `$.a == "é", $.b` {
		t.Error(got)
	}
	for _, word := range OperandWords() {
		if strings.HasSuffix(word, ".") {
			word += "retry"
		}
		checkMatch(t, Spec{Where: word}, r, true)
	}
}

func TestMatchingDoesNotAllocate(t *testing.T) {
	r := sample()
	r.Value = []byte(`{"type":"alert","reading":{"value":90.5},"items":[{"n":1},{"n":5}]}`)
	f := mustCompile(t, Spec{Types: []string{"alert"}, Grep: "o-17", Where: `offset > 5 and header.retry >= 3 and $.reading.value > 90 and $..n in [4, 5]`})
	view := viewOf(t, r)
	if n := testing.AllocsPerRun(10, func() { view.Reset(r); f.Match(view) }); n > 0 || !f.Match(view) || f.Empty() {
		t.Errorf("%v allocations; match = %v", n, f.Match(view))
	}
}

func FuzzWhere(f *testing.F) {
	for _, seed := range []string{
		`type == "alert" and ($.reading.value > 90 or not header.retry >= 3)`, `$..n in [42, "x", null]`, `$.city =~ "Orl.*"`,
		`header["trace id"] contains 'a'`, `timestamp > "15m" || size < "1k"`, `$.items[?@.n > 1].sku != key`, `$ contains "\u00e9"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, where string) {
		filter, err := Compile(Spec{Where: where})
		if err != nil {
			if _, ok := errors.AsType[*SyntaxError](err); !ok || strings.Count(err.Error(), "\n") != 2 {
				t.Fatalf("not a syntax error of three lines: %q", err)
			}
			return
		}
		r := sample()
		matched := filter.Match(viewOf(t, r))
		if _, failed := filter.Explain(viewOf(t, r)); matched != (failed == "") || matched && filter.RulesOut(storedBytes(r)) {
			t.Fatalf("match = %v, failed = %q, ruled out = %v", matched, failed, filter.RulesOut(storedBytes(r)))
		}
	})
}

func TestTimesAreWrittenInFull(t *testing.T) {
	now := time.Date(2026, 3, 1, 14, 5, 0, 123_456_789, time.FixedZone("", 3600))
	for typed, want := range map[string]string{
		`timestamp > "15m" and key == "15m"`:          `timestamp > "2026-03-01T12:50:00.123Z" and key == "15m"`,
		`'13:00' <= timestamp or timestamp in ["1d"]`: `"2026-03-01T12:00:00Z" <= timestamp or timestamp in ["2026-02-28T13:05:00.123Z"]`,
		`timestamp > 5 and size > "1KiB"`:             `timestamp > 5 and size > "1KiB"`,
	} {
		got := Spec{Where: typed, Now: now}.TimelessWhere()
		if mustCompile(t, Spec{Where: got}); got != want {
			t.Errorf("%s became %s", typed, got)
		}
	}
}
