package kafkaops

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

const (
	// typeOverhead is about what tracking a type costs in memory.
	typeOverhead = 200
	// manyTypes is where the extras for each type stop being worth their cost.
	manyTypes = 4096
)

// leaderboard keeps the newest messages of each type.
type leaderboard struct {
	topic     string
	size      int
	asked     []string
	standings map[string]*standing
	bytes     int64
	timeline  *timeline // nil unless activity is wanted
	// cutoffs tells workers the time below which a type's messages are not worth copying.
	cutoffs atomic.Pointer[map[string]int64]
}

// standing is one type's entry.
type standing struct {
	chosen   rankHeap
	lowest   []laneTime // by lane: the lowest timestamp seen, which caps the rank of what follows
	rhythm   Rhythm
	activity *activity
	sorted   []*decode.Message // nil when chosen has changed
}

type laneTime struct {
	lane int
	time int64
}

func newLeaderboard(request HistoryRequest) *leaderboard {
	b := &leaderboard{topic: request.Topics[0], size: request.Max, standings: map[string]*standing{}}
	for _, name := range request.Filter.Types {
		if b.standings[name] == nil {
			b.asked, b.standings[name] = append(b.asked, name), &standing{}
		}
	}
	if request.Watch != nil {
		b.timeline = &timeline{horizon: time.Now().Add(time.Hour).UnixMilli()}
	}
	b.cutoffs.Store(new(map[string]int64))
	return b
}

// enter adds what was seen in the next stretch down a lane.
func (b *leaderboard) enter(lane int, sightings []*sighting) {
	for _, seen := range sightings {
		entry := b.standings[seen.name]
		if entry == nil {
			entry = &standing{}
			b.standings[seen.name] = entry
			b.bytes += typeOverhead + int64(len(seen.name))
		}
		lowest := entry.lowestIn(lane)
		for _, message := range seen.newest {
			*lowest = min(*lowest, message.Timestamp)
			b.offer(entry, ranked{rank{*lowest, lane, message.Offset}, message})
		}
		*lowest = min(*lowest, seen.lowest)
		entry.rhythm.merge(seen.rhythm)
		if entry.activity == nil && b.timeline != nil && len(b.standings) <= manyTypes {
			entry.activity = &activity{}
		}
		if entry.activity != nil {
			b.timeline.count(entry.activity, seen.timestamps)
		}
	}
}

func (s *standing) find(lane int) (at int, found bool) {
	return slices.BinarySearchFunc(s.lowest, lane, func(seen laneTime, lane int) int { return cmp.Compare(seen.lane, lane) })
}

func (s *standing) lowestIn(lane int) *int64 {
	at, found := s.find(lane)
	if !found {
		s.lowest = slices.Insert(s.lowest, at, laneTime{lane, math.MaxInt64})
	}
	return &s.lowest[at].time
}

func (b *leaderboard) offer(entry *standing, candidate ranked) {
	switch {
	case entry.chosen.Len() < b.size:
		entry.chosen.add(candidate)
	case candidate.compare(entry.chosen.items[0].rank) < 0:
		b.bytes -= entry.chosen.items[0].message.Footprint()
		entry.chosen.replaceFirst(candidate)
	default:
		return
	}
	b.bytes += candidate.message.Footprint()
	entry.sorted = nil
}

// full reports whether types were named, and each has all its messages.
func (b *leaderboard) full() bool {
	return len(b.asked) > 0 && !slices.ContainsFunc(b.asked, func(name string) bool { return b.standings[name].chosen.Len() < b.size })
}

// threshold is the timestamp that an unread record of the lane needs to change
// a full board, or MaxInt64 if none can.
func (b *leaderboard) threshold(lane int) int64 {
	threshold := int64(math.MaxInt64)
	for _, entry := range b.standings {
		ceiling, oldest := int64(math.MaxInt64), entry.chosen.items[0].rank
		if at, found := entry.find(lane); found {
			ceiling = entry.lowest[at].time
		}
		if unreadRank(lane, ceiling).compare(oldest) < 0 {
			threshold = min(threshold, oldest.time, math.MaxInt64-1)
		}
	}
	return threshold
}

func (b *leaderboard) publishCutoffs() {
	if len(b.standings) > manyTypes {
		return
	}
	cutoffs := make(map[string]int64, len(b.standings))
	for name, entry := range b.standings {
		if entry.chosen.Len() == b.size {
			cutoffs[name] = entry.chosen.items[0].time
		}
	}
	b.cutoffs.Store(&cutoffs)
}

func (b *leaderboard) history(coverage Coverage) *History {
	names := b.asked
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(b.standings))
	}
	history := &History{Topic: b.topic, Coverage: coverage, Types: make([]TypeHistory, len(names))}
	for i, name := range names {
		entry := b.standings[name]
		history.Types[i] = TypeHistory{Name: name, Messages: entry.newestFirst(), Rhythm: entry.rhythm}
		if entry.activity != nil {
			history.Types[i].Activity = b.timeline.bars(entry.activity)
			history.ActivityStep = 1 << b.timeline.shift
			history.ActivityFrom = b.timeline.span.First &^ (history.ActivityStep - 1)
		}
	}
	return history
}

func (s *standing) newestFirst() []*decode.Message {
	if s.sorted == nil {
		// Oldest first is still a valid heap.
		slices.SortFunc(s.chosen.items, func(a, b ranked) int { return b.compare(a.rank) })
		s.sorted = make([]*decode.Message, s.chosen.Len())
		for i, item := range s.chosen.items {
			s.sorted[len(s.sorted)-1-i] = item.message
		}
	}
	return s.sorted
}
