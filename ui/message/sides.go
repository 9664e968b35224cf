package message

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
	"github.com/ktrawl/ktrawl/ui/widget/outline"
)

// side is a way of looking at a message.
type side int

const (
	valueSide side = iota
	keySide
	headersSide
	schemaSide
	rawSide
	hexSide
	diffSide
)

func (d side) String() string {
	return [...]string{"Value", "Key", "Headers", "Schema", "Raw", "Hex", "Diff"}[d]
}

// sides lists those that the message has. A redacted message has no raw or
// hex side, since its stored bytes hold what was masked.
func (s *Screen) sides() []side {
	m := s.message
	stored := !m.Redacted && len(m.Value) > 0
	var sides []side
	for d, has := range [...]bool{
		valueSide: true, keySide: m.DecodedKey.Kind != decode.Null, headersSide: len(m.Headers) > 0,
		schemaSide: schemaOf(m) != nil, rawSide: stored, hexSide: stored, diffSide: s.comparable(),
	} {
		if has {
			sides = append(sides, side(d))
		}
	}
	return sides
}

func schemaOf(m *decode.Message) *decode.Schema {
	if m.DecodedValue.Schema != nil {
		return m.DecodedValue.Schema
	}
	return m.DecodedKey.Schema
}

// pane draws a side.
type pane interface {
	keys.Mover
	View(widget.Rect) []string
	Position() string
}

// pane does the work that grows with the message. It reads nothing that changes.
func (d side) pane(theme *themes.Theme, m, base *decode.Message, width int) pane {
	switch d {
	case keySide:
		return payloadPane(theme, m.DecodedKey, width)
	case headersSide:
		return payloadPane(theme, decode.Payload{Kind: decode.JSON, Data: headersJSON(m)}, width)
	case schemaSide:
		var compact bytes.Buffer
		if text := []byte(schemaOf(m).Text); json.Compact(&compact, text) != nil {
			return payloadPane(theme, decode.Payload{Kind: decode.Text, Data: text}, width)
		}
		return payloadPane(theme, decode.Payload{Kind: decode.JSON, Data: compact.Bytes()}, width)
	case rawSide:
		return payloadPane(theme, decode.Payload{Kind: decode.Text, Data: m.Value}, width)
	case hexSide:
		return payloadPane(theme, decode.Payload{Kind: decode.Binary, Data: m.Value}, width)
	case diffSide:
		return newDiff(theme, base, m)
	}
	return payloadPane(theme, m.DecodedValue, width)
}

func payloadPane(theme *themes.Theme, p decode.Payload, width int) pane {
	switch {
	case p.Kind == decode.Null:
		return notice{theme, "A tombstone", "Its value is null, which deletes its key from a compacted topic."}
	case len(p.Data) == 0:
		return notice{theme, "Empty", "There are no bytes here, which is not the same as null."}
	case p.Kind == decode.Binary:
		return &hexPane{theme: theme, data: p.Data, perLine: widget.HexBytes(width - 2)}
	case p.Kind == decode.Text:
		return newDocument(theme, outline.OfText(p.Data, width-documentMargin))
	}
	return newDocument(theme, outline.OfJSON(p.Data, width-documentMargin))
}

// headersJSON keeps the headers' order and repeats. A binary value shows in hex.
func headersJSON(m *decode.Message) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	quote := func(data []byte, then byte) {
		switch {
		case data == nil:
			text.WriteString("null\n")
		case utf8.Valid(data) && !bytes.ContainsRune(data, 0):
			_ = encoder.Encode(string(data)) // writing a string to a buffer cannot fail
		default:
			_ = encoder.Encode("0x" + hex.EncodeToString(data))
		}
		text.Bytes()[text.Len()-1] = then // in place of the newline
	}
	text.WriteByte('{')
	for name, value := range m.Headers.All() {
		quote(append([]byte{}, name...), ':')
		quote(value, ',')
	}
	return append(bytes.TrimSuffix(text.Bytes(), []byte(",")), '}')
}

type notice struct {
	theme            *themes.Theme
	headline, advice string
}

func (n notice) Move(int)         {}
func (n notice) PageSize() int    { return 0 }
func (n notice) Position() string { return "" }
func (n notice) View(area widget.Rect) []string {
	return widget.Empty(n.theme, area, n.headline, n.advice)
}

type hexPane struct {
	theme                *themes.Theme
	data                 []byte
	perLine, top, height int
}

func (h *hexPane) Move(rows int) {
	lines := (len(h.data) + h.perLine - 1) / h.perLine
	h.top = max(min(h.top+rows, lines-h.height), 0)
}

func (h *hexPane) PageSize() int { return h.height }

func (h *hexPane) Position() string {
	return fmt.Sprintf("bytes %d-%d of %d", h.top*h.perLine, min((h.top+h.height)*h.perLine, len(h.data))-1, len(h.data))
}

func (h *hexPane) View(area widget.Rect) []string {
	h.height = area.H
	var lines []string
	for at := h.top * h.perLine; at < len(h.data) && len(lines) < area.H; at += h.perLine {
		lines = append(lines, " "+widget.HexLine(h.theme, h.data, at, h.perLine))
	}
	return lines
}

func fitBytes(data []byte, width int) string { return format.Fit(format.Clip(data, width), width) }
