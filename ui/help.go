package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const (
	helpKeyWidth    = 15
	helpColumnWidth = 78
)

// helpDialog lists the keys of the screen behind it, in two columns if there is room.
type helpDialog struct {
	m           *model
	own, common []string
	top, hidden int
	rows        int
}

func (m *model) help() tea.Cmd {
	var own, dormant, common keys.Table
	for _, binding := range m.current.top().Keys() {
		switch {
		case !binding.Common && binding.Off:
			dormant = append(dormant, binding)
		case !binding.Common:
			own = append(own, binding)
		case !binding.Off:
			common = append(common, binding)
		}
	}
	return m.Show(&helpDialog{m: m,
		own:    slices.Concat(m.helpSection("This screen", own), m.helpSection("At other times", dormant)),
		common: slices.Concat(m.helpSection("Lists", common), m.helpSection("Everywhere", m.globalKeys().Working()))})
}

// helpSection mutes the keys that do not work just now.
func (m *model) helpSection(title string, table keys.Table) []string {
	if len(table) == 0 {
		return nil
	}
	lines := []string{" " + m.theme.Bold.Paint(title)}
	for _, binding := range table {
		label := widget.Pad(strings.Join(binding.Labels(), " "), helpKeyWidth)
		if binding.Off {
			lines = append(lines, m.theme.Muted.Paint("  "+label+binding.About))
		} else {
			lines = append(lines, "  "+m.theme.Title.Paint(label)+binding.About)
		}
	}
	return append(lines, "")
}

func (d *helpDialog) lines(width int) []string {
	if width < 2*helpColumnWidth {
		lines := slices.Concat(d.own, d.common)
		return lines[:len(lines)-1]
	}
	column := widget.Rect{W: width / 2, H: max(len(d.own), len(d.common)) - 1}
	return widget.Beside(widget.Fill(column, d.own), widget.Fill(column, d.common))
}

func (d *helpDialog) Size(room widget.Rect) (int, int) {
	width := helpColumnWidth + 2
	if room.W >= 2*helpColumnWidth+2 {
		width = 2*helpColumnWidth + 2
	}
	return width, min(len(d.lines(width-2))+2, room.H)
}

func (d *helpDialog) View(area widget.Rect) []string {
	lines, panel := d.lines(area.Inner().W), widget.Panel{Title: "Keys", Focused: true}
	d.rows = area.Inner().H
	d.hidden = max(len(lines)-d.rows, 0)
	if d.top = min(d.top, d.hidden); d.top < d.hidden {
		panel.Corner = "↓ more"
	}
	return panel.Draw(d.m.theme, area, lines[d.top:])
}

func (d *helpDialog) Move(rows int) { d.top = max(min(d.top+rows, d.hidden), 0) }
func (d *helpDialog) PageSize() int { return d.rows }

func (d *helpDialog) Keys() keys.Table {
	return append(keys.Table{
		keys.Bind("down", "more", "Scroll", keys.Run(func() { d.Move(1) })).When(d.top < d.hidden).InFooter(),
		keys.Bind("? enter", "close", "Close the help", keys.Run(d.m.Dismiss)),
	}, keys.Movement(d)...)
}

func (d *helpDialog) Typing() bool           { return false }
func (d *helpDialog) Update(tea.Msg) tea.Cmd { return nil }
