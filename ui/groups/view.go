package groups

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

func (h health) String() string {
	return [...]string{caughtUp: "✓ caught up", keepingUp: "✓ keeping up", behind: "▲ behind", stuck: "✗ stuck"}[h]
}

func (h health) style(theme *themes.Theme) themes.Style {
	return [...]themes.Style{caughtUp: theme.Success, keepingUp: theme.Success, behind: theme.Warning, stuck: theme.Danger}[h]
}

// figure colours a lag only when it is cause for concern.
func (h health) figure(theme *themes.Theme) themes.Style {
	if h < behind {
		return theme.Muted
	}
	return h.style(theme).And(theme.Bold)
}

func timeLag(lag time.Duration) string {
	if lag == 0 {
		return format.Absent
	}
	return units.FormatDuration(lag)
}

func (g *groupRow) verdict() string {
	if g.Problem != "" {
		return "▲ partly unknown"
	}
	return g.health.String()
}

func (s *Screen) groupColumns() []widget.Column[*groupRow] {
	theme := s.env.Theme
	muted := func(*groupRow) themes.Style { return theme.Muted }
	figure := func(g *groupRow) themes.Style { return g.health.figure(theme) }
	return []widget.Column[*groupRow]{
		{Title: "GROUP", Min: 18, Cell: func(g *groupRow) string { return g.Name }},
		{Title: "HEALTH", Cell: (*groupRow).verdict, Style: func(g *groupRow) themes.Style {
			if g.Problem != "" {
				return theme.Warning
			}
			return g.health.style(theme)
		}},
		{Title: "LAG", Right: true, Style: figure, Cell: func(g *groupRow) string { return units.FormatCount(g.Lag) }},
		{Title: "BEHIND BY", Right: true, Style: figure, Cell: func(g *groupRow) string { return timeLag(g.TimeLag) }},
		{Title: "MEMBERS", Right: true, Spare: 1, Style: muted, Cell: func(g *groupRow) string { return strconv.Itoa(g.Members) }},
		{Title: "STATE", Spare: 2, Style: muted, Cell: func(g *groupRow) string { return g.State }},
		{Title: "LAG TREND", Min: 9, Max: trendLength, Grow: true, Spare: 3, Draw: func(g *groupRow, width int) string {
			trend := g.trend[max(len(g.trend)-width, 0):]
			return g.health.style(theme).Paint(widget.Sparkline(trend, len(trend)))
		}},
	}
}

// ifKnown hides a figure that is -1, as for a partition with no commit or no leader.
func ifKnown(figure int64, text string) string {
	if figure < 0 {
		return format.Absent
	}
	return text
}

func (s *Screen) partitionColumns() []widget.Column[partitionRow] {
	theme := s.env.Theme
	muted := func(partitionRow) themes.Style { return theme.Muted }
	figure := func(p partitionRow) themes.Style { return p.health.figure(theme) }
	columns := []widget.Column[partitionRow]{
		{Title: "TOPIC", Min: 10, Max: 40, Cell: func(p partitionRow) string { return p.Topic }},
		{Title: "P", Right: true, Cell: func(p partitionRow) string { return fmt.Sprint(p.Partition) }},
		{Title: "OFFSET", Right: true, Spare: 1, Cell: func(p partitionRow) string { return ifKnown(p.Committed, fmt.Sprint(p.Committed)) }},
		{Title: "END", Right: true, Spare: 3, Style: muted, Cell: func(p partitionRow) string { return ifKnown(p.End, fmt.Sprint(p.End)) }},
		{Title: "LAG", Right: true, Style: figure, Cell: func(p partitionRow) string { return ifKnown(p.Lag, units.FormatCount(p.Lag)) }},
		{Title: "BEHIND BY", Right: true, Style: figure, Cell: func(p partitionRow) string { return timeLag(p.TimeLag) }},
		{Min: 8, Max: 48, Grow: true, Spare: 2, Draw: func(p partitionRow, width int) string {
			group, _ := s.groups.Current()
			return widget.Bar(theme, p.health.style(theme), float64(max(p.Lag, 0))/float64(max(group.worstLag, 1)), width)
		}},
		{Title: "MEMBER", Min: 12, Max: 40, Spare: 4, Style: muted, Cell: func(p partitionRow) string { return cmp.Or(p.Member, format.Absent) }},
	}
	if s.request.Topic != "" {
		return columns[1:]
	}
	return columns
}

// View implements app.Screen.
func (s *Screen) View(area widget.Rect) []string {
	theme := s.env.Theme
	panel := widget.Panel{Title: "Groups", Detail: "all in the cluster", Focused: !s.onPartitions}
	if s.request.Topic != "" {
		panel.Detail = "that read " + s.topic
	}
	if s.pattern != "" {
		panel.Detail += " · / " + s.pattern
	}
	if s.groups.Len() == 0 {
		return panel.Draw(theme, area, s.nothing(area.Inner()))
	}
	top, rest := area.CutTop(min(s.groups.Len()+3, max(area.H/3, 4)))
	if s.groups.Len() >= top.Inner().H {
		panel.Corner = s.groups.Position()
	}
	groups := panel.Draw(theme, top, s.groups.View(top.Inner()))
	middle, bottom := rest.CutTop(min(max(s.partitions.Len(), 1)+3, max(rest.H*3/5, 4)))
	return slices.Concat(groups, s.partitionsPanel(middle), s.recordPanel(bottom))
}

func (s *Screen) partitionsPanel(area widget.Rect) []string {
	group, _ := s.groups.Current()
	panel := widget.Panel{Title: "Partitions", Detail: app.Join(group.Name, group.Problem), Focused: s.onPartitions}
	if s.partitions.Len() == 0 {
		return panel.Draw(s.env.Theme, area, widget.Empty(s.env.Theme, area.Inner(), "It has committed no offsets"))
	}
	if s.partitions.Len() >= area.Inner().H {
		panel.Corner = s.partitions.Position()
	}
	return panel.Draw(s.env.Theme, area, s.partitions.View(area.Inner()))
}

func (s *Screen) recordPanel(area widget.Rect) []string {
	theme, inner := s.env.Theme, area.Inner()
	p, _ := s.partitions.Current()
	panel := widget.Panel{Title: "Next to read"}
	switch {
	case s.record != nil:
		m := s.record
		if p.health == stuck {
			panel.Title = "Stuck on"
		}
		if p.health >= behind {
			panel.Tone = p.health.style(theme)
		}
		panel.Detail = app.Join(format.Place(m), m.Type, "key "+format.KeyCell(m), widget.Describe(m))
		panel.Corner = "written " + format.Ago(m.Timestamp, time.Now())
		return panel.Draw(theme, area, widget.PreviewLines(theme, inner, m))
	case s.fetch.Running():
		return panel.Draw(theme, area, widget.Busy(theme, inner, "Fetching the record"))
	case s.recordErr != nil:
		return panel.Draw(theme, area, widget.Failure(theme, inner, "Cannot fetch the record", s.recordErr, "Press r to try again."))
	case p.Lag < 0:
		return panel.Draw(theme, area, widget.Empty(theme, inner, "The lag is not known", "The group has committed nothing here, or the partition is out of reach."))
	case p.Lag > 0 && !p.Waiting():
		return panel.Draw(theme, area, widget.Empty(theme, inner, "No single record is next", "A share group's members take records in any order."))
	case p.Lag > 0:
		return panel.Draw(theme, area, widget.Empty(theme, inner, "No message is waiting", "The lag is transaction markers, or records that are aborted, uncommitted or compacted away."))
	}
	return panel.Draw(theme, area, widget.Empty(theme, inner, "Nothing is waiting to be read"))
}

func (s *Screen) nothing(area widget.Rect) []string {
	theme := s.env.Theme
	switch {
	case s.err != nil:
		return widget.Failure(theme, area, "Cannot list the groups", s.err, "Press r to try again.")
	case s.asOf.IsZero():
		return widget.Busy(theme, area, "Asking the brokers for their groups")
	case len(s.all) > 0:
		return widget.Empty(theme, area, "No group's name matches", "Press / to change the filter.")
	case s.request.Topic != "":
		return widget.Empty(theme, area, "No group has offsets on "+s.topic, "Press a to see every group in the cluster.")
	}
	return widget.Empty(theme, area, "This cluster has no consumer groups", "One will show here when it joins or commits.")
}

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	asOf := "as of " + format.Moment(s.asOf, time.Now())
	switch {
	case s.err != nil && len(s.all) == 0:
		return app.Status{State: app.Failed, Text: "Error"}
	case s.err != nil:
		return app.Status{State: app.Partial, Text: app.Join("Incomplete", asOf, s.err.Error())}
	case s.asOf.IsZero():
		return app.Status{State: app.Working, Text: "Measuring lag"}
	}
	late := 0
	for late < len(s.all) && s.all[late].health >= behind {
		late++
	}
	if late > 0 {
		return app.Status{State: app.Partial, Text: app.Join(fmt.Sprintf("%d of %s behind", late, format.Count(len(s.all), "group")), asOf)}
	}
	return app.Status{State: app.Done, Text: app.Join(format.Count(len(s.all), "group"), asOf)}
}
