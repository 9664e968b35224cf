package decode

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

type typeSource uint8

const (
	fromRule typeSource = iota
	fromPath
	fromHeader
	fromKey
	fromSchema
)

// typeRule is a parsed Options.TypeFrom.
type typeRule struct {
	source typeSource
	path   *jsonpath.Path
	header string
}

func parseTypeRule(text string) (typeRule, error) {
	text = strings.TrimSpace(text)
	word, header, _ := strings.Cut(text, ":")
	header = strings.TrimSpace(header)
	switch {
	case text == "":
		return typeRule{}, nil
	case strings.EqualFold(text, "key"):
		return typeRule{source: fromKey}, nil
	case strings.EqualFold(text, "schema"):
		return typeRule{source: fromSchema}, nil
	case strings.EqualFold(word, "header") && header != "":
		return typeRule{source: fromHeader, header: header}, nil
	case text[0] == '$':
		path, err := jsonpath.Compile(text)
		if err != nil {
			return typeRule{}, fmt.Errorf("--type-from: %w", err)
		}
		return typeRule{source: fromPath, path: path}, nil
	}
	return typeRule{}, fmt.Errorf("--type-from %q: use a JSONPath such as $.event.name, header:NAME, key or schema", text)
}

// literalFor is false when the record's type would be shown in base64.
func (t typeRule) literalFor(r *record.Record) bool {
	switch t.source {
	case fromKey:
		return utf8.Valid(r.Key)
	case fromHeader:
		value, _ := r.Headers.Last(t.header)
		return utf8.Valid(value)
	}
	return true
}

// need says how much of a binary value's top-level field the type depends on.
func (t typeRule) need(field string) jsontext.Need {
	if t.source == fromPath {
		if names := t.path.Names(); !t.path.Singular() || len(names) == 0 || names[0] == field {
			return jsontext.Build
		}
	}
	switch member, known := jsontext.MemberNamed([]byte(field)); {
	case t.source != fromRule || !known || member > jsontext.Change:
		return jsontext.Skip
	case member == jsontext.Change:
		return jsontext.Mention
	}
	return jsontext.Build
}

// LiteralType reports whether a message of this type must spell the name
// somewhere. It is false for the names that the rule makes up.
func LiteralType(name string) bool {
	for _, code := range []byte(operationCodes) {
		if name == operationName(code) {
			return false
		}
	}
	return name != Unknown && name != Tombstone && name != maskText
}
