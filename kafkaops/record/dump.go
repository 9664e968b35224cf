package record

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// dumpVersion is the version of the dump format that is written and read.
const dumpVersion = "1"

// Dumped is one line of a dump: a record, byte for byte, and where it came from.
type Dumped struct {
	Record
	Cluster string // the source's cluster id, if it has one
	// KeySchema and ValueSchema are the SHA-256, in hex, of the registry
	// schema's text, for a part that was decoded with one.
	KeySchema, ValueSchema string
}

// Append appends the line, without its newline.
func (d *Dumped) Append(dst []byte) []byte {
	dst = jsontext.AppendSafeString(append(dst, `{"dump":`+dumpVersion+`,"cluster":`...), d.Cluster)
	dst = d.AppendPlace(append(dst, ','))
	dst = AppendBytes(append(dst, `,"key":`...), d.Key)
	dst = AppendBytes(append(dst, `,"value":`...), d.Value)
	dst = append(dst, `,"headers":[`...)
	separator := "["
	for name, value := range d.Headers.All() {
		if name == nil {
			name = []byte{}
		}
		dst = AppendBytes(append(dst, separator...), name)
		dst = append(AppendBytes(append(dst, ','), value), ']')
		separator = ",["
	}
	dst = append(dst, ']')
	if d.KeySchema != "" {
		dst = jsontext.AppendSafeString(append(dst, `,"keySchemaSha256":`...), d.KeySchema)
	}
	if d.ValueSchema != "" {
		dst = jsontext.AppendSafeString(append(dst, `,"valueSchemaSha256":`...), d.ValueSchema)
	}
	return append(dst, '}')
}

// AppendPlace appends the JSON members topic, partition, offset and timestamp.
func (r *Record) AppendPlace(dst []byte) []byte {
	dst = jsontext.AppendSafeString(append(dst, `"topic":`...), r.Topic)
	dst = strconv.AppendInt(append(dst, `,"partition":`...), int64(r.Partition), 10)
	dst = jsontext.AppendQuotedInt(append(dst, `,"offset":`...), r.Offset)
	if r.Timestamp == NoTimestamp {
		return append(dst, `,"timestamp":null`...)
	}
	return jsontext.AppendQuotedInt(append(dst, `,"timestamp":`...), r.Timestamp)
}

// AppendBytes appends a header's value, or any part of a dump, as JSON: null,
// a string, or {"base64":"..."}. A zero byte counts as binary, so that small
// and large binary numbers take the same form.
func AppendBytes(dst, data []byte) []byte {
	switch {
	case data == nil:
		return append(dst, "null"...)
	case bytes.IndexByte(data, 0) < 0 && utf8.Valid(data):
		return jsontext.AppendSafeString(dst, data)
	}
	return append(jsontext.AppendBase64(append(dst, `{"base64":`...), data), '}')
}
