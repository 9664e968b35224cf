package avro

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

const (
	errShort    = jsontext.Fault("the data ends early")
	errNumber   = jsontext.Fault("a number is out of range")
	errBranch   = jsontext.Fault("no such union branch")
	errSymbol   = jsontext.Fault("no such enum symbol")
	errBoolean  = jsontext.Fault("a boolean is neither 0 nor 1")
	errTooLarge = jsontext.Fault("a count is far too large for the data")
)

// Some values take no bytes, so the data alone does not bound the work.
const (
	freeValues    = 1 << 16
	valuesPerByte = 16
)

// reader walks one message.
type reader struct {
	jsontext.Output
	wire      []byte
	at, depth int
	budget    int64 // values that may still be read
	strict    bool
}

func newReader(dst, wire []byte) reader {
	return reader{Output: jsontext.Output{JSON: dst}, wire: wire, budget: freeValues + valuesPerByte*int64(len(wire))}
}

func (r *reader) long() int64 {
	var zigzag uint64
	for i, c := range r.wire[r.at:] {
		if i == binary.MaxVarintLen64-1 && c > 1 {
			r.Fail(errNumber)
			return 0
		}
		zigzag |= uint64(c&0x7f) << (7 * uint(i) & 63)
		if c < 0x80 {
			r.at += i + 1
			return int64(zigzag>>1) ^ -int64(zigzag&1)
		}
	}
	r.Fail(errShort)
	return 0
}

func (r *reader) take(size int64) []byte {
	if uint64(size) > uint64(len(r.wire)-r.at) {
		r.Fail(errShort)
		return nil
	}
	start := r.at
	r.at += int(size)
	return r.wire[start:r.at]
}

func (r *reader) value(n *node) {
	switch n.kind {
	case kindNull:
		r.Put("null")
	case kindBoolean:
		r.boolean()
	case kindInt, kindLong:
		r.integer(n)
	case kindFloat:
		if data := r.take(4); data != nil && !r.Quiet {
			r.JSON = jsontext.AppendFloat(r.JSON, float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), 32)
		}
	case kindDouble:
		if data := r.take(8); data != nil && !r.Quiet {
			r.JSON = jsontext.AppendFloat(r.JSON, math.Float64frombits(binary.LittleEndian.Uint64(data)), 64)
		}
	case kindString:
		r.text(n.logical.form)
	case kindBytes:
		r.binary(n, r.take(r.long()))
	case kindFixed:
		r.binary(n, r.take(int64(n.size)))
	case kindEnum:
		if index := r.long(); uint64(index) < uint64(len(n.symbols)) {
			r.Put(n.symbols[index])
		} else {
			r.Fail(errSymbol)
		}
	case kindUnion:
		if index := r.long(); uint64(index) < uint64(len(n.branches)) {
			r.value(n.branches[index])
		} else {
			r.Fail(errBranch)
		}
	case kindArray:
		r.collection(n, '[')
	case kindMap:
		r.collection(n, '{')
	case kindRecord:
		r.record(n, nil)
	}
}

func (r *reader) boolean() {
	switch data := r.take(1); {
	case data == nil:
	case data[0] == 0:
		r.Put("false")
	case data[0] == 1:
		r.Put("true")
	default:
		r.Fail(errBoolean)
	}
}

func (r *reader) integer(n *node) {
	value := r.long()
	switch {
	case n.kind == kindInt && value != int64(int32(value)):
		r.Fail(errNumber)
	case r.strict && n.logical.form == formClock && !n.logical.withinDay(value):
		r.Fail(errors.New("a time of day is out of range"))
	case r.Quiet:
	case n.logical.form == formPlain:
		r.JSON = strconv.AppendInt(r.JSON, value, 10)
	default:
		r.JSON = n.logical.appendTemporal(r.JSON, value)
	}
}

func (r *reader) text(form form) {
	text := r.take(r.long())
	if !r.Quiet {
		r.JSON = jsontext.AppendString(r.JSON, text)
	}
	if !r.strict {
		return
	}
	if !utf8.Valid(text) {
		r.Fail(errors.New("a string is not UTF-8"))
	} else if _, ok := jsontext.ParseUUID(string(text)); form == formUUID && !ok {
		r.Fail(errors.New("not a UUID"))
	}
}

func (r *reader) binary(n *node, data []byte) {
	switch {
	case r.Err != nil:
	case n.logical.form == formDecimal && len(data) > jsontext.MaxDecimalBytes:
		r.Fail(errNumber)
	case r.strict && n.logical.form == formDecimal:
		digits, _ := jsontext.ParseDecimal(jsontext.AppendDecimal(nil, data, 0))
		r.Fail(n.logical.checkPrecision(digits))
	case !r.Quiet:
		r.JSON = n.logical.appendBinary(r.JSON, data)
	}
}

// spend reports whether so many more values may be read.
func (r *reader) spend(values int64) bool {
	if values < 0 || values > r.budget {
		r.Fail(errTooLarge)
	}
	r.budget -= values
	return r.Err == nil
}

func (r *reader) open(bracket byte) {
	// A duration is an object, and needs a level of its own.
	if r.depth++; r.depth >= jsontext.MaxDepth {
		r.Fail(jsontext.ErrTooDeep)
	}
	r.PutByte(bracket)
}

func (r *reader) close(opener byte) {
	r.depth--
	r.End(opener + 2)
}

func (r *reader) record(n *node, needs []jsontext.Need) {
	if r.open('{'); !r.spend(int64(len(n.fields))) {
		return
	}
	for i := range n.fields {
		f := &n.fields[i]
		if needs == nil || needs[i] == jsontext.Build {
			r.Put(f.label)
			r.value(f.node)
			r.PutByte(',')
		} else {
			r.Quiet = true
			r.value(f.node)
			if r.Quiet = false; needs[i] == jsontext.Mention {
				r.JSON = append(append(r.JSON, f.label...), "null,"...)
			}
		}
		if r.Err != nil {
			r.Err = jsontext.InField(f.name, r.Err)
			return
		}
	}
	r.close('{')
}

func (r *reader) collection(n *node, opener byte) {
	r.open(opener)
	for count := r.blockCount(); count != 0 && r.spend(count); count = r.blockCount() {
		for ; count > 0 && r.Err == nil; count-- {
			if n.kind == kindMap {
				r.text(formPlain)
				r.PutByte(':')
			}
			r.value(n.items)
			r.PutByte(',')
		}
	}
	r.close(opener)
}

func (r *reader) blockCount() int64 {
	count := r.long()
	if count < 0 {
		r.long() // the block's size in bytes
		return -count
	}
	return count
}
