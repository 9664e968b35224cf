package format_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/ui/format"
)

func TestFit(t *testing.T) {
	const family = "👨‍👩‍👧"
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{"short", 5, "short"}, {"longer", 5, "long…"}, {"any", 0, ""}, {"日本語です", 6, "日本…"},
		{family + family + "x", 4, family + "…"}, {"e\u0301e\u0301e\u0301", 3, "e\u0301e\u0301e\u0301"},
		{"\x1b[2J\r\n\xff\u202e", 40, `\u001b[2J\r\n\xff\u202e`}, {strings.Repeat("é", 1<<20), 3, "éé…"},
	} {
		if got := format.Fit(c.text, c.width); got != c.want {
			t.Errorf("Fit(%.20q, %d) = %q, want %q", c.text, c.width, got, c.want)
		}
	}
	if got := format.Fit("a"+strings.Repeat("\u0301", 1<<20), 2); len(got) > 100 || !strings.HasSuffix(got, "…") {
		t.Errorf("a flood of accents gave %d bytes", len(got))
	}
	if got := format.SafeLines("a\x1b\nb"); got != "a\\u001b\nb" {
		t.Errorf("SafeLines gave %q", got)
	}
}

func TestTimes(t *testing.T) {
	now := time.Date(2026, 3, 1, 0, 30, 0, 0, time.FixedZone("CET", 3600))
	for ago, want := range map[time.Duration]string{
		0: "00:30:00.000, 0s ago", 90 * time.Second: "00:28:30.000, 1m ago", 3 * time.Hour: "2026-02-28 21:30:00.000, 3h ago",
		72 * time.Hour: "2026-02-26 00:30:00.000, 3d ago", 3 * 365 * 24 * time.Hour: "2023-03-02 00:30:00.000, 3y ago", -2 * time.Minute: "00:32:00.000, in 2m",
	} {
		ms := now.Add(-ago).UnixMilli()
		if got := format.Time(ms, now) + ", " + format.Ago(ms, now); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := format.Time(-1, now) + format.Ago(-1, now) + format.Moment(now.UTC(), now); got != "--00:30:00 CET" {
		t.Errorf("got %s", got)
	}
}

func TestColumnsPutTellingFieldsFirst(t *testing.T) {
	var messages []*decode.Message
	for i := range 3 {
		value := fmt.Sprintf(`{"type":"reading","id":"k%d","at":1640995200000,"version":2,"device":{"a b":"site\t%d"},"value":%d.50}`, i, i, i)
		messages = append(messages, decoded(t, record.Record{Timestamp: 1640995200000, Key: fmt.Append(nil, "k", i), Value: []byte(value)}, decode.Options{}))
	}
	var got []string
	for _, column := range format.Columns(messages) {
		got = append(got, fmt.Sprint(column.Title, " ", column.Cell(messages[1]), " ", column.Numeric))
	}
	want := []string{`device['a b'] site\t1 false`, "value 1.50 true", "version 2 true", "id k1 false", "at 1640995200000 true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := fmt.Sprint(format.Glance(messages[0])); got != `[{version 2} {device['a b'] site\t0} {value 0.50}]` {
		t.Errorf("at a glance: %s", got)
	}
}

func TestCellsAreBounded(t *testing.T) {
	huge := strings.Repeat("é", 1<<20)
	for _, m := range []*decode.Message{valued(t, `{"blob":"`+huge+`"}`), valued(t, huge), valued(t, "\xff"+huge)} {
		columns := format.Columns([]*decode.Message{m})
		if cell := (format.Column{Path: columns[0].Path}).Cell(m); len(columns) != 1 || len(cell) > 2048 || !strings.HasSuffix(cell, "…") {
			t.Errorf("%d columns, and a cell of %d bytes", len(columns), len(cell))
		}
	}
}

func TestShellWordStaysText(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no shell")
	}
	for _, text := range []string{"plain", "", "it's", `"$(echo x)" ; * \ ~`, "`echo x`", "=x", "a\x1b[2J\r\xff\u202e", "end\n"} {
		word := format.ShellWord(text)
		checkSafe(t, strings.ReplaceAll(word, "\n", ""))
		if got, err := exec.Command("sh", "-c", "printf '<%s>' "+word).Output(); err != nil || string(got) != "<"+text+">" {
			t.Errorf("%s came back as %q, %v", word, got, err)
		}
	}
}

func TestFitNameGivesUpTheQualifierFirst(t *testing.T) {
	const name = "com.shop.PaymentDeclined"
	for width, want := range map[int]string{24: name, 23: "…shop.PaymentDeclined", 16: "…PaymentDeclined", 12: "…PaymentDec…", 0: ""} {
		if got := format.FitName(name, width); got != want {
			t.Errorf("width %d: got %q, want %q", width, got, want)
		}
	}
	if got := format.FitName("unqualified.", 6); got != "unqua…" {
		t.Errorf("got %q", got)
	}
}
