// Package decode turns a record's bytes into JSON and a message type.
package decode

import "github.com/ktrawl/ktrawl/kafkaops/record"

// Kind says how to read a Payload's Data.
type Kind uint8

// The kinds of payload.
const (
	Null   Kind = iota // no Data: a null key, or a tombstone
	JSON               // valid JSON on one line, with no space between tokens
	Text               // valid UTF-8 that is not JSON, possibly empty
	Binary             // anything else
)

// Payload is a key or a value in the one form that filters, tables and output see.
type Payload struct {
	Kind        Kind
	Data        []byte
	Schema      *Schema // what it was decoded with, if anything
	DecodeError string  // why Data is still raw
	Violation   string  // with Options.Validate, how it fails its schema
}

// Schema identifies the schema of a payload.
type Schema struct {
	ID     int    // 0 for a local file or a GUID
	GUID   string // set when a header named the schema
	Format string // avro, protobuf or json
	Name   string // the record's full name
	Text   string // the definition
	Digest string // equal across registries for the same definition and references; empty for a local file
}

// Message is a record with its type and its decoded key and value.
type Message struct {
	record.Record
	Type         string
	DecodedKey   Payload
	DecodedValue Payload
	// Redacted says that DecodedValue has masked fields. Record.Value still
	// holds them, so it must not be shown.
	Redacted bool
}

// Footprint is about how much memory a kept message holds.
func (m *Message) Footprint() int64 {
	const overhead = 320
	size := overhead + m.Size() + len(m.Type)
	if !sameBytes(m.DecodedKey.Data, m.Key) {
		size += len(m.DecodedKey.Data)
	}
	if !sameBytes(m.DecodedValue.Data, m.Value) {
		size += len(m.DecodedValue.Data)
	}
	return int64(size)
}

// sameBytes reports whether two slices are one piece of memory.
func sameBytes(a, b []byte) bool { return len(a) > 0 && len(a) == len(b) && &a[0] == &b[0] }

// Options say how to decode a topic. The zero value detects everything.
type Options struct {
	TypeFrom    string   // a JSONPath, header:NAME, key or schema
	KeyFormat   string   // see Formats
	ValueFormat string   // see Formats
	Validate    bool     // check payloads against their schema
	Redact      []string // JSONPaths to mask in messages; filters still see them
}
