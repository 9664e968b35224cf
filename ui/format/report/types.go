package report

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

type catalogueJSON struct {
	Topic    string       `json:"topic"`
	Types    []typeJSON   `json:"types"`
	Coverage coverageJSON `json:"coverage"`
}

type seenJSON struct {
	Count          int64   `json:"count"`
	Share          float64 `json:"share"`
	FirstTimestamp *int64  `json:"firstTimestamp"`
	LastTimestamp  *int64  `json:"lastTimestamp"`
}

type typeJSON struct {
	Name string `json:"name"`
	seenJSON
	Quiet     bool            `json:"quiet"`
	MinSize   int64           `json:"minSize"`
	MeanSize  int64           `json:"meanSize"`
	MaxSize   int64           `json:"maxSize"`
	TotalSize int64           `json:"totalSize"`
	Schema    json.RawMessage `json:"schema,omitempty"`
	Fields    []fieldJSON     `json:"fields"`
	FieldsCut bool            `json:"fieldsCut,omitempty"`
	Example   json.RawMessage `json:"example,omitempty"`
}

type fieldJSON struct {
	Path  string   `json:"path"`
	Kinds []string `json:"kinds"`
	seenJSON
	Appeared bool              `json:"appeared"`
	Vanished bool              `json:"vanished"`
	Examples []json.RawMessage `json:"examples,omitempty"`
}

// catalogue prints a topic's types. Values from the messages appear only with examples.
type catalogue struct {
	Printer
	result   *kafkaops.Catalogue
	query    kafkaops.Query
	examples bool
}

// Types prints each type's counts, sizes and fields, and real values only if examples is set.
func (p Printer) Types(result *kafkaops.Catalogue, q kafkaops.Query, examples bool) error {
	c := catalogue{p, result, q, examples}
	switch p.Kind {
	case Table:
		return p.write(c.tables())
	case Markdown:
		return p.write(c.markdown())
	case format.CSV:
		return p.write(c.csv())
	case format.Raw:
		return writeNames(p, result.Types, func(t kafkaops.TypeProfile) string { return t.Name })
	}
	types := make([]typeJSON, len(result.Types))
	for i, t := range result.Types {
		types[i] = c.typeJSON(t)
	}
	if p.Kind == format.JSONL {
		return writeList(p, types)
	}
	return p.write(append(appendJSON(nil, catalogueJSON{result.Topic, types, newCoverageJSON(&result.Coverage)}), '\n'))
}

// quiet judges a type at the end of the range, since nothing later was read.
func (c catalogue) quiet(t kafkaops.TypeProfile) bool {
	if until := c.query.Until; !until.IsZero() && until.Before(c.Now) {
		return t.Quiet(until)
	}
	return t.Quiet(c.Now)
}

// seen turns a Rhythm's time into a timestamp.
func seen(ms int64) int64 { return cmp.Or(ms, record.NoTimestamp) }

func presence(f kafkaops.FieldProfile, t kafkaops.TypeProfile) float64 {
	return float64(f.Count) / float64(max(t.Count, 1))
}

func meanSize(t kafkaops.TypeProfile) int64 { return t.TotalSize / max(t.Count, 1) }

func (c catalogue) typeJSON(t kafkaops.TypeProfile) typeJSON {
	out := typeJSON{Name: t.Name, seenJSON: seenJSON{t.Count, t.Share, nonNegative(seen(t.First)), nonNegative(seen(t.Last))}, Quiet: c.quiet(t),
		MinSize: t.MinSize, MeanSize: meanSize(t), MaxSize: t.MaxSize, TotalSize: t.TotalSize,
		Fields: make([]fieldJSON, len(t.Fields)), FieldsCut: t.FieldsCut}
	if t.Schema != nil {
		out.Schema = format.AppendSchema(nil, t.Schema)
	}
	if c.examples && t.Example != nil {
		out.Example = c.Options.AppendJSON(nil, t.Example)
	}
	for i, f := range t.Fields {
		out.Fields[i] = fieldJSON{Path: f.Path, Kinds: f.Kinds, seenJSON: seenJSON{f.Count, presence(f, t), nonNegative(seen(f.First)), nonNegative(seen(f.Last))},
			Appeared: f.Appeared, Vanished: f.Vanished}
		for _, example := range c.examplesOf(f) {
			if json.Valid([]byte(example)) {
				out.Fields[i].Examples = append(out.Fields[i].Examples, json.RawMessage(example))
			}
		}
	}
	return out
}

func (c catalogue) examplesOf(f kafkaops.FieldProfile) []string {
	if !c.examples {
		return nil
	}
	return f.Examples
}

func (c catalogue) csv() []byte {
	text := format.AppendCSVRow(nil, "name", "count", "share", "firstTimestamp", "lastTimestamp", "quiet", "minSize", "meanSize", "maxSize", "fields")
	for _, t := range c.result.Types {
		paths := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			paths[i] = f.Path
		}
		text = format.AppendCSVRow(text, t.Name, decimal(t.Count), strconv.FormatFloat(t.Share, 'f', -1, 64), instant(seen(t.First)), instant(seen(t.Last)),
			strconv.FormatBool(c.quiet(t)), decimal(t.MinSize), decimal(meanSize(t)), decimal(t.MaxSize), strings.Join(paths, " "))
	}
	return text
}

// remarks names what deserves a second look in a type.
func (c catalogue) remarks(t kafkaops.TypeProfile) string {
	var remarks []string
	if c.quiet(t) {
		remarks = append(remarks, "quiet")
	}
	for _, f := range t.Fields {
		if f.Appeared || f.Vanished {
			return strings.Join(append(remarks, "shape changed"), ", ")
		}
	}
	return strings.Join(remarks, ", ")
}

func change(f kafkaops.FieldProfile, when func(ms int64) string) string {
	var changes []string
	if f.Appeared {
		changes = append(changes, "appeared "+when(seen(f.First)))
	}
	if f.Vanished {
		changes = append(changes, "vanished "+when(seen(f.Last)))
	}
	return strings.Join(changes, ", ")
}

func (c catalogue) ago(ms int64) string { return format.Ago(ms, c.Now) }

func (c catalogue) tables() []byte {
	if len(c.result.Types) == 0 {
		return nil
	}
	rows := make([][]table.Cell, len(c.result.Types))
	for i, t := range c.result.Types {
		rows[i] = []table.Cell{table.Text(t.Name), table.Text(grouped(t.Count)), table.Text(format.Percent(t.Share)), table.Text(c.ago(seen(t.First))),
			table.Text(c.ago(seen(t.Last))), table.Text(units.FormatSize(meanSize(t))), table.Text(units.FormatSize(t.MaxSize)), table.Text(c.remarks(t))}
	}
	text := c.Page.Append(nil, []table.Column{{Title: "TYPE", Style: table.Accent, Qualified: true}, {Title: "COUNT", Right: true}, {Title: "SHARE", Right: true},
		{Title: "FIRST SEEN", Right: true}, {Title: "LAST SEEN", Right: true}, {Title: "MEAN SIZE", Right: true, Optional: 1},
		{Title: "LARGEST", Right: true, Optional: 1}, {Title: "NOTE", Style: table.Warning, Sparse: true}}, rows)
	for _, t := range c.result.Types {
		if len(t.Fields) > 0 {
			text = c.appendFields(append(text, '\n'), t)
		}
	}
	return append(text, '\n')
}

func fieldSummary(t kafkaops.TypeProfile, schema func(*decode.Schema) string) string {
	summary := format.Count(len(t.Fields), "field")
	if t.FieldsCut {
		summary = "the first " + summary
	}
	if t.Schema != nil {
		summary += " · " + schema(t.Schema)
	}
	return summary
}

func (c catalogue) appendFields(dst []byte, t kafkaops.TypeProfile) []byte {
	rows := make([][]table.Cell, len(t.Fields))
	for i, f := range t.Fields {
		rows[i] = []table.Cell{table.Text(f.Path), table.Text(strings.Join(f.Kinds, ", ")), table.Text(format.Percent(presence(f, t))),
			table.Text(change(f, c.ago)), table.Text(strings.Join(c.examplesOf(f), "  "))}
	}
	return c.Page.Append(c.heading(dst, t.Name, fieldSummary(t, schemaName), ""), []table.Column{{Title: "FIELD"}, {Title: "KIND"}, {Title: "PRESENT", Right: true},
		{Title: "CHANGE", Style: table.Warning, Sparse: true}, {Title: "EXAMPLES", Sparse: true, Rest: true}}, rows)
}
