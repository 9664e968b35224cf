// Package report prints the results of operations as tables, JSON, CSV and Markdown.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// The kinds of output besides those of package format.
const (
	Table    = "table"
	Markdown = "markdown"
)

// Printer writes results.
type Printer struct {
	Out     io.Writer
	Kind    string // Table, Markdown, or a kind from package format
	Page    table.Page
	Now     time.Time
	Options format.Options
}

func (p Printer) write(data []byte) error {
	_, err := p.Out.Write(data)
	return err
}

// appendJSON is for reports, whose types always marshal; messages have a faster way.
func appendJSON[T any](dst []byte, value T) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return jsontext.AppendSafeValue(dst, bytes.TrimSpace(buffer.Bytes()))
}

// writeList writes items as one JSON array, or one to a line.
func writeList[T any](p Printer, items []T) error {
	if p.Kind == format.JSON {
		return p.write(append(appendJSON(nil, append([]T{}, items...)), '\n'))
	}
	var lines []byte
	for _, item := range items {
		lines = append(appendJSON(lines, item), '\n')
	}
	return p.write(lines)
}

func writeNames[T any](p Printer, items []T, name func(T) string) error {
	var lines []byte
	for _, item := range items {
		lines = append(append(lines, format.Safe(name(item))...), '\n')
	}
	return p.write(lines)
}

func (p Printer) timeTitle(title string) string { return title + " (" + format.Zone(p.Now) + ")" }

// nonNegative is null in JSON for the -1 that stands for "not known".
func nonNegative(n int64) *int64 {
	if n < 0 {
		return nil
	}
	return &n
}

func instant(ms int64) string {
	if ms == record.NoTimestamp {
		return ""
	}
	return format.Instant(time.UnixMilli(ms))
}

func decimal[T int | int32 | int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func optionalDecimal(n int64) string {
	if n < 0 {
		return ""
	}
	return decimal(n)
}

// grouped writes every digit of a count, in thousands.
func grouped(n int64) string {
	switch {
	case n < 0:
		return format.Absent
	case n < 1000:
		return decimal(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

// heading appends the line above a table.
func (p Printer) heading(dst []byte, name, detail, warning string) []byte {
	spans := []table.Span{{Style: table.Heading, Text: format.Safe(name)}, {Style: table.Faint, Text: "  " + format.Safe(detail)}}
	if warning != "" {
		spans = append(spans, table.Span{Style: table.Warning, Text: "  " + format.Safe(warning)})
	}
	return p.Page.AppendLine(dst, spans...)
}
