package protobuf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsontext"
)

// fault is a constant error.
type fault string

func (f fault) Error() string { return string(f) }

const (
	errTag      = fault("a field number is malformed")
	errShort    = fault("a field is malformed or cut short")
	errUTF8     = fault("a string is not UTF-8")
	errTooDeep  = fault("nested too deeply")
	errTooLarge = fault("far more fields than the data could fill")
)

// An empty message takes two bytes and prints all its defaults, so the data
// alone does not bound the work.
const (
	freeFields    = 1 << 18
	fieldsPerByte = 32
)

// UnknownMember holds, in base64, the bytes that the schema does not explain.
const UnknownMember = "@unknown"

// reader walks one message. The first error sticks, and ends every loop.
type reader struct {
	wire, out     []byte
	depth, budget int
	quiet         bool // check without writing
	strict        bool
	err           error

	occurrences []occurrence // the first is the zero occurrence
	chains      []chain
	entries     []entry
}

// entry is a map's key with the occurrence that holds it and its value.
type entry struct {
	key occurrence
	at  int32
}

func (r *reader) reset(dst, wire []byte, strict bool) {
	r.wire, r.out, r.err, r.quiet, r.strict = wire, dst, nil, strict, strict
	r.depth, r.budget = 0, freeFields+fieldsPerByte*len(wire)
	r.occurrences, r.chains, r.entries = append(r.occurrences[:0], occurrence{}), r.chains[:0], r.entries[:0]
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

func (r *reader) close(bracket byte) {
	if !r.quiet {
		r.out = jsontext.Close(r.out, bracket)
	}
}

// enter indexes a message, within the limits. The caller leaves it.
func (r *reader) enter(p *Plan, at int32, merge bool) frame {
	// A message may add two levels: its own object, and a list or a map.
	if r.depth += 2; r.depth > jsontext.MaxDepth {
		r.fail(errTooDeep)
	}
	if r.budget -= len(p.fields); r.budget < 0 {
		r.fail(errTooLarge)
	}
	return r.index(p, at, merge)
}

func (r *reader) leave(f frame) {
	r.depth -= 2
	r.release(f)
}

func (r *reader) message(p *Plan, at int32, merge bool, needs []jsontext.Need) {
	f := r.enter(p, at, merge)
	if r.err == nil && (p.special == notSpecial || !r.special(p, f)) {
		r.writeByte('{')
		r.members(p, f, needs)
		r.close('}')
	}
	r.leave(f)
}

func (r *reader) members(p *Plan, f frame, needs []jsontext.Need) {
	for i := 0; i < len(p.fields) && r.err == nil; i++ {
		field, found := &p.fields[i], r.chains[f.chains+i]
		if needs == nil || needs[i] == jsontext.Build {
			r.member(field, found)
			continue
		}
		r.quiet = true
		if found.first != 0 && !r.plainlyValid(field, found) {
			r.member(field, found)
		}
		if r.quiet = false; needs[i] == jsontext.Mention && (found.first != 0 || field.absent != "") {
			r.out = append(append(r.out, field.label...), "null,"...)
		}
	}
	if at := r.unknown(p, f); at != 0 {
		r.unknownFields(at)
	}
}

// plainlyValid spares the walk of a scalar that the index has all but checked.
func (r *reader) plainlyValid(f *field, found chain) bool {
	return !f.repeated && f.message == nil && (f.kind != protoreflect.StringKind || utf8.Valid(r.bytes(found.last)))
}

func (r *reader) member(f *field, found chain) {
	if found.first != 0 {
		r.write(f.label)
		r.field(f, found)
		r.writeByte(',')
	} else if r.write(f.absent); r.strict && f.required {
		r.fail(errors.New("a required field is missing"))
	}
	if r.err != nil {
		r.err = jsontext.InField(string(f.descriptor.Name()), r.err)
	}
}

func (r *reader) unknownFields(at int32) {
	if r.strict {
		r.fail(fmt.Errorf("field number %d is not in the schema, or has another type there", r.occurrences[at].bits))
	}
	if r.quiet {
		return
	}
	var data []byte
	for ; at != 0; at = r.occurrences[at].next {
		data = append(data, r.bytes(at)...)
	}
	r.out = append(jsontext.AppendBase64(append(r.out, `"`+UnknownMember+`":`...), data), ',')
}

func (r *reader) field(f *field, found chain) {
	switch {
	case f.isMap:
		r.mapEntries(f.message, found.first)
	case f.repeated:
		r.list(f, found.first)
	case f.message != nil:
		r.message(f.message, found.first, true, nil)
	case found.first == 0:
		r.write(f.defaultValue())
	default:
		r.scalar(f, &r.occurrences[found.last])
	}
}

func (r *reader) scalar(f *field, o *occurrence) {
	switch f.kind {
	case protoreflect.StringKind:
		text := r.wire[o.start:o.end]
		if (f.checksUTF8 || r.strict) && !utf8.Valid(text) {
			r.fail(errUTF8)
		} else if !r.quiet {
			r.out = jsontext.AppendString(r.out, text)
		}
	case protoreflect.BytesKind:
		if !r.quiet {
			r.out = jsontext.AppendBase64(r.out, r.wire[o.start:o.end])
		}
	default:
		if !r.quiet {
			r.out = f.appendNumber(r.out, o.bits)
		} else if r.strict && f.symbols != nil && f.symbols[int32(o.bits)] == "" {
			r.fail(fmt.Errorf("%d is not a value of %s", int32(o.bits), f.descriptor.Enum().FullName()))
		}
	}
}

func (r *reader) list(f *field, at int32) {
	r.writeByte('[')
	for ; at != 0 && r.err == nil; at = r.occurrences[at].next {
		switch o := &r.occurrences[at]; {
		case o.packed:
			r.packed(f, o.start, o.end)
			continue
		case f.message != nil:
			r.message(f.message, at, false, nil)
		default:
			r.scalar(f, o)
		}
		r.writeByte(',')
	}
	r.close(']')
}

func (r *reader) packed(f *field, at, end int) {
	for at < end {
		var o occurrence
		if at = o.read(r.wire[:end], at, 0, f.wireType); at < 0 {
			r.fail(errShort)
			return
		}
		r.scalar(f, &o)
		r.writeByte(',')
	}
}

// mapEntries sorts by key, since maps have no order; the last of a key wins.
func (r *reader) mapEntries(p *Plan, at int32) {
	key, first := &p.fields[0], len(r.entries)
	for ; at != 0 && r.err == nil; at = r.occurrences[at].next {
		f := r.index(p, at, false)
		r.entries = append(r.entries, entry{r.occurrences[r.last(f, 0)], at})
		r.release(f)
	}
	entries := r.entries[first:]
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(r.compareKeys(key, a, b), cmp.Compare(a.at, b.at)) })
	r.writeByte('{')
	for i := 0; i < len(entries) && r.err == nil; i++ {
		if i+1 < len(entries) && r.compareKeys(key, entries[i], entries[i+1]) == 0 {
			continue
		}
		if key.kind == protoreflect.StringKind {
			r.scalar(key, &entries[i].key)
			r.writeByte(':')
		} else {
			r.writeByte('"')
			r.scalar(key, &entries[i].key)
			r.write(`":`)
		}
		f := r.index(p, entries[i].at, false)
		r.field(&p.fields[1], r.chains[f.chains+1])
		r.release(f)
		r.writeByte(',')
	}
	r.close('}')
	r.entries = r.entries[:first]
}

func (r *reader) compareKeys(key *field, a, b entry) int {
	if key.kind == protoreflect.StringKind {
		return bytes.Compare(r.wire[a.key.start:a.key.end], r.wire[b.key.start:b.key.end])
	}
	return cmp.Compare(key.integer(a.key.bits), key.integer(b.key.bits))
}
