package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// List is a list of strings. In a profile, one item may stand without brackets.
type List []string

// decode fills the file from its text. Errors give a line but never quote a
// value, which might be a secret.
func (f *File) decode(text string) error {
	parsed, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return syntaxError(err)
	}
	anchors := map[string]ast.Node{}
	documents := slices.DeleteFunc(parsed.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil })
	if len(documents) == 0 {
		return nil
	}
	if len(documents) > 1 {
		return errorAt(documents[1].Body, "a second YAML document starts here; remove the --- above it")
	}
	f.Version = 0
	err = binder{anchors}.bind(documents[0].Body, reflect.ValueOf(f).Elem(), "the file")
	switch {
	case f.Version > fileVersion:
		return fmt.Errorf("the file has version %d, and this ktrawl reads version %d: upgrade ktrawl", f.Version, fileVersion)
	case err != nil:
		return err
	case f.Version != fileVersion:
		return fmt.Errorf("add the line `version: %d`", fileVersion)
	}
	f.comments = yaml.CommentMap{}
	var discard struct{}
	return syntaxError(yaml.UnmarshalWithOptions([]byte(text), &discard, yaml.CommentToMap(f.comments)))
}

// encode keeps the comments that the file had, and refuses to return text that
// would not read back as the same profiles.
func (f *File) encode() ([]byte, error) {
	for _, comments := range []yaml.CommentMap{f.comments, {}} {
		data, err := yaml.MarshalWithOptions(f, append(yamlStyle(), yaml.WithComment(comments))...)
		var again File
		if err == nil && again.decode(string(data)) == nil && again.Default == f.Default &&
			(len(again.Profiles)+len(f.Profiles) == 0 || reflect.DeepEqual(again.Profiles, f.Profiles)) {
			return data, nil
		}
	}
	return nil, errors.New("a setting has characters that cannot be written as YAML")
}

// YAML returns the profile as it would stand in the file, secrets included.
func (p Profile) YAML() ([]byte, error) {
	return yaml.MarshalWithOptions(p, yamlStyle()...)
}

func yamlStyle() []yaml.EncodeOption {
	return []yaml.EncodeOption{yaml.IndentSequence(true), yaml.CustomMarshaler(func(text string) ([]byte, error) {
		if strings.HasPrefix(text, "?") { // the library leaves this marker unquoted
			return []byte(strconv.Quote(text)), nil
		}
		return yaml.Marshal(text)
	})}
}

func syntaxError(err error) error {
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		cause := "check the indentation, and put quotes around a value with special characters"
		if strings.Contains(located.GetMessage(), "already defined") {
			cause = "this key is given twice"
		}
		return fmt.Errorf("line %d: not valid YAML: %s", located.GetToken().Position.Line, cause)
	}
	return errors.New("not valid YAML")
}

func errorAt(node ast.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.GetToken().Position.Line, fmt.Sprintf(format, args...))
}
