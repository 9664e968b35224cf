package app

import (
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Tone is the colour of a state, and the sign that says the same without colour.
func Tone(theme *themes.Theme, state State) (style themes.Style, sign string) {
	switch state {
	case Working:
		return theme.Accent, widget.Spinner()
	case Live:
		return theme.Success, "●"
	case Done:
		return theme.Success, "✓"
	case Partial:
		return theme.Warning, "▲"
	case Failed:
		return theme.Danger, "✗"
	}
	return theme.Muted, "○"
}
