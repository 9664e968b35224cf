package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// From this width the types stand beside the messages; below it, above them,
// so that the messages keep room for their fields.
const sideBySideFrom = 120

func (s *Screen) typeColumns() []widget.Column[*typeRow] {
	theme := s.env.Theme
	return []widget.Column[*typeRow]{
		{Min: 14, Max: 40, Cell: func(r *typeRow) string { return r.name }, Style: func(r *typeRow) themes.Style { return theme.Series(r.name) }},
		{Right: true, Spare: 3, Cell: func(r *typeRow) string { return fmt.Sprintf("%5s", units.FormatCount(r.Count)) },
			Style: func(*typeRow) themes.Style { return theme.Muted }},
		{Right: true, Spare: 1, Cell: func(r *typeRow) string { return widget.Percent(float64(r.Count) / float64(max(s.census.total, 1))) }},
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
	var banner []string
	if narrowing := s.settings.narrowing(); narrowing != "" {
		banner = []string{widget.Pad(theme.Title.Paint(" / ")+theme.Warning.Paint(format.Fit(narrowing, area.W-4)), area.W)}
		_, area = area.CutTop(1)
	}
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
		append(slices.Clone(s.coverage.Notes), "Press w to wait for the next one, or s to change the types or the range.")...))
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
		return widget.Empty(theme, area, "Nothing in the part that was read", s.coverage.Reason, "Press r to read again, or s to allow more time.")
	case s.settings.narrowing() != "":
		return widget.Empty(theme, area, "No message matches", "Press / to change the filter, or x to clear it.")
	case s.follow:
		return widget.Empty(theme, area, "This topic is empty", "Messages will show here as they arrive.")
	}
	return widget.Empty(theme, area, "This topic is empty", "Press f to see messages as they arrive.")
}

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	c, p := s.census, s.progress
	found := fmt.Sprintf("%d/%d types (%s)", c.found, len(c.rows), app.Count(c.kept, "msg"))
	read := fmt.Sprintf("read %s of %s", units.FormatCount(p.OffsetsRead), units.FormatCount(p.OffsetsTotal))
	switch {
	case s.err != nil && s.shown == nil:
		return app.Status{State: app.Failed, Text: "Error"}
	case s.err != nil:
		return app.Status{State: app.Failed, Text: app.Join("Error", s.err.Error())}
	case s.paused:
		return app.Status{State: app.Partial, Text: app.Join("Paused after "+units.FormatSize(p.BytesFetched), s.reach(), "m reads on", "about "+units.FormatSize(p.BytesLeft())+" left")}
	case s.scan.Running() && p.OffsetsTotal == 0:
		return app.Status{State: app.Working, Text: "Initializing"}
	case s.scan.Running():
		return app.Status{State: app.Working, Progress: float64(p.OffsetsRead) / float64(p.OffsetsTotal),
			Text: app.Join("Reading", found, read, units.FormatSize(p.BytesFetched))}
	case s.coverage == nil:
		return app.Status{Text: "Ready"}
	case s.tail.Running():
		return app.Status{State: app.Live, Text: app.Join("Live", s.trouble, s.dropped(), "found "+found, units.FormatCount(c.arrivals)+" new", s.reach(), s.remarks())}
	case !s.coverage.Complete:
		return app.Status{State: app.Partial, Text: app.Join("Found "+found, s.reach(), s.coverage.Reason, read, s.remarks())}
	}
	return app.Status{State: app.Done, Text: app.Join("Found "+found, s.dropped(), read, s.reach(), units.FormatDuration(p.Elapsed), s.remarks())}
}

// reach says how far back the answer can be trusted.
func (s *Screen) reach() string {
	switch {
	case s.coverage.Complete:
		return "complete"
	case s.coverage.CompleteSince.IsZero():
		return "incomplete"
	}
	return "complete only since " + format.Moment(s.coverage.CompleteSince, time.Now())
}

func (s *Screen) dropped() string {
	switch c := s.census; {
	case c.droppedTypes > 0:
		return "dropped " + app.Count(c.droppedMessages, "older msg") + " and " + app.Count(c.droppedTypes, "type")
	case c.droppedMessages > 0:
		return "dropped " + app.Count(c.droppedMessages, "older msg")
	}
	return ""
}

func (s *Screen) remarks() string {
	remarks := slices.Clone(s.coverage.Notes)
	if s.coverage.Undecodable > 0 {
		remarks = append(remarks, units.FormatCount(s.coverage.Undecodable)+" undecodable")
	}
	return app.Join(remarks...)
}
