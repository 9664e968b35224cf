// Package filter compiles the conditions that decide which messages match.
package filter

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// Spec is a filter as the user wrote it. Every condition that is set must hold.
type Spec struct {
	Types   []string // any of these types
	Key     *string  // the exact key
	Headers []string // NAME or NAME=VALUE
	Path    string   // a JSONPath that must select something
	Equals  *string  // what a node that Path selects must be
	Grep    string   // text in the key, the decoded value or a header
	Where   string   // an expression

	// Now is what a time such as "15m" in Where counts back from. Zero means
	// the moment of compiling.
	Now time.Time
}

// SplitTypes splits a list such as "a, b", without blanks or repeats.
func SplitTypes(list string) []string {
	var names []string
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// simpleConditions compiles everything but Where.
func (s Spec) simpleConditions() ([]condition, error) {
	var conditions []condition
	add := func(test predicate, format string, args ...any) {
		conditions = append(conditions, condition{test, fmt.Sprintf(format, args...)})
	}
	if len(s.Types) > 0 {
		add(&comparison{left: operand{source: fromType, asShown: true}, right: textConstants(s.Types...)}, "--types %s", strings.Join(s.Types, ","))
	}
	if s.Key != nil {
		add(&comparison{left: operand{source: fromKey}, right: textConstants(*s.Key)}, "--key %s", *s.Key)
	}
	for _, text := range s.Headers {
		test, err := headerTest(text)
		if err != nil {
			return nil, err
		}
		add(test, "--header %s", text)
	}
	if s.Path != "" {
		path, err := jsonpath.Compile(s.Path)
		if err != nil {
			return nil, pointAt("--path", err)
		}
		if field := (operand{source: fromPath, path: path}); s.Equals == nil {
			add(&existence{field}, "--path %s", path)
		} else {
			add(&comparison{left: field, right: everyReading(*s.Equals)}, "--path %s --equals %s", path, *s.Equals)
		}
	} else if s.Equals != nil {
		return nil, errors.New("--equals needs --path, to say which field to compare")
	}
	if s.Grep != "" {
		add(grepFor(s.Grep), "--grep %s", s.Grep)
	}
	return conditions, nil
}

// grepFor also looks for JSON members without their spaces, as they are pasted from the viewer or a log.
func grepFor(text string) predicate {
	members, hasComma := bytes.CutSuffix(bytes.TrimSpace([]byte(text)), []byte(","))
	var scanner jsontext.Scanner
	if !scanner.Scan(slices.Concat([]byte("{"), members, []byte("}"))) || scanner.Compact() || len(members) == 0 {
		return grep(text)
	}
	compact := jsontext.AppendCompact(nil, members)
	if hasComma {
		compact = append(compact, ',')
	}
	return anyOf{grep(text), grep(compact)}
}

func headerTest(text string) (predicate, error) {
	name, wanted, hasValue := strings.Cut(text, "=")
	if name == "" {
		return nil, fmt.Errorf("--header %q has no name: write NAME or NAME=VALUE", text)
	}
	header := operand{source: fromHeader, header: name}
	if !hasValue {
		return &existence{header}, nil
	}
	return &comparison{left: header, right: textConstants(wanted)}, nil
}

func textConstants(texts ...string) operand {
	var list operand
	for _, text := range texts {
		list.constants = append(list.constants, value{kind: kindString, text: []byte(text)})
	}
	return list
}

// everyReading is the string, and also the number, boolean or null that it spells.
func everyReading(text string) operand {
	list := textConstants(text)
	if literal, ok := bareLiteral(text); ok {
		list.constants = append(list.constants, literal)
	}
	return list
}
