package format

import (
	"cmp"
	"slices"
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
	compiled    *jsonpath.Path
}

// NewColumn returns the column for a JSONPath.
func NewColumn(path string) Column {
	if path == wholeValue {
		return Column{Title: "value", Path: path}
	}
	compiled, _ := jsonpath.Compile(path) // Cell is empty for a path that does not compile.
	return Column{Title: Safe(strings.TrimPrefix(path[min(1, len(path)):], ".")), Path: path, compiled: compiled}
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
		if data := m.DecodedValue.Data; m.DecodedValue.Kind == decode.JSON && data[0] == '{' {
			survey.walk(m, wholeValue, gjson.ParseBytes(prefix(data, sampledBytes)), 1)
		} else {
			fieldless++
		}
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
	path, first                string
	present, numbers, nulls    int
	asType, asKey, times, long int
	varies                     bool
}

func (s *fieldSurvey) walk(m *decode.Message, parent string, object gjson.Result, depth int) {
	seen := 0
	object.ForEach(func(name, value gjson.Result) bool {
		path := jsonpath.Child(parent, name.Str)
		if value.IsObject() && depth < sampledDepth && value.Raw != "{}" {
			s.walk(m, path, value, depth+1)
		} else if field := s.field(path, value.Raw); field != nil {
			field.add(m, value)
		}
		seen++
		return seen < sampledFields
	})
}

func (s *fieldSurvey) field(path, first string) *fieldStats {
	if s.byPath[path] == nil && len(s.fields) < sampledFields {
		s.byPath[path] = &fieldStats{path: path, first: first}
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
}

// score favours short fields that differ between messages and that say what
// the key and time columns do not.
func (f *fieldStats) score() int {
	score := 12 * (f.present - f.nulls)
	if !f.varies {
		score /= 2
	}
	if 2*f.long > f.present {
		score = score * 2 / 3
	}
	if f.asKey == f.present || f.times == f.present {
		score /= 6
	}
	return score
}

// isNear reports whether text is a time within a minute of the record's own.
func isNear(text string, timestamp int64) bool {
	ms := gjson.Parse(text).Int()
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		ms = t.UnixMilli()
	}
	return ms > 1e11 && max(ms-timestamp, timestamp-ms) < time.Minute.Milliseconds()
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
