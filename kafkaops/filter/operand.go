package filter

import (
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

type source uint8

const (
	fromConstants source = iota
	fromPartition
	fromOffset
	fromTimestamp
	fromSize
	fromKey
	fromHeader
	fromType
	fromPath
)

// operand gives no value, one or several for a message. It is a struct rather
// than an interface so that the callbacks given to it stay off the heap.
type operand struct {
	source    source
	constants []value
	header    string
	asShown   bool // a masked type also goes by its mask, which is how a screen lists it
	path      *jsonpath.Path
}

const (
	costOfBytes = 1
	costOfType  = 4
	costOfField = 8
	costOfScan  = 16
)

func (o *operand) cost() int {
	switch {
	case o.source == fromKey || o.source == fromHeader:
		return costOfBytes
	case o.source == fromType:
		return costOfType
	case o.source != fromPath:
		return 0
	case o.path.Singular():
		return costOfField
	}
	return costOfScan
}

func (o *operand) isNumeric() bool { return fromPartition <= o.source && o.source <= fromSize }

// some reports whether any of the operand's values passes the test.
func (o *operand) some(v *decode.View, test func(value) bool) bool {
	switch o.source {
	case fromConstants:
		return slices.ContainsFunc(o.constants, test)
	case fromKey:
		return test(keyValue(v.Key()))
	case fromType:
		masked := v.MaskedType()
		return masked != nil && test(value{kind: kindText, text: masked}) || (masked == nil || o.asShown) && test(value{kind: kindText, text: v.Type()})
	case fromHeader:
		return o.someHeader(v.Record().Headers, test)
	case fromPath:
		if name, one := o.path.Within(); one {
			return o.someNode(v.ValueWith(name), test)
		}
		return o.someNode(v.Value(), test)
	}
	return test(o.numberOf(v.Record()))
}

func (o *operand) numberOf(r *record.Record) value {
	switch {
	case o.source == fromPartition:
		return integerValue(int64(r.Partition))
	case o.source == fromOffset:
		return integerValue(r.Offset)
	case o.source == fromSize:
		return integerValue(int64(r.Size()))
	case r.Timestamp == record.NoTimestamp:
		return value{}
	}
	return integerValue(r.Timestamp)
}

// keyValue is text even for a decoded key, so that --key 42 finds a long.
func keyValue(key *decode.Payload) value {
	switch key.Kind {
	case decode.Null:
		return value{}
	case decode.JSON:
		return value{kind: kindText, text: jsonValue(key.Data).text}
	}
	return value{kind: kindText, text: key.Data}
}

func (o *operand) someHeader(headers record.Headers, test func(value) bool) bool {
	for name, content := range headers.All() {
		if string(name) != o.header {
			continue
		}
		if content == nil && test(value{}) || content != nil && test(value{kind: kindText, text: content}) {
			return true
		}
	}
	return false
}

func (o *operand) someNode(payload *decode.Payload, test func(value) bool) bool {
	switch {
	case payload.Kind == decode.JSON:
		for node := range o.path.Select(payload.Data) {
			if test(jsonValue(node)) {
				return true
			}
		}
		return false
	case o.path.String() != "$": // a value that is not JSON has no fields
		return false
	case payload.Kind == decode.Null:
		return test(value{})
	}
	return test(value{kind: kindString, text: payload.Data})
}
