package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const storyHeight, exampleHeight = 4, 6

type field = *kafkaops.FieldProfile

func (s *Screen) typeColumns() []widget.Column[*typeRow] {
	theme := s.env.Theme
	muted := func(*typeRow) themes.Style { return theme.Muted }
	return []widget.Column[*typeRow]{
		{Min: 14, Max: 40, Cell: func(r *typeRow) string { return r.Name }, Style: func(r *typeRow) themes.Style { return theme.Series(r.Name) }},
		{Right: true, Spare: 2, Style: muted, Cell: func(r *typeRow) string { return units.FormatCount(r.Count) }},
		{Right: true, Spare: 1, Cell: func(r *typeRow) string { return format.Percent(r.Share) }},
		{Min: 8, Max: 40, Grow: true, Spare: 4, Draw: func(r *typeRow, width int) string { return widget.Bar(theme, theme.Series(r.Name), r.Share, width) }},
		{Right: true, Spare: 3, Style: muted, Cell: func(r *typeRow) string { return format.Count(len(r.fields), "field") }},
		{Min: 15, Grow: true, Max: 28, Cell: s.news, Style: func(*typeRow) themes.Style { return theme.Warning.And(theme.Bold) }},
	}
}

// news is what stands out about a type: a new shape, or silence.
func (s *Screen) news(row *typeRow) string {
	var news []string
	if row.appeared+row.vanished > 0 {
		news = append(news, "shape changed")
	}
	if row.Quiet(cmp.Or(s.request.Until, s.asOf)) {
		news = append(news, "quiet "+widget.Age(row.Last))
	}
	if len(news) == 0 {
		return ""
	}
	return "▲ " + strings.Join(news, ", ")
}

func (s *Screen) fieldColumns() []widget.Column[field] {
	theme := s.env.Theme
	return []widget.Column[field]{
		{Title: "  FIELD", Min: 22, Style: s.tone, Cell: func(f field) string { return sign(f) + format.Title(f.Path) }},
		{Title: "KIND", Min: 7, Max: 24, Style: func(field) themes.Style { return theme.Muted }, Cell: func(f field) string { return strings.Join(f.Kinds, "|") }},
		{Title: "IN", Right: true, Cell: func(f field) string { return format.Percent(float64(f.Count) / float64(s.shown.Count)) }},
		{Title: "WHEN", Min: 12, Max: 40, Grow: true, Spare: 2, Draw: s.lifetime},
		{Title: "SAMPLES", Min: 14, Grow: true, Spare: 1, Style: s.sampleStyle, Cell: func(f field) string { return strings.Join(f.Examples, "  ") }},
	}
}

func sign(f field) string {
	switch {
	case f.Vanished:
		return "- "
	case f.Appeared:
		return "+ "
	}
	return "  "
}

func (s *Screen) tone(f field) themes.Style {
	switch theme := s.env.Theme; {
	case f.Vanished:
		return theme.Danger
	case f.Appeared:
		return theme.Success
	default:
		return theme.Field
	}
}

func (s *Screen) sampleStyle(f field) themes.Style {
	switch theme := s.env.Theme; {
	case slices.Contains(f.Kinds, "string"):
		return theme.String
	case slices.Contains(f.Kinds, "number"):
		return theme.Number
	default:
		return theme.Literal
	}
}

// lifetime draws the part of its type's time in which a field was seen.
func (s *Screen) lifetime(f field, width int) string {
	theme, whole := s.env.Theme, s.shown.Rhythm
	from, to, style := 0, width, theme.Muted
	if span := float64(whole.Last - whole.First); span > 0 && f.Last > 0 {
		cell := func(ms int64) int { return min(int(float64(ms-whole.First)/span*float64(width)), width-1) }
		from, to = max(cell(f.First), 0), max(cell(f.Last), cell(f.First), 0)+1
	}
	if f.Appeared || f.Vanished {
		style = s.tone(f)
	}
	return theme.Border.Paint(strings.Repeat("╌", from)) + style.Paint(strings.Repeat("━", to-from)) + theme.Border.Paint(strings.Repeat("╌", width-to))
}

// View implements app.Screen.
func (s *Screen) View(area widget.Rect) []string {
	theme := s.env.Theme
	if s.shown == nil {
		return widget.Panel{Title: "Type profile", Focused: true}.Draw(theme, area, s.nothing(area.Inner()))
	}
	top, rest := area.CutTop(min(s.types.Len()+2, max(area.H/3, 3)))
	middle, bottom := rest.CutTop(max(s.fields.Len()+3+storyHeight, 3*storyHeight))
	if bottom.H < exampleHeight {
		middle, bottom = rest.CutTop(rest.H)
	}
	example := widget.Panel{Title: "Newest", Detail: app.Join(format.Place(s.shown.Example), widget.Describe(s.shown.Example))}
	return slices.Concat(s.typesPanel(top), s.fieldsPanel(middle), example.Draw(theme, bottom, widget.PreviewLines(theme, bottom.Inner(), s.shown.Example)))
}

func (s *Screen) typesPanel(area widget.Rect) []string {
	spec := s.request.Filter
	panel := widget.Panel{Title: "Types", Detail: cmp.Or(spec.Where, spec.Grep), Focused: !s.onFields}
	if s.types.Len() > area.Inner().H {
		panel.Corner = s.types.Position()
	}
	return panel.Draw(s.env.Theme, area, s.types.View(area.Inner()))
}

func (s *Screen) fieldsPanel(area widget.Rect) []string {
	theme, row := s.env.Theme, s.shown
	panel := widget.Panel{Title: row.Name, Detail: s.summary(), Corner: s.fields.Position(), Focused: s.onFields}
	if s.fields.Len() == 0 {
		return panel.Draw(theme, area, widget.Empty(theme, area.Inner(), "No fields", "These values are not JSON, and no schema decodes them. Press o to see one."))
	}
	top, bottom := area.CutTop(area.H)
	if area.H >= 3*storyHeight {
		top, bottom = area.CutTop(area.H - storyHeight)
	}
	return slices.Concat(panel.Draw(theme, top, s.fields.View(top.Inner())), s.story(bottom))
}

func (s *Screen) summary() string {
	row, schema, cut := s.shown, "", ""
	if row.Schema != nil {
		schema = row.Schema.Format + " " + row.Schema.Name
	}
	if row.FieldsCut {
		cut = "only the first " + format.Count(len(row.fields), "field")
	}
	return app.Join(cut, format.Count(row.Count, "message"), units.FormatSize(row.MinSize)+" to "+units.FormatSize(row.MaxSize), schema)
}

// story says in words what the chosen field's row shows.
func (s *Screen) story(area widget.Rect) []string {
	theme, now := s.env.Theme, time.Now()
	f, _ := s.fields.Current()
	moment := func(ms int64) string { return format.Moment(time.UnixMilli(ms), now) + ", " + format.Ago(ms, now) }
	presence := fmt.Sprintf("in %s of %s", units.FormatCount(f.Count), format.Count(s.shown.Count, "message"))
	var change string
	switch {
	case f.Appeared && f.Vanished:
		change = "Came and went: " + format.Moment(time.UnixMilli(f.First), now) + " to " + moment(f.Last)
	case f.Vanished:
		change = "Vanished after " + moment(f.Last)
	case f.Appeared:
		change = "Appeared at " + moment(f.First)
	}
	line := "Present " + presence
	if change != "" {
		line = s.tone(f).And(theme.Bold).Paint(change) + theme.Muted.Paint(" · "+presence)
	}
	samples := s.sampleStyle(f).Paint(format.Fit(strings.Join(f.Examples, "  "), area.W))
	return widget.Panel{Title: f.Path, Detail: strings.Join(f.Kinds, " or ")}.Draw(theme, area, []string{" " + line, " " + samples})
}

func (s *Screen) nothing(area widget.Rect) []string {
	theme := s.env.Theme
	switch {
	case s.err != nil:
		return widget.Failure(theme, area, "Cannot read the topic", s.err, "Press r to try again, or esc to go back.")
	case s.task.Running():
		return widget.Busy(theme, area, "Counting fields, from the newest message back")
	}
	return widget.Empty(theme, area, "No messages were read", "Press r to read again, or esc to go back.")
}

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	p := s.progress
	read, fraction := app.Scanned(p)
	status := app.Status{State: app.Done, Crumb: "profile"}
	switch {
	case s.err != nil:
		status.State, status.Text = app.Failed, app.Join("Error", s.err.Error())
	case s.task.Running():
		status.State, status.Text = app.Working, app.Join("Reading", read, units.FormatSize(p.BytesFetched))
		status.Progress = fraction
	case s.catalogue != nil:
		coverage := s.catalogue.Coverage
		if !coverage.Complete {
			status.State = app.Partial
		}
		status.Text = app.Join("Profiled "+format.Count(s.types.Len(), "type"), app.Reach(coverage), coverage.Reason, read, units.FormatDuration(p.Elapsed), app.Remarks(coverage))
	}
	return status
}
