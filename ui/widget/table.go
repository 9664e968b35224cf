package widget

import (
	"fmt"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/keys"
)

// Edge is an end of a table.
type Edge int

// The ends that a cursor can stick to.
const (
	Loose Edge = iota
	Top
	Bottom
)

// Table is a window on rows of type R, each with an identity of type K.
// The cursor and the marks stay on their rows when the rows change.
type Table[R any, K comparable] struct {
	Idle     bool // another widget has the focus, so the cursor is drawn faintly
	Airy     bool // a blank line above each row
	Headless bool // no row of titles
	// Stick keeps the cursor at one end while rows arrive. Moving by hand
	// away from that end loosens it.
	Stick Edge

	theme       *themes.Theme
	identity    func(R) K
	columns     []Column[R]
	widest      []int // of each column so far, so that it does not jitter
	rows        []R
	cursor, top int
	marked      []R
	isMarked    map[K]bool
	sought      *K
	body        Rect // where the rows were last drawn
}

// NewTable makes an empty table.
func NewTable[R any, K comparable](theme *themes.Theme, identity func(R) K, columns ...Column[R]) *Table[R, K] {
	t := &Table[R, K]{theme: theme, identity: identity, isMarked: map[K]bool{}}
	t.SetColumns(columns)
	return t
}

// SetColumns replaces the columns.
func (t *Table[R, K]) SetColumns(columns []Column[R]) {
	t.columns, t.widest = columns, make([]int, len(columns))
}

// SetRows replaces the rows, without copying them. Do not reorder a slice
// that the table holds: give it a new one.
func (t *Table[R, K]) SetRows(rows []R) {
	current, had := t.Current()
	before := t.cursor
	t.rows = rows
	switch {
	case t.Stick == Top:
		t.cursor = 0
	case t.Stick == Bottom:
		t.cursor = len(rows) - 1
	case had && t.Select(t.identity(current)):
		if t.top > 0 || t.cursor >= t.body.H {
			t.top += t.cursor - before // the row keeps its place on the screen
		}
	}
	if t.cursor = clamp(t.cursor, 0, len(rows)-1); t.sought != nil {
		t.Seek(*t.sought)
	}
}

// Seek moves the cursor to a row, now or once it arrives, unless the user moves first.
func (t *Table[R, K]) Seek(identity K) {
	if t.sought = &identity; t.Select(identity) {
		t.sought = nil
	}
}

// Select moves the cursor to a row, and reports whether there is one.
func (t *Table[R, K]) Select(identity K) bool {
	// Rows shift by a little at a time, so look outward from the cursor.
	from := min(t.cursor, len(t.rows))
	for distance := 0; from+distance < len(t.rows) || from-distance >= 0; distance++ {
		for _, at := range [2]int{from + distance, from - distance} {
			if at >= 0 && at < len(t.rows) && t.identity(t.rows[at]) == identity {
				t.cursor = at
				return true
			}
		}
	}
	return false
}

// Rows returns all the rows.
func (t *Table[R, K]) Rows() []R { return t.rows }

// Around returns the rows within a distance of the cursor.
func (t *Table[R, K]) Around(distance int) []R {
	return t.rows[max(t.cursor-distance, 0):min(t.cursor+distance+1, len(t.rows))]
}

// Len is the number of rows.
func (t *Table[R, K]) Len() int { return len(t.rows) }

// Cursor is the index of the current row.
func (t *Table[R, K]) Cursor() int { return t.cursor }

// Current returns the row under the cursor, if there are any.
func (t *Table[R, K]) Current() (row R, found bool) {
	if t.cursor >= len(t.rows) {
		return row, false
	}
	return t.rows[t.cursor], true
}

// Position is "3/40", for a Panel's corner.
func (t *Table[R, K]) Position() string {
	if len(t.rows) == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", t.cursor+1, len(t.rows))
}

// Move moves the cursor by hand.
func (t *Table[R, K]) Move(rows int) {
	t.sought = nil
	t.cursor = clamp(t.cursor+rows, 0, len(t.rows)-1)
	if t.Stick == Top && t.cursor > 0 || t.Stick == Bottom && t.cursor < len(t.rows)-1 {
		t.Stick = Loose
	}
}

// PageSize is the number of rows on show.
func (t *Table[R, K]) PageSize() int { return t.body.H / t.rowHeight() }

func (t *Table[R, K]) rowHeight() int {
	if t.Airy {
		return 2
	}
	return 1
}

// Keys are the keys that move the cursor.
func (t *Table[R, K]) Keys() keys.Table { return keys.Movement(t) }

// Click moves the cursor to the row at a cell. It reports whether there is
// one, and whether the cursor was on it already, which means "open".
func (t *Table[R, K]) Click(x, y int) (hit, again bool) {
	at := t.top + (y-t.body.Y)/t.rowHeight()
	if !t.body.Contains(x, y) || at >= len(t.rows) {
		return false, false
	}
	again = at == t.cursor && !t.Idle
	t.Move(at - t.cursor)
	return true, again
}

// ToggleMark marks or unmarks the current row.
func (t *Table[R, K]) ToggleMark() {
	if row, found := t.Current(); found {
		t.SetMark(row, !t.isMarked[t.identity(row)])
	}
}

// SetMark marks or unmarks a row.
func (t *Table[R, K]) SetMark(row R, marked bool) {
	identity := t.identity(row)
	if t.isMarked[identity] == marked {
		return
	}
	if marked {
		t.isMarked[identity], t.marked = true, append(t.marked, row)
		return
	}
	delete(t.isMarked, identity)
	var kept []R
	for _, other := range t.marked {
		if t.identity(other) != identity {
			kept = append(kept, other)
		}
	}
	t.marked = kept
}

// Marked returns the marked rows in the order of marking, even those that
// have left the table since.
func (t *Table[R, K]) Marked() []R { return t.marked }

// ClearMarks unmarks every row.
func (t *Table[R, K]) ClearMarks() { t.marked, t.isMarked = nil, map[K]bool{} }
