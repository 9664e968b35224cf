package filter

import (
	"bytes"
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
)

// This file says what the stored bytes of a match must hold. Asking for too
// little only costs time; asking for too much would lose a match.

const (
	// Past this many searches of a batch, reading its records is no slower.
	maxAlternatives = 8
	// Shorter numbers turn up by chance in any batch.
	minDigits = 3
)

func (all allOf) needs() evidence {
	var parts []evidence
	for _, p := range all {
		parts = append(parts, p.needs())
	}
	return needAll(parts...)
}

func (options anyOf) needs() evidence {
	var parts []evidence
	for _, p := range options {
		parts = append(parts, p.needs())
	}
	return needAny(parts...)
}

func (negation) needs() evidence { return nil }

func (text grep) needs() evidence { return needJSONText(text) }

func (c *comparison) needs() evidence {
	var options []evidence
	for _, constant := range c.right.constants {
		switch {
		case c.relation == equalTo:
			options = append(options, c.left.needsToEqual(constant))
		case c.relation == containing && constant.kind == kindString:
			options = append(options, c.left.needsToContain(constant.text))
		default:
			options = append(options, nil)
		}
	}
	return needAll(needAny(options...), c.left.needs(), c.right.needs())
}

func (p *patternMatch) needs() evidence {
	prefix, _ := p.pattern.LiteralPrefix()
	return needAll(p.needsToContain([]byte(prefix)), p.operand.needs())
}

// needs is what the operand requires to have a value at all.
func (o *operand) needs() evidence {
	switch o.source {
	case fromHeader:
		return needBytes([]byte(o.header))
	case fromPath:
		var names []evidence
		for _, name := range slices.Backward(o.path.Names()) {
			names = append(names, needJSONText([]byte(name)))
		}
		return needAll(names...)
	}
	return nil
}

func (o *operand) needsToEqual(constant value) evidence {
	switch {
	case o.isNumeric() || constant.kind == kindNull:
		return nil
	case o.source == fromType && !decode.LiteralType(string(constant.text)):
		return nil
	case constant.kind == kindNumber:
		number, _ := jsonpath.ParseNumber(string(constant.text))
		if digits := number.Digits(); len(digits) >= minDigits {
			return numeral(digits)
		}
		return nil
	case o.source == fromType:
		return needJSONText(constant.text)
	}
	return o.needsToContain(constant.text)
}

func (o *operand) needsToContain(text []byte) evidence {
	switch o.source {
	case fromKey, fromHeader:
		return needBytes(text)
	case fromPath:
		return needJSONText(text)
	}
	return nil // part of a type may be part of a made-up name
}

func needBytes(text []byte) evidence {
	if len(text) == 0 {
		return nil
	}
	return verbatim(text)
}

// needJSONText asks for the longest stretch of text that has no JSON
// punctuation, since the stored value may have spaces around that.
func needJSONText(text []byte) evidence {
	var longest []byte
	for stretch := range bytes.FieldsFuncSeq(text, func(r rune) bool { return bytes.ContainsRune([]byte("{}[],:"), r) }) {
		if len(stretch) > len(longest) {
			longest = stretch
		}
	}
	if longest == nil {
		return nil
	}
	return escapable(longest)
}

func needAll(parts ...evidence) evidence {
	if parts = slices.DeleteFunc(parts, func(e evidence) bool { return e == nil }); len(parts) == 0 {
		return nil
	}
	return allFound(parts)
}

func needAny(parts ...evidence) evidence {
	if len(parts) == 0 || len(parts) > maxAlternatives || slices.ContainsFunc(parts, func(e evidence) bool { return e == nil }) {
		return nil
	}
	return anyFound(parts)
}
