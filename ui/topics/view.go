package topics

import (
	"fmt"
	"strconv"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

func (s *Screen) columns() []widget.Column[*row] {
	theme := s.env.Theme
	muted := func(*row) themes.Style { return theme.Muted }
	detail := func(cell func(*row) string) func(*row) string {
		return func(r *row) string {
			if !r.detailed {
				return "…"
			}
			return cell(r)
		}
	}
	return []widget.Column[*row]{
		{Title: "TOPIC", Min: 24, Max: 90, Cell: func(r *row) string { return r.Name + widget.Spaces(22-len(r.Name)) }, Style: func(r *row) themes.Style {
			if r.Internal {
				return theme.Muted
			}
			return theme.Bold
		}},
		{Title: "LAST WRITE", Right: true, Cell: detail(lastWrite), Style: s.freshness},
		{Title: "PARTITIONS", Right: true, Spare: 1, Cell: func(r *row) string { return strconv.Itoa(r.Partitions) }},
		{Title: "REPLICAS", Right: true, Spare: 4, Cell: func(r *row) string { return strconv.Itoa(r.Replicas) }, Style: muted},
		{Title: "SIZE", Right: true, Spare: 2, Cell: detail(size), Style: muted},
		{Title: "MESSAGES", Right: true, Cell: detail(func(r *row) string { return units.FormatCount(r.Messages) }),
			Style: func(*row) themes.Style { return theme.Number }},
		{Min: 8, Max: 48, Grow: true, Spare: 3, Draw: func(r *row, width int) string {
			if !r.detailed {
				return ""
			}
			return widget.Bar(theme, theme.Accent, float64(r.Messages)/float64(max(s.largest, 1)), width)
		}},
	}
}

func lastWrite(r *row) string {
	switch {
	case r.Problem != "":
		return "✗ problem"
	case r.LastWrite.IsZero():
		return format.Absent
	}
	return format.Ago(r.LastWrite.UnixMilli(), time.Now())
}

func size(r *row) string {
	if r.Bytes < 0 {
		return format.Absent
	}
	return units.FormatSize(r.Bytes)
}

func (s *Screen) freshness(r *row) themes.Style {
	switch {
	case r.Problem != "":
		return s.env.Theme.Danger
	case time.Since(r.LastWrite) < time.Minute:
		return s.env.Theme.Success
	}
	return s.env.Theme.Muted
}

// View implements app.Screen.
func (s *Screen) View(area widget.Rect) []string {
	theme, inner := s.env.Theme, area.Inner()
	var lines []string
	if s.typing || s.filter.Value() != "" {
		lines = []string{theme.Title.Paint(" / ") + s.filter.View(theme, inner.W-4, s.typing)}
		_, inner = inner.CutTop(1)
	}
	return widget.Panel{Title: "Topics", Corner: s.table.Position(), Focused: true}.Draw(theme, area, append(lines, s.body(inner)...))
}

func (s *Screen) body(area widget.Rect) []string {
	theme := s.env.Theme
	switch {
	case s.err != nil:
		return widget.Failure(theme, area, "Cannot list the topics", s.err, "Press r to try again, or esc to choose another cluster. The command ktrawl doctor checks each step of connecting.")
	case s.table.Len() > 0:
		s.table.Airy = 2*s.table.Len()+1 < area.H && area.H > 24
		return s.table.View(area)
	case s.names.Running():
		return widget.Busy(theme, area, "Connecting to "+s.env.Conn.Name())
	case s.filter.Value() != "":
		return widget.Empty(theme, area, "No topic matches", "Press esc to clear the filter, or enter to try it as an exact name.")
	}
	return widget.Empty(theme, area, "No topics", "The cluster has none, or this user may not see them. Press r to ask again.")
}

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	text := format.Count(len(s.all)-s.hidden, "topic")
	if s.filter.Value() != "" {
		text = fmt.Sprintf("%d of %s", s.table.Len(), text)
	}
	if s.hidden > 0 {
		text = app.Join(text, fmt.Sprintf("%d internal hidden", s.hidden))
	}
	switch current, _ := s.table.Current(); {
	case s.err != nil:
		return app.Status{State: app.Failed, Text: "Not connected"}
	case s.names.Running():
		return app.Status{State: app.Working, Text: "Listing topics"}
	case s.detail.Running():
		return app.Status{State: app.Working, Text: app.Join(text, "measuring")}
	case current != nil && current.Problem != "":
		return app.Status{State: app.Partial, Text: app.Join(current.Name, current.Problem)}
	case s.detailErr != nil:
		return app.Status{State: app.Partial, Text: app.Join(text, "not measured: "+s.detailErr.Error())}
	}
	return app.Status{State: app.Done, Text: text}
}
