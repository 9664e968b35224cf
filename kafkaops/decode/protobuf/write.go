package protobuf

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// AppendWire appends compact canonical JSON in the wire format.
func (p *Plan) AppendWire(dst, json []byte) ([]byte, error) {
	if wire, handled, err := p.appendSpecial(dst, json); handled {
		return wire, err
	}
	if json[0] != '{' {
		return dst, jsontext.Mismatch("an object for "+p.Name(), json)
	}
	given, unknown, err := p.sortMembers(json)
	if err != nil {
		return dst, err
	}
	chosen := make([]*field, p.oneofs)
	for i := range p.fields {
		f := &p.fields[i]
		if given[i] == nil || given[i][0] == 'n' && (f.oneof < 0 || !f.holdsNull()) {
			if f.required {
				return dst, fmt.Errorf("the required field %q is missing", f.descriptor.Name())
			}
			continue
		}
		if f.oneof >= 0 {
			if other := chosen[f.oneof]; other != nil {
				return dst, fmt.Errorf("only one of %q and %q may be set", other.descriptor.Name(), f.descriptor.Name())
			}
			chosen[f.oneof] = f
		}
		if dst, err = f.appendField(dst, given[i]); err != nil {
			return dst, jsontext.InField(string(f.descriptor.Name()), err)
		}
	}
	return append(dst, unknown...), nil
}

// sortMembers returns each field's JSON, or nil, and the bytes of unknown fields.
func (p *Plan) sortMembers(json []byte) (given [][]byte, unknown []byte, err error) {
	given = make([][]byte, len(p.fields))
	for name, member := range jsontext.Members(json) {
		d := p.descriptor.Fields().ByName(protoreflect.Name(name))
		if d == nil {
			d = p.descriptor.Fields().ByJSONName(name)
		}
		switch {
		case name == UnknownMember:
			unknown, err = jsontext.ParseBase64(member)
		case d == nil:
			err = fmt.Errorf("%s has no field %q", p.Name(), name)
		case given[d.Index()] != nil:
			err = fmt.Errorf("field %q is given twice", name)
		default:
			given[d.Index()] = member
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return given, unknown, nil
}

func (f *field) holdsNull() bool {
	return f.symbols[0] == "null" || f.message != nil && f.message.special == specialValue
}

func (f *field) appendField(dst, json []byte) ([]byte, error) {
	switch {
	case f.isMap:
		return f.appendMap(dst, json)
	case f.repeated:
		return f.appendList(dst, json)
	}
	wire, err := f.appendTagged(dst, json)
	if err == nil && !f.descriptor.HasPresence() {
		// As in generated code, a zero that cannot be told from absence is left out.
		value := wire[len(dst)+protowire.SizeTag(f.descriptor.Number()):]
		if !slices.ContainsFunc(value, func(c byte) bool { return c != 0 }) {
			return wire[:len(dst)], nil
		}
	}
	return wire, err
}

func (f *field) appendTagged(dst, json []byte) ([]byte, error) {
	return f.appendValue(protowire.AppendTag(dst, f.descriptor.Number(), f.wireType), json)
}

func (f *field) appendValue(dst, json []byte) ([]byte, error) {
	switch f.kind {
	case protoreflect.MessageKind:
		wire, err := f.message.AppendWire(dst, json)
		return withLength(wire, len(dst)), err
	case protoreflect.GroupKind:
		wire, err := f.message.AppendWire(dst, json)
		return protowire.AppendTag(wire, f.descriptor.Number(), protowire.EndGroupType), err
	case protoreflect.StringKind:
		text, err := jsontext.ParseString(json)
		return protowire.AppendString(dst, text), err
	case protoreflect.BytesKind:
		data, err := jsontext.ParseBase64(json)
		return protowire.AppendBytes(dst, data), err
	}
	bits, err := f.parseNumber(json)
	switch f.wireType {
	case protowire.Fixed32Type:
		return protowire.AppendFixed32(dst, uint32(bits)), err
	case protowire.Fixed64Type:
		return protowire.AppendFixed64(dst, bits), err
	}
	return protowire.AppendVarint(dst, bits), err
}

// withLength puts the length of dst[start:] in front of it.
func withLength(dst []byte, start int) []byte {
	var buffer [10]byte
	return slices.Insert(dst, start, protowire.AppendVarint(buffer[:0], uint64(len(dst)-start))...)
}

func (f *field) appendList(dst, json []byte) (_ []byte, err error) {
	if json[0] != '[' {
		return dst, jsontext.Mismatch("an array", json)
	}
	appendElement, packed := f.appendTagged, f.descriptor.IsPacked() && string(json) != "[]"
	if packed {
		appendElement, dst = f.appendValue, protowire.AppendTag(dst, f.descriptor.Number(), protowire.BytesType)
	}
	start, count := len(dst), 0
	for element := range jsontext.Elements(json) {
		if dst, err = appendElement(dst, element); err != nil {
			return dst, jsontext.InElement(count, err)
		}
		count++
	}
	if packed {
		dst = withLength(dst, start)
	}
	return dst, nil
}

func (f *field) appendMap(dst, json []byte) (_ []byte, err error) {
	if json[0] != '{' {
		return dst, jsontext.Mismatch("an object", json)
	}
	key, value := &f.message.fields[0], &f.message.fields[1]
	for name, member := range jsontext.Members(json) {
		keyJSON := jsontext.Quote(name)
		if key.kind == protoreflect.BoolKind && name != "" {
			keyJSON = name
		}
		dst = protowire.AppendTag(dst, f.descriptor.Number(), protowire.BytesType)
		start := len(dst)
		if dst, err = key.appendTagged(dst, []byte(keyJSON)); err == nil {
			dst, err = value.appendTagged(dst, member)
		}
		if err != nil {
			return dst, jsontext.InField(name, err)
		}
		dst = withLength(dst, start)
	}
	return dst, nil
}
