package avro

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// Encoder returns a function that appends compact canonical JSON in Avro's
// binary encoding. name, if not empty, picks a branch of a top-level union.
func (s *Schema) Encoder(name string) (func(dst, json []byte) ([]byte, error), error) {
	root, prefix := s.root, []byte(nil)
	if name != "" {
		index := slices.IndexFunc(s.plans, func(p *Plan) bool { return strings.HasSuffix("."+p.Name(), "."+name) })
		if index < 0 {
			return nil, fmt.Errorf("the schema has no top-level record %q", name)
		}
		if root = s.plans[index].root; s.root.kind == kindUnion {
			prefix = binary.AppendVarint(nil, int64(index))
		}
	}
	return func(dst, json []byte) ([]byte, error) {
		if s.root.kind == kindBytes {
			data, err := root.logical.parseBinary(json, 0)
			return append(dst, data...), err
		}
		w := writer{budget: freeValues + valuesPerByte*len(json)}
		return w.value(append(dst, prefix...), root, json)
	}, nil
}

// writer has a budget because nested unions are settled by trial.
type writer struct{ budget int }

func (w *writer) value(dst []byte, n *node, json []byte) ([]byte, error) {
	if w.budget--; w.budget < 0 {
		return dst, errors.New("too many union branches could hold this value")
	}
	switch n.kind {
	case kindUnion:
		return w.union(dst, n, json)
	case kindRecord:
		return w.record(dst, n, json)
	case kindArray:
		return w.array(dst, n, json)
	case kindMap:
		return w.entries(dst, n, json)
	}
	return appendScalar(dst, n, json)
}

func appendScalar(dst []byte, n *node, json []byte) ([]byte, error) {
	switch n.kind {
	case kindBoolean:
		value, err := jsontext.ParseBool(json)
		if value {
			return append(dst, 1), err
		}
		return append(dst, 0), err
	case kindInt, kindLong:
		value, err := parseInteger(n, json)
		return binary.AppendVarint(dst, value), err
	case kindFloat:
		value, err := jsontext.ParseFloat(json, 32)
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(value))), err
	case kindDouble:
		value, err := jsontext.ParseFloat(json, 64)
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(value)), err
	case kindString:
		text, err := jsontext.ParseString(json)
		return appendSized(dst, text), err
	case kindBytes:
		data, err := n.logical.parseBinary(json, 0)
		return appendSized(dst, string(data)), err
	case kindFixed:
		data, err := n.logical.parseBinary(json, n.size)
		if err == nil && len(data) != n.size {
			err = jsontext.Mismatch(fmt.Sprintf("%d bytes", n.size), json)
		}
		return append(dst, data...), err
	case kindEnum:
		text, _ := jsontext.Text(json)
		if index := slices.Index(n.symbols, jsontext.Quote(text)); index >= 0 {
			return binary.AppendVarint(dst, int64(index)), nil
		}
		return dst, jsontext.Mismatch("one of "+strings.Join(n.symbols, ", "), json)
	}
	if json[0] != 'n' {
		return dst, jsontext.Mismatch("null", json)
	}
	return dst, nil
}

func parseInteger(n *node, json []byte) (int64, error) {
	switch {
	case n.logical.form != formPlain && json[0] == '"':
		return n.logical.parseTemporal(json)
	case n.kind == kindInt:
		return jsontext.ParseInt(json, 32)
	}
	return jsontext.ParseInt(json, 64)
}

func appendSized(dst []byte, data string) []byte {
	return append(binary.AppendVarint(dst, int64(len(data))), data...)
}

// union picks the first branch that reads back as the same JSON, so that a
// large integer does not land in a double, or else the first that fits.
func (w *writer) union(dst []byte, n *node, json []byte) ([]byte, error) {
	var fitting [][]byte
	var firstErr error
	for index, branch := range n.branches {
		if (branch.kind == kindNull) != (json[0] == 'n') {
			continue
		}
		wire, err := w.value(binary.AppendVarint(nil, int64(index)), branch, json)
		if err == nil {
			fitting = append(fitting, wire)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if len(fitting) == 0 {
		return dst, cmp.Or(firstErr, jsontext.Mismatch("a value of one of the union's types", json))
	}
	if len(fitting) > 1 {
		for _, wire := range fitting {
			r := newReader(nil, wire)
			if r.value(n); bytes.Equal(r.JSON, json) {
				return append(dst, wire...), nil
			}
		}
	}
	return append(dst, fitting[0]...), nil
}

func (w *writer) record(dst []byte, n *node, json []byte) (_ []byte, err error) {
	if json[0] != '{' {
		return dst, jsontext.Mismatch("an object for "+n.name, json)
	}
	given := make([][]byte, len(n.fields))
	for name, member := range jsontext.Members(json) {
		index := slices.IndexFunc(n.fields, func(f field) bool { return f.name == name })
		if index < 0 {
			return dst, fmt.Errorf("%s has no field %q", n.name, name)
		}
		if given[index] != nil {
			return dst, fmt.Errorf("field %q is given twice", name)
		}
		given[index] = member
	}
	for i, f := range n.fields {
		if given[i] != nil {
			dst, err = w.value(dst, f.node, given[i])
		} else {
			dst, err = w.missing(dst, f)
		}
		if err != nil {
			return dst, jsontext.InField(f.name, err)
		}
	}
	return dst, nil
}

func (w *writer) missing(dst []byte, f field) ([]byte, error) {
	if f.encodedDefault != nil {
		wire, err := f.encodedDefault()
		return append(dst, wire...), err
	}
	dst, err := w.value(dst, f.node, []byte("null"))
	if err != nil {
		return dst, errors.New("missing, and the schema has no default")
	}
	return dst, nil
}

func (w *writer) array(dst []byte, n *node, json []byte) (_ []byte, err error) {
	if json[0] != '[' {
		return dst, jsontext.Mismatch("an array", json)
	}
	start, count := len(dst), 0
	for element := range jsontext.Elements(json) {
		if dst, err = w.value(dst, n.items, element); err != nil {
			return dst, jsontext.InElement(count, err)
		}
		count++
	}
	return closeBlock(dst, start, count), nil
}

func (w *writer) entries(dst []byte, n *node, json []byte) (_ []byte, err error) {
	if json[0] != '{' {
		return dst, jsontext.Mismatch("an object", json)
	}
	start, count := len(dst), 0
	for name, member := range jsontext.Members(json) {
		if dst, err = w.value(appendSized(dst, name), n.items, member); err != nil {
			return dst, jsontext.InField(name, err)
		}
		count++
	}
	return closeBlock(dst, start, count), nil
}

func closeBlock(dst []byte, start, count int) []byte {
	if count > 0 {
		dst = slices.Insert(dst, start, binary.AppendVarint(nil, int64(count))...)
	}
	return append(dst, 0)
}
