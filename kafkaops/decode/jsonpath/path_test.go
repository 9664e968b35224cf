package jsonpath

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	rfc9535 "github.com/theory/jsonpath"
)

func mustCompile(t testing.TB, text string) *Path {
	t.Helper()
	path, err := Compile(text)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func selected(path *Path, document string) (nodes []string) {
	for found := range path.Select([]byte(document)) {
		nodes = append(nodes, string(found))
	}
	return nodes
}

func TestSelect(t *testing.T) {
	for _, c := range []struct{ path, document, want string }{
		{`$`, ` {"a":1} `, `{"a":1}`},
		{`$`, `"text"`, `"text"`},
		{`$`, ``, ``},
		{` $.a.b `, `{"a": {"b": 1.50}}`, `1.50`},
		{`$.a`, `{"a":null}`, `null`},
		{`$.a`, `"{\"a\":1}"`, ``},
		{`$.a`, `{"\u0061":2}`, `2`},
		{`$[0]`, `{"0":1}`, ``},
		{`$['0']`, `[1]`, ``},
		{`$['0']`, `{"0":1}`, `1`},
		{`$[-1]`, `[1,[2],3]`, `3`},
		{`$[-4]`, `[1,2,3]`, ``},
		{`$[3]`, `[1,2,3]`, ``},
		{`$['a.b']`, `{"a":{"b":1},"a.b":2}`, `2`},
		{`$['*']`, `{"a":1,"*":2}`, `2`},
		{`$['']`, `{"a":1,"":2}`, `2`},
		{`$['\'"']`, `{"'\"":2}`, `2`},
		{`$.*`, `{"z":1.0,"a":{"y":1,"b":2}}`, `1.0 {"y":1,"b":2}`},
		{`$..id`, `{"x":[{"id":2},{"\u0069d":3}],"id":1}`, `1 2 3`},
		{`$[::-2]`, `[0,1,2,3,4]`, `4 2 0`},
		{`$[?@.id==9007199254740993].n`, `[{"id":9007199254740992,"n":1},{"id":9007199254740993,"n":2}]`, `2`},
		{`$[?@>0.1]`, `[0.1,0.10000000000000000001]`, `0.10000000000000000001`},
		{`$[?@==$[0]]`, `[[1,{"a":2}],[1.0,{"a":2e0}],[1,{"b":2}]]`, `[1,{"a":2}] [1.0,{"a":2e0}]`},
		{`$[?@.a<=@.b]`, `[{"a":true,"b":false},{}]`, `{}`},
		{`$[?match(@,'a|b')]`, `["a","ax","xb"]`, `"a"`},
		{`$[?search(@,'a.b')]`, `["xa-b","a\rb"]`, `"xa-b"`},
		{`$[?search(@,'(')]`, `["("]`, ``},
	} {
		if got := strings.Join(selected(mustCompile(t, c.path), c.document), " "); got != c.want {
			t.Errorf("%s on %s = %s, want %s", c.path, c.document, got, c.want)
		}
	}
}

func TestCommonPathsDoNotAllocate(t *testing.T) {
	document := []byte(`{"a":{"b":[1,{"c":"x"}]},"d":2}`)
	for _, text := range []string{`$.a.b[-1].c`, `$..c`, `$.a.b[*].c`, `$.a.b[?@.c=='x']`} {
		path := mustCompile(t, text)
		if n := testing.AllocsPerRun(10, func() { path.First(document) }); n > 0 || path.First(document) == nil {
			t.Errorf("%s: %v allocations, found %s", text, n, path.First(document))
		}
	}
}

func TestReplace(t *testing.T) {
	for _, c := range []struct{ path, document, want string }{
		{`$.a`, `{"z":1.50,"a":{"b":1},"a":2}`, `{"z":1.50,"a":"*","a":"*"}`},
		{`$..a`, `{"b":{"a":{"a":1}},"a":3}`, `{"b":{"a":"*"},"a":"*"}`},
		{`$[2,0,0]`, `[1, 2, 3]`, `["*", 2, "*"]`},
		{`$`, `12`, `"*"`},
		{`$.b`, `{"a":1}`, `{"a":1}`},
	} {
		got, changed := ReplaceAll([]*Path{mustCompile(t, c.path)}, []byte(c.document), []byte(`"*"`))
		if string(got) != c.want || changed != (c.want != c.document) {
			t.Errorf("%s on %s = %s, %v", c.path, c.document, got, changed)
		}
	}
}

func TestChildSelectsItsMember(t *testing.T) {
	for _, name := range []string{"a", "é", "true", "b c", "", "0", "it's", `\`, `"`, "\x1b[2J", "a.b", "#", "@this", "a|b", "😀", "\u202e", "[1]", "!x", "a?"} {
		document, _ := json.Marshal(map[string]int{name: 7, "ab": 1})
		path := mustCompile(t, Child("$", name))
		if string(path.First(document)) != "7" || !path.Singular() || !slices.Equal(path.Names(), []string{name}) {
			t.Errorf("%q: %s selects %s", name, path, path.First(document))
		}
	}
}

func TestNamesAreOnlyThoseRequired(t *testing.T) {
	if got := mustCompile(t, `$.a['b','c'][?@.d]..e[0]`).Names(); !slices.Equal(got, []string{"a", "e"}) {
		t.Error(got)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a.b":       "expected $",
		"$.é[":      "column 5: unexpected end",
		"$.user-id": "column 7: a name with a dash",
	} {
		_, err := Compile(text)
		if _, ok := errors.AsType[*SyntaxError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func pick(random *rand.Rand, from ...string) string { return from[random.IntN(len(from))] }

func randomDocument(random *rand.Rand, depth int) string {
	kind := random.IntN(4)
	if depth == 0 || kind == 0 {
		return pick(random, `1`, `2`, `2.0`, `-3`, `"a"`, `"ab"`, `"é"`, `null`, `true`, `[]`, `{}`)
	}
	var parts []string
	for _, name := range []string{`"a":`, `"b" : `, `"0":`, `"c":`}[random.IntN(3):] {
		if kind == 1 {
			name = " "
		}
		parts = append(parts, name+randomDocument(random, depth-1))
	}
	if kind == 1 {
		return "[" + strings.Join(parts, ",") + "]"
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func someSegments() []string {
	return []string{`.a`, `.b`, `.c`, `['0']`, `[0]`, `[-1]`, `.*`, `..c`, `..*`, `..[1]`, ` [ 'a' , 1 ]`, `[1:]`, `[:-1]`,
		`[::-1]`, `[5:0:-2]`, `[-9:9:2]`, `[::0]`, `[?@.a]`, `[?!@..c]`, `[?@ > 1]`, `[?@ <= 'ab']`, `[?@.c == @.b]`,
		`[?@ != null && !(@ == true || @ < 0)]`, `[?length(@) == 2]`, `[?count(@.*) >= 3]`, `[?value(@..c) == 1]`,
		`[?match(@, "a.")]`, `[?!search(@.c, 'b')]`, `[?@[?@ == 2]]`, `[?$.c == @]`}
}

// canonical sorts the nodes, because the library walks maps in random order.
func canonical(nodes []any) string {
	var texts []string
	for _, n := range nodes {
		text, _ := json.Marshal(n)
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

func decoded(text string) (tree any) {
	_ = json.Unmarshal([]byte(text), &tree)
	return tree
}

func TestAgreesWithTheLibraryOnSmallNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		text, document := "$", randomDocument(random, 3)
		for range random.IntN(3) + 1 {
			text += pick(random, someSegments()...)
		}
		var nodes []any
		for _, raw := range selected(mustCompile(t, text), document) {
			nodes = append(nodes, decoded(raw))
		}
		if got, want := canonical(nodes), canonical(rfc9535.MustParse(text).Select(decoded(document))); got != want {
			t.Fatalf("%s on %s\n got %s\nwant %s", text, document, got, want)
		}
	}
}

func TestNumbersCompareAsFractionsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	spell := func() string {
		return pick(random, "", "-") + pick(random, "0", "1", "10", "012", "120", "9007199254740993") +
			pick(random, "", ".0", ".01", ".12", ".2", ".120") + pick(random, "", "e1", "E-1", "e+2", "e-02")
	}
	for range 20_000 {
		a, b := spell(), spell()
		x, _ := ParseNumber(a)
		y, _ := ParseNumber(b)
		exactX, _ := new(big.Rat).SetString(a)
		exactY, _ := new(big.Rat).SetString(b)
		if got, want := x.Compare(y), exactX.Cmp(exactY); got != want {
			t.Fatalf("%s against %s = %d, want %d", a, b, got, want)
		}
	}
	huge, _ := ParseNumber("1e999999999")
	if larger, _ := ParseNumber("10.1e999999998"); huge.Compare(larger) != -1 || larger.Digits() != "101" {
		t.Error("huge exponents compare wrongly")
	}
	for _, text := range []string{"", "-", ".5", "1.", "1e", "1e+", "0x1", "1 ", "1.2.3", "NaN"} {
		if _, ok := ParseNumber(text); ok {
			t.Errorf("%q is not a number", text)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, segment := range someSegments() {
		f.Add("$" + segment)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := Compile(text)
		if err != nil {
			_ = fmt.Sprint(err)
			return
		}
		r := reader{rest: path.String()}
		if r.query(); r.rest != "" {
			t.Fatalf("%q was left unread", r.rest)
		}
		if masked, _ := ReplaceAll([]*Path{path}, []byte(`{"a":[1,{"c":"ab"}],"b":null}`), []byte("0")); !json.Valid(masked) {
			t.Fatalf("replacing gave %s", masked)
		}
	})
}
