package protobuf

import (
	"bytes"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// special marks the messages that read better as something other than an object.
type special uint8

const (
	notSpecial special = iota
	specialTimestamp
	specialDuration
	specialWrapper // shown as its only field: the wrappers, Struct and ListValue
	specialValue
	specialAny
	specialDecimal
)

const maxDurationSeconds = 315_576_000_000

// specialOf checks the fields too, as a schema may define any name as it likes.
func specialOf(message protoreflect.MessageDescriptor) special {
	var layout []string
	for i := range message.Fields().Len() {
		layout = append(layout, message.Fields().Get(i).Kind().String())
	}
	name, google := strings.CutPrefix(string(message.FullName()), "google.protobuf.")
	switch signature := name + " " + strings.Join(layout, " "); {
	case signature == "confluent.type.Decimal bytes uint32 int32":
		return specialDecimal
	case !google:
		return notSpecial
	case signature == "Timestamp int64 int32":
		return specialTimestamp
	case signature == "Duration int64 int32":
		return specialDuration
	case signature == "Value enum double string bool message message":
		return specialValue
	case signature == "Any string bytes":
		return specialAny
	case len(layout) == 1 && (name == "Struct" || strings.HasSuffix(name, "Value")):
		return specialWrapper
	}
	return notSpecial
}

// special writes a well-known type, unless only the plain object can show it whole.
func (r *reader) special(p *Plan, f frame) bool {
	if r.unknown(p, f) != 0 {
		return false
	}
	number := func(field int) int64 { return p.fields[field].integer(r.occurrences[r.last(f, field)].bits) }
	switch p.special {
	case specialTimestamp:
		return r.timestamp(number(0), number(1))
	case specialDuration:
		return r.duration(number(0), number(1))
	case specialDecimal:
		unscaled := r.bytes(r.last(f, 0))
		if len(unscaled) > jsontext.MaxDecimalBytes {
			return false
		}
		if !r.Quiet {
			r.JSON = jsontext.AppendDecimal(r.JSON, unscaled, int(number(2)))
		}
	case specialWrapper:
		r.field(&p.fields[0], r.chains[f.chains])
	case specialValue:
		chosen := 0
		for i := range p.fields {
			if r.last(f, i) != 0 {
				chosen = i
			}
		}
		r.field(&p.fields[chosen], r.chains[f.chains+chosen])
	case specialAny:
		r.any(p, f)
	}
	return true
}

func (r *reader) timestamp(seconds, nanos int64) bool {
	valid := jsontext.Printable(seconds) && nanos >= 0 && nanos < 1e9
	if valid && !r.Quiet {
		r.JSON = jsontext.AppendTime(r.JSON, seconds, int(nanos), "Z")
	}
	return valid
}

func (r *reader) duration(seconds, nanos int64) bool {
	sign := `"`
	if seconds < 0 || nanos < 0 {
		sign, seconds, nanos = `"-`, -seconds, -nanos
	}
	valid := seconds >= 0 && seconds <= maxDurationSeconds && nanos >= 0 && nanos < 1e9
	if valid && !r.Quiet {
		r.JSON = strconv.AppendInt(append(r.JSON, sign...), seconds, 10)
		r.JSON = append(jsontext.AppendFraction(r.JSON, int(nanos)), `s"`...)
	}
	return valid
}

// any keeps the bytes of a message that the schema cannot explain.
func (r *reader) any(p *Plan, f frame) {
	r.Put(`{"@type":`)
	r.field(&p.fields[0], r.chains[f.chains])
	r.PutByte(',')
	inner, body := p.schema.planAt(r.bytes(r.last(f, 0))), r.last(f, 1)
	if inner != nil && r.Err == nil {
		mark := len(r.JSON)
		if r.anyMembers(inner, body); r.Err == nil || r.strict {
			r.End('}')
			return
		}
		r.Err, r.JSON = nil, r.JSON[:mark]
	}
	if data := r.bytes(body); len(data) > 0 && !r.Quiet {
		r.JSON = jsontext.AppendBase64(append(r.JSON, `"`+UnknownMember+`":`...), data)
	}
	r.End('}')
}

func (r *reader) anyMembers(p *Plan, body int32) {
	if p.special != notSpecial {
		r.Put(`"value":`)
		r.message(p, body, false, nil)
		return
	}
	f := r.enter(p, body, false)
	r.members(p, f, nil)
	r.leave(f)
}

// planAt returns the plan for an Any's type URL, or nil.
func (s *Schema) planAt(url []byte) *Plan {
	return s.plans[string(url[bytes.LastIndexByte(url, '/')+1:])]
}
