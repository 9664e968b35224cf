package jsonpath

import (
	"strings"

	"github.com/tidwall/gjson"
)

// node is a JSON value with its place in the text. The zero node is nothing.
type node = gjson.Result

type query struct {
	absolute bool // starts at $ rather than @
	segments []segment
}

type segment struct {
	descendant bool
	selectors  []selector
}

type selectorKind uint8

const (
	byName selectorKind = iota
	byIndex
	byWildcard
	bySlice
	byFilter
)

type selector struct {
	kind        selectorKind
	name        string
	escapedName string // name as a gjson path
	index       int
	start, end  *int
	step        int
	filter      test
}

func (q query) singular() bool {
	for _, s := range q.segments {
		if s.descendant || len(s.selectors) > 1 || s.selectors[0].kind > byIndex {
			return false
		}
	}
	return true
}

func (s segment) onlyName() (string, bool) {
	return s.selectors[0].name, len(s.selectors) == 1 && s.selectors[0].kind == byName
}

// lookUp follows a singular query. It goes a step at a time because a gjson
// path does not tell the index 0 from the name "0".
func (q query) lookUp(at node) node {
	for i := range q.segments {
		switch s := &q.segments[i].selectors[0]; {
		case s.kind == byIndex:
			at = element(at, s.index)
		case at.IsObject():
			at = at.Get(s.escapedName)
		default:
			return node{}
		}
	}
	return at
}

// nodes yields what a query inside a filter selects.
func (q query) nodes(current, root node, yield func(node) bool) {
	if q.absolute {
		current = root
	}
	walk(q.segments, current, root, yield)
}

// walk yields what the segments select from a node, until yield returns false.
func walk(segments []segment, at, root node, yield func(node) bool) bool {
	if len(segments) == 0 {
		return !at.Exists() || yield(at)
	}
	first := &segments[0]
	if at.Type != gjson.JSON || first.descendant && first.cannotBeIn(at) {
		return true
	}
	next := func(child node) bool { return walk(segments[1:], child, root, yield) }
	for i := range first.selectors {
		if !first.selectors[i].each(at, root, next) {
			return false
		}
	}
	return !first.descendant || children(at, func(_, child node) bool { return walk(segments, child, root, yield) })
}

// cannotBeIn spares $..name the descent into values that lack the name.
func (s segment) cannotBeIn(at node) bool {
	name, ok := s.onlyName()
	return ok && !strings.Contains(at.Raw, name) && !strings.Contains(at.Raw, `\`)
}

func (s *selector) each(at, root node, yield func(node) bool) bool {
	switch s.kind {
	case byName:
		return !at.IsObject() || children(at, func(key, child node) bool { return key.Str != s.name || yield(child) })
	case byIndex:
		return yield(element(at, s.index))
	case bySlice:
		return !at.IsArray() || s.eachInSlice(elements(at), yield)
	case byFilter:
		return children(at, func(_, child node) bool { return !s.filter(child, root) || yield(child) })
	default:
		return children(at, func(_, child node) bool { return yield(child) })
	}
}

// eachInSlice follows section 2.3.4.2.2 of the RFC.
func (s *selector) eachInSlice(all []node, yield func(node) bool) bool {
	low, high := 0, len(all)
	from, to := low, high
	if s.step < 0 {
		low, high = -1, len(all)-1
		from, to = high, low
	}
	bound := func(given *int, otherwise int) int {
		if given == nil {
			return otherwise
		}
		if *given < 0 {
			return max(*given+len(all), low)
		}
		return min(*given, high)
	}
	from, to = bound(s.start, from), bound(s.end, to)
	for i := from; s.step > 0 && i < to || s.step < 0 && i > to; i += s.step {
		if !yield(all[i]) {
			return false
		}
	}
	return true
}

// children visits the members or elements of a container, and reports
// whether it reached the end.
func children(container node, visit func(key, child node) bool) bool {
	more := true
	container.ForEach(func(key, child node) bool {
		more = visit(key, child)
		return more
	})
	return more
}

func countChildren(container node) (count int) {
	children(container, func(_, _ node) bool {
		count++
		return true
	})
	return count
}

func elements(array node) (all []node) {
	children(array, func(_, child node) bool {
		all = append(all, child)
		return true
	})
	return all
}

func element(array node, index int) (found node) {
	if !array.IsArray() {
		return found
	}
	if index < 0 {
		index += countChildren(array)
	}
	children(array, func(_, child node) bool {
		if index == 0 {
			found = child
		}
		index--
		return index >= 0
	})
	return found
}
