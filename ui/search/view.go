package search

import (
	"slices"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const barHeight = 3

// View implements app.Screen.
func (s *Screen) View(area widget.Rect) []string {
	theme := s.env.Theme
	top, rest := area.CutTop(barHeight)
	query := s.bar(top)
	if s.form.Focused {
		top, rest = area.CutTop(s.form.Height() + 2)
		query = widget.Panel{Title: "Search", Focused: true}.Draw(theme, top, s.form.View(top.Inner()))
	}
	s.list.Idle = s.form.Focused
	panel := widget.Panel{Title: "Results", Focused: !s.form.Focused}
	if s.list.Len() == 0 {
		return slices.Concat(query, panel.Draw(theme, rest, s.nothing(rest.Inner())))
	}
	if panel.Detail = "newest first"; s.asked.text == "" {
		panel.Title = "Messages"
	}
	return slices.Concat(query, s.list.View(rest, panel))
}

// bar is the question on one line, with its times resolved.
func (s *Screen) bar(area widget.Rect) []string {
	theme, width := s.env.Theme, area.Inner().W
	text := theme.Bold.Paint(format.Fit(s.asked.text, width))
	if s.asked.text == "" {
		text = theme.Muted.Paint("find an id, any text, or an expression")
	}
	panel := widget.Panel{Title: "Search", Detail: app.Join(s.breadth(), s.span())}
	return panel.Draw(theme, area, []string{theme.Title.Paint(" / ") + text})
}

func (s *Screen) breadth() string {
	if s.asked.topics == everyTopic {
		return "all topics"
	}
	return strings.Join(s.request.Topics, ", ")
}

func (s *Screen) span() string {
	since, until, now := s.request.Since, s.request.Until, time.Now()
	switch {
	case since.IsZero() && until.IsZero():
		return "any time"
	case until.IsZero():
		return "since " + format.Moment(since, now)
	case since.IsZero():
		return "until " + format.Moment(until, now)
	}
	return format.Moment(since, now) + " to " + format.Moment(until, now)
}

func (s *Screen) nothing(area widget.Rect) []string {
	theme := s.env.Theme
	switch {
	case s.err != nil:
		return widget.Failure(theme, area, "Cannot search", s.err, "Press / to change the search, or r to try again.")
	case s.scan.Running():
		return widget.Busy(theme, area, "Searching back from the newest message")
	case s.follow:
		return widget.Empty(theme, area, "No match yet", "Matches will show here as they arrive.")
	case !s.coverage.Complete:
		return widget.Empty(theme, area, "No match in the part that was read", s.coverage.Reason, "Press r to search again, or t to narrow the time range.")
	case s.asked == question{}:
		return widget.Empty(theme, area, "This topic is empty", "Press f to see messages as they arrive, or a to search all topics.")
	case s.asked.topics == everyTopic:
		return widget.Empty(theme, area, "No message matches", app.Remarks(*s.coverage), "Text is case-sensitive. Press / to change it, or t for the time range.")
	}
	return widget.Empty(theme, area, "No message matches", app.Remarks(*s.coverage), "Press a to search all topics, or / to change the search.")
}

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	p, found, dropped := s.progress, units.FormatCount(int64(s.found)), ""
	read, fraction := app.Scanned(p)
	if s.list.Dropped > 0 {
		dropped = "dropped " + format.Count(s.list.Dropped, "older row")
	}
	switch {
	case s.err != nil:
		return app.Status{State: app.Failed, Text: app.Join("Error", s.err.Error())}
	case s.scan.Running():
		return app.Status{State: app.Working, Progress: fraction,
			Text: app.Join("Searching", found+" found", read, units.FormatSize(p.BytesFetched))}
	case s.coverage == nil:
		return app.Status{Text: "Ready"}
	case s.follow:
		if s.stalled {
			return app.Status{State: app.Partial, Text: app.Join("Reconnecting", "new messages may be missing", found+" before")}
		}
		return app.Status{State: app.Live, Text: app.Join("Live", s.trouble, units.FormatCount(int64(s.arrived))+" new", found+" before", dropped, s.reach())}
	case !s.coverage.Complete:
		return app.Status{State: app.Partial, Text: app.Join("Found "+found, s.reach(), s.coverage.Reason, dropped, read, app.Remarks(*s.coverage))}
	}
	headline := "Found " + units.FormatCount(int64(s.found+s.arrived))
	if s.capped() {
		headline = "The newest " + units.FormatCount(int64(s.found+s.arrived))
	}
	return app.Status{State: app.Done, Text: app.Join(headline, dropped, s.reach(), read, units.FormatDuration(p.Elapsed), app.Remarks(*s.coverage))}
}

// reach says how far back the answer can be trusted.
func (s *Screen) reach() string {
	switch {
	case s.capped() && s.request.Limit < widget.DefaultMaxRows:
		return "m finds older ones"
	case s.capped():
		return "the search command finds older ones"
	}
	return app.Reach(*s.coverage)
}
