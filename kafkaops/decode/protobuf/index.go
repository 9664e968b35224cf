package protobuf

import (
	"google.golang.org/protobuf/encoding/protowire"
)

// Fields may come in any order, repeat and be split up, while JSON wants each
// once and in the schema's order. So a message is first indexed, then written.

// occurrence is one appearance of a field on the wire.
type occurrence struct {
	bits       uint64 // a number's value
	start, end int    // where anything else lies
	next       int32  // the field's next occurrence, or 0
	packed     bool
}

// chain links a field's occurrences. For a oneof, first is its current field plus one.
type chain struct{ first, last int32 }

// frame is one message's place in the reader's stacks. Its chains are one for
// each field, one for unknown fields, and one for each oneof.
type frame struct{ chains, occurrences int }

// add returns a new occurrence, to be filled in place and then linked.
func (r *reader) add() *occurrence {
	r.occurrences = append(r.occurrences, occurrence{})
	return &r.occurrences[len(r.occurrences)-1]
}

func (r *reader) link(c *chain) {
	added := int32(len(r.occurrences) - 1)
	if c.first == 0 {
		c.first = added
	} else {
		r.occurrences[c.last].next = added
	}
	c.last = added
}

func (r *reader) bytes(at int32) []byte {
	o := &r.occurrences[at]
	return r.wire[o.start:o.end]
}

// last returns the occurrence that wins for a singular field, or the zero one.
func (r *reader) last(f frame, field int) int32 { return r.chains[f.chains+field].last }

func (r *reader) unknown(p *Plan, f frame) int32 { return r.chains[f.chains+len(p.fields)].first }

// index finds the fields in an occurrence of a message, and with merge in all
// that follow it. The caller releases the frame.
func (r *reader) index(p *Plan, at int32, merge bool) frame {
	f := frame{len(r.chains), len(r.occurrences)}
	r.chains = append(r.chains, make([]chain, len(p.fields)+1+p.oneofs)...)
	for r.Err == nil && at != 0 {
		o := r.occurrences[at]
		r.indexRange(p, r.chains[f.chains:], o.start, o.end)
		if at = o.next; !merge {
			break
		}
	}
	return f
}

func (r *reader) release(f frame) {
	r.chains, r.occurrences = r.chains[:f.chains], r.occurrences[:f.occurrences]
}

func (r *reader) indexRange(p *Plan, chains []chain, at, end int) {
	for wire := r.wire[:end]; at < end; {
		start := at
		tag, size := uint64(wire[at]), 1
		if tag >= 0x80 {
			tag, size = protowire.ConsumeVarint(wire[at:])
		}
		number, wireType := protowire.DecodeTag(tag)
		if size < 0 || number < protowire.MinValidNumber || number > protowire.MaxValidNumber {
			r.Fail(errTag)
			return
		}
		o := r.add()
		if at = o.read(wire, at+size, number, wireType); at < 0 {
			r.Fail(errShort)
			return
		}
		f := p.field(number)
		if f != nil && wireType != f.wireType {
			if o.packed = wireType == protowire.BytesType && f.repeated && f.message == nil; !o.packed {
				f = nil
			}
		}
		if f == nil {
			*o = occurrence{bits: uint64(number), start: start, end: at}
			r.link(&chains[len(p.fields)])
			continue
		}
		if f.oneof >= 0 {
			current := &chains[len(p.fields)+1+f.oneof].first
			if *current != 0 && *current != int32(f.index+1) {
				chains[*current-1] = chain{}
			}
			*current = int32(f.index + 1)
		}
		r.link(&chains[f.index])
	}
}

func (p *Plan) field(number protowire.Number) *field {
	if int(number) < len(p.dense) {
		return p.dense[number]
	}
	return p.sparse[number]
}

// read fills in o from a field's value, and returns the position after it or -1.
func (o *occurrence) read(wire []byte, at int, number protowire.Number, wireType protowire.Type) int {
	size := -1
	switch rest := wire[at:]; wireType {
	case protowire.VarintType, protowire.BytesType:
		if len(rest) > 0 && rest[0] < 0x80 {
			o.bits, size = uint64(rest[0]), 1
		} else {
			o.bits, size = protowire.ConsumeVarint(rest)
		}
		if wireType == protowire.BytesType {
			if size < 0 || o.bits > uint64(len(rest)-size) {
				return -1
			}
			o.start, o.end = at+size, at+size+int(o.bits)
			return o.end
		}
	case protowire.Fixed64Type:
		o.bits, size = protowire.ConsumeFixed64(rest)
	case protowire.Fixed32Type:
		var bits uint32
		bits, size = protowire.ConsumeFixed32(rest)
		o.bits = uint64(bits)
	case protowire.StartGroupType:
		var body []byte
		body, size = protowire.ConsumeGroup(number, rest)
		o.start, o.end = at, at+len(body)
	}
	if size < 0 {
		return -1
	}
	return at + size
}
