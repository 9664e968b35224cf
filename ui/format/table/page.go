// Package table prints aligned columns that fit a terminal.
package table

// Page is where a table is printed.
type Page struct {
	Width int // in cells; 0 is unlimited
	Color bool
}

// Style is a look from the terminal's own palette, so that it suits any background.
type Style string

// The styles.
const (
	Plain   Style = ""
	Strong  Style = "1"
	Faint   Style = "2"
	Bad     Style = "1;31"
	Good    Style = "32"
	Warning Style = "33"
	Accent  Style = "36"
	Heading Style = "1;36"
)

// Paint styles text if the page has colour.
func (p Page) Paint(style Style, text string) string {
	if !p.Color || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Span is Safe text in one style.
type Span struct {
	Style Style
	Text  string
}
