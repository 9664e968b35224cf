package kafkaops

import (
	"maps"
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// heldOffsets counts, by partition, the offsets behind an open transaction.
type heldOffsets map[int32]int64

func (r *reading) heldBackAtStart() heldOffsets {
	held := heldOffsets{}
	for _, span := range r.ranges {
		if span.Stable < span.End && !r.query.Uncommitted && span.To >= span.Stable {
			held[span.ID] += span.End - span.Stable
		}
	}
	return held
}

// heldBack is as of each leader's last reply.
func (r *run[T]) heldBack() heldOffsets {
	held := heldOffsets{}
	for _, lane := range r.lanes {
		if lane.HeldBack > 0 && !lane.Done {
			held[lane.ID] = lane.HeldBack
		}
	}
	return held
}

// noteOpenTransactions replaces what was noted of them before.
func (r *reading) noteOpenTransactions(held heldOffsets) {
	const opening = "A transaction is still open"
	r.notes = slices.DeleteFunc(slices.Clone(r.notes), func(note string) bool { return strings.HasPrefix(note, opening) })
	var total int64
	for _, offsets := range held {
		total += offsets
	}
	if total > 0 {
		r.notef(opening+": %s offsets in partitions %v are held back until it ends. --isolation read_uncommitted shows them.",
			units.FormatCount(total), slices.Sorted(maps.Keys(held)))
	}
}
