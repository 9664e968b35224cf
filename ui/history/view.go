package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// From this width the types stand beside the messages; below it, above them,
// so that the messages keep room for their fields.
const sideBySideFrom = 120

func (s *Screen) typeColumns() []widget.Column[*typeRow] {
	theme := s.env.Theme
	return []widget.Column[*typeRow]{
		{Min: 14, Max: 40, Qualified: true, Cell: func(r *typeRow) string { return r.name }, Style: func(r *typeRow) themes.Style { return theme.Series(r.name) }},
		{Right: true, Spare: 3, Cell: func(r *typeRow) string { return fmt.Sprintf("%5s", units.FormatCount(r.Count)) },
			Style: func(*typeRow) themes.Style { return theme.Muted }},
		{Right: true, Spare: 1, Cell: func(r *typeRow) string { return format.Percent(float64(r.Count) / float64(max(s.census.total, 1))) }},
		{Min: 8, Grow: true, Spare: 2, Draw: func(r *typeRow, width int) string {
			return theme.Series(r.name).Paint(widget.Sparkline(s.census.activityOf(r, s.readUpTo()), width))
		}},
		{Right: true, Cell: s.lastSeen, Style: s.freshness},
	}
}

// readUpTo is the moment that the types are known up to. Rhythms are judged by
// it, not by the clock: a screen left open must not call every type quiet.
func (s *Screen) readUpTo() time.Time {
	if s.tail.Running() {
		return time.Now()
	}
	return cmp.Or(s.request.Until, s.asOf)
}

func (s *Screen) quiet(row *typeRow) bool { return row.Quiet(s.readUpTo()) }

func (s *Screen) lastSeen(row *typeRow) string {
	switch {
	case row.Count == 0:
		return "not found"
	case row.Last <= 0:
		return format.Absent
	case s.quiet(row):
		return "quiet " + widget.Age(row.Last)
	}
	return fmt.Sprintf("%7s", format.Ago(row.Last, time.Now()))
}

func (s *Screen) freshness(row *typeRow) themes.Style {
	switch {
	case row.Count == 0 || s.quiet(row):
		return s.env.Theme.Warning.And(s.env.Theme.Bold)
	case time.Since(time.UnixMilli(row.Last)).Abs() < 2*time.Second:
		return s.env.Theme.Success
	}
	return s.env.Theme.Muted
}

// View implements app.Screen.
func (s *Screen) View(area widget.Rect) []string {
	theme := s.env.Theme
	banner := s.banner(area)
	_, area = area.CutTop(len(banner))
	if s.shown == nil {
		return append(banner, widget.Panel{Title: "Types", Focused: true}.Draw(theme, area, s.nothing(area.Inner()))...)
	}
	if area.W < sideBySideFrom {
		top, bottom := area.CutTop(min(s.types.Len()+2, max(area.H*2/5, 3)))
		return slices.Concat(banner, s.typesPanel(top), s.messages(bottom))
	}
	left, right := area.CutLeft(min(area.W*36/100, 64))
	top, bottom := left.CutTop(left.H)
	if left.H >= 2*detailHeight {
		top, bottom = left.CutTop(min(max(s.types.Len()+2, s.list.TableHeight(right)), left.H-detailHeight))
	}
	return append(banner, widget.Beside(append(s.typesPanel(top), s.detail(bottom)...), s.messages(right))...)
}

// banner is what qualifies the answer: the filter, and any trouble, which
// would not fit on the status line.
func (s *Screen) banner(area widget.Rect) []string {
	theme := s.env.Theme
	var lines []string
	if narrowing := s.settings.narrowing(); narrowing != "" {
		lines = append(lines, theme.Title.Paint(" / ")+theme.Bold.Paint(format.Fit(narrowing, area.W-4)))
	}
	for _, warning := range s.warnings() {
		sign := " ▲ "
		for _, line := range widget.Wrap(warning, area.W-4) {
			lines, sign = append(lines, theme.Warning.Paint(sign+line)), "   "
		}
	}
	area.H = min(len(lines), area.H/5)
	return widget.Fill(area, lines)
}

func (s *Screen) warnings() []string {
	var warnings []string
	if s.err != nil && s.shown != nil {
		warnings = append(warnings, s.err.Error())
	}
	if s.stalled() {
		warnings = append(warnings, s.stall)
	}
	if s.trouble != "" {
		warnings = append(warnings, s.trouble)
	}
	if s.coverage == nil || s.scan.Running() && !s.paused {
		return warnings
	}
	if s.fellShort {
		warnings = append(warnings, "Incomplete: "+s.coverage.Reason)
	}
	return append(warnings, s.coverage.Notes...)
}

func (s *Screen) typesPanel(area widget.Rect) []string {
	panel := widget.Panel{Title: "Types", Focused: !s.onMessages}
	if s.census.origin > 0 && s.census.span() >= time.Second {
		panel.Detail = "activity over " + units.FormatDuration(s.census.span())
	}
	if s.types.Len() > area.Inner().H {
		panel.Corner = s.types.Position()
	}
	s.types.Airy = 2*s.types.Len() < area.Inner().H
	return panel.Draw(s.env.Theme, area, s.types.View(area.Inner()))
}

func (s *Screen) messages(area widget.Rect) []string {
	panel := widget.Panel{Title: s.shown.name, Detail: fmt.Sprintf("newest %d", s.list.Len()), Focused: s.onMessages}
	if s.list.Len() > 0 {
		return s.list.View(area, panel)
	}
	panel.Detail = ""
	if s.scan.Running() && !s.paused {
		return panel.Draw(s.env.Theme, area, widget.Busy(s.env.Theme, area.Inner(), "Looking further back"))
	}
	return panel.Draw(s.env.Theme, area, widget.Empty(s.env.Theme, area.Inner(), "None in what was read",
		"Press w to wait for the next one, or s to change the types or the range."))
}

func (s *Screen) nothing(area widget.Rect) []string {
	theme := s.env.Theme
	switch {
	case s.err != nil:
		return widget.Failure(theme, area, "Cannot read "+s.topic, s.err, "Press r to try again, s for the settings, or esc for the list of topics.")
	case s.paused:
		return widget.Empty(theme, area, "Nothing so far", "Press m to read further back.")
	case s.scan.Running():
		return widget.Busy(theme, area, "Reading "+s.topic+" from its newest message")
	case s.coverage != nil && !s.coverage.Complete:
		return widget.Empty(theme, area, "Nothing in the part that was read", "Press r to read again, or s to allow more time.")
	case s.settings.narrowing() != "":
		return widget.Empty(theme, area, "No message matches", "Press / to change the filter, or x to clear it.")
	case s.follow:
		return widget.Empty(theme, area, "This topic is empty", "Messages will show here as they arrive.")
	}
	return widget.Empty(theme, area, "This topic is empty", "Press f to see messages as they arrive.")
}
