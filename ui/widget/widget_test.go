package widget

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
)

func message(offset int, messageType, value string) *decode.Message {
	data := []byte(value)
	return &decode.Message{Record: record.Record{Topic: "t", Offset: int64(offset), Timestamp: 1, Value: data},
		Type: messageType, DecodedValue: decode.Payload{Kind: decode.JSON, Data: data}}
}

func messages(from, to int) (list []*decode.Message) {
	for i := from; i < to; i++ {
		list = append(list, message(i, "a", fmt.Sprintf(`{"n":%d,"site":"s%d"}`, i, i%3)))
	}
	return list
}

func text(lines []string) string { return Plain(strings.Join(lines, "\n")) }

func press(t *testing.T, table keys.Table, key string) {
	t.Helper()
	binding, found := table.Find(key)
	if !found {
		t.Fatalf("%s does nothing", key)
	}
	binding.Do()
}

func typeIn(update func(tea.Msg), typed string) {
	for _, r := range typed {
		update(tea.KeyPressMsg{Code: r, Text: string(r)})
	}
}

func TestListsFillAnyAreaExactly(t *testing.T) {
	const awkward = "日本語👩‍👩‍👧‍👦e\u0301\u202e"
	binary := message(2, "b", "")
	binary.DecodedValue = decode.Payload{Kind: decode.Binary, Data: []byte("\x1b[2J\xff"), DecodeError: "no\x1b[2J"}
	binary.Headers = record.Headers{}.Append("\x1b[2J", []byte{0, 1}).Append("null", nil)
	for _, rows := range [][]*decode.Message{
		{message(0, awkward, `{"`+awkward+`":"`+strings.Repeat(awkward, 30)+`","b":{"c":[1]}}`)},
		{binary, message(1, "\x1b[2J", `"\u001b[2J"`), {Type: "tombstone"}},
	} {
		for width := 0; width < 90; width += 3 {
			for height := 0; height < 30; height += 3 {
				list := NewMessageList(themes.ForTerminal(true))
				list.Append(rows...)
				lines := list.View(Rect{W: width, H: height}, Panel{Title: rows[0].Type})
				Overlay(lines, []string{"ab"}[:min(width/9, 1)], 7, 2)
				if len(lines) != height || slices.ContainsFunc(lines, func(line string) bool { return Width(line) != width }) {
					t.Fatalf("%dx%d is not filled exactly:\n%s", width, height, text(lines))
				}
				if all := strings.Join(lines, ""); strings.Contains(all, "\x1b[2J") || strings.Contains(all, "\u202e") {
					t.Fatalf("a control sequence got through: %q", all)
				}
			}
		}
	}
}

func TestTheCursorKeepsItsRecord(t *testing.T) {
	list := NewMessageList(themes.Monochrome())
	list.NewestFirst, list.Stick = true, Top
	list.Prepend(messages(0, 5)...)
	list.Prepend(messages(5, 8)...)
	if current, _ := list.Current(); current.Offset != 7 {
		t.Fatalf("a stuck cursor is on %d", current.Offset)
	}
	press(t, list.Keys(), "j")
	press(t, list.Keys(), "space")
	list.Prepend(messages(8, 500)...)
	if current, _ := list.Current(); current.Offset != 5 || list.Chosen()[0].Offset != 6 {
		t.Errorf("the cursor is on %d, and the mark on %d", current.Offset, list.Chosen()[0].Offset)
	}
	if shown := text(list.View(Rect{W: 80, H: 12}, Panel{})); !strings.Contains(shown, "◆") || !strings.Contains(shown, "1 marked · 495/500") {
		t.Errorf("got\n%s", shown)
	}
}

func TestListsDropTheOldestAndSaySo(t *testing.T) {
	list := NewMessageList(themes.Monochrome())
	list.MaxRows = 10
	list.Append(messages(0, 25)...)
	if shown := text(list.View(Rect{W: 80, H: 12}, Panel{})); list.Rows()[0].Offset != 15 || !strings.Contains(shown, "15 older dropped") {
		t.Errorf("got\n%s", shown)
	}
	list.Reset()
	list.NewestFirst, list.MaxBytes = true, 3*messages(0, 1)[0].Footprint()
	list.Prepend(messages(0, 8)...)
	if list.Len() != 3 || list.Rows()[0].Offset != 7 || list.Dropped != 5 {
		t.Errorf("%d rows from %d, %d dropped", list.Len(), list.Rows()[0].Offset, list.Dropped)
	}
}

func TestColumnsFollowTheMessages(t *testing.T) {
	list, area := NewMessageList(themes.Monochrome()), Rect{W: 100, H: 10}
	titles := func() string { return strings.Join(strings.Fields(Plain(list.View(area, Panel{})[1]))[3:], " ") }
	list.Append(messages(0, 3)...)
	if got := titles(); !strings.HasPrefix(got, "n site P:OFFSET") {
		t.Errorf("one type: %s", got)
	}
	list.SetFields([]format.Column{format.NewColumn("$.site")})
	if got := titles(); !strings.HasPrefix(got, "site P:OFFSET") {
		t.Errorf("chosen: %s", got)
	}
	list.SetFields(nil)
	list.Append(message(3, "b", `{}`))
	if got := titles(); !strings.HasPrefix(got, "TYPE KEY VALUE") {
		t.Errorf("two types: %s", got)
	}
	if got := FieldCell(format.NewColumn("$.id"), message(0, "", `{"id":7,"pad":"`+strings.Repeat("x", 1<<20)+`"}`)); got != "7" {
		t.Errorf("a large value's first field is %q", got)
	}
}

func TestOnlyVisibleRowsAreDrawn(t *testing.T) {
	drawn, rows := 0, make([]int, 100_000)
	for i := range rows {
		rows[i] = i
	}
	table := NewTable(themes.Monochrome(), func(i int) int { return i }, Column[int]{Cell: func(i int) string { drawn++; return fmt.Sprint(i) }})
	table.SetRows(rows)
	press(t, table.Keys(), "G")
	if shown := text(table.View(Rect{Y: 4, W: 20, H: 11})); drawn != 10 || !strings.Contains(shown, "▸ 99999") {
		t.Errorf("drew %d cells:\n%s", drawn, shown)
	}
	if hit, again := table.Click(3, 5); !hit || again || table.Cursor() != 99_990 {
		t.Errorf("a click went to row %d", table.Cursor())
	}
}

func TestInputCompletesAndRecalls(t *testing.T) {
	in := Input{Words: func() []string { return []string{"$.device.site", "size", "$.size"} }, History: func() []string { return []string{"old", "new"} }}
	typeIn(func(msg tea.Msg) { in.Update(msg) }, "not (si")
	if got := Plain(in.Assist(themes.Monochrome(), 40, "")); !strings.HasPrefix(got, " size   $.device.site  $.size") {
		t.Errorf("offered %q", got)
	}
	for _, step := range [][2]string{{"ctrl+n", "not (si"}, {"tab", "not ($.device.site"}, {"up", "new"}, {"up", "old"}, {"up", "old"}, {"down", "new"}, {"down", "not ($.device.site"}} {
		if press(t, in.Keys(), step[0]); in.Value() != step[1] {
			t.Fatalf("after %s: %q, want %q", step[0], in.Value(), step[1])
		}
	}
	if got := Plain(in.View(themes.Monochrome(), 10, true)); got != "ice.site  " {
		t.Errorf("a narrow line shows %q", got)
	}
}

func TestFormRefusesAMistake(t *testing.T) {
	kind := &Field{Label: "Kind", Options: []string{"a", "b"}}
	size := &Field{Label: "Size", Input: Input{Check: func(text string) error {
		if text != "10" {
			return errors.New("must be ten")
		}
		return nil
	}}}
	form, submitted := NewForm(themes.Monochrome(), kind, size), 0
	form.Focused = true
	submit := keys.Run(func() { submitted++ })
	press(t, form.Keys("go", submit), "right")
	press(t, form.Keys("go", submit), "enter")
	if shown := text(form.View(Rect{W: 40, H: form.Height()})); submitted > 0 || !strings.Contains(shown, "✗ must be ten") {
		t.Fatalf("submitted %d:\n%s", submitted, shown)
	}
	typeIn(form.Update, "10")
	if press(t, form.Keys("go", submit), "enter"); submitted != 1 || kind.Value() != "b" {
		t.Errorf("submitted %d with %q", submitted, kind.Value())
	}
}

func TestGauges(t *testing.T) {
	theme := themes.Monochrome()
	for _, pair := range [][2]string{
		{Sparkline([]int64{0, 1, 500, 1000}, 4), "▁▂▄▆"},
		{Sparkline([]int64{0, 0, 0, 8}, 2), "▁▆"},
		{strings.Join(Chart([]int64{0, 8}, 3, 2), "|"), "  █|▁ █"},
		{Plain(Bar(theme, theme.Accent, 0.01, 4)), "━╌╌╌"},
		{Plain(Bar(theme, theme.Accent, 7, 4)), "━━━━"},
		{Countdown(time.Now().Add(-time.Hour)), "0:00"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}
