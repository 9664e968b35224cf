package decode

import (
	"bytes"
	"context"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// View decodes one record at a time, only as far as it is asked, into buffers
// that it reuses. What it returns is valid until the next Reset.
type View struct {
	decoder *Decoder
	ctx     context.Context
	record  *record.Record

	key, value part
	typeName   []byte // nil until worked out
	typeBuffer []byte
	realType   []byte
	unmasked   bool // while realType is worked out
	names      map[string]string
	message    Message

	projection []byte // the few fields of a binary value that give its type
	oneField   oneField
	spare      jsontext.Scanner
	codecs     map[schemaName]*codec
	bindings   map[bindingKey]*binding
}

// Reset points the view at another record.
func (v *View) Reset(r *record.Record) {
	v.record, v.typeName = r, nil
	v.key.progress, v.value.progress = progress{}, progress{}
}

// Record returns the record as it is stored.
func (v *View) Record() *record.Record { return v.record }

// Undecodable reports whether what was looked at so far met a DecodeError.
func (v *View) Undecodable() bool { return v.key.failed || v.value.failed }

// LacksRegistry reports whether what was looked at so far is framed, with no registry to read it by.
func (v *View) LacksRegistry() bool {
	return v.value.lacksRegistry || v.key.lacksRegistry && v.key.reliedOn
}

// Key returns the decoded key. Only a schema or a format makes it JSON.
func (v *View) Key() *Payload {
	v.key.reliedOn = true
	return v.build(&v.key)
}

// KeyToSearch is Key for a search of its text, which needs no registry: a framed
// key's strings stand in its bytes, and many binary keys only look framed.
func (v *View) KeyToSearch() *Payload { return v.build(&v.key) }

// Value returns the decoded value, with nothing masked.
func (v *View) Value() *Payload { return v.build(&v.value) }

// Shape is equal for values with the same field names, nesting and kinds.
func (v *View) Shape() uint64 {
	value := &v.value
	if !value.scanner.Shaping {
		// From now on the pass that finds the type works out the shape as well.
		if value.scanner.Shaping = true; value.scanned {
			value.scanner.Scan(value.payload.Data)
		}
	}
	if v.classify(value); !value.scanned && v.Value().Kind != JSON {
		return uint64(value.payload.Kind)
	}
	return value.members().Shape()
}

// Borrow returns the whole message, masked. It is valid until the next Reset.
func (v *View) Borrow() *Message {
	m := &v.message
	m.Record, m.DecodedKey, m.DecodedValue = *v.record, *v.Key(), *v.Value()
	m.Type, m.Redacted = v.intern(v.Type(), m.Type), false
	if len(v.decoder.masks) > 0 {
		inKey, inValue := v.maskKey(&m.DecodedKey), v.maskValue(&m.DecodedValue)
		m.Redacted = inKey || inValue
	}
	return m
}

// Keep returns the whole message, masked, in memory of its own.
func (v *View) Keep() *Message {
	kept := *v.Borrow()
	kept.Record = v.record.Clone()
	kept.DecodedKey.Data = own(kept.DecodedKey.Data, v.record.Key, kept.Key)
	kept.DecodedValue.Data = own(kept.DecodedValue.Data, v.record.Value, kept.Value)
	return &kept
}

// own copies data, unless it is the stored bytes, which already have a copy.
func own(data, stored, copied []byte) []byte {
	if sameBytes(data, stored) {
		return copied
	}
	return bytes.Clone(data)
}

// intern spares an allocation for each message, since most topics have few types.
func (v *View) intern(name []byte, previous string) string {
	const maxNames, maxLength = 1024, 256
	if previous == string(name) {
		return previous
	}
	text, known := v.names[string(name)]
	if !known {
		if text = string(name); len(v.names) < maxNames && len(text) <= maxLength {
			v.names[text] = text
		}
	}
	return text
}

func rawPayload(data []byte) Payload {
	switch {
	case data == nil:
		return Payload{}
	case utf8.Valid(data):
		return Payload{Kind: Text, Data: data}
	}
	return Payload{Kind: Binary, Data: data}
}

func trimByteOrderMark(data []byte) []byte {
	if len(data) >= 3 && string(data[:3]) == "\uFEFF" {
		return data[3:]
	}
	return data
}
