package kafkaops

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

const (
	// typeOverhead is about what tracking a type costs in memory.
	typeOverhead = 200
	// mostActivities is how many types have their activity counted.
	mostActivities = 4096
)

// leaderboard keeps the newest messages of each type.
type leaderboard struct {
	topic     string
	size      int
	roster    *roster[standing]
	standings []*standing // those asked for, or else those met
	asked     []string
	bytes     int64
	timeline  *timeline // nil unless activity is wanted
}

// standing is one type's entry.
type standing struct {
	name string
	// cutoff tells workers the time below which messages are not worth copying.
	cutoff atomic.Int64

	listed   bool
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
	b := &leaderboard{topic: request.Topics[0], size: request.Max, asked: request.Filter.Types}
	b.roster = newRoster(func(name string) *standing {
		entry := &standing{name: name}
		entry.cutoff.Store(math.MinInt64)
		return entry
	})
	if request.Watch != nil {
		b.timeline = &timeline{horizon: time.Now().Add(time.Hour).UnixMilli()}
	}
	for _, name := range request.Filter.Types {
		b.list(b.roster.entry([]byte(name)))
	}
	return b
}

func (b *leaderboard) list(entry *standing) {
	if entry.listed {
		return
	}
	entry.listed, b.standings = true, append(b.standings, entry)
	b.bytes += typeOverhead + int64(len(entry.name))
	if b.timeline != nil && len(b.standings) <= mostActivities {
		entry.activity = &activity{}
	}
}

// enter adds what was seen in the next stretch down a lane.
func (b *leaderboard) enter(lane int, found sightings) {
	for _, c := range found.candidates {
		b.offer(c.entry, ranked{rank{min(*c.entry.lowestIn(lane), c.lowest), lane, c.message.Offset}, c.message})
	}
	for _, seen := range found.types {
		b.list(seen.entry)
		lowest := seen.entry.lowestIn(lane)
		*lowest = min(*lowest, seen.lowest)
		seen.entry.rhythm.merge(seen.rhythm)
		if seen.entry.activity != nil {
			b.timeline.count(seen.entry.activity, seen.timestamps)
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
	if entry.sorted = nil; entry.chosen.Len() == b.size {
		entry.cutoff.Store(entry.chosen.items[0].time)
	}
}

// full reports whether types were named, and each has all its messages.
func (b *leaderboard) full() bool {
	return len(b.asked) > 0 && !slices.ContainsFunc(b.standings, func(entry *standing) bool { return entry.chosen.Len() < b.size })
}

func (b *leaderboard) ranks(yield func(rank) bool) {
	for _, entry := range b.standings {
		for _, item := range entry.chosen.items {
			if !yield(item.rank) {
				return
			}
		}
	}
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

func (b *leaderboard) history(coverage Coverage) *History {
	if len(b.asked) == 0 {
		slices.SortFunc(b.standings, func(a, b *standing) int { return strings.Compare(a.name, b.name) })
	}
	history := &History{Topic: b.topic, Coverage: coverage, Types: make([]TypeHistory, len(b.standings))}
	for i, entry := range b.standings {
		history.Types[i] = TypeHistory{Name: entry.name, Messages: entry.newestFirst(), Rhythm: entry.rhythm}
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
