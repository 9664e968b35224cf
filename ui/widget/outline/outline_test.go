package outline

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/themes"
)

const sample = `{"id":9007199254740993,"a b":{"tags":["x",{}],"none":[]},"name":"Zo\u00eb \ud83d\ude00 \\u00eb \u001b","ok":true}`

func plain(o *Outline, width int) string {
	var lines []string
	for at := range o.Lines {
		lines = append(lines, ansi.Strip(Painter{Theme: themes.ForTerminal(true)}.Line(o, at, width, false)))
	}
	return strings.Join(lines, "\n")
}

func TestLinesAreIndentedJSON(t *testing.T) {
	var want bytes.Buffer
	if err := json.Indent(&want, []byte(strings.NewReplacer(`Zo\u00eb`, "Zoë", `\ud83d\ude00`, "😀").Replace(sample)), "", "  "); err != nil {
		t.Fatal(err)
	}
	if got := plain(OfJSON([]byte(sample), 80), 80); got != want.String() {
		t.Errorf("got\n%s\nwant\n%s", got, &want)
	}
}

func TestPathsSelectTheirValues(t *testing.T) {
	o := OfJSON([]byte(sample), 20)
	for at := range o.Lines {
		path, err := jsonpath.Compile(o.Path(at))
		if err != nil {
			t.Fatal(err)
		}
		if got := path.First(o.Data); !bytes.Equal(got, o.Value(at)) {
			t.Errorf("%s selects %s, not %s", path, got, o.Value(at))
		}
		if got := o.LineAt(int(o.Lines[at].From)); got != at {
			t.Errorf("line %d is found as %d", at, got)
		}
	}
}

func TestLongTextIsWrappedWhole(t *testing.T) {
	text := strings.Repeat("日本語 é ", 40)
	for _, o := range []*Outline{OfJSON([]byte(`{"k":"`+text+`","z":1}`), 30), OfText([]byte(text+"\n\n\x1b[2J"), 30)} {
		shown := plain(o, 30)
		for line := range strings.SplitSeq(shown, "\n") {
			if ansi.StringWidth(line) > 30 {
				t.Errorf("too wide: %q", line)
			}
		}
		if strings.Count(shown, "語") != 40 || strings.Contains(shown, "…") {
			t.Errorf("something is missing:\n%s", shown)
		}
	}
}

func TestFoldedAndFound(t *testing.T) {
	theme := themes.ForTerminal(true)
	o := OfJSON([]byte(`{"a":{"x":1,"y":"two"},"list":[1000,2000,3000,4000,5000,6000,7000]}`), 30)
	for at, want := range map[int]string{1: `  "a": {"x": 1, "y": "two"},`, 5: `  "list": [1000, 2000, 30… 7]`} {
		if got := ansi.Strip(Painter{Theme: theme}.Line(o, at, 30, true)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := (Painter{theme, regexp.MustCompile("w")}).Line(o, 3, 30, false); !strings.Contains(got, theme.Match.Paint("w")) {
		t.Errorf("no highlight in %q", got)
	}
}

// Previews cut JSON anywhere, so every input must be safe to index and draw.
func FuzzOfJSON(f *testing.F) {
	for cut := range len(sample) + 1 {
		f.Add([]byte(sample[:cut]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		o := OfJSON(data, 1<<20)
		for at := range o.Lines {
			if line := (Painter{Theme: &themes.Theme{}}).Line(o, at, 40, true); strings.ContainsAny(line, "\x1b\r\n") {
				t.Fatalf("a control character in %q", line)
			}
			o.Path(at)
			o.Value(at)
		}
		var compact bytes.Buffer
		var want, got any
		if json.Compact(&compact, data) != nil || json.Unmarshal(data, &want) != nil {
			return
		}
		if err := json.Unmarshal(OfJSON(compact.Bytes(), 30).Value(0), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v (%v), want %v", got, err, want)
		}
	})
}
