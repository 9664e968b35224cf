package widget

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget/outline"
)

const (
	sampleRows      = 32
	maxFieldColumns = 12
	previewFrom     = 16 // rows; with fewer, the table needs them all
	// Finding a field takes time in proportion to the value, so in a larger one
	// only the leading fields are looked for.
	largestTabulated = 64 << 10
	leadingBytes     = 1 << 10
)

type messageColumn = Column[*decode.Message]

// layout is what the columns were chosen for.
type layout struct {
	sampled      int
	mixed, topic bool
	format       format.Options
	fields       []format.Column
}

// cellCache holds the field cells of the rows drawn lately.
type cellCache map[*decode.Message][]string

// SetFields chooses the field columns. Nil goes back to choosing them from the messages.
func (l *MessageList) SetFields(fields []format.Column) { l.fields, l.layout = fields, layout{} }

// VisibleFields returns the fields that the user chose, or else those that there was room for.
func (l *MessageList) VisibleFields() []format.Column {
	if l.fields != nil {
		return l.fields
	}
	l.arrange()
	widths := l.fit(l.body.W - gutter - 1)
	widths = widths[len(widths)-1-len(l.layout.fields):]
	var visible []format.Column
	for i, field := range l.layout.fields {
		if widths[i] > 0 {
			visible = append(visible, field)
		}
	}
	return visible
}

// View draws the table in the given panel, and the preview beneath it.
func (l *MessageList) View(area Rect, panel Panel) []string {
	l.arrange()
	top, bottom := area.CutTop(l.TableHeight(area))
	panel.Corner = l.corner()
	current, _ := l.Current()
	return slices.Concat(panel.Draw(l.theme, top, l.Table.View(top.Inner())), Preview(l.theme, bottom, current))
}

// TableHeight is how much of an area the table's panel takes. It does not
// depend on the rows, so that nothing moves as they arrive.
func (l *MessageList) TableHeight(area Rect) int {
	if roomy := area.H >= previewFrom; roomy == l.flipped || area.H < 10 {
		return area.H
	}
	const tenRows = 13
	return max(area.H/2, min(tenRows, area.H*2/3))
}

func (l *MessageList) corner() string {
	corner := l.Position()
	if marked := len(l.Marked()); marked > 0 {
		corner = fmt.Sprintf("%d marked · %s", marked, corner)
	}
	if l.Dropped > 0 {
		corner = fmt.Sprintf("%s older dropped · %s", units.FormatCount(l.Dropped), corner)
	}
	return corner
}

// arrange chooses the columns while the first rows arrive, and again only if
// a second type comes into view.
func (l *MessageList) arrange() {
	sample := l.rows[:min(l.Len(), sampleRows)]
	nearby := l.Around(l.body.H)
	differs := func(m *decode.Message) bool { return m.Type != sample[0].Type }
	mixed := l.layout.mixed || slices.ContainsFunc(sample, differs) || slices.ContainsFunc(nearby, differs)
	settled := l.layout.sampled >= min(len(sample), sampleRows/4) && l.layout.sampled > 0
	if settled && mixed == l.layout.mixed && l.Format == l.layout.format && l.ShowTopic == l.layout.topic {
		return
	}
	l.layout, l.cells = layout{sampled: len(sample), mixed: mixed, topic: l.ShowTopic, format: l.Format, fields: l.fields}, cellCache{}
	switch {
	case !l.Format.Decoded() || mixed && l.fields == nil:
		l.layout.fields = nil
	case l.fields == nil:
		fields := format.Columns(sample)
		l.layout.fields = fields[:min(len(fields), maxFieldColumns)]
	}
	l.SetColumns(l.columns())
}

func (l *MessageList) columns() []messageColumn {
	muted := func(*decode.Message) themes.Style { return l.theme.Muted }
	columns := []messageColumn{{Title: "TIME " + format.Zone(time.Now()), Cell: timeCell, Style: l.timeStyle}}
	if l.ShowTopic {
		columns = append(columns, messageColumn{Title: "TOPIC", Min: 10, Max: 28, Cell: func(m *decode.Message) string { return m.Topic }})
	}
	if l.layout.mixed {
		columns = append(columns, messageColumn{Title: "TYPE", Min: 20, Max: 32, Qualified: true,
			Cell:  func(m *decode.Message) string { return m.Type },
			Style: func(m *decode.Message) themes.Style { return l.theme.Series(m.Type) }})
	}
	if slices.ContainsFunc(l.rows[:l.layout.sampled], func(m *decode.Message) bool { return m.Key != nil }) || l.layout.mixed {
		columns = append(columns, messageColumn{Title: "KEY", Min: 12, Max: 36, Cell: format.KeyCell})
	}
	for i, field := range l.layout.fields {
		columns = append(columns, l.fieldColumn(i, field))
	}
	if len(l.layout.fields) == 0 && l.layout.mixed && l.Format.Decoded() {
		columns = append(columns, l.glanceColumn())
	} else if len(l.layout.fields) == 0 {
		columns = append(columns, messageColumn{Title: "VALUE", Min: 8, Grow: true, Cell: l.Format.ValueCell})
	}
	// The preview names the place too, so it gives way to the first few fields.
	return append(columns, messageColumn{Title: "P:OFFSET", Right: true, Spare: 3, Cell: format.Place, Style: muted})
}

func (l *MessageList) fieldColumn(i int, field format.Column) messageColumn {
	column := messageColumn{Title: field.Title, Right: field.Numeric, Min: 16, Max: 40, Spare: i}
	if l.fields != nil {
		column.Min, column.Spare = 6, i+4 // what the user asked for stays as long as it can
	}
	if field.Path == "$" {
		column.Grow, column.Max = true, 0
	}
	column.Cell = func(m *decode.Message) string { return l.fieldCells(m)[i] }
	if field.Numeric {
		column.Style = func(*decode.Message) themes.Style { return l.theme.Number }
	}
	return column
}

func (l *MessageList) fieldCells(m *decode.Message) []string {
	if cells, found := l.cells[m]; found {
		return cells
	}
	if len(l.cells) > 2*l.body.H {
		clear(l.cells)
	}
	cells := make([]string, len(l.layout.fields))
	for i, field := range l.layout.fields {
		cells[i] = FieldCell(field, m)
	}
	l.cells[m] = cells
	return cells
}

// FieldCell is a field of a message, found in bounded time.
func FieldCell(field format.Column, m *decode.Message) string {
	if len(m.DecodedValue.Data) <= largestTabulated || field.Path == "$" {
		return field.Cell(m)
	}
	for path, value := range outline.OfJSON(m.DecodedValue.Data[:leadingBytes], leadingBytes).Leaves() {
		if path == field.Path {
			return strings.Trim(string(value), `"`)
		}
	}
	return "…"
}

func timeCell(m *decode.Message) string { return format.Time(m.Timestamp, time.Now()) }

// timeStyle lights a row up for a moment when it is new.
func (l *MessageList) timeStyle(m *decode.Message) themes.Style {
	switch age := time.Since(time.UnixMilli(m.Timestamp)); {
	case Problem(m) != "":
		return l.theme.Danger
	case age > -time.Second && age < 1500*time.Millisecond:
		return l.theme.Success
	}
	return l.theme.Muted
}
