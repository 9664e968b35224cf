package message

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const (
	sideBySideFrom = 110
	factsWidth     = 46
	labelWidth     = 10
)

// layout puts the facts beside the content, or in a strip above it.
func (s *Screen) layout(area widget.Rect) (facts, content widget.Rect) {
	if area.W >= sideBySideFrom {
		return area.CutLeft(factsWidth)
	}
	if area.H < 14 {
		return area.CutTop(0)
	}
	return area.CutTop(len(s.strip(area.W-2)) + 2)
}

// View implements app.Screen.
func (s *Screen) View(area widget.Rect) []string {
	theme := s.env.Theme
	factsArea, content := s.layout(area)
	body, panel := widget.Busy(theme, content.Inner(), "Indexing the message"), widget.Panel{Tabs: s.sideTabs(content), Focused: true}
	if s.pane != nil {
		body = s.pane.View(content.Inner())
		panel.Corner = s.pane.Position()
	}
	main := panel.Draw(theme, content, body)
	facts := widget.Panel{Title: format.Place(s.message), Detail: widget.Describe(s.message)}
	if area.W >= sideBySideFrom {
		lines := s.facts(factsArea.Inner())
		top, below := factsArea.CutTop(max(len(lines)+3, factsArea.H/2))
		if below.H < 6 || s.list.Len() < 2 {
			top, below = factsArea.CutTop(factsArea.H)
		}
		list := widget.Panel{Title: "In the list", Detail: "[ and ] step", Corner: s.list.Position()}
		return widget.Beside(append(facts.Draw(theme, top, lines), list.Draw(theme, below, s.list.View(below.Inner()))...), main)
	}
	s.list.View(widget.Rect{}) // so that it takes no clicks
	return append(facts.Draw(theme, factsArea, s.strip(area.W-2)), main...)
}

func newNeighbours(theme *themes.Theme, opened app.OpenMessage) *widget.Table[*decode.Message, widget.MessageID] {
	type column = widget.Column[*decode.Message]
	muted := func(*decode.Message) themes.Style { return theme.Muted }
	list := widget.NewTable(theme, widget.IDOf,
		column{Cell: func(m *decode.Message) string { return format.Time(m.Timestamp, time.Now()) }, Style: muted},
		column{Cell: format.KeyCell, Min: 8, Grow: true},
		column{Cell: format.Place, Right: true, Spare: 1, Style: muted})
	list.Headless, list.Idle = true, true
	list.SetRows(opened.Messages)
	list.Move(opened.Index)
	return list
}

func (s *Screen) sideTabs(area widget.Rect) string {
	var tabs strings.Builder
	s.sideRow, s.sideEdges = area.Y, append(s.sideEdges[:0], area.X+2)
	for _, d := range s.sides() {
		style := s.env.Theme.Muted
		if d == s.side {
			style = s.env.Theme.Badge
		}
		tabs.WriteString(style.Paint(" " + d.String() + " "))
		s.sideEdges = append(s.sideEdges, area.X+2+widget.Width(tabs.String()))
	}
	return tabs.String()
}

func (s *Screen) when() string {
	now := time.Now()
	if s.message.Timestamp < 0 {
		return s.env.Theme.Muted.Paint("no timestamp")
	}
	return format.Time(s.message.Timestamp, now) + s.env.Theme.Muted.Paint(" "+format.Zone(now)+" · "+format.Ago(s.message.Timestamp, now))
}

func (s *Screen) key(width int) string {
	if s.message.DecodedKey.Kind == decode.Null {
		return s.env.Theme.Muted.Paint("none")
	}
	return format.Fit(format.KeyCell(s.message), width)
}

func (s *Screen) typeName(width int) string {
	return s.env.Theme.Series(s.message.Type).And(s.env.Theme.Bold).Paint(format.Fit(s.message.Type, width))
}

func (s *Screen) problem(width, most int) []string {
	var lines []string
	if problem := widget.Problem(s.message); problem != "" {
		for _, line := range widget.Wrap("✗ "+problem, width-2) {
			lines = append(lines, " "+s.env.Theme.Danger.Paint(line))
		}
	}
	return lines[:min(len(lines), most)]
}

// strip is the facts for a narrow screen.
func (s *Screen) strip(width int) []string {
	theme := s.env.Theme
	lines := []string{widget.Spread(" "+s.typeName(width/3)+theme.Muted.Paint("  key ")+s.key(width), " "+s.when()+" ", width)}
	if headers := widget.HeaderLine(theme, s.message, width); headers != "" {
		lines = append(lines, headers)
	}
	return append(lines, s.problem(width, 2)...)
}

func (s *Screen) facts(area widget.Rect) []string {
	theme, m, room := s.env.Theme, s.message, area.W-labelWidth-3
	fact := func(label, painted string) string { return widget.Fact(theme, label, labelWidth, painted) }
	lines := []string{"",
		fact("type", s.typeName(room)), fact("key", s.key(room)), fact("time", s.when()), "",
		fact("topic", format.Fit(m.Topic, room)), fact("partition", strconv.Itoa(int(m.Partition))), fact("offset", strconv.FormatInt(m.Offset, 10)),
	}
	if schema := schemaOf(m); schema != nil {
		lines = append(lines, "", fact("schema", format.Fit(cmp.Or(schema.Name, schema.Format), room)))
		if schema.ID != 0 || schema.GUID != "" {
			lines = append(lines, fact("id", format.Fit(cmp.Or(schema.GUID, strconv.Itoa(schema.ID)), room)))
		}
	}
	if problem := s.problem(area.W, 8); problem != nil {
		lines = slices.Concat(lines, []string{""}, problem)
	}
	if len(m.Headers) > 0 {
		lines = append(lines, "", " "+theme.Bold.Paint("Headers"))
	}
	for name, value := range m.Headers.All() {
		if len(lines) >= area.H {
			break
		}
		label := fitBytes(name, area.W-2)
		if widget.Width(label) > labelWidth {
			lines, label = append(lines, " "+theme.Muted.Paint(label)), ""
		}
		lines = append(lines, fact(label, widget.HeaderValue(theme, value, room)))
	}
	return lines
}

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	status := s.progress()
	status.Crumb = format.Place(s.message)
	return status
}

func (s *Screen) progress() app.Status {
	doc, isDocument := s.pane.(*document)
	differences, isDiff := s.pane.(*diff)
	switch {
	case s.fetch.Running():
		return app.Status{State: app.Working, Text: "Fetching the next record"}
	case s.index.Running() || s.find.Running():
		return app.Status{State: app.Working, Text: "Going through the message"}
	case isDiff:
		return app.Status{State: app.Done, Text: differences.summary}
	case isDocument && s.search.text != "":
		return s.search.status(doc)
	}
	place, path, masked := fmt.Sprintf("Message %d of %d", s.list.Cursor()+1, s.list.Len()), "", ""
	if s.strayed {
		place = fmt.Sprintf("Partition %d, offset %d", s.message.Partition, s.message.Offset)
	}
	if _, onField := s.field(); onField {
		path = doc.Path(doc.cursor)
	}
	if s.message.Redacted {
		masked = "redacted, so the stored bytes are not shown"
	}
	return app.Status{Text: app.Join(place, path, masked)}
}
