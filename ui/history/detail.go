package history

import (
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// detailHeight is the least that shows the chart and the facts.
const detailHeight, mostFacts = 13, 5

// detail is the rhythm of the chosen type, on screens with room for it.
func (s *Screen) detail(area widget.Rect) []string {
	theme, row, inner := s.env.Theme, s.shown, area.Inner()
	facts := s.facts(row, inner.W)
	lines := []string{""}
	if s.census.origin > 0 {
		for _, bars := range widget.Chart(s.census.activityOf(row, s.readUpTo()), inner.W-2, min(inner.H-mostFacts-3, 12)) {
			lines = append(lines, " "+theme.Series(row.name).Paint(bars))
		}
		now, from := time.Now(), time.UnixMilli(s.census.origin)
		to := from.Add(s.census.span())
		if to.After(s.readUpTo()) && from.Before(s.readUpTo()) {
			to = s.readUpTo()
		}
		lines = append(lines, " "+theme.Muted.Paint(widget.Spread(format.Moment(from, now), format.Moment(to, now), inner.W-2)), "")
	}
	return widget.Panel{Title: "Rhythm", Detail: row.name}.Draw(theme, area, slices.Concat(lines, facts))
}

func (s *Screen) facts(row *typeRow, width int) []string {
	theme, now := s.env.Theme, time.Now()
	fact := func(label, painted string) string { return widget.Fact(theme, label, 8, painted) }
	moment := func(ms int64) string { return format.Time(ms, now) + theme.Muted.Paint("  "+format.Ago(ms, now)) }
	facts := []string{fact("read", format.Count(row.Count, "message"))}
	if row.Last <= 0 {
		return facts
	}
	if row.Count > 1 && row.Last > row.First {
		gap := time.Duration(row.Last-row.First) * time.Millisecond / time.Duration(row.Count-1)
		facts = append(facts, fact("every", units.FormatDuration(gap)+theme.Muted.Paint("  on average")))
	}
	facts = append(facts, fact("first", moment(row.First)), fact("last", moment(row.Last)))
	if s.quiet(row) {
		facts = append(facts, " "+theme.Warning.Paint(format.Fit("▲ It had a steady rhythm, and has stopped.", width-2)))
	}
	return facts
}
