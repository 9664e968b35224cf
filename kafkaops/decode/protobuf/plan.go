package protobuf

import (
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// denseNumbers is how many field numbers are looked up in a slice.
const denseNumbers = 256

// Plan reads and writes one message type.
type Plan struct {
	schema     *Schema
	descriptor protoreflect.MessageDescriptor
	fields     []field // in the schema's order
	dense      []*field
	sparse     map[protowire.Number]*field
	oneofs     int
	nested     []*Plan // with the entries of maps
	declared   []*Plan // without them
	special    special
	mapEntry   bool
}

type field struct {
	descriptor protoreflect.FieldDescriptor
	index      int
	label      string // "name":
	absent     string // the member and its comma when the field is not on the wire
	kind       protoreflect.Kind
	wireType   protowire.Type
	oneof      int // -1 outside a oneof
	repeated   bool
	isMap      bool
	required   bool
	checksUTF8 bool
	message    *Plan
	symbols    map[int32]string // an enum's names, as JSON
}

func (s *Schema) plansOf(messages protoreflect.MessageDescriptors) []*Plan {
	plans := make([]*Plan, messages.Len())
	for i := range plans {
		plans[i] = s.planOf(messages.Get(i))
	}
	return plans
}

func (s *Schema) planOf(message protoreflect.MessageDescriptor) *Plan {
	if known := s.plans[string(message.FullName())]; known != nil {
		return known
	}
	p := &Plan{
		schema: s, descriptor: message, special: specialOf(message), oneofs: message.Oneofs().Len(), mapEntry: message.IsMapEntry(),
		fields: make([]field, message.Fields().Len()), sparse: map[protowire.Number]*field{},
	}
	s.plans[p.Name()] = p
	for i := range p.fields {
		p.fields[i] = s.fieldOf(message.Fields().Get(i))
		number := p.fields[i].descriptor.Number()
		if number >= denseNumbers {
			p.sparse[number] = &p.fields[i]
			continue
		}
		p.dense = append(p.dense, make([]*field, max(0, int(number)+1-len(p.dense)))...)
		p.dense[number] = &p.fields[i]
	}
	p.nested = s.plansOf(message.Messages())
	p.declared = slices.DeleteFunc(slices.Clone(p.nested), func(inner *Plan) bool { return inner.mapEntry })
	return p
}

func (s *Schema) fieldOf(d protoreflect.FieldDescriptor) field {
	f := field{
		descriptor: d, index: d.Index(), label: jsontext.Quote(string(d.Name())) + ":", kind: d.Kind(),
		wireType: wireTypeOf(d.Kind()), oneof: -1, repeated: d.Cardinality() == protoreflect.Repeated,
		isMap: d.IsMap(), required: d.Cardinality() == protoreflect.Required, checksUTF8: d.Syntax() == protoreflect.Proto3,
	}
	if d.Message() != nil {
		f.message = s.planOf(d.Message())
	}
	if enum := d.Enum(); enum != nil {
		f.symbols = map[int32]string{}
		for i := enum.Values().Len() - 1; i >= 0; i-- { // of two aliases, the first wins
			value := enum.Values().Get(i)
			f.symbols[int32(value.Number())] = jsontext.Quote(string(value.Name()))
		}
		if enum.FullName() == "google.protobuf.NullValue" {
			f.symbols[0] = "null"
		}
	}
	if oneof := d.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
		f.oneof = oneof.Index()
	} else {
		f.absent = f.label + f.absentValue() + ","
	}
	return f
}

func (f *field) absentValue() string {
	switch {
	case f.isMap:
		return "{}"
	case f.repeated:
		return "[]"
	case f.descriptor.HasPresence() && !f.descriptor.HasDefault():
		return "null"
	}
	return f.defaultValue()
}

// defaultValue is the JSON of a scalar's default.
func (f *field) defaultValue() string {
	var bits uint64
	switch value := f.descriptor.Default().Interface().(type) {
	case string:
		return jsontext.Quote(value)
	case []byte:
		return string(jsontext.AppendBase64(nil, value))
	case bool:
		bits = protowire.EncodeBool(value)
	case protoreflect.EnumNumber:
		bits = uint64(value)
	case int32:
		bits = f.signedBits(int64(value))
	case int64:
		bits = f.signedBits(value)
	case uint32:
		bits = uint64(value)
	case uint64:
		bits = value
	case float32:
		bits = uint64(math.Float32bits(value))
	case float64:
		bits = math.Float64bits(value)
	}
	return string(f.appendNumber(nil, bits))
}

func wireTypeOf(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		return protowire.Fixed32Type
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		return protowire.Fixed64Type
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	}
	return protowire.VarintType
}

// Name is the message's full name.
func (p *Plan) Name() string { return string(p.descriptor.FullName()) }

// FieldNames lists the message's fields in order, if its JSON is made of them.
func (p *Plan) FieldNames() []string {
	if p.special != notSpecial {
		return nil
	}
	var names []string
	for i := range p.fields {
		names = append(names, string(p.fields[i].descriptor.Name()))
	}
	return names
}

// AppendJSON appends a message as canonical JSON. needs, if not nil, has an
// entry for each of FieldNames. It fails for the same messages whatever is needed.
func (p *Plan) AppendJSON(dst, wire []byte, needs []jsontext.Need) ([]byte, error) {
	return p.read(dst, wire, needs, false)
}

// Validate also checks what decoding lets pass: required fields that are
// missing, and fields and enum numbers that the schema does not have.
func (p *Plan) Validate(wire []byte) error {
	_, err := p.read(nil, wire, nil, true)
	return err
}

func (p *Plan) read(dst, wire []byte, needs []jsontext.Need, strict bool) ([]byte, error) {
	r, _ := p.schema.readers.Get().(*reader)
	if r == nil {
		r = new(reader)
	}
	r.reset(dst, wire, strict)
	r.add().end = len(wire)
	r.message(p, 1, false, needs)
	dst, err := r.JSON, r.Err
	r.JSON, r.wire = nil, nil
	p.schema.readers.Put(r)
	return dst, err
}
