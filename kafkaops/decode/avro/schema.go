// Package avro turns Avro's binary encoding into canonical JSON and back,
// following a plan that is compiled once for each schema.
package avro

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/avro"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindString
	kindBytes
	kindFixed
	kindEnum
	kindArray
	kindMap
	kindUnion
	kindRecord
)

// node is one type in a schema. Recursive types point back at themselves.
type node struct {
	kind     kind
	logical  logical
	name     string // the full name of a named type
	fields   []field
	branches []*node
	items    *node    // of an array or a map
	symbols  []string // quoted
	size     int
}

type field struct {
	name  string
	label string // "name":
	node  *node
	// encodedDefault is nil for a field without a default.
	encodedDefault func() ([]byte, error)
}

// Compile parses a schema, after the schemas that define the names it uses.
func Compile(text string, references []string) (*Schema, error) {
	var cache avro.SchemaCache
	named := definitions{}
	var root *node
	for _, source := range append(slices.Clip(references), text) {
		parsed, err := parse(&cache, source)
		if err != nil {
			return nil, err
		}
		if root, err = named.compile(parsed.Root(), ""); err != nil {
			return nil, err
		}
	}
	return newSchema(root), nil
}

// definitions holds named types by their full names.
type definitions map[string]*node

func (d definitions) compile(source *avro.SchemaNode, namespace string) (n *node, err error) {
	kind, builtIn := kindNamed(source.Type)
	if !builtIn {
		return d.lookUp(source.Type, namespace)
	}
	n = &node{kind: kind, size: source.Size, logical: logicalOf(kind, source)}
	if kind == kindRecord || kind == kindEnum || kind == kindFixed {
		n.name = fullName(source.Name, source.Namespace)
		namespace = n.name[:max(strings.LastIndexByte(n.name, '.'), 0)]
		d[n.name] = n
	}
	switch kind {
	case kindEnum:
		for _, symbol := range source.Symbols {
			n.symbols = append(n.symbols, jsontext.Quote(symbol))
		}
	case kindArray:
		n.items, err = d.compile(source.Items, namespace)
	case kindMap:
		n.items, err = d.compile(source.Values, namespace)
	case kindUnion:
		n.branches = make([]*node, len(source.Branches))
		for i := 0; i < len(n.branches) && err == nil; i++ {
			n.branches[i], err = d.compile(&source.Branches[i], namespace)
		}
	case kindRecord:
		n.fields = make([]field, len(source.Fields))
		for i := 0; i < len(n.fields) && err == nil; i++ {
			n.fields[i], err = d.compileField(&source.Fields[i], namespace)
		}
	}
	return n, err
}

func (d definitions) compileField(source *avro.SchemaField, namespace string) (f field, err error) {
	f = field{name: source.Name, label: jsontext.Quote(source.Name) + ":"}
	if source.HasDefault {
		f.encodedDefault = sync.OnceValues(func() ([]byte, error) {
			schema, err := source.Type.Schema(avro.WithLaxNames(nil))
			if err != nil {
				return nil, err
			}
			return schema.Encode(source.Default)
		})
	}
	f.node, err = d.compile(&source.Type, namespace)
	return f, err
}

func (d definitions) lookUp(name, namespace string) (*node, error) {
	for _, candidate := range []string{fullName(name, namespace), name} {
		if n := d[candidate]; n != nil {
			return n, nil
		}
	}
	return nil, fmt.Errorf("unknown type %q", name)
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func kindNamed(name string) (kind, bool) {
	found, ok := map[string]kind{
		"null": kindNull, "boolean": kindBoolean, "int": kindInt, "long": kindLong, "float": kindFloat,
		"double": kindDouble, "string": kindString, "bytes": kindBytes, "fixed": kindFixed, "enum": kindEnum,
		"array": kindArray, "map": kindMap, "union": kindUnion, "record": kindRecord, "error": kindRecord,
	}[name]
	return found, ok
}
