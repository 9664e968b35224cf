package widget

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget/outline"
)

// previewBytes is how much of a value a preview looks at.
const previewBytes = 8 << 10

// Describe says what a message's value is: "JSON · 212 B".
func Describe(m *decode.Message) string {
	value := m.DecodedValue
	kind := map[decode.Kind]string{decode.JSON: "JSON", decode.Text: "text", decode.Binary: "binary"}[value.Kind]
	if value.Schema != nil && value.DecodeError == "" {
		kind = cmp.Or(map[string]string{"avro": "Avro", "protobuf": "Protobuf", "json": "JSON Schema"}[value.Schema.Format], kind)
	}
	if value.Kind == decode.Null {
		return "tombstone"
	}
	if m.Redacted {
		kind += ", redacted"
	}
	return kind + " · " + units.FormatSize(int64(len(m.Value)))
}

// Problem says why a message could not be decoded or fails its schema, if so.
func Problem(m *decode.Message) string {
	switch value, key := m.DecodedValue, m.DecodedKey; {
	case value.DecodeError != "":
		return "Cannot decode the value: " + value.DecodeError
	case key.DecodeError != "":
		return "Cannot decode the key: " + key.DecodeError
	case value.Violation != "" || key.Violation != "":
		return "Fails its schema: " + cmp.Or(value.Violation, key.Violation)
	}
	return ""
}

// Preview is a panel with the start of a message, which may be nil.
func Preview(theme *themes.Theme, area Rect, m *decode.Message) []string {
	if m == nil {
		return Panel{}.Draw(theme, area, nil)
	}
	return Panel{Title: format.Place(m), Detail: Describe(m)}.Draw(theme, area, PreviewLines(theme, area.Inner(), m))
}

// PreviewLines is the inside of a Preview, for a panel with other labels.
func PreviewLines(theme *themes.Theme, inner Rect, m *decode.Message) []string {
	var lines []string
	if problem := Problem(m); problem != "" {
		lines = append(lines, " "+theme.Danger.Paint("✗ "+format.Fit(problem, inner.W-4)))
	}
	_, rest := inner.CutTop(len(lines))
	lines = append(lines, previewValue(theme, rest, m.DecodedValue)...)
	if headers := HeaderLine(theme, m, inner.W); headers != "" && len(lines)+2 <= inner.H {
		lines = append(lines, "", headers)
	}
	return lines
}

func previewValue(theme *themes.Theme, area Rect, value decode.Payload) []string {
	data, width := value.Data[:min(len(value.Data), previewBytes)], area.W-2
	var lines []string
	switch value.Kind {
	case decode.Null:
		return []string{theme.Muted.Paint(" A null value: it deletes its key from a compacted topic.")}
	case decode.Binary:
		for at := 0; at < len(data) && len(lines) < area.H; at += HexBytes(width) {
			lines = append(lines, " "+HexLine(theme, data, at, HexBytes(width)))
		}
		return lines
	case decode.Text:
		return previewOutline(theme, area, outline.OfText(data, width))
	}
	return previewOutline(theme, area, outline.OfJSON(data, width))
}

// previewOutline shows every line if there is room, and otherwise one line
// for each top-level member.
func previewOutline(theme *themes.Theme, area Rect, o *outline.Outline) []string {
	var lines []string
	tight := len(o.Lines) > area.H && len(o.Lines) > 0 && o.Lines[0].Kind == outline.Open
	for at := 0; at < len(o.Lines) && len(lines) < area.H; at++ {
		line := o.Lines[at]
		switch {
		case !tight:
			lines = append(lines, " "+outline.Painter{Theme: theme}.Line(o, at, area.W-2, false))
		case line.Depth == 1:
			lines = append(lines, outline.Painter{Theme: theme}.Line(o, at, area.W, true)[1:])
			at = int(line.Last)
		}
	}
	return lines
}

// HeaderLine paints as many of a message's headers as fit on a line.
func HeaderLine(theme *themes.Theme, m *decode.Message, width int) string {
	line := ""
	for name, value := range m.Headers.All() {
		if Width(line) >= width {
			break
		}
		line += " " + theme.Muted.Paint(format.Fit(format.Clip(name, width), width)+"=") + HeaderValue(theme, value, width) + " "
	}
	return line
}

// HeaderValue paints the start of a header's value: text, or else hex.
func HeaderValue(theme *themes.Theme, value []byte, width int) string {
	start := format.Clip(value, width)
	switch {
	case value == nil:
		return theme.Literal.Paint("null")
	case strings.ContainsRune(start, 0) || len(start) == len(value) && !utf8.ValidString(start):
		return theme.Number.Paint(format.Fit(fmt.Sprintf("0x%x", start), width))
	}
	return format.Fit(start, width)
}

// HexBytes is how many bytes a HexLine of the width holds.
func HexBytes(width int) int { return clamp((width-10)/33*8, 4, 32) }

// HexLine paints the position, hex digits and text of up to count bytes.
func HexLine(theme *themes.Theme, data []byte, at, count int) string {
	var digits, text strings.Builder
	for i, b := range data[at:min(at+count, len(data))] {
		if i > 0 && i%8 == 0 {
			digits.WriteByte(' ')
		}
		fmt.Fprintf(&digits, "%02x ", b)
		if b < ' ' || b > '~' {
			b = '.'
		}
		text.WriteByte(b)
	}
	return theme.Muted.Paint(fmt.Sprintf("%08x  ", at)) + Pad(digits.String(), count*3+(count-1)/8+1) + theme.String.Paint(text.String())
}
