package kafkaops

import (
	"iter"
	"maps"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// doubt stands for the messages that a filter turned down for want of a
// registry to read them by. Any of them may be a match.
type doubt struct {
	offset int64 // of the first, in the scan's direction
	latest int64 // the latest of their timestamps
	sure   int   // how many matches of its piece came before it
}

// with adds a message to a doubt, which may be nil.
func (d *doubt) with(r *record.Record, sure int) *doubt {
	if d == nil {
		return &doubt{r.Offset, r.Timestamp, sure}
	}
	d.latest = max(d.latest, r.Timestamp)
	return d
}

// doubts holds each lane's doubt. While there is one, an answer is incomplete.
type doubts map[int]doubt

func (all doubts) add(lane int, next *doubt) {
	if next == nil {
		return
	}
	merged, known := all[lane]
	if !known {
		merged = *next
	}
	merged.latest = max(merged.latest, next.latest)
	all[lane] = merged
}

// dismissAfter is for a forward scan whose answer ends at an offset of a lane.
func (all doubts) dismissAfter(lane int, offset int64) {
	if all[lane].offset > offset {
		delete(all, lane)
	}
}

// dismissOlder is for a backward scan with a full answer. It drops the doubts
// that could neither displace a chosen message nor lower its rank.
func (all doubts) dismissOlder(chosen iter.Seq[rank]) {
	maps.DeleteFunc(all, func(lane int, d doubt) bool {
		for r := range chosen {
			if r.lane == lane && r.offset < d.offset || r.lane != lane && (rank{d.latest, lane, d.offset}).compare(r) < 0 {
				return false
			}
		}
		return true
	})
}

// stuck reports whether a reader that cannot pass a doubt has nothing left to
// read, of what was there when it began.
func (r *run[T]) stuck() bool {
	if len(r.doubts) == 0 {
		return false
	}
	for _, lane := range r.lanes {
		if !lane.Done && lane.Position < lane.End {
			return false
		}
	}
	return true
}
