package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
)

// What Columns looks at, however large its input.
const (
	sampledMessages = 32
	sampledBytes    = 16 << 10
	sampledFields   = 96
	sampledDepth    = 4
)

const wholeValue = "$"

// Column is one field of a message's value.
type Column struct {
	Title, Path string
	Numeric     bool
	Repeats     bool // it says only what the key or the timestamp does
	Position    int  // its place among the value's fields
	compiled    *jsonpath.Path
}

// NewColumn returns the column for a JSONPath.
func NewColumn(path string) Column {
	compiled, _ := jsonpath.Compile(path) // Cell is empty for a path that does not compile.
	return Column{Title: Title(path), Path: path, compiled: compiled}
}

// Cell is the start of the column's field as Safe text, or empty if the message lacks it.
func (c Column) Cell(m *decode.Message) string {
	if c.Path == wholeValue {
		return Options{}.ValueCell(m)
	}
	if c.compiled == nil {
		c = NewColumn(c.Path)
	}
	if c.compiled == nil || m.DecodedValue.Kind != decode.JSON {
		return ""
	}
	return fieldCell(c.compiled.First(m.DecodedValue.Data))
}

// fieldCell shows a JSON value, with no quotes around a string.
func fieldCell(raw []byte) string {
	if len(raw) == 0 {
		return ""
	}
	if raw[0] != '"' {
		return shown{data: raw}.cell()
	}
	if len(raw) > cellLimit {
		return Safe(gjson.Parse(string(prefix(raw, cellLimit))+`"`).Str) + ellipsis
	}
	return shown{data: []byte(gjson.ParseBytes(raw).Str)}.cell()
}

// Columns returns the fields of messages of one type, the most telling first.
// Values with no fields give one column for the whole value.
func Columns(messages []*decode.Message) []Column {
	survey := fieldSurvey{byPath: map[string]*fieldStats{}}
	sample := messages[:min(len(messages), sampledMessages)]
	fieldless := 0
	for _, m := range sample {
		fieldless += one(!hasFields(m))
		eachField(m, func(path string, value gjson.Result) {
			if field := survey.field(path, value.Raw); field != nil {
				field.add(m, value)
			}
		})
	}
	fields := slices.DeleteFunc(survey.fields, func(f *fieldStats) bool { return f.asType == f.present })
	slices.SortStableFunc(fields, func(a, b *fieldStats) int { return cmp.Compare(b.score(), a.score()) })
	columns := make([]Column, 0, len(fields)+1)
	if len(fields) == 0 || fieldless > 0 {
		columns = append(columns, NewColumn(wholeValue))
	}
	for _, field := range fields {
		column := NewColumn(field.path)
		column.Numeric = field.numbers > 0 && field.numbers+field.nulls == field.present
		column.Repeats, column.Position = field.repeats(), field.position
		columns = append(columns, column)
	}
	return columns
}

type fieldSurvey struct {
	fields []*fieldStats
	byPath map[string]*fieldStats
}

// fieldStats counts the sampled messages in which a field is each of these.
type fieldStats struct {
	position                          int
	path, first                       string
	present, numbers, nulls           int
	asType, asKey, times, long, lists int
	varies                            bool
}

func hasFields(m *decode.Message) bool {
	return m.DecodedValue.Kind == decode.JSON && m.DecodedValue.Data[0] == '{'
}

// eachField visits the first fields of a value. An array is one field.
func eachField(m *decode.Message, visit func(path string, value gjson.Result)) {
	if !hasFields(m) {
		return
	}
	visited := 0
	var walk func(parent string, object gjson.Result, depth int)
	walk = func(parent string, object gjson.Result, depth int) {
		object.ForEach(func(name, value gjson.Result) bool {
			if path := jsonpath.Child(parent, name.Str); value.IsObject() && depth < sampledDepth && value.Raw != "{}" {
				walk(path, value, depth+1)
			} else {
				visit(path, value)
				visited++
			}
			return visited < sampledFields
		})
	}
	walk(wholeValue, gjson.ParseBytes(prefix(m.DecodedValue.Data, sampledBytes)), 1)
}

// Field is a name and a value, both as Safe text.
type Field struct{ Title, Text string }

// Glance returns a message's first fields, less those that repeat its type, key or time.
func Glance(m *decode.Message) (fields []Field) {
	eachField(m, func(path string, value gjson.Result) {
		var stats fieldStats
		if stats.add(m, value); stats.asType+stats.asKey+stats.times == 0 {
			fields = append(fields, Field{Title(path), fieldCell([]byte(value.Raw))})
		}
	})
	return fields
}

// Title is a JSONPath as people name a field: device.site for $.device.site.
func Title(path string) string {
	if path == wholeValue {
		return "value"
	}
	return Safe(strings.TrimPrefix(strings.TrimPrefix(path, wholeValue), "."))
}

func (s *fieldSurvey) field(path, first string) *fieldStats {
	if s.byPath[path] == nil && len(s.fields) < sampledFields {
		s.byPath[path] = &fieldStats{path: path, first: first, position: len(s.fields) + 1}
		s.fields = append(s.fields, s.byPath[path])
	}
	return s.byPath[path]
}

func (f *fieldStats) add(m *decode.Message, value gjson.Result) {
	const longField = 30
	text := strings.Trim(value.Raw, `"`)
	f.present++
	f.varies = f.varies || value.Raw != f.first
	f.numbers += one(value.Type == gjson.Number)
	f.nulls += one(value.Type == gjson.Null)
	f.asType += one(text == m.Type)
	f.asKey += one(text == string(m.DecodedKey.Data))
	f.times += one(isNear(text, m.Timestamp))
	f.long += one(len(text) > longField)
	f.lists += one(value.IsArray())
}

func (f *fieldStats) repeats() bool { return f.asKey == f.present || f.times == f.present }

// score favours short fields that differ between messages and that say what
// the key and time columns do not.
func (f *fieldStats) score() int {
	score := 12 * (f.present - f.nulls)
	if !f.varies {
		score /= 2
	}
	if 2*f.long > f.present {
		score = score * 2 / (3 + 2*one(f.lists > 0))
	}
	if f.repeats() {
		score /= 6
	}
	return score
}

// isNear reports whether text is a time within a minute of the record's own.
func isNear(text string, timestamp int64) bool {
	var ms int64
	if len(text) == len("1640995200000") {
		ms, _ = strconv.ParseInt(text, 10, 64)
	} else if len(text) >= len("2026-03-01T14:05:00Z") && text[len(time.DateOnly)] == 'T' {
		t, _ := time.Parse(time.RFC3339, text)
		ms = t.UnixMilli()
	}
	return ms > 0 && max(ms-timestamp, timestamp-ms) < time.Minute.Milliseconds()
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
