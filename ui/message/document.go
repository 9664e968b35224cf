package message

import (
	"fmt"
	"math"
	"regexp"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
	"github.com/ktrawl/ktrawl/ui/widget/outline"
)

// documentMargin is the cells beside a document's text: the fold signs and a space.
const documentMargin = 4

// document is an outline with a cursor and folds. Nothing is laid out: it
// steps from line to line, so its work is bounded by the lines on view.
type document struct {
	*outline.Outline
	theme       *themes.Theme
	found       *regexp.Regexp
	cursor, top int
	foldFrom    int16        // containers at this depth or deeper are folded
	exceptions  map[int]bool // unless the user has said otherwise
	area        widget.Rect
}

func newDocument(theme *themes.Theme, o *outline.Outline) *document {
	return &document{Outline: o, theme: theme, foldFrom: math.MaxInt16, exceptions: map[int]bool{}}
}

func (d *document) isJSON() bool { return d.Lines[0].Kind != outline.Text }

// foldable is true of a container, and of a string that takes several lines.
func (d *document) foldable(at int) bool { return int(d.Lines[at].Last) > at }

func (d *document) folded(at int) bool {
	if folded, excepted := d.exceptions[at]; excepted {
		return folded
	}
	return d.foldable(at) && d.Lines[at].Depth >= d.foldFrom
}

// next is the visible line after one, or len(d.Lines).
func (d *document) next(at int) int {
	if d.folded(at) {
		at = int(d.Lines[at].Last)
	}
	return at + 1
}

// previous is the visible line before one, which must not be the first.
func (d *document) previous(at int) int {
	if owner := d.Owner(at - 1); d.folded(owner) {
		return owner
	}
	return at - 1
}

func (d *document) Move(rows int) {
	switch {
	case rows <= -keys.Far:
		d.cursor = 0
	case rows >= keys.Far:
		d.cursor = d.previous(len(d.Lines))
	default:
		d.cursor = d.walk(d.cursor, rows)
	}
}

func (d *document) walk(at, rows int) int {
	for ; rows > 0 && d.next(at) < len(d.Lines); rows-- {
		at = d.next(at)
	}
	for ; rows < 0 && at > 0; rows++ {
		at = d.previous(at)
	}
	return at
}

func (d *document) PageSize() int { return d.area.H }

func (d *document) Position() string { return fmt.Sprintf("%d/%d", d.cursor+1, len(d.Lines)) }

// toggleFold folds or unfolds the value at the cursor, or else folds the one around it.
func (d *document) toggleFold() {
	if d.folded(d.cursor) {
		d.unfold()
	} else {
		d.fold()
	}
}

func (d *document) fold() {
	at := d.Owner(d.cursor)
	if !d.foldable(at) || d.folded(at) {
		at = int(d.Lines[at].Parent)
	}
	if at >= 0 {
		d.exceptions[at], d.cursor, d.top = true, at, min(d.top, at)
	}
}

func (d *document) unfold() {
	if d.folded(d.cursor) {
		d.exceptions[d.cursor] = false
	}
}

// foldAll leaves one line for each top-level member.
func (d *document) foldAll() {
	d.foldFrom, d.exceptions, d.top = 1, map[int]bool{}, 0
	for d.cursor = d.Owner(d.cursor); d.Lines[d.cursor].Depth > 1; {
		d.cursor = int(d.Lines[d.cursor].Parent)
	}
}

func (d *document) unfoldAll() { d.foldFrom, d.exceptions = math.MaxInt16, map[int]bool{} }

// reveal puts the cursor on a line, unfolding what hides it.
func (d *document) reveal(at int) {
	d.cursor = at
	for parent := int(d.Lines[at].Parent); parent >= 0; parent = int(d.Lines[parent].Parent) {
		if d.folded(parent) {
			d.exceptions[parent] = false
		}
	}
}

// click moves the cursor, or on the cursor's own line folds or unfolds.
func (d *document) click(x, y int) {
	if !d.area.Contains(x, y) {
		return
	}
	if at := d.walk(d.top, y-d.area.Y); at != d.cursor {
		d.cursor = at
	} else if d.foldable(at) {
		d.toggleFold()
	}
}

func (d *document) View(area widget.Rect) []string {
	d.area = area
	lastTop := d.walk(d.previous(len(d.Lines)), 1-area.H)
	d.top = min(max(d.top, d.walk(d.cursor, 1-area.H)), d.cursor, lastTop)
	painter := outline.Painter{Theme: d.theme, Found: d.found}
	lines := make([]string, 0, area.H)
	for at := d.top; at < len(d.Lines) && len(lines) < area.H; at = d.next(at) {
		pointer, sign := " ", "  "
		if at == d.cursor {
			pointer = d.theme.Title.Paint("▌")
		}
		if d.folded(at) {
			sign = d.theme.Accent.Paint("▸ ")
		} else if d.foldable(at) {
			sign = d.theme.Border.Paint("▾ ")
		}
		line := widget.Pad(pointer+sign+painter.Line(d.Outline, at, area.W-documentMargin, d.folded(at)), area.W)
		if at == d.cursor {
			line = d.theme.Selection.Under(line)
		}
		lines = append(lines, line)
	}
	return lines
}
