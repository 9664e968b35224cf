package filter

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// OperandWords lists what a prompt can offer where a condition starts, beside
// the topic's own paths. "header." wants a name after it.
func OperandWords() []string {
	return []string{"type", "key", "header.", "partition", "offset", "timestamp", "size"}
}

// OperatorWords lists what a prompt can offer after an operand.
func OperatorWords() []string {
	return []string{"==", "!=", "<", "<=", ">", ">=", "=~", "contains", "in", "and", "or", "not"}
}

// FieldEquals writes the condition that a field has the given raw JSON value.
// For an object or an array, it only asks that the field be there.
func FieldEquals(path string, raw []byte) string {
	if len(raw) == 0 {
		return path
	}
	switch field := jsonValue(raw); field.kind {
	case kindObject, kindArray:
		return path
	case kindString:
		return path + " == " + Quote(string(field.text))
	}
	return path + " == " + string(raw)
}

// Header writes the operand for a header.
func Header(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}) {
		return "header[" + Quote(name) + "]"
	}
	return "header." + name
}

// Quote writes any bytes as a string of the expression language, in printable characters.
func Quote(text string) string {
	quoted := []byte{'"'}
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case r == utf8.RuneError && size == 1:
			quoted = fmt.Appendf(quoted, `\x%02x`, text[0])
		case unicode.IsPrint(r):
			quoted = append(quoted, text[:size]...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				quoted = fmt.Appendf(quoted, `\u%04x`, unit)
			}
		}
		text = text[size:]
	}
	return string(quoted) + `"`
}
