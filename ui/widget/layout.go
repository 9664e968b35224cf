// Package widget holds the parts that screens are drawn from.
//
// Everything draws into a Rect and returns exactly Rect.H lines of exactly
// Rect.W cells. Stack blocks with slices.Concat and join them with Beside:
//
//	left, right := area.CutLeft(30)
//	return widget.Beside(
//		widget.Panel{Title: "Types", Focused: true}.Draw(theme, left, table.View(left.Inner())),
//		list.View(right))
//
// Rects are in screen coordinates, so a widget knows when a click is its own.
// Strings are either plain or painted. Plain ones (table cells, titles,
// notices) are made safe by the widget. Whoever paints a string first passes
// anything from a message, a broker or a file through format.Fit.
//
// Widgets draw only what is visible, and do no I/O.
package widget

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Rect is an area of the screen, in cells.
type Rect struct{ X, Y, W, H int }

// CutLeft splits off the given number of columns.
func (r Rect) CutLeft(width int) (left, rest Rect) {
	width = clamp(width, 0, r.W)
	return Rect{r.X, r.Y, width, r.H}, Rect{r.X + width, r.Y, r.W - width, r.H}
}

// CutTop splits off the given number of rows.
func (r Rect) CutTop(height int) (top, rest Rect) {
	height = clamp(height, 0, r.H)
	return Rect{r.X, r.Y, r.W, height}, Rect{r.X, r.Y + height, r.W, r.H - height}
}

// Inner is the area inside a Panel's border.
func (r Rect) Inner() Rect { return Rect{r.X + 1, r.Y + 1, max(r.W-2, 0), max(r.H-2, 0)} }

// Contains reports whether a cell lies in the area.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// Width is the number of cells that painted text takes.
func Width(painted string) int { return ansi.StringWidth(painted) }

// Spaces is so many spaces, or none.
func Spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }

// Pad cuts or pads painted text to exactly the width.
func Pad(painted string, width int) string {
	used := Width(painted)
	if used > width {
		painted = ansi.Truncate(painted, max(width, 0), "…")
		used = Width(painted)
	}
	return painted + Spaces(width-used)
}

// Spread puts painted text at both ends of a line. The left gives way first.
func Spread(left, right string, width int) string {
	if Width(right) >= width {
		return Pad(left, width)
	}
	return Pad(left, width-Width(right)) + right
}

// Fill cuts or pads painted lines to exactly the area.
func Fill(area Rect, lines []string) []string {
	filled := make([]string, area.H)
	for i := range filled {
		if i < len(lines) {
			filled[i] = lines[i]
		}
		filled[i] = Pad(filled[i], area.W)
	}
	return filled
}

// Centre puts painted lines in the middle of the area, each centred.
func Centre(area Rect, lines ...string) []string {
	placed := make([]string, max(area.H-len(lines), 0)/2, area.H+len(lines))
	for _, line := range lines {
		placed = append(placed, Spaces((area.W-Width(line))/2)+line)
	}
	return Fill(area, placed)
}

// Beside joins blocks of one height, left to right.
func Beside(blocks ...[]string) []string {
	joined := make([]string, len(blocks[0]))
	for _, block := range blocks {
		for i := range min(len(block), len(joined)) {
			joined[i] += block[i]
		}
	}
	return joined
}

// Overlay draws a box over the lines, in place, with its corner at a cell.
func Overlay(lines, box []string, x, y int) {
	for i, row := range box {
		if y+i < 0 || y+i >= len(lines) {
			continue
		}
		under, end := lines[y+i], x+Width(row)
		right, room := ansi.TruncateLeft(under, end, ""), Width(under)-end
		if Width(right) > room { // the box's edge fell inside a wide character
			right = " " + ansi.TruncateLeft(under, end+1, "")
		}
		lines[y+i] = Pad(ansi.Truncate(under, x, ""), x) + ansi.ResetStyle + row + right
	}
}

func clamp(value, low, high int) int { return max(min(value, high), low) }

// Plain takes the styles out of painted text.
func Plain(painted string) string { return ansi.Strip(painted) }

// ByCodePoint fits a painted line to a terminal that gives each code point its
// own cells. A joined emoji would take too many there and push the borders
// out, so only its first part is shown.
func ByCodePoint(painted string) string {
	if Width(painted) == ansi.StringWidthWc(painted) {
		return painted
	}
	var line strings.Builder
	for painted != "" {
		part, width, size, _ := ansi.DecodeSequence(painted, ansi.NormalState, nil)
		if painted = painted[size:]; ansi.StringWidthWc(part) > width {
			_, first := utf8.DecodeRuneInString(part)
			part = part[:first]
		}
		line.WriteString(part + Spaces(width-ansi.StringWidthWc(part)))
	}
	return line.String()
}
