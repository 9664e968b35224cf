package report

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

const (
	// mostTables is how many types still get a table each.
	mostTables = 50
	// mostFields is how many of a type's fields can be columns.
	mostFields = 12
	bufferSize = 64 << 10
)

// History prints the newest messages of each type.
func (p Printer) History(h *kafkaops.History, r kafkaops.HistoryRequest) error {
	switch {
	case p.Kind == format.JSON:
		return p.historyJSON(h, r)
	case p.Kind == format.Dump:
		return format.Export(p.Out, p.Kind, h.Chronological(), p.Options)
	case p.Kind == Table && len(h.Types) <= mostTables && r.Decode.TypeFrom != "key":
		return p.historyTables(h)
	}
	var all []*decode.Message
	for _, t := range h.Types {
		all = append(all, t.Messages...)
	}
	if p.Kind == Table {
		return p.MessageTable(false).Write(all)
	}
	return format.Export(p.Out, p.Kind, all, p.Options)
}

// Totals counts the types that have a message, and the messages.
func Totals(h *kafkaops.History) (types, messages int64) {
	for _, t := range h.Types {
		types += min(int64(len(t.Messages)), 1)
		messages += int64(len(t.Messages))
	}
	return types, messages
}

func latestTimestamp(messages []*decode.Message) int64 {
	latest := int64(record.NoTimestamp)
	for _, m := range messages {
		latest = max(latest, m.Timestamp)
	}
	return latest
}

type historyRequestJSON struct {
	Topic          string   `json:"topic"`
	MessageTypes   []string `json:"messageTypes"`
	MaxMessages    int      `json:"maxMessages"`
	FromOffset     string   `json:"fromOffset"`
	TotalProcessed int64    `json:"totalProcessed"`
	Duration       int64    `json:"duration"`
}

// historyJSON is written piece by piece: it can hold a million types, and their order matters.
func (p Printer) historyJSON(h *kafkaops.History, r kafkaops.HistoryRequest) error {
	w := bufio.NewWriterSize(p.Out, bufferSize)
	put := func(piece []byte) { _, _ = w.Write(piece) } // Flush returns the first error.
	element := func(index int) []byte { return append(w.AvailableBuffer(), ","[:min(index, 1)]...) }
	put([]byte(`{"historicalMessages":{`))
	for i, t := range h.Types {
		put(append(jsontext.AppendSafeString(element(i), t.Name), ":["...))
		for j, m := range t.Messages {
			put(p.Options.AppendReported(element(j), m, r.From != kafkaops.Latest))
		}
		put([]byte("]"))
	}
	types, messages := Totals(h)
	put(fmt.Appendf(nil, `},"summary":{"totalTypes":%d,"totalMessages":%d,"typeDetails":{`, types, messages))
	for i, t := range h.Types {
		latest := cmp.Or(optionalDecimal(latestTimestamp(t.Messages)), "null")
		put(fmt.Appendf(jsontext.AppendSafeString(element(i), t.Name), `:{"count":%d,"latestTimestamp":%s}`, len(t.Messages), latest))
	}
	put(appendJSON([]byte(`}},"request":`), historyRequestJSON{h.Topic, append([]string{}, r.Filter.Types...), r.Max,
		string(cmp.Or(r.From, kafkaops.Earliest)), h.Coverage.Examined, h.Coverage.Elapsed.Milliseconds()}))
	put(append(appendJSON([]byte(`,"coverage":`), newCoverageJSON(&h.Coverage)), "}\n"...))
	return w.Flush()
}

func (p Printer) historyTables(h *kafkaops.History) error {
	for _, t := range h.Types {
		var text []byte
		if len(t.Messages) == 0 {
			text = p.heading(nil, t.Name, NoneFound("message", &h.Coverage, p.Now), "")
		} else {
			text = p.typeTable(t)
		}
		if err := p.write(append(text, '\n')); err != nil {
			return err
		}
	}
	return nil
}

func (p Printer) typeTable(t kafkaops.TypeHistory) []byte {
	fields := p.fieldsOf(t.Messages)
	shown := slices.Clone(fields[:min(len(fields), mostFields)])
	slices.SortFunc(shown, func(a, b format.Column) int { return a.Position - b.Position })
	keyed := slices.ContainsFunc(t.Messages, func(m *decode.Message) bool { return m.Key != nil })
	grid := table.Table{Page: p.Page, Columns: []table.Column{{Title: p.timeTitle("TIME"), Whole: true}, {Title: "KEY", Sparse: true}}}
	for _, field := range shown {
		grid.Columns = append(grid.Columns, table.Column{Title: field.Title, Right: field.Numeric, Optional: slices.Index(fields, field)})
	}
	grid.Columns = append(grid.Columns, problemColumn(), placeColumn())
	rows := make([][]table.Cell, len(t.Messages))
	for i, m := range t.Messages {
		row := append(make([]table.Cell, 0, len(grid.Columns)), table.Text(format.Time(m.Timestamp, p.Now)), nil)
		if keyed {
			row[1] = table.Text(format.KeyCell(m))
		}
		for _, field := range shown {
			row = append(row, table.Text(p.cell(field, m)))
		}
		rows[i] = append(row, table.Text(problem(m)), table.Text(format.Place(m)))
		grid.Measure(rows[i])
	}
	text := grid.AppendHeader(p.typeHeading(t, len(fields)-len(shown)+grid.Omitted()))
	for _, row := range rows {
		text = grid.AppendRow(text, row)
	}
	return text
}

// fieldsOf returns the columns that add to the key and the time, the most telling first.
func (p Printer) fieldsOf(messages []*decode.Message) []format.Column {
	if p.Options.Decoded() {
		if fields := slices.DeleteFunc(format.Columns(messages), func(c format.Column) bool { return c.Repeats }); len(fields) > 0 {
			return fields
		}
	}
	return []format.Column{format.NewColumn("$")}
}

func (p Printer) cell(field format.Column, m *decode.Message) string {
	if p.Options.Decoded() {
		return field.Cell(m)
	}
	return p.Options.ValueCell(m)
}

func (p Printer) typeHeading(t kafkaops.TypeHistory, omitted int) []byte {
	detail := format.Count(len(t.Messages), "message")
	if latest := latestTimestamp(t.Messages); latest != record.NoTimestamp {
		detail += " · newest " + format.Ago(latest, p.Now)
	}
	if omitted > 0 {
		detail += " · " + format.Count(omitted, "more field") + " in -o json"
	}
	return p.heading(nil, t.Name, detail, "")
}
