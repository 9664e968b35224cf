package widget

import (
	"strings"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
)

const (
	consoleWide = 140 // the width from which a Console shows both its panels
	gaugeWidth  = 80
)

// Console is the top of a screen that runs a request: the request's form, and
// a gauge of how it is going. Where there is no room for both, the form shows
// while it is edited or nothing has run, and the gauge otherwise.
type Console struct {
	Form        *Form
	Title       string // of the form
	Gauge       func(area Rect) []string
	GaugeHeight int // when it is alone; 0 while nothing has run
}

// Draw returns the console's lines, and the area that is left beneath them.
func (c Console) Draw(theme *themes.Theme, area Rect) (lines []string, rest Rect) {
	form := func(area Rect) []string {
		return Panel{Title: c.Title, Focused: c.Form.Focused}.Draw(theme, area, c.Form.View(area.Inner()))
	}
	top, rest := area.CutTop(c.Form.Height() + 2)
	switch {
	case c.GaugeHeight > 0 && area.W >= consoleWide && rest.H >= top.H:
		left, right := top.CutLeft(min(area.W/2, area.W-gaugeWidth))
		return Beside(form(left), c.Gauge(right)), rest
	case c.GaugeHeight == 0 || c.Form.Focused:
		return form(top), rest
	}
	c.Form.area = Rect{} // so that no click reaches it
	top, rest = area.CutTop(c.GaugeHeight)
	return c.Gauge(top), rest
}

// Dial is a figure in tall digits, with up to three painted lines beside it.
func Dial(style themes.Style, figure string, beside ...string) []string {
	const glyphs = "0123456789:/ "
	rows := [3][]rune{
		[]rune("┏━┓╺┓ ╺━┓╺━┓╻ ╻┏━╸┏━╸╺━┓┏━┓┏━┓ ╻   ╱   "),
		[]rune("┃ ┃ ┃ ┏━┛ ━┫┗━┫┗━┓┣━┓  ┃┣━┫┗━┫    ╱    "),
		[]rune("┗━┛╺┻╸┗━╸╺━┛  ╹╺━┛┗━┛  ╹┗━┛╺━┛ ╹ ╱     "),
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		var tall []rune
		for _, char := range figure {
			if at := strings.IndexRune(glyphs, char); at >= 0 {
				tall = append(tall, row[3*at:3*at+3]...)
			}
		}
		if lines[i] = "  " + style.Paint(string(tall)) + "   "; i < len(beside) {
			lines[i] += beside[i]
		}
	}
	return lines
}

// Middle puts painted lines halfway down the area, keeping them to its left.
func Middle(area Rect, lines []string) []string {
	return append(make([]string, max(area.H-len(lines), 0)/2), lines...)
}

// Hints paints keys and what they do, given in pairs, as the footer does.
func Hints(theme *themes.Theme, pairs ...string) string {
	var hints []string
	for i := 0; i+1 < len(pairs); i += 2 {
		hints = append(hints, theme.Title.Paint(pairs[i])+" "+theme.Muted.Paint(format.Safe(pairs[i+1])))
	}
	return strings.Join(hints, "   ")
}
