package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// rowsAtOnce bounds the rows that are held to be measured together.
const rowsAtOnce = 1000

// MessageTable prints messages of any type as they come. Its columns only ever widen.
type MessageTable struct {
	printer   Printer
	grid      table.Table
	withTopic bool
	started   bool
}

// MessageTable starts a table, which has a column for the topic if asked.
func (p Printer) MessageTable(withTopic bool) *MessageTable {
	return &MessageTable{printer: p, withTopic: withTopic, grid: table.Table{Page: p.Page, Columns: []table.Column{
		{Title: p.timeTitle("TIME"), Whole: true}, {Title: "TOPIC", Sparse: true}, placeColumn(),
		{Title: "TYPE", Style: table.Accent, Qualified: true}, {Title: "KEY"}, {Title: "VALUE", Rest: true}}}}
}

// Write prints more rows.
func (t *MessageTable) Write(messages []*decode.Message) error {
	for chunk := range slices.Chunk(messages, rowsAtOnce) {
		rows := make([][]table.Cell, len(chunk))
		for i, m := range chunk {
			rows[i] = t.row(m)
			t.grid.Measure(rows[i])
		}
		var text []byte
		if !t.started {
			text, t.started = t.grid.AppendHeader(text), true
		}
		for _, row := range rows {
			text = t.grid.AppendRow(text, row)
		}
		if err := t.printer.write(text); err != nil {
			return err
		}
	}
	return nil
}

func (t *MessageTable) row(m *decode.Message) []table.Cell {
	var topic table.Cell
	if t.withTopic {
		topic = table.Text(m.Topic)
	}
	return []table.Cell{table.Text(format.Time(m.Timestamp, t.printer.Now)), topic, table.Text(format.Place(m)),
		table.Text(format.Fit(m.Type, longestName)), table.Text(format.KeyCell(m)), t.printer.glance(m)}
}

// longestName is the most cells that a type or a reason takes in a row.
const longestName = 200

// glance is a value as name=value pairs, which is shorter than its JSON.
func (p Printer) glance(m *decode.Message) (cell table.Cell) {
	if trouble := problem(m); trouble != "" {
		cell = table.Styled(table.Warning, "["+trouble+"] ")
	}
	fields := format.Glance(m)
	if len(fields) == 0 || !p.Options.Decoded() {
		return append(cell, table.Span{Text: p.Options.ValueCell(m)})
	}
	space := ""
	for _, field := range fields {
		cell = append(cell, table.Span{Style: table.Faint, Text: space + field.Title + "="}, table.Span{Text: field.Text})
		space = " "
	}
	return cell
}

func placeColumn() table.Column {
	return table.Column{Title: "P:OFFSET", Style: table.Faint, Right: true}
}

func problem(m *decode.Message) string {
	return format.Fit(cmp.Or(m.DecodedValue.DecodeError, m.DecodedKey.DecodeError, m.DecodedValue.Violation, m.DecodedKey.Violation), longestName)
}

// Brief is a message in a few words of safe text.
func Brief(m *decode.Message) string {
	const longestKey = 40
	return format.Place(m) + " " + format.Fit(m.Type, longestKey) + ", key " + format.Fit(format.KeyCell(m), longestKey)
}

// Message prints one message whole.
func (p Printer) Message(m *decode.Message) error {
	switch p.Kind {
	case Table:
		return p.write(p.appendCard(nil, m))
	case format.JSON:
		p.Kind = format.JSONL
	}
	return format.Export(p.Out, p.Kind, []*decode.Message{m}, p.Options)
}

func (p Printer) appendCard(dst []byte, m *decode.Message) []byte {
	where := m.Topic + " " + format.Place(m)
	if m.Timestamp != record.NoTimestamp {
		where += " · " + format.Time(m.Timestamp, p.Now) + " " + format.Zone(p.Now)
	}
	dst = p.heading(dst, m.Type, where, "")
	fact := func(label string, style table.Style, text string) {
		if text != "" {
			dst = append(dst, p.Page.Paint(table.Faint, label+strings.Repeat(" ", len("problem ")-len(label)))+p.Page.Paint(style, text)+"\n"...)
		}
	}
	fact("key", table.Plain, format.KeyCell(m))
	for name, value := range m.Headers.All() {
		fact("header", table.Plain, format.Safe(string(name))+": "+string(record.AppendBytes(nil, value)))
	}
	if schema := m.DecodedValue.Schema; schema != nil {
		fact("schema", table.Plain, format.Safe(schemaName(schema)))
	}
	fact("problem", table.Warning, problem(m))
	return append(p.appendWholeValue(dst, m), '\n')
}

func (p Printer) appendWholeValue(dst []byte, m *decode.Message) []byte {
	var indented bytes.Buffer
	if value := &m.DecodedValue; value.Kind == decode.Null {
		return append(dst, p.Options.ValueCell(m)...)
	} else if value.Kind == decode.JSON && p.Options.Decoded() && json.Indent(&indented, jsontext.AppendSafeValue(nil, value.Data), "", "  ") == nil {
		return append(dst, indented.Bytes()...)
	}
	p.Options.Terminal = true
	return p.Options.AppendRaw(dst, m)
}

func schemaName(s *decode.Schema) string {
	name := strings.TrimSpace(s.Format + " " + s.Name)
	if s.ID != 0 {
		name += " (id " + decimal(s.ID) + ")"
	}
	return name
}
