// Package record holds Kafka records as they are stored, and the walk over
// the batches that carry them.
package record

import (
	"encoding/binary"
	"iter"
)

// NoTimestamp is the Timestamp of a record that has none.
const NoTimestamp = -1

// Record is one stored message. A nil Key or Value is null, which differs
// from empty. During a walk its slices point into a reused buffer.
type Record struct {
	Topic     string
	Partition int32
	Offset    int64
	Timestamp int64 // epoch milliseconds, or NoTimestamp
	Key       []byte
	Value     []byte
	Headers   Headers
}

// Size is the number of bytes in the key, value and headers.
func (r *Record) Size() int { return len(r.Key) + len(r.Value) + len(r.Headers) }

// Clone copies the record out of its buffer, in one allocation.
func (r *Record) Clone() Record {
	buffer := make([]byte, 0, r.Size())
	own := func(part []byte) []byte {
		if part == nil {
			return nil
		}
		start := len(buffer)
		buffer = append(buffer, part...)
		return buffer[start:len(buffer):len(buffer)]
	}
	clone := *r
	clone.Key, clone.Value, clone.Headers = own(r.Key), own(r.Value), own(r.Headers)
	return clone
}

// Headers is a record's headers in wire form, without the leading count.
// They stay encoded because most scans never look at them.
type Headers []byte

// Append adds a header. A nil value is null.
func (h Headers) Append(name string, value []byte) Headers {
	h = append(binary.AppendVarint(h, int64(len(name))), name...)
	return appendNullable(h, value)
}

// All yields each name and value in order. A null value is nil.
func (h Headers) All() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for at := 0; at >= 0 && at < len(h); {
			var name, value []byte
			name, at = nullableAt(h, at)
			if value, at = nullableAt(h, at); at < 0 || !yield(name, value) {
				return
			}
		}
	}
}

// Last returns the value of the last header with the given name.
func (h Headers) Last(name string) (value []byte, found bool) {
	for candidate, candidateValue := range h.All() {
		if string(candidate) == name {
			value, found = candidateValue, true
		}
	}
	return value, found
}
