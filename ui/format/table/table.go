package table

import (
	"bytes"
	"slices"

	"github.com/ktrawl/ktrawl/ui/format"
)

const (
	gap = 2
	// readable is how narrow a column gets before another is left out.
	readable = 18
	// ample holds a UUID.
	ample = 36
)

// Column describes one column.
type Column struct {
	Title string
	Style Style
	Right bool // aligned as a number, which also keeps it Whole
	Whole bool // not cut while any other column can be
	// Optional, if not 0, lets a narrow page leave the column out, the greatest first.
	Optional int
	// Sparse columns are left out when all their cells are empty.
	Sparse bool
	// A Qualified column holds names that lose their qualifier before their end.
	Qualified bool
	// A Rest column grows only once the others have ample room.
	Rest bool
}

// Cell is the content of one cell.
type Cell []Span

// Text is a cell in its column's style. Its text is made safe.
func Text(text string) Cell { return Styled(Plain, text) }

// Styled is a cell in its own style. Its text is made safe.
func Styled(style Style, text string) Cell { return Cell{{style, format.Safe(text)}} }

func (c Cell) width() (width int) {
	for _, span := range c {
		width += format.Width(span.Text)
	}
	return width
}

// Table lays out rows. Measure rows before appending them; measuring more
// later only makes room for them, so a stream can go on.
type Table struct {
	Page    Page
	Columns []Column
	natural []int // the widest cell
	widths  []int // 0 for a column that is left out
}

// Measure makes room for a row.
func (t *Table) Measure(row []Cell) {
	if t.natural == nil {
		t.natural = make([]int, len(t.Columns))
	}
	for i, cell := range row {
		if width := cell.width(); width > t.natural[i] {
			t.natural[i], t.widths = width, nil
		}
	}
}

// Omitted counts the optional columns that do not fit.
func (t *Table) Omitted() (omitted int) {
	for i, width := range t.layout() {
		if width == 0 && t.natural[i] > 0 {
			omitted++
		}
	}
	return omitted
}

func (t *Table) layout() []int {
	if t.widths != nil {
		return t.widths
	}
	t.Measure(nil)
	wanted := make([]int, len(t.Columns))
	for i, column := range t.Columns {
		if t.natural[i] > 0 || !column.Sparse {
			wanted[i] = max(t.natural[i], format.Width(column.Title), 1)
		}
	}
	if t.widths = wanted; t.Page.Width > 0 {
		t.widths = t.fit(wanted)
	}
	return t.widths
}

// fit gives each column its least width, and then shares out the rest evenly.
func (t *Table) fit(wanted []int) []int {
	widths := make([]int, len(wanted))
	room := t.Page.Width + gap
	order := make([]int, len(wanted))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return t.Columns[a].Optional - t.Columns[b].Optional })
	for _, i := range order {
		column, least := t.Columns[i], wanted[i]
		if !column.Whole && !column.Right {
			least = min(least, max(readable, min(format.Width(column.Title), ample)))
		}
		if least > 0 && (column.Optional == 0 || least+gap <= room) {
			widths[i], room = least, room-least-gap
		}
	}
	for room < 0 && t.narrow(widths) {
		room++
	}
	room = t.grow(widths, wanted, room, func(i int) bool { return !t.Columns[i].Rest && widths[i] < ample })
	t.grow(widths, wanted, room, func(int) bool { return true })
	return widths
}

// grow shares room evenly between the eligible columns, and returns what is left.
func (t *Table) grow(widths, wanted []int, room int, eligible func(int) bool) int {
	for before := -1; room > 0 && room != before; {
		before = room
		for i := range t.Columns {
			if room > 0 && eligible(i) && widths[i] > 0 && widths[i] < wanted[i] {
				widths[i], room = widths[i]+1, room-1
			}
		}
	}
	return room
}

// narrow takes a cell from the widest column that may be cut, or else from the widest.
func (t *Table) narrow(widths []int) bool {
	const stub = 4
	widest := -1
	for i, column := range t.Columns {
		if !column.Whole && !column.Right && widths[i] > stub && (widest < 0 || widths[i] > widths[widest]) {
			widest = i
		}
	}
	if widest < 0 {
		widest = slices.Index(widths, slices.Max(widths))
	}
	if widths[widest] <= 1 {
		return false
	}
	widths[widest]--
	return true
}

// AppendHeader appends the line of titles.
func (t *Table) AppendHeader(dst []byte) []byte {
	titles := make([]Cell, len(t.Columns))
	for i, column := range t.Columns {
		titles[i] = Styled(Faint, column.Title)
	}
	return t.AppendRow(dst, titles)
}

// AppendRow appends one line.
func (t *Table) AppendRow(dst []byte, row []Cell) []byte {
	start, padding := len(dst), 0
	for i, width := range t.layout() {
		if width == 0 {
			continue
		}
		column, cell := t.Columns[i], row[i]
		if column.Qualified && len(cell) == 1 {
			cell = Cell{{cell[0].Style, format.FitName(cell[0].Text, width)}}
		}
		spare := max(width-cell.width(), 0)
		if column.Right {
			padding, spare = padding+spare, 0
		}
		dst = t.Page.appendCell(append(dst, bytes.Repeat([]byte{' '}, padding)...), cell, column.Style, width)
		padding = spare + gap
	}
	return append(dst[:start+len(bytes.TrimRight(dst[start:], " "))], '\n')
}

// appendCell appends at most width cells, and exactly that many if it has to cut.
func (p Page) appendCell(dst []byte, cell Cell, fallback Style, width int) []byte {
	cut := cell.width() > width
	for _, span := range cell {
		if span.Style == Plain {
			span.Style = fallback
		}
		if cut && format.Width(span.Text) >= width {
			text := format.Fit(span.Text+"…", width)
			return append(append(dst, p.Paint(span.Style, text)...), bytes.Repeat([]byte{' '}, width-format.Width(text))...)
		}
		dst, width = append(dst, p.Paint(span.Style, span.Text)...), width-format.Width(span.Text)
	}
	return dst
}

// AppendLine appends spans as one line that fits the page.
func (p Page) AppendLine(dst []byte, spans ...Span) []byte {
	width := p.Width
	if width == 0 {
		width = Cell(spans).width()
	}
	return append(p.appendCell(dst, spans, Plain, width), '\n')
}

// Append appends a whole table with its header.
func (p Page) Append(dst []byte, columns []Column, rows [][]Cell) []byte {
	t := Table{Page: p, Columns: columns}
	for _, row := range rows {
		t.Measure(row)
	}
	dst = t.AppendHeader(dst)
	for _, row := range rows {
		dst = t.AppendRow(dst, row)
	}
	return dst
}
