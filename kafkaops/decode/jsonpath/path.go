// Package jsonpath runs RFC 9535 queries on JSON text, without decoding it,
// so that digits and member order stay as they were written.
//
// theory/jsonpath checks the syntax. It is not used to evaluate, because it
// needs a map for each message and compares numbers as float64.
package jsonpath

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	rfc9535 "github.com/theory/jsonpath"
	"github.com/tidwall/gjson"
)

// Path is a compiled query. It is safe for concurrent use.
type Path struct {
	text     string
	query    query
	singular bool
}

// SyntaxError says why and where a path is not valid.
type SyntaxError struct {
	Path   string
	Offset int // in bytes
	Reason string
}

func (e *SyntaxError) Error() string {
	column := utf8.RuneCountInString(e.Path[:e.Offset]) + 1
	return fmt.Sprintf("bad JSONPath %q at column %d: %s", e.Path, column, e.Reason)
}

// Compile parses a query, ignoring spaces around it. Its error is a *SyntaxError.
func Compile(text string) (*Path, error) {
	text = strings.TrimSpace(text)
	if err := check(text); err != nil {
		return nil, err
	}
	compiled := (&reader{rest: text}).query()
	return &Path{text: text, query: compiled, singular: compiled.singular()}, nil
}

func check(text string) error {
	if !strings.HasPrefix(text, "$") {
		return &SyntaxError{Path: text, Reason: "expected $, as in $.order.id"}
	}
	_, err := rfc9535.Parse(text)
	if err == nil {
		return nil
	}
	reason, offset := strings.TrimPrefix(err.Error(), "jsonpath: "), len(text)
	const marker = " at position "
	if at := strings.LastIndex(reason, marker); at >= 0 {
		position, _ := strconv.Atoi(reason[at+len(marker):])
		reason, offset = reason[:at], min(max(position-1, 0), len(text))
	}
	reason = strings.Replace(reason, "unexpected eof", "unexpected end", 1)
	if strings.HasPrefix(text[offset:], "-") && !strings.Contains(text, "[") {
		reason = "a name with a dash needs brackets, as in $['user-id']"
	}
	return &SyntaxError{Path: text, Offset: offset, Reason: reason}
}

func (p *Path) String() string { return p.text }

// Singular reports whether the path can select at most one node.
func (p *Path) Singular() bool { return p.singular }

// Names returns, in order, the member names that lie on the way to every node
// that the path selects. Names in unions and filters are not among them.
func (p *Path) Names() []string {
	var names []string
	for _, segment := range p.query.segments {
		if name, ok := segment.onlyName(); ok {
			names = append(names, name)
		}
	}
	return names
}

// Within returns the one top-level member that the path looks at, if there is such.
func (p *Path) Within() (name string, one bool) {
	if !p.singular || len(p.query.segments) == 0 {
		return "", false
	}
	return p.query.segments[0].onlyName()
}

// Select yields each selected node, as a slice of json, which must be valid.
func (p *Path) Select(json []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { p.each(json, yield) }
}

func (p *Path) each(json []byte, yield func([]byte) bool) {
	root := parse(json)
	if !p.singular {
		walk(p.query.segments, root, root, func(found node) bool { return yield(slice(json, found)) })
	} else if found := p.query.lookUp(root); found.Exists() {
		yield(slice(json, found))
	}
}

// First returns the first selected node, or nil.
func (p *Path) First(json []byte) (first []byte) {
	p.each(json, func(found []byte) bool {
		first = found
		return false
	})
	return first
}

// ReplaceAll returns a copy of json in which every node that a path selects is
// replaced, or json itself and false when there is none. Each path sees the
// original. A name that an object repeats is replaced each time, so that masking
// leaves no copy behind.
func ReplaceAll(paths []*Path, json, with []byte) ([]byte, bool) {
	type span struct{ start, end int }
	var spans []span
	root := parse(json)
	for _, p := range paths {
		walk(p.query.segments, root, root, func(found node) bool {
			spans = append(spans, span{found.Index, found.Index + len(found.Raw)})
			return true
		})
	}
	if len(spans) == 0 {
		return json, false
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	replaced, copied := make([]byte, 0, len(json)+len(with)), 0
	for _, s := range spans {
		if s.start >= copied { // otherwise it lies inside a node already replaced
			replaced = append(append(replaced, json[copied:s.start]...), with...)
			copied = s.end
		}
	}
	return append(replaced, json[copied:]...), true
}

// Child is the path of a member of the object at parent.
func Child(parent, name string) string {
	if isShorthand(name) {
		return parent + "." + name
	}
	path := []byte(parent + "['")
	for _, r := range name {
		switch {
		case r == '\'' || r == '\\':
			path = append(path, '\\', byte(r))
		case r <= 0xffff && !unicode.IsPrint(r):
			path = fmt.Appendf(path, `\u%04x`, r)
		default:
			path = utf8.AppendRune(path, r)
		}
	}
	return string(path) + "']"
}

func isShorthand(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

// parse views json as a node, without copying it.
func parse(json []byte) node {
	text := unsafe.String(unsafe.SliceData(json), len(json))
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return gjson.Parse(text)
}

func slice(json []byte, n node) []byte {
	end := n.Index + len(n.Raw)
	return json[n.Index:end:end]
}
