package protobuf

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// integer gives the value of an integer, boolean or enum from its bits on the wire.
func (f *field) integer(bits uint64) int64 {
	switch f.kind {
	case protoreflect.BoolKind:
		return int64(min(bits, 1))
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind, protoreflect.EnumKind:
		return int64(int32(bits))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return int64(uint32(bits))
	case protoreflect.Sint32Kind:
		return protowire.DecodeZigZag(bits & math.MaxUint32)
	case protoreflect.Sint64Kind:
		return protowire.DecodeZigZag(bits)
	}
	return int64(bits)
}

func (f *field) signedBits(value int64) uint64 {
	if f.kind == protoreflect.Sint32Kind || f.kind == protoreflect.Sint64Kind {
		return protowire.EncodeZigZag(value)
	}
	return uint64(value)
}

func (f *field) appendNumber(dst []byte, bits uint64) []byte {
	switch f.kind {
	case protoreflect.BoolKind:
		return strconv.AppendBool(dst, bits != 0)
	case protoreflect.FloatKind:
		return jsontext.AppendFloat(dst, float64(math.Float32frombits(uint32(bits))), 32)
	case protoreflect.DoubleKind:
		return jsontext.AppendFloat(dst, math.Float64frombits(bits), 64)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return strconv.AppendUint(dst, bits, 10)
	case protoreflect.EnumKind:
		if symbol, known := f.symbols[int32(bits)]; known {
			return append(dst, symbol...)
		}
	}
	return strconv.AppendInt(dst, f.integer(bits), 10)
}

// parseNumber reverses appendNumber.
func (f *field) parseNumber(json []byte) (uint64, error) {
	switch f.kind {
	case protoreflect.BoolKind:
		value, err := jsontext.ParseBool(json)
		return protowire.EncodeBool(value), err
	case protoreflect.FloatKind:
		value, err := jsontext.ParseFloat(json, 32)
		return uint64(math.Float32bits(float32(value))), err
	case protoreflect.DoubleKind:
		value, err := jsontext.ParseFloat(json, 64)
		return math.Float64bits(value), err
	case protoreflect.EnumKind:
		return f.parseEnum(json)
	}
	// Protobuf's own JSON puts large integers in quotes.
	if text, quoted := jsontext.Text(json); quoted && jsontext.IsNumber([]byte(text)) {
		json = []byte(text)
	}
	bits := 64
	switch f.kind {
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return jsontext.ParseUint(json, 32)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return jsontext.ParseUint(json, 64)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		bits = 32
	}
	value, err := jsontext.ParseInt(json, bits)
	return f.signedBits(value), err
}

func (f *field) parseEnum(json []byte) (uint64, error) {
	enum := f.descriptor.Enum()
	name, _ := jsontext.Text(json)
	if value := enum.Values().ByName(protoreflect.Name(name)); value != nil {
		return uint64(value.Number()), nil
	}
	if number, err := jsontext.ParseInt(json, 32); err == nil || f.symbols[0] == string(json) {
		return uint64(number), nil
	}
	return 0, jsontext.Mismatch("a value of "+string(enum.FullName()), json)
}
