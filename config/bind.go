package config

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// binder fills settings from a YAML tree. The library's own decoder would read
// the password 0123 as the number 83, and quotes values in its errors.
type binder struct{ anchors map[string]ast.Node }

func (b binder) bind(node ast.Node, into reflect.Value, name string) error {
	node, err := b.follow(node)
	if err != nil || node.Type() == ast.NullType {
		return err
	}
	text, isScalar := scalarText(node)
	switch target := into.Addr().Interface().(type) {
	case *Secret:
		return b.bindSecret(node, target, name)
	case *List:
		return b.bindList(node, target, name)
	case *TLS:
		if isScalar { // tls: true
			into = into.FieldByName("Enabled")
		}
	}
	switch into.Kind() {
	case reflect.Struct, reflect.Map:
		return b.bindMapping(node, into, name)
	case reflect.Bool:
		value, ok := parseBool(text)
		if !ok {
			return errorAt(node, "%s must be true or false", name)
		}
		into.SetBool(value)
	case reflect.Int:
		value, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return errorAt(node, "%s must be a whole number", name)
		}
		into.SetInt(value)
	default:
		if !isScalar {
			return errorAt(node, "%s must be one piece of text; put quotes around it", name)
		}
		into.SetString(text)
	}
	return nil
}

// follow resolves anchors and aliases.
func (b binder) follow(node ast.Node) (ast.Node, error) {
	switch n := node.(type) {
	case *ast.AnchorNode:
		if n.Value.Type() == ast.NullType {
			return nil, errorAt(n, "put quotes around a value that starts with &")
		}
		b.anchors[n.Name.GetToken().Value] = n.Value
		return n.Value, nil
	case *ast.AliasNode:
		if target, ok := b.anchors[n.Value.GetToken().Value]; ok {
			return target, nil
		}
		return nil, errorAt(n, "no such anchor; put quotes around a value that starts with *")
	case *ast.TagNode:
		return nil, errorAt(n, "put quotes around a value that starts with !")
	}
	return node, nil
}

func scalarText(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.LiteralNode:
		return strings.TrimSuffix(n.Value.Value, "\n"), true
	case ast.ScalarNode:
		return n.GetToken().Value, true
	}
	return "", false
}

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

func (b binder) bindSecret(node ast.Node, secret *Secret, name string) error {
	if text, ok := scalarText(node); ok {
		*secret = Secret{Value: text}
		return nil
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok || len(mapping.Values) != 1 || b.bindMapping(node, reflect.ValueOf(secret).Elem(), name) != nil {
		return errorAt(node, "%s takes one of env, file, command and value, or the secret itself in quotes", name)
	}
	return nil
}

func (b binder) bindList(node ast.Node, list *List, name string) error {
	items := []ast.Node{node}
	if sequence, ok := node.(*ast.SequenceNode); ok {
		items = sequence.Values
	}
	for _, item := range items {
		var text string
		if err := b.bind(item, reflect.ValueOf(&text).Elem(), "each item of "+name); err != nil {
			return err
		}
		*list = append(*list, text)
	}
	return nil
}

func (b binder) bindMapping(node ast.Node, into reflect.Value, name string) error {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return errorAt(node, "%s must hold `key: value` lines", name)
	}
	for _, entry := range mapping.Values {
		key, _ := scalarText(entry.Key)
		if entry.Key.IsMergeKey() {
			return errorAt(entry.Key, "merge keys (<<) are not supported; an alias can stand for a whole section")
		}
		if into.Kind() == reflect.Map {
			if err := b.bindEntry(entry.Value, into, key); err != nil {
				return err
			}
			continue
		}
		fields := fieldsByKey(into)
		field, known := fields[key]
		if !known {
			return errorAt(entry.Key, "unknown key %q in %s, which takes %s", keyOnly(key), name,
				strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		if err := b.bind(entry.Value, field, key); err != nil {
			return err
		}
	}
	return nil
}

func (b binder) bindEntry(node ast.Node, into reflect.Value, key string) error {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	value := reflect.New(into.Type().Elem()).Elem()
	err := b.bind(node, value, key)
	into.SetMapIndex(reflect.ValueOf(key), value)
	return err
}

// keyOnly drops the value from a key like password:hunter2, which lacks a space.
func keyOnly(key string) string {
	if end := strings.IndexAny(key, ":= "); end >= 0 {
		return key[:end+1] + "…"
	}
	return key
}

func fieldsByKey(settings reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range settings.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
			fields[key] = value
		}
	}
	return fields
}
