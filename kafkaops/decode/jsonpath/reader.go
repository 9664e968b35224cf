package jsonpath

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// reader builds a query from text whose syntax has been checked. The checker's
// own tree will not do: it has rounded the numbers and hides its comparisons.
type reader struct{ rest string }

// take consumes the token if it comes next, after any spaces.
func (r *reader) take(token string) (found bool) {
	r.rest, found = strings.CutPrefix(strings.TrimLeft(r.rest, " \t\r\n"), token)
	return found
}

// nextIn reports whether the next token starts with one of the characters.
func (r *reader) nextIn(characters string) bool {
	r.take("")
	return r.rest != "" && strings.IndexByte(characters, r.rest[0]) >= 0
}

func (r *reader) takeWhile(wanted func(byte) bool) string {
	end := 0
	for end < len(r.rest) && wanted(r.rest[end]) {
		end++
	}
	taken := r.rest[:end]
	r.rest = r.rest[end:]
	return taken
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (r *reader) query() query {
	q := query{absolute: r.take("$")}
	r.take("@")
	for r.nextIn(".[") {
		s := segment{descendant: r.take("..")}
		r.take(".")
		switch {
		case r.take("["):
			for more := true; more; more = r.take(",") {
				s.selectors = append(s.selectors, r.selector())
			}
			r.take("]")
		case r.take("*"):
			s.selectors = []selector{{kind: byWildcard}}
		default:
			s.selectors = []selector{named(r.takeWhile(isNameByte))}
		}
		q.segments = append(q.segments, s)
	}
	return q
}

func named(name string) selector {
	return selector{kind: byName, name: name, escapedName: gjson.Escape(name)}
}

func (r *reader) selector() selector {
	switch {
	case r.take("*"):
		return selector{kind: byWildcard}
	case r.take("?"):
		return selector{kind: byFilter, filter: r.anyOf()}
	case r.nextIn(`'"`):
		return named(r.quoted().Str)
	}
	start := r.integer()
	if start != nil && !r.nextIn(":") {
		return selector{kind: byIndex, index: *start}
	}
	r.take(":")
	slice := selector{kind: bySlice, start: start, end: r.integer(), step: 1}
	r.take(":")
	if step := r.integer(); step != nil {
		slice.step = *step
	}
	return slice
}

func (r *reader) integer() *int {
	if !r.nextIn("-0123456789") {
		return nil
	}
	value, _ := strconv.Atoi(r.takeWhile(func(c byte) bool { return c == '-' || isDigit(c) }))
	return &value
}

// quoted reads a string in either kind of quotes, by respelling it as JSON.
func (r *reader) quoted() node {
	json, end := []byte{'"'}, 1
	for ; end < len(r.rest) && r.rest[end] != r.rest[0]; end++ {
		switch c := r.rest[end]; {
		case c == '"':
			json = append(json, '\\', c)
		case c == '\\' && end+1 < len(r.rest):
			if end++; r.rest[end] != '\'' {
				json = append(json, c)
			}
			json = append(json, r.rest[end])
		default:
			json = append(json, c)
		}
	}
	r.rest = r.rest[min(end+1, len(r.rest)):]
	return gjson.Parse(string(json) + `"`)
}
