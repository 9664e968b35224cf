package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const gaugeHeight = 7

// View implements app.Screen.
func (s *Screen) View(area widget.Rect) []string {
	theme := s.env.Theme
	console := widget.Console{Form: s.form, Title: "Collect a batch", Gauge: s.gauge, GaugeHeight: gaugeHeight}
	if s.phase == unstarted {
		console.GaugeHeight = 0
	}
	top, rest := console.Draw(theme, area)
	if s.list.Len() == 0 {
		return append(top, widget.Panel{}.Draw(theme, rest, s.nothing(rest.Inner()))...)
	}
	s.list.Idle = s.form.Focused
	return append(top, s.list.View(rest, widget.Panel{Title: "Messages", Detail: "in order of arrival", Focused: !s.form.Focused})...)
}

func (s *Screen) nothing(area widget.Rect) []string {
	theme := s.env.Theme
	switch {
	case s.phase == unstarted:
		advice := "Press enter to start, or s to change the settings."
		if s.form.Focused {
			advice = "Press enter to start."
		}
		return widget.Empty(theme, area, "Collect a set number of messages from "+s.topic, advice, "A batch ends when it is full, or with fewer at the timeout.")
	case s.phase == joining && app.Moves(s.request.Group):
		return widget.Busy(theme, area, "Joining group "+s.request.Group.Name, "Kafka holds a new group's first join for a few seconds.")
	case s.task.Running():
		return widget.Busy(theme, area, "Waiting for the first message")
	case s.result.err != nil && !s.result.stopped():
		return widget.Failure(theme, area, "Cannot collect from "+s.topic, s.result.err, "Press n to try again, or s to change the settings.")
	case s.request.From == kafkaops.Latest && s.request.Group.Name == "":
		return widget.Empty(theme, area, "Nothing arrived", "Press n to go on collecting, or s to start from the earliest message.")
	}
	return widget.Empty(theme, area, "Nothing arrived", "Press n to go on collecting, or s to change the settings.")
}

// headline is how collecting is going or went.
func (s *Screen) headline() (app.State, string) {
	count := fmt.Sprintf("%d/%d", s.tally.total, s.request.Size)
	switch result := s.result; {
	case s.phase == joining:
		return app.Working, "Getting ready"
	case s.phase == collecting:
		return app.Working, "Collecting " + count
	case result.stopped():
		return app.Partial, "Stopped at " + count
	case result.err != nil:
		return app.Failed, "Failed at " + count
	case result.Full:
		return app.Done, "Full batch " + count
	}
	return app.Partial, "Partial batch " + count
}

func (s *Screen) timing() string {
	switch result := s.result; {
	case s.phase <= collecting && s.request.Timeout > 0:
		return widget.Countdown(s.began.Add(s.request.Timeout)) + " left"
	case s.phase <= collecting:
		return "no timeout"
	case result.Rebalanced:
		return "cut short so that the group can rebalance"
	case result.Full || result.err != nil:
		return "in " + units.FormatDuration(result.took)
	}
	return "timed out after " + units.FormatDuration(s.request.Timeout)
}

// standing says where the group is, and how to colour that.
func (s *Screen) standing() (app.State, string) {
	name := s.request.Group.Name
	switch {
	case name == "":
		return app.Idle, ""
	case s.request.Group.NoCommit:
		return app.Idle, "peeking at group " + name
	case s.phase == holding:
		return app.Partial, "not committed to " + name
	case s.phase == committing:
		return app.Working, "committing to " + name
	case s.result.committed:
		return app.Done, "committed to " + name
	case s.result.commitErr != nil:
		return app.Failed, "the commit to " + name + " failed"
	case s.phase == over && s.tally.total > 0:
		return app.Partial, "left " + name + " without committing"
	}
	return app.Idle, "group " + name
}

func (s *Screen) gauge(area widget.Rect) []string {
	theme, inner := s.env.Theme, area.Inner()
	state, headline := s.headline()
	tone, sign := app.Tone(theme, state)
	groupState, standing := s.standing()
	groupTone, _ := app.Tone(theme, groupState)
	lines := widget.Dial(tone, s.figure(),
		tone.And(theme.Bold).Paint(sign+" "+headline)+theme.Muted.Paint(" · "+s.timing()),
		groupTone.Paint(format.Fit(cmp.Or(standing, s.origin()), inner.W)), s.nextSteps())
	var gap []string
	if area.H > gaugeHeight+2 {
		gap = []string{""}
	}
	bar := "  " + widget.Bar(theme, tone, float64(s.tally.total)/float64(s.request.Size), inner.W-4)
	lines = slices.Concat(gap, lines, gap, []string{bar}, gap)
	lines = append(lines, s.partitionCounts(tone, inner.W-4, inner.H-len(lines))...)
	panel := widget.Panel{Title: fmt.Sprint("Batch ", s.number), Detail: cmp.Or(s.request.Filter.Where, s.request.Filter.Grep), Tone: tone}
	return panel.Draw(theme, area, lines)
}

// figure is the count in a steady width, with the size while there is room for it.
func (s *Screen) figure() string {
	size := strconv.Itoa(s.request.Size)
	count := fmt.Sprintf("%*d", len(size), s.tally.total)
	if len(size) > 3 {
		return count
	}
	return count + "/" + size
}

func (s *Screen) origin() string {
	switch {
	case s.request.Offsets != nil:
		return "from where the last batch ended"
	case s.request.From == kafkaops.Earliest:
		return "from the earliest message"
	}
	return "new messages only"
}

func (s *Screen) nextSteps() string {
	theme := s.env.Theme
	switch {
	case s.form.Focused || s.phase == committing:
		return ""
	case s.phase == holding:
		return widget.Hints(theme, "c", "commit", "n", "commit and go on", "esc", "leave")
	case s.phase != over:
		return widget.Hints(theme, "esc", "stop")
	case s.tally.total == 0:
		return widget.Hints(theme, "n", "try again")
	case app.Moves(s.request.Group) && !s.result.committed:
		return widget.Hints(theme, "n", "collect these again", "e", "export")
	}
	return widget.Hints(theme, "n", "next batch", "e", "export")
}

// partitionCounts lays out as many partitions' counts as fit, and says how many more there are.
func (s *Screen) partitionCounts(tone themes.Style, width, height int) []string {
	theme, partitions := s.env.Theme, s.tally.partitions()
	const label, moreWidth = "  by partition", 11
	lines := []string{theme.Muted.Paint(label)}
	for i, partition := range partitions {
		cell := theme.Muted.Paint(fmt.Sprintf("  p%d ", partition)) + tone.And(theme.Bold).Paint(strconv.Itoa(s.tally.counts[partition]))
		room := width + 2
		if len(lines) >= height && i < len(partitions)-1 {
			room -= moreWidth
		}
		if last := len(lines) - 1; widget.Width(lines[last]+cell) <= room {
			lines[last] += cell
		} else if len(lines) < height {
			lines = append(lines, widget.Spaces(len(label))+cell)
		} else {
			lines[last] += theme.Muted.Paint(fmt.Sprintf("  +%d more", len(partitions)-i))
			break
		}
	}
	return lines
}

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	if s.phase == unstarted {
		return app.Status{Text: "Ready"}
	}
	state, headline := s.headline()
	groupState, standing := s.standing()
	parts := []string{headline, standing}
	if groupState == app.Working || groupState == app.Failed {
		state = groupState
	}
	if s.list.Dropped > 0 {
		parts = append(parts, "dropped "+format.Count(s.list.Dropped, "row"))
	}
	if err := cmp.Or(s.result.commitErr, s.result.err); err != nil && !s.result.stopped() {
		parts = append(parts, err.Error())
	}
	return app.Status{State: state, Text: app.Join(append(parts, s.timing(), app.Remarks(s.result.Coverage))...)}
}
