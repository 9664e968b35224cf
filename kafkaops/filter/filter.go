package filter

import "github.com/ktrawl/ktrawl/kafkaops/decode"

// Filter is a compiled Spec. It never changes, so all workers can share one.
type Filter struct {
	written []condition // in the user's order
	all     allOf       // cheapest first
	needed  evidence    // nil when nothing is known to be needed
}

// condition is a predicate with the text that the user wrote for it.
type condition struct {
	predicate
	text string
}

// Compile checks a Spec and prepares it. A mistake in Path or Where is a *SyntaxError.
func Compile(spec Spec) (*Filter, error) {
	conditions, err := spec.simpleConditions()
	if err != nil {
		return nil, err
	}
	expression, err := spec.compiler().compile()
	if err != nil {
		return nil, err
	}
	f := &Filter{written: append(conditions, expression...)}
	f.all = cheapestFirst(predicates(f.written))
	f.needed = f.all.needs()
	return f, nil
}

// Empty reports whether every message matches.
func (f *Filter) Empty() bool { return len(f.all) == 0 }

// Match reports whether every condition holds.
func (f *Filter) Match(v *decode.View) bool { return f.all.holds(v) }

// Explain counts the top-level conditions that hold, and gives the first that
// does not, as the user wrote it. That is "" for a match.
func (f *Filter) Explain(v *decode.View) (passed int, failed string) {
	for _, c := range f.written {
		if c.holds(v) {
			passed++
		} else if failed == "" {
			failed = c.text
		}
	}
	return passed, failed
}

// RulesOut reports whether the bytes of a decompressed record batch lack
// something that every match has. It speaks only for the records of which
// Decoder.AsStored is true.
func (f *Filter) RulesOut(batch []byte) bool { return f.needed != nil && !f.needed.foundIn(batch) }

func predicates(conditions []condition) []predicate {
	all := make([]predicate, len(conditions))
	for i, c := range conditions {
		all[i] = c.predicate
	}
	return all
}
