package decode

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// schemaless is the part of a transcoder that a format with no schema lacks.
type schemaless struct{}

func (schemaless) Name() string          { return "" }
func (schemaless) FieldNames() []string  { return nil }
func (schemaless) Validate([]byte) error { return nil }

// primitive reads what Kafka's serializers write for a number or a UUID.
type primitive struct {
	schemaless
	name string
	size int
}

func newPrimitive(name string) *primitive {
	sizes := map[string]int{"int16": 2, "int32": 4, "int64": 8, "float": 4, "double": 8, "uuid": 16}
	return &primitive{name: name, size: sizes[name]}
}

func (p *primitive) AppendJSON(dst, wire []byte, _ []jsontext.Need) ([]byte, error) {
	if p.name == "uuid" && len(wire) != p.size {
		if id, ok := jsontext.ParseUUID(string(wire)); ok {
			wire = id // Java's UUIDSerializer writes text
		}
	}
	if len(wire) != p.size {
		return dst, fmt.Errorf("%s takes %d bytes, not %d", p.name, p.size, len(wire))
	}
	switch p.name {
	case "uuid":
		return jsontext.AppendUUID(dst, wire), nil
	case "float":
		return jsontext.AppendFloat(dst, float64(math.Float32frombits(binary.BigEndian.Uint32(wire))), 32), nil
	case "double":
		return jsontext.AppendFloat(dst, math.Float64frombits(binary.BigEndian.Uint64(wire)), 64), nil
	}
	return jsontext.AppendDecimal(dst, wire, 0), nil
}
