package jsonschema

import (
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A schema that reaches itself by $ref without stepping into the value would
// overflow the validator's stack, which no program can recover from.

type object = map[string]any

// loopFinder errs on the side of finding a loop: it takes a reference to mean
// every schema that the name could fit.
type loopFinder struct {
	named    map[string][]object // by the last part of a name or $id, or by #anchor
	schemas  []object
	roots    map[uintptr][]object // the documents and $id scopes around each schema
	visiting map[uintptr]bool     // false once a schema is known to be safe
}

func checkLoops(text string, references map[string]string) error {
	f := loopFinder{named: map[string][]object{}, roots: map[uintptr][]object{}, visiting: map[uintptr]bool{}}
	f.addDocument("", text)
	for name, reference := range references {
		f.addDocument(name, reference)
	}
	for _, schema := range f.schemas {
		if f.loops(schema) {
			return errors.New("the schema refers to itself without end")
		}
	}
	return nil
}

func identity(schema object) uintptr { return reflect.ValueOf(schema).Pointer() }

func (f *loopFinder) addDocument(name, text string) {
	var root object
	if json.Unmarshal([]byte(text), &root) == nil {
		f.named[path.Base(name)] = append(f.named[path.Base(name)], root)
		f.add(root, []object{root})
	}
}

func (f *loopFinder) add(value any, roots []object) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			f.add(element, roots)
		}
	case object:
		for _, keyword := range []string{"$id", "$anchor", "$dynamicAnchor"} {
			name, ok := value[keyword].(string)
			if !ok {
				continue
			}
			if keyword != "$id" {
				name = "#" + name
			} else if !strings.HasPrefix(name, "#") {
				name, roots = path.Base(strings.TrimSuffix(name, "#")), append(slices.Clip(roots), value)
			}
			f.named[name] = append(f.named[name], value)
		}
		f.schemas, f.roots[identity(value)] = append(f.schemas, value), roots
		for _, member := range value {
			f.add(member, roots)
		}
	}
}

// loops follows the keywords that apply another schema to the same value.
func (f *loopFinder) loops(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, f.loops)
	case object:
		if visiting, seen := f.visiting[identity(value)]; seen {
			return visiting
		}
		f.visiting[identity(value)] = true
		next := append(f.targets(value, "$ref"), f.targets(value, "$dynamicRef")...)
		for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"} {
			next = append(next, value[keyword])
		}
		for _, keyword := range []string{"dependencies", "dependentSchemas"} {
			byProperty, _ := value[keyword].(object)
			next = slices.AppendSeq(next, maps.Values(byProperty))
		}
		found := f.loops(next)
		f.visiting[identity(value)] = found
		return found
	}
	return false
}

func (f *loopFinder) targets(schema object, keyword string) (targets []any) {
	text, _ := schema[keyword].(string)
	address, err := url.Parse(text)
	if text == "" || err != nil {
		return nil
	}
	document, _, _ := strings.Cut(text, "#")
	starts, pointer := f.roots[identity(schema)], address.Fragment
	if pointer != "" && pointer[0] != '/' {
		starts, pointer = f.named["#"+pointer], ""
	} else if document != "" {
		starts = f.named[path.Base(document)]
	}
	for _, start := range starts {
		targets = append(targets, follow(start, pointer))
	}
	return targets
}

// follow returns what a JSON Pointer leads to, or nil.
func follow(value any, pointer string) any {
	for _, step := range strings.Split(pointer, "/")[1:] {
		members, _ := value.(object)
		elements, _ := value.([]any)
		value = members[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(elements) {
			value = elements[index]
		}
	}
	return value
}
