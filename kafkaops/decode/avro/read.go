package avro

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsontext"
)

// fault is a constant error.
type fault string

func (f fault) Error() string { return string(f) }

const (
	errShort    = fault("the data ends early")
	errNumber   = fault("a number is out of range")
	errBranch   = fault("no such union branch")
	errSymbol   = fault("no such enum symbol")
	errBoolean  = fault("a boolean is neither 0 nor 1")
	errTooDeep  = fault("nested too deeply")
	errTooLarge = fault("a count is far too large for the data")
)

// Some values take no bytes, so the data alone does not bound the work.
const (
	freeValues    = 1 << 16
	valuesPerByte = 16
)

// reader walks one message. The first error sticks, and ends every loop.
type reader struct {
	wire, out []byte
	at, depth int
	budget    int64 // values that may still be read
	quiet     bool  // check without writing
	strict    bool
	err       error
}

func newReader(dst, wire []byte) reader {
	return reader{wire: wire, out: dst, budget: freeValues + valuesPerByte*int64(len(wire))}
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) write(text string) {
	if !r.quiet {
		r.out = append(r.out, text...)
	}
}

func (r *reader) writeByte(c byte) {
	if !r.quiet {
		r.out = append(r.out, c)
	}
}

func (r *reader) long() int64 {
	var zigzag uint64
	for i, c := range r.wire[r.at:] {
		if i == binary.MaxVarintLen64-1 && c > 1 {
			r.fail(errNumber)
			return 0
		}
		zigzag |= uint64(c&0x7f) << (7 * uint(i) & 63)
		if c < 0x80 {
			r.at += i + 1
			return int64(zigzag>>1) ^ -int64(zigzag&1)
		}
	}
	r.fail(errShort)
	return 0
}

func (r *reader) take(size int64) []byte {
	if uint64(size) > uint64(len(r.wire)-r.at) {
		r.fail(errShort)
		return nil
	}
	start := r.at
	r.at += int(size)
	return r.wire[start:r.at]
}

func (r *reader) value(n *node) {
	switch n.kind {
	case kindNull:
		r.write("null")
	case kindBoolean:
		r.boolean()
	case kindInt, kindLong:
		r.integer(n)
	case kindFloat:
		if data := r.take(4); data != nil && !r.quiet {
			r.out = jsontext.AppendFloat(r.out, float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), 32)
		}
	case kindDouble:
		if data := r.take(8); data != nil && !r.quiet {
			r.out = jsontext.AppendFloat(r.out, math.Float64frombits(binary.LittleEndian.Uint64(data)), 64)
		}
	case kindString:
		r.text(n.logical.form)
	case kindBytes:
		r.binary(n, r.take(r.long()))
	case kindFixed:
		r.binary(n, r.take(int64(n.size)))
	case kindEnum:
		if index := r.long(); uint64(index) < uint64(len(n.symbols)) {
			r.write(n.symbols[index])
		} else {
			r.fail(errSymbol)
		}
	case kindUnion:
		if index := r.long(); uint64(index) < uint64(len(n.branches)) {
			r.value(n.branches[index])
		} else {
			r.fail(errBranch)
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
		r.write("false")
	case data[0] == 1:
		r.write("true")
	default:
		r.fail(errBoolean)
	}
}

func (r *reader) integer(n *node) {
	value := r.long()
	switch {
	case n.kind == kindInt && value != int64(int32(value)):
		r.fail(errNumber)
	case r.strict && n.logical.form == formClock && !n.logical.withinDay(value):
		r.fail(errors.New("a time of day is out of range"))
	case r.quiet:
	case n.logical.form == formPlain:
		r.out = strconv.AppendInt(r.out, value, 10)
	default:
		r.out = n.logical.appendTemporal(r.out, value)
	}
}

func (r *reader) text(form form) {
	text := r.take(r.long())
	if !r.quiet {
		r.out = jsontext.AppendString(r.out, text)
	}
	if !r.strict {
		return
	}
	if !utf8.Valid(text) {
		r.fail(errors.New("a string is not UTF-8"))
	} else if _, ok := jsontext.ParseUUID(string(text)); form == formUUID && !ok {
		r.fail(errors.New("not a UUID"))
	}
}

func (r *reader) binary(n *node, data []byte) {
	switch {
	case r.err != nil:
	case n.logical.form == formDecimal && len(data) > jsontext.MaxDecimalBytes:
		r.fail(errNumber)
	case r.strict && n.logical.form == formDecimal:
		digits, _ := jsontext.ParseDecimal(jsontext.AppendDecimal(nil, data, 0))
		r.fail(n.logical.checkPrecision(digits))
	case !r.quiet:
		r.out = n.logical.appendBinary(r.out, data)
	}
}

// spend reports whether so many more values may be read.
func (r *reader) spend(values int64) bool {
	if values < 0 || values > r.budget {
		r.fail(errTooLarge)
	}
	r.budget -= values
	return r.err == nil
}

func (r *reader) open(bracket byte) {
	// A duration is an object, and needs a level of its own.
	if r.depth++; r.depth >= jsontext.MaxDepth {
		r.fail(errTooDeep)
	}
	r.writeByte(bracket)
}

func (r *reader) close(opener byte) {
	if r.depth--; !r.quiet {
		r.out = jsontext.Close(r.out, opener+2)
	}
}

func (r *reader) record(n *node, needs []jsontext.Need) {
	if r.open('{'); !r.spend(int64(len(n.fields))) {
		return
	}
	for i := range n.fields {
		f := &n.fields[i]
		if needs == nil || needs[i] == jsontext.Build {
			r.write(f.label)
			r.value(f.node)
			r.writeByte(',')
		} else {
			r.quiet = true
			r.value(f.node)
			if r.quiet = false; needs[i] == jsontext.Mention {
				r.out = append(append(r.out, f.label...), "null,"...)
			}
		}
		if r.err != nil {
			r.err = jsontext.InField(f.name, r.err)
			return
		}
	}
	r.close('{')
}

func (r *reader) collection(n *node, opener byte) {
	r.open(opener)
	for count := r.blockCount(); count != 0 && r.spend(count); count = r.blockCount() {
		for ; count > 0 && r.err == nil; count-- {
			if n.kind == kindMap {
				r.text(formPlain)
				r.writeByte(':')
			}
			r.value(n.items)
			r.writeByte(',')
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
