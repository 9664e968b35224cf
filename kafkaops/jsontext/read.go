package jsontext

import (
	"bytes"
	"iter"
	"unicode/utf8"
)

// Everything in this file is given JSON that a Scanner has accepted.

// AppendCompact appends json without the space between its tokens.
func AppendCompact(dst, json []byte) []byte {
	start := 0
	for at := 0; at < len(json); {
		switch c := json[at]; {
		case c == '"':
			at = stringEnd(json, plainRun(json, at+1))
		case c <= ' ':
			dst = append(dst, json[start:at]...)
			at = spaceEnd(json, at)
			start = at
		default:
			at++
		}
	}
	return append(dst, json[start:]...)
}

// Unquote returns the text of a JSON string. It uses scratch only when there
// are escapes.
func Unquote(scratch *[]byte, quoted []byte) []byte {
	rest := quoted[1 : len(quoted)-1]
	slash := bytes.IndexByte(rest, '\\')
	if slash < 0 {
		return rest
	}
	text := (*scratch)[:0]
	for ; slash >= 0; slash = bytes.IndexByte(rest, '\\') {
		r, size := Unescape(rest[slash:])
		text = utf8.AppendRune(append(text, rest[:slash]...), r)
		rest = rest[slash+size:]
	}
	text = append(text, rest...)
	*scratch = text
	return text
}

// Text returns the text of a JSON string, and false for any other value.
func Text(json []byte) (string, bool) {
	if json[0] != '"' {
		return "", false
	}
	var scratch []byte
	return string(Unquote(&scratch, json)), true
}

// IsNumber reports whether text, which may be anything, is a JSON number.
func IsNumber(text []byte) bool { return len(text) > 0 && numberEnd(text, 0) == len(text) }

// Members yields the names and values of a compact object, in order.
func Members(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for at := 1; at < len(object)-1; {
			colon := valueEnd(object, at)
			end := valueEnd(object, colon+1)
			if name, _ := Text(object[at:colon]); !yield(name, object[colon+1:end]) {
				return
			}
			at = end + 1
		}
	}
}

// Elements yields the elements of a compact array.
func Elements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := 1; at < len(array)-1; {
			end := valueEnd(array, at)
			if !yield(array[at:end]) {
				return
			}
			at = end + 1
		}
	}
}

// Nodes yields each part of a value with its path: a container that is not empty
// as its opening bracket alone. member and element extend a path by one step.
func Nodes(json []byte, root string, member func(path, name string) string, element func(path string) string) iter.Seq2[string, []byte] {
	type level struct {
		path  string // an object's own, or that of an array's elements
		array bool
	}
	return func(yield func(string, []byte) bool) {
		path, wantName := root, false
		var open []level
		for at := spaceEnd(json, 0); at < len(json); at = spaceEnd(json, at) {
			switch c := json[at]; {
			case c == ':':
				at++
			case c == ',':
				inner := open[len(open)-1]
				path, wantName = inner.path, !inner.array
				at++
			case c == '}' || c == ']':
				open = open[:len(open)-1]
				at++
			case (c == '{' || c == '[') && json[spaceEnd(json, at+1)] != c+2:
				if !yield(path, json[at:at+1]) {
					return
				}
				if wantName = c == '{'; !wantName {
					path = element(path)
				}
				open = append(open, level{path, c == '['})
				at++
			default:
				token := json[at:valueEnd(json, at)]
				at += len(token)
				if wantName {
					name, _ := Text(token)
					path, wantName = member(path, name), false
				} else if !yield(path, token) {
					return
				}
			}
		}
	}
}
