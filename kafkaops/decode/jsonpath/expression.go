package jsonpath

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// The parts of a filter selector, such as [?@.price > 10 && !@.sold].
type (
	test  func(current, root node) bool
	value func(current, root node) node
)

func (r *reader) anyOf() test {
	left := r.allOf()
	if !r.take("||") {
		return left
	}
	right := r.anyOf()
	return func(current, root node) bool { return left(current, root) || right(current, root) }
}

func (r *reader) allOf() test {
	left := r.basic()
	if !r.take("&&") {
		return left
	}
	right := r.allOf()
	return func(current, root node) bool { return left(current, root) && right(current, root) }
}

func (r *reader) basic() test {
	switch {
	case r.take("!"):
		inner := r.basic()
		return func(current, root node) bool { return !inner(current, root) }
	case r.take("("):
		defer r.take(")")
		return r.anyOf()
	case r.take("match"):
		return r.patternTest(`\A(?:`, `)\z`)
	case r.take("search"):
		return r.patternTest("", "")
	}
	left := r.value()
	holds := r.comparison()
	if holds == nil {
		return func(current, root node) bool { return left(current, root).Exists() }
	}
	right := r.value()
	return func(current, root node) bool { return holds(left(current, root), right(current, root)) }
}

func (r *reader) comparison() func(a, b node) bool {
	switch {
	case r.take("=="):
		return equal
	case r.take("!="):
		return func(a, b node) bool { return !equal(a, b) }
	case r.take("<="):
		return func(a, b node) bool { return less(a, b) || equal(a, b) }
	case r.take(">="):
		return func(a, b node) bool { return less(b, a) || equal(a, b) }
	case r.take("<"):
		return less
	case r.take(">"):
		return func(a, b node) bool { return less(b, a) }
	}
	return nil
}

// value reads a literal, a function or a query, which gives its first node.
func (r *reader) value() value {
	switch {
	case r.nextIn("@$"):
		return firstOf(r.query())
	case r.nextIn(`'"`):
		return constant(r.quoted())
	}
	word := r.takeWhile(func(c byte) bool { return isNameByte(c) || strings.IndexByte("+-.", c) >= 0 })
	if !r.take("(") {
		return constant(gjson.Parse(word))
	}
	defer r.take(")")
	if word == "length" {
		argument := r.value()
		return func(current, root node) node { return length(argument(current, root)) }
	}
	argument := r.query()
	return func(current, root node) node {
		count, last := 0, node{}
		argument.nodes(current, root, func(found node) bool {
			count, last = count+1, found
			return true
		})
		switch {
		case word == "count":
			return integer(count)
		case count == 1: // value()
			return last
		}
		return node{}
	}
}

func constant(literal node) value { return func(_, _ node) node { return literal } }

func firstOf(q query) value {
	return func(current, root node) (first node) {
		q.nodes(current, root, func(found node) bool {
			first = found
			return false
		})
		return first
	}
}

func integer(n int) node { return node{Type: gjson.Number, Raw: strconv.Itoa(n)} }

func length(of node) node {
	switch of.Type {
	case gjson.String:
		return integer(utf8.RuneCountInString(of.Str))
	case gjson.JSON:
		return integer(countChildren(of))
	}
	return node{}
}

// patternTest reads the arguments of match or search.
func (r *reader) patternTest(before, after string) test {
	r.take("(")
	subject := r.value()
	r.take(",")
	isLiteral := r.nextIn(`'"`)
	source := r.value()
	r.take(")")
	var fixed *regexp.Regexp
	if isLiteral {
		fixed = compilePattern(source(node{}, node{}), before, after)
	}
	return func(current, root node) bool {
		pattern := fixed
		if !isLiteral {
			pattern = compilePattern(source(current, root), before, after)
		}
		text := subject(current, root)
		return pattern != nil && text.Type == gjson.String && pattern.MatchString(text.Str)
	}
}

// compilePattern returns nil for a bad pattern, which by the RFC matches nothing.
func compilePattern(source node, before, after string) *regexp.Regexp {
	tree, err := syntax.Parse(source.Str, syntax.Perl)
	if source.Type != gjson.String || err != nil {
		return nil
	}
	keepDotsOffReturns(tree)
	pattern, _ := regexp.Compile(before + tree.String() + after)
	return pattern
}

// In I-Regexp, which the RFC uses, a dot matches neither \n nor \r.
func keepDotsOffReturns(tree *syntax.Regexp) {
	if tree.Op == syntax.OpAnyCharNotNL {
		tree.Op, tree.Rune = syntax.OpCharClass, []rune{0, '\n' - 1, '\n' + 1, '\r' - 1, '\r' + 1, utf8.MaxRune}
	}
	for _, sub := range tree.Sub {
		keepDotsOffReturns(sub)
	}
}

func equal(a, b node) bool {
	switch {
	case a.Type != b.Type || a.Exists() != b.Exists():
		return false
	case a.Type == gjson.Number:
		return compareNumbers(a, b) == 0
	case a.Type != gjson.JSON:
		return a.Str == b.Str
	case a.IsArray() != b.IsArray() || countChildren(a) != countChildren(b):
		return false
	case a.IsArray():
		others := elements(b)
		return children(a, func(index, child node) bool { return equal(child, others[int(index.Num)]) })
	}
	others := b.Map()
	return children(a, func(key, child node) bool { return equal(child, others[key.Str]) })
}

func less(a, b node) bool {
	if a.Type == gjson.Number && b.Type == gjson.Number {
		return compareNumbers(a, b) < 0
	}
	return a.Type == gjson.String && b.Type == gjson.String && a.Str < b.Str
}

func compareNumbers(a, b node) int {
	x, _ := ParseNumber(a.Raw)
	y, _ := ParseNumber(b.Raw)
	return x.Compare(y)
}
