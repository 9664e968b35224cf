package format

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// The encodings in which a value can be shown.
const (
	UTF8   = "utf8"
	ASCII  = "ascii"
	Base64 = "base64"
	Hex    = "hex"
)

// Encodings lists the values of Options.Encoding.
func Encodings() []string { return []string{UTF8, ASCII, Base64, Hex} }

// Options say how messages are shown. The zero value is the default.
type Options struct {
	Encoding    string // one of Encodings; any but UTF8 shows the stored bytes
	NoParseJSON bool   // the value as a string, even when it is JSON
	Terminal    bool   // raw values are escaped too
	ClusterID   string // the source, which a dump names
}

// Decoded reports whether values are shown decoded, and so have fields.
func (o Options) Decoded() bool { return !o.NoParseJSON && !o.showsBytes() }

func (o Options) showsBytes() bool { return o.Encoding != "" && o.Encoding != UTF8 }

// shown is a value, and the encoding that it still has to be put in.
type shown struct {
	data     []byte
	encoding string // empty for JSON or text that is shown as it is
	isJSON   bool
}

// value is the one place that chooses between the stored and the decoded
// bytes, so that no format can show what was redacted.
func (o Options) value(m *decode.Message) shown {
	decoded := &m.DecodedValue
	switch {
	case o.showsBytes() && m.Redacted:
		return shown{data: decoded.Data, encoding: o.Encoding}
	case o.showsBytes():
		return shown{data: m.Value, encoding: o.Encoding}
	case o.NoParseJSON && decoded.Kind == decode.JSON:
		return shown{data: jsonAsWritten(m)}
	}
	return shownPayload(decoded)
}

func shownPayload(p *decode.Payload) shown {
	if p.Kind == decode.Binary {
		return shown{data: p.Data, encoding: Base64}
	}
	return shown{data: p.Data, isJSON: p.Kind == decode.JSON}
}

// jsonAsWritten is the producer's own text if it wrote JSON, and otherwise the decoded JSON.
func jsonAsWritten(m *decode.Message) []byte {
	decoded := &m.DecodedValue
	if m.Redacted || decoded.Schema != nil || bytes.Equal(m.Value, decoded.Data) ||
		!utf8.Valid(m.Value) || !json.Valid(bytes.TrimPrefix(m.Value, []byte("\ufeff"))) {
		return decoded.Data
	}
	return m.Value
}

// appendText appends the bytes in their encoding, with nothing escaped.
func (s shown) appendText(dst []byte) []byte {
	switch s.encoding {
	case Base64:
		return base64.StdEncoding.AppendEncode(dst, s.data)
	case Hex:
		return hex.AppendEncode(dst, s.data)
	case ASCII:
		for _, b := range s.data {
			if b < utf8.RuneSelf {
				dst = append(dst, b)
			} else {
				dst = jsontext.AppendStrayByte(dst, b)
			}
		}
		return dst
	}
	return append(dst, s.data...)
}

func (s shown) appendJSON(dst []byte) []byte {
	switch {
	case s.isJSON:
		return jsontext.AppendSafeValue(dst, s.data)
	case s.encoding == "":
		return jsontext.AppendSafeString(dst, s.data)
	case s.encoding == ASCII:
		return appendRewritten(dst, s.appendText, jsontext.AppendSafeString[[]byte])
	}
	return append(s.appendText(append(dst, '"')), '"')
}

// appendRewritten appends what rewrite makes of what write appends. It uses
// the end of dst as scratch space, to allocate nothing.
func appendRewritten(dst []byte, write func([]byte) []byte, rewrite func(dst, text []byte) []byte) []byte {
	start := len(dst)
	dst = write(dst)
	middle := len(dst)
	dst = rewrite(dst, dst[start:middle])
	return append(dst[:start], dst[middle:]...)
}

// AppendRaw appends only a message's value, with no newline. Binary stays
// binary, except on a terminal.
func (o Options) AppendRaw(dst []byte, m *decode.Message) []byte {
	value := o.value(m)
	if value.isJSON {
		if written := jsonAsWritten(m); bytes.IndexByte(written, '\n') < 0 {
			value.data = written
		}
	} else if !o.showsBytes() {
		value.encoding = ""
	}
	if o.Terminal {
		return appendRewritten(dst, value.appendText, appendSafe[[]byte])
	}
	return value.appendText(dst)
}

// cellLimit is the most bytes of a value that a table cell is made from.
const cellLimit = 1024

// ValueCell is the start of a message's value, as Safe text.
func (o Options) ValueCell(m *decode.Message) string {
	if m.DecodedValue.Kind == decode.Null {
		return "(tombstone)"
	}
	value := o.value(m)
	if value.encoding == Base64 && !o.showsBytes() {
		return "base64:" + value.cell()
	}
	return value.cell()
}

// Place is where a message is in its topic, as partition:offset.
func Place(m *decode.Message) string {
	return strconv.Itoa(int(m.Partition)) + ":" + strconv.FormatInt(m.Offset, 10)
}

// KeyCell is the start of a message's key, as Safe text.
func KeyCell(m *decode.Message) string {
	switch key := &m.DecodedKey; key.Kind {
	case decode.Null:
		return Absent
	case decode.Binary:
		return "base64:" + shownPayload(key).cell()
	case decode.JSON:
		return fieldCell(key.Data)
	default:
		return shownPayload(key).cell()
	}
}

func (s shown) cell() string {
	if len(s.data) == 0 {
		return `""`
	}
	whole := len(s.data)
	s.data = prefix(s.data, cellLimit)
	text := Safe(string(s.appendText(nil)))
	if len(s.data) < whole {
		text += ellipsis
	}
	return text
}
