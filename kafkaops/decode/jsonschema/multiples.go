package jsonschema

import (
	"math/big"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
)

// The validator divides in floating point, and so finds that 19.99 is no
// multiple of 0.01. Each multipleOf is therefore made to apply only to a list
// of numbers, which is filled for each message with those that really fail it.

type multiple struct {
	of        *big.Rat
	offenders *jsonschema.Schema
}

func (s *Schema) guardMultiple(schema *jsonschema.Schema) {
	if of := schema.MultipleOf; of != nil && *of > 0 {
		guard := &jsonschema.Schema{If: &jsonschema.Schema{}, Then: &jsonschema.Schema{MultipleOf: of}}
		schema.MultipleOf, schema.AllOf = nil, append(schema.AllOf, guard)
		s.multiples = append(s.multiples, multiple{asWritten(*of), guard.If})
	}
}

func (m multiple) findOffenders(numbers []float64) {
	m.offenders.Enum = []any{}
	for _, number := range numbers {
		if exact := asWritten(number); !exact.Quo(exact, m.of).IsInt() {
			m.offenders.Enum = append(m.offenders.Enum, number)
		}
	}
}

func asWritten(number float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(number, 'g', -1, 64))
	return exact
}
