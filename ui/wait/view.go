package wait

import (
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const gaugeHeight, missesHeight = 6, 8

func (s *Screen) missColumns() []widget.Column[kafkaops.NearMiss] {
	type miss = kafkaops.NearMiss
	theme := s.env.Theme
	muted := func(miss) themes.Style { return theme.Muted }
	return []widget.Column[miss]{
		{Title: "TIME " + format.Zone(time.Now()), Style: muted, Cell: func(m miss) string { return format.Time(m.Message.Timestamp, time.Now()) }},
		{Title: "TYPE", Min: 12, Max: 32, Qualified: true, Cell: func(m miss) string { return m.Message.Type }, Style: func(m miss) themes.Style { return theme.Series(m.Message.Type) }},
		{Title: "KEY", Min: 10, Max: 36, Spare: 1, Cell: func(m miss) string { return format.KeyCell(m.Message) }},
		{Title: "FAILED CONDITION", Min: 24, Grow: true, Cell: func(m miss) string { return "✗ " + withoutFlags(m.Failed) }, Style: func(miss) themes.Style { return theme.Warning }},
		{Title: "P:OFFSET", Right: true, Spare: 2, Style: muted, Cell: func(m miss) string { return format.Place(m.Message) }},
	}
}

// View implements app.Screen.
func (s *Screen) View(area widget.Rect) []string {
	console := widget.Console{Form: s.form.Form, Title: "Wait for a message", Gauge: s.gauge, GaugeHeight: gaugeHeight}
	if s.phase == unstarted {
		console.GaugeHeight = 0
	}
	top, rest := console.Draw(s.env.Theme, area)
	return append(top, s.body(rest)...)
}

func (s *Screen) body(area widget.Rect) []string {
	theme := s.env.Theme
	switch {
	case s.match != nil:
		if area.Inner().H > 0 && !s.env.Covered() {
			s.shown()
		}
		return widget.Preview(theme, area, s.match)
	case s.misses.Len() == 0 || s.phase == failed:
		return widget.Panel{}.Draw(theme, area, s.nothing(area.Inner()))
	}
	top, bottom := area.CutTop(missesHeight)
	if bottom.H < 4 {
		top, bottom = area.CutTop(area.H)
	}
	s.misses.Idle = s.form.Focused
	panel := widget.Panel{Title: "Near misses", Detail: "the closest, latest first", Focused: !s.form.Focused}
	return slices.Concat(panel.Draw(theme, top, s.misses.View(top.Inner())), widget.Preview(theme, bottom, s.current()))
}

func (s *Screen) nothing(area widget.Rect) []string {
	theme := s.env.Theme
	switch s.phase {
	case unstarted:
		advice := "Press / to say which one, or enter to take the next to arrive."
		if s.form.Focused {
			advice = "Every condition that is filled in must hold. Press enter to start."
		}
		return widget.Empty(theme, area, "Wait for a message to arrive in "+s.topic, advice, "It keeps waiting while you are on another tab, and rings the bell.")
	case failed:
		return widget.Failure(theme, area, "Cannot wait on "+s.topic, s.err, "Press r to try again, or / to change the request.")
	case starting, waiting:
		return widget.Empty(theme, area, "Nothing has come close yet", "Messages that do not match will show here, with the condition that each failed.")
	case lookingBack:
		return widget.Busy(theme, area, "Reading back from the newest message")
	case neverSeen:
		return widget.Empty(theme, area, "The topic holds no such message", "Press / to check the conditions, or r to wait again.")
	case unsure:
		return widget.Empty(theme, area, "It may have come unseen", s.coverage.Reason, "Press r to wait again, or b to look back.")
	}
	return widget.Empty(theme, area, "Nothing came close", "Press r to go on waiting, or b to look back for one that came earlier.")
}

func (s *Screen) took() string { return units.FormatDuration(s.ended.Sub(s.began)) }

// clock is the time left of a wait that has a deadline, and otherwise the time spent.
func (s *Screen) clock() string {
	spent := s.ended.Sub(s.began)
	if s.phase == starting || s.phase == waiting || s.phase == lookingBack {
		spent = time.Since(s.began)
	}
	if s.counting() || s.phase == timedOut {
		return widget.Countdown(s.began.Add(s.request.Timeout))
	}
	return widget.Countdown(time.Now().Add(spent.Truncate(time.Second)))
}

func (s *Screen) counting() bool {
	return (s.phase == starting || s.phase == waiting) && s.request.Timeout > 0
}

// outcome is the state of things in a word or two, and how to colour it.
func (s *Screen) outcome() (app.State, string) {
	switch s.phase {
	case starting:
		return app.Working, "Getting ready"
	case waiting:
		return app.Working, "Waiting"
	case matched:
		return app.Done, "Matched after " + s.took()
	case timedOut:
		return app.Partial, "Timed out: no match in " + units.FormatDuration(s.request.Timeout)
	case stopped:
		return app.Partial, "Stopped after " + s.took()
	case unsure:
		return app.Partial, "Cannot tell whether it came"
	case failed:
		return app.Failed, "Error"
	case lookingBack:
		return app.Working, "Looking back"
	case seenBefore:
		return app.Done, "The last one came " + format.Ago(s.match.Timestamp, time.Now())
	case neverSeen:
		return app.Partial, "No earlier match either"
	}
	return app.Idle, "Ready"
}

func (s *Screen) gauge(area widget.Rect) []string {
	theme, inner := s.env.Theme, area.Inner()
	state, headline := s.outcome()
	tone, sign := app.Tone(theme, state)
	facts := app.Join(format.Count(s.coverage.Examined, "message")+" examined", s.groupFact())
	if s.match != nil {
		facts = app.Join(s.groupFact(), s.match.Type, format.Time(s.match.Timestamp, time.Now()))
	}
	lines := widget.Dial(tone, s.clock(), tone.And(theme.Bold).Paint(sign+" "+headline), format.Fit(facts, inner.W), s.nextSteps())
	if inner.H > len(lines)+1 {
		lines = append(lines, "")
	}
	lines = append(lines, "  "+widget.Bar(theme, tone, s.fraction(), inner.W-4))
	return widget.Panel{Title: "Wait", Detail: describe(s.request.Filter), Tone: tone}.Draw(theme, area, widget.Middle(inner, lines))
}

// fraction is how full the bar is: it drains towards the deadline.
func (s *Screen) fraction() float64 {
	switch {
	case s.counting():
		return 1 - float64(time.Since(s.began))/float64(s.request.Timeout)
	case s.phase == lookingBack:
		_, fraction := app.Scanned(s.coverage.Progress)
		return fraction
	case s.match != nil || s.task.Running():
		return 1
	}
	return 0
}

func (s *Screen) nextSteps() string {
	theme := s.env.Theme
	switch {
	case s.form.Focused:
		return ""
	case s.match != nil:
		return widget.Hints(theme, "enter", "open", "r", "wait for the next")
	case s.phase == waiting && s.env.IsDemo():
		return widget.Hints(theme, "!", "emit one now", "esc", "stop")
	case s.task.Running():
		return widget.Hints(theme, "esc", "stop")
	case s.phase == neverSeen || s.phase == failed:
		return widget.Hints(theme, "r", "wait again", "/", "change the conditions")
	}
	if s.onward == nil {
		return widget.Hints(theme, "r", "wait afresh", "b", "look back")
	}
	return widget.Hints(theme, "r", "go on waiting", "b", "look back")
}

func (s *Screen) groupFact() string {
	group := s.request.Group
	switch {
	case group.Name == "" || s.phase >= lookingBack:
		return ""
	case group.NoCommit:
		return "peeking at group " + group.Name
	case s.phase != matched:
		return "group " + group.Name
	case s.task.Running():
		return "moving group " + group.Name
	case s.err != nil:
		return "group " + group.Name + " did not move"
	}
	return "group " + group.Name + " moved past it"
}

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	state, headline := s.outcome()
	parts := []string{headline}
	switch {
	case s.phase == unstarted:
		return app.Status{Text: headline}
	case s.phase == failed:
		return app.Status{State: state, Text: app.Join(headline, s.err.Error())}
	case s.err != nil:
		return app.Status{State: app.Failed, Text: app.Join(headline, s.groupFact(), s.err.Error())}
	case s.counting():
		parts = append(parts, s.clock()+" left")
	case s.phase == unsure:
		parts = append(parts, s.coverage.Reason)
	}
	return app.Status{State: state, Text: app.Join(append(parts, units.FormatCount(s.coverage.Examined)+" examined", app.Remarks(s.coverage))...)}
}
