package themes

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style is a text style with its escape sequence worked out ahead, so that
// painting a cell is one concatenation. The zero Style paints nothing.
type Style struct{ open string }

func styleOf(style ansi.Style) Style { return Style{style.String()} }

// Paint styles text that has no styles of its own.
func (s Style) Paint(text string) string {
	if s.open == "" || text == "" {
		return text
	}
	return s.open + text + ansi.ResetStyle
}

// Under lays the style beneath text that is already painted, as the
// selection's background lies beneath a row's coloured cells.
func (s Style) Under(painted string) string {
	if s.open == "" {
		return painted
	}
	return s.Paint(strings.ReplaceAll(painted, ansi.ResetStyle, ansi.ResetStyle+s.open))
}

// And combines two styles. Where they disagree, the other one wins.
func (s Style) And(other Style) Style { return Style{s.open + other.open} }
