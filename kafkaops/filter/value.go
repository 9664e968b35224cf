package filter

import (
	"bytes"
	"strconv"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindNumber
	kindInteger // a number with no text, such as an offset
	kindString
	kindText // a key, header or type: whatever it is compared with, if it spells one
	kindArray
	kindObject
)

// value is one side of a comparison. The zero value is null.
type value struct {
	kind    kind
	text    []byte // a string's content, or any other JSON as written
	integer int64
}

func integerValue(n int64) value { return value{kind: kindInteger, integer: n} }

func jsonValue(raw []byte) value {
	switch raw[0] {
	case '"':
		return value{kind: kindString, text: jsontext.Unquote(new([]byte), raw)}
	case '{':
		return value{kind: kindObject, text: raw}
	case '[':
		return value{kind: kindArray, text: raw}
	case 't', 'f':
		return value{kind: kindBoolean, text: raw}
	case 'n':
		return value{text: raw}
	}
	return value{kind: kindNumber, text: raw}
}

// bareLiteral reads a number, true, false or null.
func bareLiteral(word string) (value, bool) {
	if _, isNumber := jsonpath.ParseNumber(word); isNumber || word == "true" || word == "false" || word == "null" {
		return jsonValue([]byte(word)), true
	}
	return value{}, false
}

func (v value) isNumber() bool { return v.kind == kindNumber || v.kind == kindInteger }
func (v value) isString() bool { return v.kind == kindString || v.kind == kindText }

func (v value) spelling(spare []byte) []byte {
	if v.kind == kindInteger {
		return strconv.AppendInt(spare, v.integer, 10)
	}
	return v.text
}

type relation uint8

const (
	equalTo relation = iota
	lessThan
	atMost
	greaterThan
	atLeast
	containing
)

func (r relation) between(a, b value) bool {
	switch r {
	case equalTo:
		return equal(a, b)
	case containing:
		return contains(a, b)
	}
	order, ordered := compare(a, b)
	switch r {
	case lessThan:
		return ordered && order < 0
	case atMost:
		return ordered && order <= 0
	case greaterThan:
		return ordered && order > 0
	}
	return ordered && order >= 0
}

func equal(a, b value) bool {
	switch {
	case a.kind == kindNull || b.kind == kindNull:
		return a.kind == b.kind
	case a.isNumber() || b.isNumber():
		order, ordered := compare(a, b)
		return ordered && order == 0
	}
	return (a.kind == b.kind || a.kind == kindText || b.kind == kindText) && bytes.Equal(a.text, b.text)
}

// compare orders two strings or two numbers.
func compare(a, b value) (order int, ordered bool) {
	if a.isString() && b.isString() {
		return bytes.Compare(a.text, b.text), true
	}
	if !a.isNumber() && a.kind != kindText || !b.isNumber() && b.kind != kindText {
		return 0, false
	}
	var spareA, spareB [20]byte
	x, isNumberA := jsonpath.ParseNumber(string(a.spelling(spareA[:0])))
	y, isNumberB := jsonpath.ParseNumber(string(b.spelling(spareB[:0])))
	return x.Compare(y), isNumberA && isNumberB
}

func contains(whole, part value) bool {
	if whole.kind == kindArray {
		for element := range jsontext.Elements(whole.text) {
			if equal(jsonValue(element), part) {
				return true
			}
		}
		return false
	}
	switch {
	case part.kind == kindNull || part.kind == kindInteger:
		return false
	case whole.kind == kindObject:
		return jsonContains(whole.text, part.text)
	}
	return whole.kind != kindNull && bytes.Contains(whole.text, part.text)
}
