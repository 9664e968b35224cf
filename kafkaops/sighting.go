package kafkaops

import (
	"math"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// sighting is what one stretch of a partition holds of one type.
type sighting struct {
	name       string
	newest     []*decode.Message // from the highest offset down, while they could be chosen
	lowest     int64             // the lowest timestamp of all
	cutoff     int64
	rhythm     Rhythm
	timestamps []int64 // of all, if activity is wanted
}

// sighter is History's collector. It must be given records newest first.
type sighter struct {
	board     *leaderboard
	byName    map[string]*sighting
	sightings []*sighting
}

func (b *leaderboard) newCollector() collector[[]*sighting] {
	return &sighter{board: b, byName: map[string]*sighting{}}
}

func (s *sighter) add(view *decode.View) {
	seen := s.byName[string(view.Type())]
	if seen == nil {
		seen = s.begin(string(view.Type()))
	}
	timestamp := view.Record().Timestamp
	seen.lowest = min(seen.lowest, timestamp)
	seen.rhythm.Add(timestamp)
	if seen.lowest >= seen.cutoff && len(seen.newest) < s.board.size {
		seen.newest = append(seen.newest, view.Keep())
	}
	if s.board.timeline != nil {
		seen.timestamps = append(seen.timestamps, timestamp)
	}
}

func (s *sighter) begin(name string) *sighting {
	seen := &sighting{name: name, lowest: math.MaxInt64, cutoff: math.MinInt64}
	if cutoff, full := (*s.board.cutoffs.Load())[name]; full {
		seen.cutoff = cutoff
	}
	s.byName[name], s.sightings = seen, append(s.sightings, seen)
	return seen
}

func (s *sighter) finish() (sightings []*sighting) {
	clear(s.byName)
	sightings, s.sightings = s.sightings, nil
	return sightings
}
