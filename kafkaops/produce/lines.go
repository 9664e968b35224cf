package produce

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// End is the To of a range that runs to the end of the input.
const End = math.MaxInt

// Range is the input lines From to To, both included.
type Range struct{ From, To int }

// Lines is a set of input lines, as ascending ranges that do not overlap.
type Lines []Range

// ParseLines reads what String writes, such as "3,7-9,20-", in any order.
func ParseLines(list string) (Lines, error) {
	var ranges []Range
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(item, "-")
		from, err := strconv.Atoi(strings.TrimSpace(first))
		to := from
		if last = strings.TrimSpace(last); isRange && last == "" {
			to = End
		} else if isRange && err == nil {
			to, err = strconv.Atoi(last)
		}
		if err != nil || from < 1 || to < from {
			return nil, fmt.Errorf("%q is not a line or a range of lines, such as 3, 7-9 or 20-", item)
		}
		ranges = append(ranges, Range{from, to})
	}
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	var lines Lines
	for _, r := range ranges {
		lines = lines.with(r)
	}
	return lines, nil
}

func (l Lines) String() string {
	items := make([]string, len(l))
	for i, r := range l {
		switch items[i] = strconv.Itoa(r.From); r.To {
		case r.From:
		case End:
			items[i] += "-"
		default:
			items[i] += "-" + strconv.Itoa(r.To)
		}
	}
	return strings.Join(items, ",")
}

// Has reports whether the set holds a line.
func (l Lines) Has(line int) bool {
	at, _ := slices.BinarySearchFunc(l, line, func(r Range, line int) int { return cmp.Compare(r.To, line) })
	return at < len(l) && l[at].From <= line
}

// Within returns the lines that other holds too.
func (l Lines) Within(other Lines) (both Lines) {
	for len(l) > 0 && len(other) > 0 {
		if shared := (Range{max(l[0].From, other[0].From), min(l[0].To, other[0].To)}); shared.From <= shared.To {
			both = append(both, shared)
		}
		if l[0].To < other[0].To {
			l = l[1:]
		} else {
			other = other[1:]
		}
	}
	return both
}

// with adds a range that starts no earlier than the last one.
func (l Lines) with(r Range) Lines {
	if last := len(l) - 1; last >= 0 && r.From-1 <= l[last].To {
		l[last].To = max(l[last].To, r.To)
		return l
	}
	return append(l, r)
}

// LineError is a fault in one line of the input.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }
