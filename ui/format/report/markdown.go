package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
)

// code is text as a code span, in which no link, tag or emphasis takes effect.
func code(text string) string {
	text = format.Safe(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// codeCell is code for a table, where even a code span ends at a bare pipe.
// A pipe after a backslash is spelled out, as renderers disagree about that pair.
func codeCell(text string) string {
	return strings.ReplaceAll(code(strings.ReplaceAll(text, `\|`, `\\u007c`)), "|", `\|`)
}

func day(ms int64) string {
	if ms == record.NoTimestamp {
		return format.Absent
	}
	return time.UnixMilli(ms).UTC().Format("2006-01-02 15:04 MST")
}

func appendMarkdownRow(dst []byte, cells ...string) []byte {
	return append(dst, "| "+strings.Join(cells, " | ")+" |\n"...)
}

func (c catalogue) markdown() []byte {
	text := fmt.Appendf(nil, "# Topic %s\n\n%s in %s, as of %s.\n\n", code(c.result.Topic),
		format.Count(len(c.result.Types), "type"), format.Count(c.result.Coverage.Examined, "record"), day(c.Now.UnixMilli()))
	if bounds := timeRange(c.query, time.Time{}); bounds != "" {
		text = fmt.Appendf(text, "Only messages %s.\n\n", bounds)
	}
	if !c.result.Coverage.Complete {
		text = fmt.Appendf(text, "> **This catalogue is partial:** %s\n\n", code(Gap(&c.result.Coverage, time.Time{})))
	}
	text = append(text, "| Type | Messages | Share | First seen | Last seen | Mean size | Note |\n|---|--:|--:|---|---|--:|---|\n"...)
	for _, t := range c.result.Types {
		text = appendMarkdownRow(text, codeCell(t.Name), grouped(t.Count), format.Percent(t.Share), day(seen(t.First)), day(seen(t.Last)), units.FormatSize(meanSize(t)), c.remarks(t))
	}
	for _, t := range c.result.Types {
		text = c.appendMarkdownType(text, t)
	}
	return text
}

func (c catalogue) appendMarkdownType(dst []byte, t kafkaops.TypeProfile) []byte {
	dst = fmt.Appendf(dst, "\n## %s\n\n%s.\n", code(t.Name), fieldSummary(t, func(s *decode.Schema) string { return code(schemaName(s)) }))
	titles, rule := []string{"Field", "Kind", "Present", "Change"}, "|---|---|--:|---|"
	if c.examples {
		titles, rule = append(titles, "Examples"), rule+"---|"
	}
	if len(t.Fields) > 0 {
		dst = append(appendMarkdownRow(append(dst, '\n'), titles...), rule+"\n"...)
	}
	for _, f := range t.Fields {
		var examples []string
		for _, example := range c.examplesOf(f) {
			examples = append(examples, codeCell(example))
		}
		cells := []string{codeCell(f.Path), strings.Join(f.Kinds, ", "), format.Percent(presence(f, t)), change(f, day), strings.Join(examples, ", ")}
		dst = appendMarkdownRow(dst, cells[:len(titles)]...)
	}
	if c.examples && t.Example != nil {
		// Indented, a block has no closing fence for a value to imitate.
		value := string(c.appendWholeValue(nil, t.Example))
		dst = append(dst, "\nExample:\n\n    "+strings.ReplaceAll(value, "\n", "\n    ")+"\n"...)
	}
	return dst
}
