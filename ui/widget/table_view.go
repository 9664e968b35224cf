package widget

import (
	"cmp"
	"strings"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
)

// Column says how to show one thing about a row. It is as wide as its
// content, within Min and Max.
type Column[R any] struct {
	Title string
	Cell  func(R) string       // plain; called for visible rows only
	Style func(R) themes.Style // optional
	// Draw, in place of Cell, paints a bar or a sparkline in the given width.
	Draw  func(row R, width int) string
	Min   int // how far it may be squeezed; 0 is not at all
	Max   int // 0 is 60, or no limit with Grow
	Right bool
	Grow  bool // takes the room that is left
	// A Qualified column holds names that lose their qualifier before their end.
	Qualified bool
	// Spare columns are left out when there is no room, the highest first.
	Spare int
}

const (
	columnGap  = 2
	gutter     = 2 // the cursor and the mark
	defaultMax = 60
)

// View draws the rows around the cursor.
func (t *Table[R, K]) View(area Rect) []string {
	t.body = area
	if !t.Headless {
		_, t.body = area.CutTop(1)
	}
	page := max(t.PageSize(), 1)
	t.top = clamp(clamp(t.top, t.cursor-page+1, t.cursor), 0, len(t.rows)-page)
	visible := t.rows[t.top:min(t.top+page, len(t.rows))]
	cells := t.measure(visible, area.W)
	widths := t.fit(area.W - gutter - 1)

	lines := make([]string, 0, area.H+1)
	if !t.Headless {
		lines = append(lines, Spaces(gutter)+t.join(widths, func(i int, column Column[R]) string {
			return t.theme.Muted.Paint(align(column.Title, widths[i], column.Right))
		}))
	}
	for at, row := range visible {
		if t.Airy {
			lines = append(lines, "")
		}
		line := t.join(widths, func(i int, column Column[R]) string { return column.paint(row, cells[at][i], widths[i]) })
		lines = append(lines, t.decorate(line, row, t.top+at == t.cursor, area.W))
	}
	return Fill(area, lines)
}

func (c Column[R]) paint(row R, cell string, width int) string {
	if c.Qualified {
		cell = format.FitName(cell, width)
	}
	switch {
	case c.Draw != nil:
		return Pad(c.Draw(row, width), width)
	case c.Style != nil:
		return c.Style(row).Paint(align(cell, width, c.Right))
	}
	return align(cell, width, c.Right)
}

func (t *Table[R, K]) decorate(line string, row R, current bool, width int) string {
	mark := " "
	if len(t.marked) > 0 && t.isMarked[t.identity(row)] {
		mark = t.theme.Warning.Paint("◆")
	}
	switch {
	case !current:
		return " " + mark + line
	case t.Idle:
		return t.theme.Muted.Paint("▹") + mark + t.theme.Bold.Under(line)
	}
	return t.theme.Selection.Under(Pad(t.theme.Title.Paint("▸")+mark+line, width))
}

func (t *Table[R, K]) join(widths []int, cell func(int, Column[R]) string) string {
	parts := make([]string, 0, len(widths))
	for i, column := range t.columns {
		if widths[i] > 0 {
			parts = append(parts, cell(i, column))
		}
	}
	return strings.Join(parts, Spaces(columnGap))
}

// measure returns the plain cells of the rows, and notes how wide they are.
func (t *Table[R, K]) measure(rows []R, room int) [][]string {
	cells := make([][]string, len(rows))
	for at := range cells {
		cells[at] = make([]string, len(t.columns))
	}
	for i, column := range t.columns {
		limit := cmp.Or(column.Max, defaultMax)
		if column.Grow {
			limit = cmp.Or(column.Max, room)
		}
		widest := max(t.widest[i], 1)
		if !t.Headless {
			widest = max(widest, Width(format.Fit(column.Title, limit)))
		}
		if column.Draw != nil {
			t.widest[i] = max(widest, column.Min)
			continue
		}
		for at, row := range rows {
			cells[at][i] = column.Cell(row)
			widest = max(widest, Width(format.Fit(cells[at][i], limit)))
		}
		t.widest[i] = widest
	}
	return cells
}

// fit shares the room out. A width of zero leaves a column out.
func (t *Table[R, K]) fit(room int) []int {
	widths := make([]int, len(t.columns))
	left := room + columnGap
	for i, column := range t.columns {
		widths[i] = min(t.widest[i], cmp.Or(column.Min, t.widest[i]))
		left -= widths[i] + columnGap
	}
	for left < 0 {
		drop := t.sparest(widths)
		if drop < 0 {
			return widths
		}
		left, widths[drop] = left+widths[drop]+columnGap, 0
	}
	left = widen(widths, left, func(i int) bool { return widths[i] < t.widest[i] })
	widen(widths, left, func(i int) bool {
		return t.columns[i].Grow && widths[i] < cmp.Or(t.columns[i].Max, room)
	})
	return widths
}

func (t *Table[R, K]) sparest(widths []int) int {
	sparest := -1
	for i, column := range t.columns {
		if widths[i] > 0 && column.Spare > 0 && (sparest < 0 || column.Spare >= t.columns[sparest].Spare) {
			sparest = i
		}
	}
	return sparest
}

// widen deals cells out in turn to the columns that want more, and returns the rest.
func widen(widths []int, left int, wants func(int) bool) int {
	for dealt := true; dealt; {
		dealt = false
		for i := range widths {
			if left > 0 && widths[i] > 0 && wants(i) {
				widths[i], left, dealt = widths[i]+1, left-1, true
			}
		}
	}
	return left
}

func align(plain string, width int, right bool) string {
	text := format.Fit(plain, width)
	if right {
		return Spaces(width-Width(text)) + text
	}
	return text + Spaces(width-Width(text))
}
