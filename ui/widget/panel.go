package widget

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
)

// Panel is a rounded border with labels set into it.
type Panel struct {
	Title   string // plain
	Detail  string // plain; muted, after the title
	Tabs    string // painted; in place of the title
	Corner  string // plain; at the bottom right, such as "3/40"
	Focused bool
	Tone    themes.Style // the border and title, in place of the usual colours
}

// Draw frames painted lines, which are cut or padded to area.Inner().
func (p Panel) Draw(theme *themes.Theme, area Rect, body []string) []string {
	if area.W < 6 || area.H < 2 {
		return Fill(area, nil)
	}
	edge, title := theme.Border, theme.Bold
	if p.Focused {
		edge, title = theme.Accent, theme.Title
	}
	if p.Tone != (themes.Style{}) {
		edge, title = p.Tone, p.Tone.And(theme.Bold)
	}
	border, room := lipgloss.RoundedBorder(), area.W-4
	label := p.Tabs + title.Paint(format.Fit(p.Title, room))
	if p.Detail != "" {
		label += theme.Muted.Paint(" · " + format.Fit(p.Detail, room))
	}
	label = spaced(ansi.Truncate(label, room, "…"))
	corner := spaced(theme.Muted.Paint(format.Fit(p.Corner, room)))
	rule := func(beside string) string { return strings.Repeat(border.Top, max(area.W-2-Width(beside), 0)) }

	lines := make([]string, 0, area.H)
	lines = append(lines, edge.Paint(border.TopLeft)+label+edge.Paint(rule(label)+border.TopRight))
	side := edge.Paint(border.Left)
	for _, line := range Fill(area.Inner(), body) {
		lines = append(lines, side+line+side)
	}
	return append(lines, edge.Paint(border.BottomLeft+rule(corner))+corner+edge.Paint(border.BottomRight))
}

func spaced(label string) string {
	if label == "" {
		return ""
	}
	return " " + label + " "
}

const noticeWidth = 72

// Notice fills an area that has nothing else to show with a painted headline
// and plain sentences that say what to do next.
func Notice(theme *themes.Theme, area Rect, headline string, advice ...string) []string {
	return notice(theme, area, []string{headline}, advice)
}

func notice(theme *themes.Theme, area Rect, lines, advice []string) []string {
	for _, sentence := range advice {
		if sentence == "" {
			continue
		}
		if area.H > 6 {
			lines = append(lines, "")
		}
		for _, line := range Wrap(sentence, min(area.W-4, noticeWidth)) {
			lines = append(lines, theme.Muted.Paint(line))
		}
	}
	return Centre(area, lines...)
}

// Empty is the Notice for an answer with nothing in it.
func Empty(theme *themes.Theme, area Rect, headline string, advice ...string) []string {
	return Notice(theme, area, theme.Bold.Paint(format.Fit(headline, area.W)), advice...)
}

// Busy is the Notice for an answer on its way.
func Busy(theme *themes.Theme, area Rect, headline string, advice ...string) []string {
	return Notice(theme, area, theme.Accent.Paint(Spinner())+" "+format.Fit(headline, area.W), advice...)
}

// Failure is the Notice for an error.
func Failure(theme *themes.Theme, area Rect, headline string, err error, advice string) []string {
	lines := []string{theme.Danger.And(theme.Bold).Paint("✗ " + format.Fit(headline, area.W))}
	return notice(theme, area, append(lines, Wrap(err.Error(), min(area.W-4, noticeWidth))...), []string{advice})
}

// Wrap makes plain text safe and breaks it into lines. It is for sentences:
// anything past a few screens is cut.
func Wrap(text string, width int) []string {
	const most = 2000
	var lines []string
	for line := range strings.Lines(text[:min(len(text), most)]) {
		safe := format.Safe(strings.TrimSuffix(line, "\n"))
		lines = append(lines, strings.Split(ansi.Wrap(safe, max(width, 1), ""), "\n")...)
	}
	return lines
}

// Fact is a line with a plain label, padded to a width, and a painted value.
func Fact(theme *themes.Theme, label string, labelWidth int, painted string) string {
	return " " + theme.Muted.Paint(Pad(format.Fit(label, labelWidth), labelWidth)) + " " + painted
}
