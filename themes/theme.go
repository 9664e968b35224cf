// Package themes turns a palette of colour roles into ready-made styles.
//
// Screens name roles, never colours. They hold one shared *Theme, which is
// overwritten when the user switches, so painted text must not be cached.
package themes

import (
	"hash/crc32"
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Theme is a style for each role.
type Theme struct {
	Name string

	Page   Style // beneath the whole frame; nothing when the terminal's own colours are kept
	Bold   Style
	Muted  Style // labels, units and hints
	Border Style
	Accent Style // the focused border, keys in the footer
	Title  Style // bold accent

	Selection Style // beneath the row under the cursor
	Badge     Style // the current tab, a chosen option
	Match     Style // found text
	Cursor    Style // the cell being typed at

	Success, Warning, Danger Style

	Field, String, Number, Literal Style // JSON

	series []Style
	dealt  map[string]int // the place in series of the first names seen
	mono   bool
}

// New works out the styles of a palette.
func New(name string, p Palette) *Theme {
	ink := func(hex string) Style { return styleOf(ansi.Style{}.ForegroundColor(lipgloss.Color(hex))) }
	t := Monochrome()
	t.Name, t.mono = name, false
	t.Page = ink(p.Text).And(paper(lipgloss.Color(p.Background)))
	t.Muted, t.Border, t.Accent = ink(p.Muted), ink(p.Border), ink(p.Accent)
	t.Title = t.Accent.And(t.Bold)
	t.Selection = paper(lipgloss.Color(p.Selection))
	t.Badge, t.Match = badge(lipgloss.Color(p.Accent)), badge(lipgloss.Color(p.Warning))
	t.Success, t.Warning, t.Danger = ink(p.Success), ink(p.Warning), ink(p.Danger)
	t.Field, t.String, t.Number, t.Literal = ink(p.Field), ink(p.String), ink(p.Number), ink(p.Literal)
	t.series = []Style{t.Accent, t.Field, t.Literal, t.String, t.Number}
	return t
}

// Monochrome is the theme for NO_COLOR: weight and reversal only.
func Monochrome() *Theme {
	bold, reverse := styleOf(ansi.Style{}.Bold()), styleOf(ansi.Style{}.Reverse(true))
	return &Theme{
		Name: "mono", mono: true, series: []Style{{}}, dealt: map[string]int{},
		Bold: bold, Title: bold, Accent: bold, Danger: bold, Warning: bold,
		Selection: reverse, Badge: reverse.And(bold), Cursor: reverse,
		Match: bold.And(styleOf(ansi.Style{}.Underline(true))),
	}
}

// Series gives a name, such as a message type, the same colour everywhere.
// Colours are dealt in turn, so that names first seen together differ. Call it
// only while drawing.
func (t *Theme) Series(name string) Style {
	const remembered, longest = 1000, 200
	name = name[:min(len(name), longest)]
	turn, known := t.dealt[name]
	switch {
	case known:
	case len(t.dealt) < remembered:
		turn = len(t.dealt)
		t.dealt[strings.Clone(name)] = turn
	default:
		turn = int(crc32.ChecksumIEEE([]byte(name)) >> 1)
	}
	return t.series[turn%len(t.series)]
}

// Banner is the style of a profile's label, for a colour name or #rrggbb.
// It reports false when there is no such colour, or no colour at all.
func (t *Theme) Banner(colour string) (Style, bool) {
	hex := hexOf(colour)
	if hex == "" || t.mono {
		return t.Bold, false
	}
	return badge(lipgloss.Color(hex)), true
}

func paper(background color.Color) Style {
	return styleOf(ansi.Style{}.BackgroundColor(background))
}

// badge is bold black or white, whichever reads better on the background.
func badge(background color.Color) Style {
	r, g, b, _ := background.RGBA()
	text := lipgloss.Color("#ffffff")
	if (299*r+587*g+114*b)/1000 > 0x8800 {
		text = lipgloss.Color("#11111b")
	}
	return styleOf(ansi.Style{}.Bold().ForegroundColor(text).BackgroundColor(background))
}
