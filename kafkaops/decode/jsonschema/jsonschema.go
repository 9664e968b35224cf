// Package jsonschema checks JSON against a JSON Schema and the references that
// came with it. It never opens a file or an address that a schema names.
package jsonschema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	draft07   = "http://json-schema.org/draft-07/schema#"
	draft2020 = "https://json-schema.org/draft/2020-12/schema"
	// baseURI gives relative references something to be relative to.
	baseURI = "registry://schemas/"
)

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	resolved *jsonschema.Resolved

	mutex     sync.Mutex // held while multiples are set for one message
	multiples []multiple
}

// Title returns a schema's title, if it has one.
func Title(text string) string {
	var schema struct {
		Title string `json:"title"`
	}
	_ = json.Unmarshal([]byte(text), &schema) // a schema may be just true or false
	return schema.Title
}

// Compile builds a schema. references holds the texts that $ref may name.
func Compile(text string, references map[string]string) (*Schema, error) {
	if err := checkLoops(text, references); err != nil {
		return nil, err
	}
	s := &Schema{}
	root, err := s.parse(text)
	if err != nil {
		return nil, err
	}
	s.resolved, err = root.Resolve(&jsonschema.ResolveOptions{
		BaseURI: baseURI,
		Loader: func(uri *url.URL) (*jsonschema.Schema, error) {
			if name, found := referenceAt(uri.String(), references); found {
				return s.parse(references[name])
			}
			return nil, errors.New("it is not among the schema's references in the registry")
		},
	})
	return s, err
}

// referenceAt finds the longest name that ends the address, since a reference
// is named as it was written, before it was resolved against any $id.
func referenceAt(address string, references map[string]string) (name string, found bool) {
	for candidate := range references {
		tail := path.Clean("/" + candidate)
		if (address == candidate || strings.HasSuffix(address, tail)) && len(candidate) >= len(name) {
			name, found = candidate, true
		}
	}
	return name, found
}

// parse reads each draft as the nearer of the two that the validator knows.
// No draft means draft 7, as it does in Confluent's registry.
func (s *Schema) parse(text string) (*jsonschema.Schema, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return nil, err
	}
	if strings.Contains(schema.Schema, "/draft/20") {
		schema.Schema = draft2020
		walk(reflect.ValueOf(&schema), renameTuple)
	} else {
		schema.Schema = draft07
	}
	walk(reflect.ValueOf(&schema), s.guardMultiple)
	return &schema, nil
}

// renameTuple turns the list of items of 2019-09 into that of 2020-12.
func renameTuple(schema *jsonschema.Schema) {
	if schema.ItemsArray != nil {
		schema.PrefixItems, schema.Items = schema.ItemsArray, schema.AdditionalItems
		schema.ItemsArray, schema.AdditionalItems = nil, nil
	}
}

// walk visits every schema under value, the inner ones first.
func walk(value reflect.Value, visit func(*jsonschema.Schema)) {
	switch value.Kind() {
	case reflect.Slice, reflect.Map:
		for _, element := range value.Seq2() {
			walk(element, visit)
		}
	case reflect.Pointer:
		schema, ok := reflect.TypeAssert[*jsonschema.Schema](value)
		if !ok || schema == nil {
			return
		}
		for field, member := range value.Elem().Fields() {
			if field.IsExported() {
				walk(member, visit)
			}
		}
		visit(schema)
	}
}

// Validate says how a valid JSON value fails the schema, if it does.
func (s *Schema) Validate(text []byte) error {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	var numbers []float64
	value = withFloats(value, &numbers)
	if len(s.multiples) > 0 {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		for _, m := range s.multiples {
			m.findOffenders(numbers)
		}
	}
	if err := s.resolved.Validate(value); err != nil {
		return brief(err)
	}
	return nil
}

// withFloats rounds numbers as the validator rounds those in a schema, and lists them.
func withFloats(value any, numbers *[]float64) any {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			value[name] = withFloats(member, numbers)
		}
	case []any:
		for i, element := range value {
			value[i] = withFloats(element, numbers)
		}
	case json.Number:
		number, _ := value.Float64() // infinite when out of range
		number = max(-math.MaxFloat64, min(number, math.MaxFloat64))
		*numbers = append(*numbers, number)
		return number
	}
	return value
}

// brief keeps the innermost place in the schema, of the many that the validator
// lists, and bounds the text, which quotes the value.
func brief(err error) error {
	const marker, maxLength = "validating ", 300
	text := err.Error()
	for inner := errors.Unwrap(err); inner != nil && strings.HasPrefix(inner.Error(), marker); inner = errors.Unwrap(inner) {
		text = inner.Error()
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, marker), "root: ")
	return fmt.Errorf("%.*s", maxLength, strings.ReplaceAll(text, "\n", " "))
}
