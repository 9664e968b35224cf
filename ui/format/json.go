package format

import (
	"bytes"
	"strconv"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// AppendJSON appends one message as a JSON object, with no newline.
func (o Options) AppendJSON(dst []byte, m *decode.Message) []byte {
	return append(o.appendMembers(dst, m, `,"value":`), '}')
}

// AppendFollowed is AppendJSON with the isHistorical member of history --follow.
func (o Options) AppendFollowed(dst []byte, m *decode.Message, historical bool) []byte {
	return appendHistorical(o.appendMembers(dst, m, `,"value":`), historical)
}

// AppendReported is AppendFollowed for the history report, where the value is called payload.
func (o Options) AppendReported(dst []byte, m *decode.Message, historical bool) []byte {
	return appendHistorical(o.appendMembers(dst, m, `,"payload":`), historical)
}

func appendHistorical(dst []byte, historical bool) []byte {
	return append(strconv.AppendBool(append(dst, `,"isHistorical":`...), historical), '}')
}

// appendMembers is the hot path of an export, so a text key and a JSON value go straight through.
func (o *Options) appendMembers(dst []byte, m *decode.Message, valueMember string) []byte {
	dst = append(m.AppendPlace(append(dst, '{')), `,"key":`...)
	switch key := &m.DecodedKey; key.Kind {
	case decode.Null:
		dst = append(dst, "null"...)
	case decode.Text:
		dst = jsontext.AppendSafeString(dst, key.Data)
	default:
		dst = appendEncoded(dst, shownPayload(key), `,"keyEncoding":`)
	}
	if hasDecoding(&m.DecodedKey) {
		dst = appendDecoding(dst, &m.DecodedKey, `,"keySchema":`, `,"keyDecodeError":`, `,"keyValidationError":`)
	}
	dst = append(jsontext.AppendSafeString(append(dst, `,"messageType":`...), m.Type), valueMember...)
	switch value := &m.DecodedValue; {
	case value.Kind == decode.Null:
		dst = append(dst, `null,"tombstone":true`...)
	case value.Kind == decode.JSON && o.Decoded():
		dst = jsontext.AppendSafeValue(dst, value.Data)
	default:
		dst = appendEncoded(dst, o.value(m), `,"valueEncoding":`)
	}
	if hasDecoding(&m.DecodedValue) {
		dst = appendDecoding(dst, &m.DecodedValue, `,"schema":`, `,"decodeError":`, `,"validationError":`)
	}
	if m.Redacted {
		dst = append(dst, `,"redacted":true`...)
	}
	return appendHeaders(append(dst, `,"headers":`...), m.Headers)
}

func appendEncoded(dst []byte, s shown, encodingMember string) []byte {
	dst = s.appendJSON(dst)
	return appendIfSet(dst, encodingMember, s.encoding)
}

func hasDecoding(p *decode.Payload) bool {
	return p.Schema != nil || p.DecodeError != "" || p.Violation != ""
}

func appendDecoding(dst []byte, p *decode.Payload, schemaMember, errorMember, violationMember string) []byte {
	if p.Schema != nil {
		dst = AppendSchema(append(dst, schemaMember...), p.Schema)
	}
	return appendIfSet(appendIfSet(dst, errorMember, p.DecodeError), violationMember, p.Violation)
}

func appendIfSet(dst []byte, member, text string) []byte {
	if text == "" {
		return dst
	}
	return jsontext.AppendSafeString(append(dst, member...), text)
}

// AppendSchema appends the JSON object that identifies a schema.
func AppendSchema(dst []byte, s *decode.Schema) []byte {
	dst = append(dst, '{')
	if s.ID != 0 {
		dst = append(strconv.AppendInt(append(dst, `"id":`...), int64(s.ID), 10), ',')
	}
	dst = jsontext.AppendSafeString(append(dst, `"format":`...), s.Format)
	return append(appendIfSet(appendIfSet(dst, `,"name":`, s.Name), `,"guid":`, s.GUID), '}')
}

// fewHeaders is how many names are quicker to compare with each other than to hash.
const fewHeaders = 12

func appendHeaders(dst []byte, headers record.Headers) []byte {
	if len(headers) == 0 {
		return append(dst, "{}"...)
	}
	var names [fewHeaders][]byte
	start, count, separator := len(dst), 0, byte('{')
	for name, value := range headers.All() {
		if count == len(names) || holds(names[:count], name) {
			return appendGroupedHeaders(dst[:start], headers)
		}
		names[count] = name
		dst = append(jsontext.AppendSafeString(append(dst, separator), name), ':')
		dst, separator = record.AppendBytes(dst, value), ','
		count++
	}
	if count == 0 {
		dst = append(dst, '{')
	}
	return append(dst, '}')
}

func holds(names [][]byte, name []byte) bool {
	for _, candidate := range names {
		if bytes.Equal(candidate, name) {
			return true
		}
	}
	return false
}

// appendGroupedHeaders gives a repeated name an array, where it first appears.
func appendGroupedHeaders(dst []byte, headers record.Headers) []byte {
	values := map[string][][]byte{}
	for name, value := range headers.All() {
		values[string(name)] = append(values[string(name)], value)
	}
	separator := byte('{')
	for name := range headers.All() {
		group := values[string(name)]
		if group == nil {
			continue
		}
		delete(values, string(name))
		dst, separator = append(jsontext.AppendSafeString(append(dst, separator), name), ':'), ','
		if len(group) == 1 {
			dst = record.AppendBytes(dst, group[0])
			continue
		}
		dst = append(dst, '[')
		for _, value := range group {
			dst = append(record.AppendBytes(dst, value), ',')
		}
		dst[len(dst)-1] = ']'
	}
	return append(dst, '}')
}
