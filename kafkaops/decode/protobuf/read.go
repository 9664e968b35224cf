package protobuf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

const (
	errTag      = jsontext.Fault("a field number is malformed")
	errShort    = jsontext.Fault("a field is malformed or cut short")
	errUTF8     = jsontext.Fault("a string is not UTF-8")
	errTooLarge = jsontext.Fault("far more fields than the data could fill")
)

// An empty message takes two bytes and prints all its defaults, so the data
// alone does not bound the work.
const (
	freeFields    = 1 << 18
	fieldsPerByte = 32
)

// UnknownMember holds, in base64, the bytes that the schema does not explain.
const UnknownMember = "@unknown"

// reader walks one message.
type reader struct {
	jsontext.Output
	wire          []byte
	depth, budget int
	strict        bool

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
	r.wire, r.JSON, r.Err, r.Quiet, r.strict = wire, dst, nil, strict, strict
	r.depth, r.budget = 0, freeFields+fieldsPerByte*len(wire)
	r.occurrences, r.chains, r.entries = append(r.occurrences[:0], occurrence{}), r.chains[:0], r.entries[:0]
}

// enter indexes a message, within the limits. The caller leaves it.
func (r *reader) enter(p *Plan, at int32, merge bool) frame {
	// A message may add two levels: its own object, and a list or a map.
	if r.depth += 2; r.depth > jsontext.MaxDepth {
		r.Fail(jsontext.ErrTooDeep)
	}
	if r.budget -= len(p.fields); r.budget < 0 {
		r.Fail(errTooLarge)
	}
	return r.index(p, at, merge)
}

func (r *reader) leave(f frame) {
	r.depth -= 2
	r.release(f)
}

func (r *reader) message(p *Plan, at int32, merge bool, needs []jsontext.Need) {
	f := r.enter(p, at, merge)
	if r.Err == nil && (p.special == notSpecial || !r.special(p, f)) {
		r.PutByte('{')
		r.members(p, f, needs)
		r.End('}')
	}
	r.leave(f)
}

func (r *reader) members(p *Plan, f frame, needs []jsontext.Need) {
	for i := 0; i < len(p.fields) && r.Err == nil; i++ {
		field, found := &p.fields[i], r.chains[f.chains+i]
		if needs == nil || needs[i] == jsontext.Build {
			r.member(field, found)
			continue
		}
		r.Quiet = true
		if found.first != 0 && !r.plainlyValid(field, found) {
			r.member(field, found)
		}
		if r.Quiet = false; needs[i] == jsontext.Mention && (found.first != 0 || field.absent != "") {
			r.JSON = append(append(r.JSON, field.label...), "null,"...)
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
		r.Put(f.label)
		r.field(f, found)
		r.PutByte(',')
	} else if r.Put(f.absent); r.strict && f.required {
		r.Fail(errors.New("a required field is missing"))
	}
	if r.Err != nil {
		r.Err = jsontext.InField(string(f.descriptor.Name()), r.Err)
	}
}

func (r *reader) unknownFields(at int32) {
	if r.strict {
		r.Fail(fmt.Errorf("field number %d is not in the schema, or has another type there", r.occurrences[at].bits))
	}
	if r.Quiet {
		return
	}
	var data []byte
	for ; at != 0; at = r.occurrences[at].next {
		data = append(data, r.bytes(at)...)
	}
	r.JSON = append(jsontext.AppendBase64(append(r.JSON, `"`+UnknownMember+`":`...), data), ',')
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
		r.Put(f.defaultValue())
	default:
		r.scalar(f, &r.occurrences[found.last])
	}
}

func (r *reader) scalar(f *field, o *occurrence) {
	switch f.kind {
	case protoreflect.StringKind:
		text := r.wire[o.start:o.end]
		if (f.checksUTF8 || r.strict) && !utf8.Valid(text) {
			r.Fail(errUTF8)
		} else if !r.Quiet {
			r.JSON = jsontext.AppendString(r.JSON, text)
		}
	case protoreflect.BytesKind:
		if !r.Quiet {
			r.JSON = jsontext.AppendBase64(r.JSON, r.wire[o.start:o.end])
		}
	default:
		if !r.Quiet {
			r.JSON = f.appendNumber(r.JSON, o.bits)
		} else if r.strict && f.symbols != nil && f.symbols[int32(o.bits)] == "" {
			r.Fail(fmt.Errorf("%d is not a value of %s", int32(o.bits), f.descriptor.Enum().FullName()))
		}
	}
}

func (r *reader) list(f *field, at int32) {
	r.PutByte('[')
	for ; at != 0 && r.Err == nil; at = r.occurrences[at].next {
		switch o := &r.occurrences[at]; {
		case o.packed:
			r.packed(f, o.start, o.end)
			continue
		case f.message != nil:
			r.message(f.message, at, false, nil)
		default:
			r.scalar(f, o)
		}
		r.PutByte(',')
	}
	r.End(']')
}

func (r *reader) packed(f *field, at, end int) {
	for at < end {
		var o occurrence
		if at = o.read(r.wire[:end], at, 0, f.wireType); at < 0 {
			r.Fail(errShort)
			return
		}
		r.scalar(f, &o)
		r.PutByte(',')
	}
}

// mapEntries sorts by key, since maps have no order; the last of a key wins.
func (r *reader) mapEntries(p *Plan, at int32) {
	key, first := &p.fields[0], len(r.entries)
	for ; at != 0 && r.Err == nil; at = r.occurrences[at].next {
		f := r.index(p, at, false)
		r.entries = append(r.entries, entry{r.occurrences[r.last(f, 0)], at})
		r.release(f)
	}
	entries := r.entries[first:]
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(r.compareKeys(key, a, b), cmp.Compare(a.at, b.at)) })
	r.PutByte('{')
	for i := 0; i < len(entries) && r.Err == nil; i++ {
		if i+1 < len(entries) && r.compareKeys(key, entries[i], entries[i+1]) == 0 {
			continue
		}
		if key.kind == protoreflect.StringKind {
			r.scalar(key, &entries[i].key)
			r.PutByte(':')
		} else {
			r.PutByte('"')
			r.scalar(key, &entries[i].key)
			r.Put(`":`)
		}
		f := r.index(p, entries[i].at, false)
		r.field(&p.fields[1], r.chains[f.chains+1])
		r.release(f)
		r.PutByte(',')
	}
	r.End('}')
	r.entries = r.entries[:first]
}

func (r *reader) compareKeys(key *field, a, b entry) int {
	if key.kind == protoreflect.StringKind {
		return bytes.Compare(r.wire[a.key.start:a.key.end], r.wire[b.key.start:b.key.end])
	}
	return cmp.Compare(key.integer(a.key.bits), key.integer(b.key.bits))
}
