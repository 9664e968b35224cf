package filter

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// predicate is what both the simple flags and expressions compile to.
type predicate interface {
	holds(*decode.View) bool
	// cost ranks predicates by how much of a message they must decode.
	cost() int
	// needs is what the stored bytes of any match have, or nil if unknown.
	needs() evidence
}

type (
	allOf     []predicate
	anyOf     []predicate
	negation  struct{ predicate }
	existence struct{ operand }
	grep      []byte
)

// comparison holds when any value on the left stands in the relation to any on the right.
type comparison struct {
	left, right operand
	relation    relation
}

type patternMatch struct {
	operand
	pattern *regexp.Regexp
}

func cheapestFirst(all []predicate) []predicate {
	slices.SortStableFunc(all, func(a, b predicate) int { return cmp.Compare(a.cost(), b.cost()) })
	return all
}

func (all allOf) holds(v *decode.View) bool {
	for _, p := range all {
		if !p.holds(v) {
			return false
		}
	}
	return true
}

func (options anyOf) holds(v *decode.View) bool {
	for _, p := range options {
		if p.holds(v) {
			return true
		}
	}
	return false
}

func (n negation) holds(v *decode.View) bool { return !n.predicate.holds(v) }

// A field or header that is null is still there; a null key or timestamp is not.
func (e *existence) holds(v *decode.View) bool {
	return e.some(v, func(found value) bool {
		return found.kind != kindNull || e.source == fromPath || e.source == fromHeader
	})
}

func (c *comparison) holds(v *decode.View) bool {
	return c.left.some(v, func(a value) bool {
		return c.right.some(v, func(b value) bool { return c.relation.between(a, b) })
	})
}

func (p *patternMatch) holds(v *decode.View) bool {
	return p.some(v, func(found value) bool { return found.kind != kindNull && p.pattern.Match(found.text) })
}

func (text grep) holds(v *decode.View) bool {
	if text.isIn(v.Value()) || text.isIn(v.KeyToSearch()) {
		return true
	}
	for name, content := range v.Record().Headers.All() {
		if bytes.Contains(name, text) || bytes.Contains(content, text) {
			return true
		}
	}
	return false
}

func (text grep) isIn(payload *decode.Payload) bool {
	if payload.Kind == decode.JSON {
		return jsonContains(payload.Data, text)
	}
	return bytes.Contains(payload.Data, text)
}

func (all allOf) cost() (total int) {
	for _, p := range all {
		total += p.cost()
	}
	return total
}

func (options anyOf) cost() int   { return allOf(options).cost() }
func (c *comparison) cost() int   { return c.left.cost() + c.right.cost() }
func (p *patternMatch) cost() int { return p.operand.cost() + costOfScan }
func (grep) cost() int            { return costOfField }
