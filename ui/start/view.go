package start

import (
	"slices"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const menuWidth = 68

func (s *Screen) columns() []widget.Column[entry] {
	theme := s.env.Theme
	return []widget.Column[entry]{
		{Min: 1, Draw: func(e entry, _ int) string {
			if !e.profile {
				return theme.Accent.Paint("+")
			}
			if banner, coloured := theme.Banner(e.colour); coloured {
				return banner.Paint("●")
			}
			return theme.Muted.Paint("●")
		}},
		{Max: 28, Cell: func(e entry) string { return e.label }, Style: func(entry) themes.Style { return theme.Bold }},
		{Min: 8, Grow: true, Spare: 1, Cell: func(e entry) string { return e.detail }, Style: func(entry) themes.Style { return theme.Muted }},
	}
}

func (s *Screen) logo() []string {
	theme := s.env.Theme
	return []string{
		theme.Accent.Paint("█     ▄                        █ "),
		theme.Accent.Paint("█ ▄▀ ▀█▀ █▄▀▀  ▀▀▄  █   █   █  █ "),
		theme.Accent.Paint("█▀▄   █  █    ▄▀▀█   █ █ █ █   █ "),
		theme.Accent.Paint("█  █  ▀▄ █    ▀▄▄█    █   █    ▀▄"),
		"",
		theme.Muted.Paint("See what is in a Kafka topic, type by type."),
		"",
	}
}

// View implements app.Screen.
func (s *Screen) View(area widget.Rect) []string {
	theme := s.env.Theme
	if s.deciding || s.connecting.Running() {
		return widget.Centre(area, append(s.logo(), theme.Accent.Paint(widget.Spinner())+" Starting")...)
	}
	var problem []string
	if s.err != nil {
		for _, line := range widget.Wrap("✗ "+s.err.Error(), min(menuWidth, area.W)-2) {
			problem = append(problem, theme.Danger.Paint(line))
		}
	}
	menuHeight := max(min(s.table.Len()+2, area.H-len(problem), 16), 4)
	logo := s.logo()
	if len(logo)+menuHeight+len(problem) > area.H {
		logo = nil
	}
	margin, rest := area.CutTop((area.H - len(logo) - menuHeight - len(problem)) * 2 / 5)
	above, rest := rest.CutTop(len(logo))
	row, below := rest.CutTop(menuHeight)
	left, row := row.CutLeft((row.W - menuWidth) / 2)
	menu, right := row.CutLeft(menuWidth)
	below.H = min(below.H, len(problem)+2)
	panel := widget.Panel{Title: "Where to?", Focused: true}.Draw(theme, menu, s.table.View(menu.Inner()))
	return widget.Fill(area, slices.Concat(widget.Fill(margin, nil), widget.Centre(above, logo...),
		widget.Beside(widget.Fill(left, nil), panel, widget.Fill(right, nil)), widget.Centre(below, problem...)))
}

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	switch {
	case s.connecting.Running():
		return app.Status{State: app.Working, Text: "Initializing"}
	case s.err != nil:
		return app.Status{State: app.Failed, Text: "Not connected"}
	}
	return app.Status{Text: app.Join("Ready", "reading never changes a cluster")}
}
