package kafkaops

import (
	"math"
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// sightings is what one stretch of a partition holds, by type.
type sightings struct {
	types []sighting
	// candidates are the messages that could be chosen, from the highest offset down.
	candidates []candidate
}

type sighting struct {
	entry      *standing
	lowest     int64 // the lowest timestamp of all
	kept       int
	rhythm     Rhythm
	timestamps []int64 // of all, if activity is wanted
}

type candidate struct {
	entry   *standing
	lowest  int64 // the lowest timestamp of its type in the stretch, down to it
	message *decode.Message
}

// sighter is History's collector. It must be given records newest first.
type sighter struct {
	board  *leaderboard
	places map[string]int // in found.types
	found  sightings
}

func (b *leaderboard) newSighter() *sighter { return &sighter{board: b, places: map[string]int{}} }

func (b *leaderboard) newCollector() collector[sightings] { return b.newSighter() }

func (s *sighter) add(view *decode.View) {
	if seen, wanted := s.see(listedType(view, s.board.asked), view.Record().Timestamp); wanted {
		s.keep(seen, view.Keep())
	}
}

// listedType is the type under which a match is listed: the one asked for, even if the message masks it.
func listedType(view *decode.View, asked []string) []byte {
	if len(asked) > 0 {
		if masked := view.MaskedType(); masked != nil && slices.Contains(asked, string(masked)) {
			return masked
		}
	}
	return view.Type()
}

// see counts a message, and reports whether it could be chosen.
func (s *sighter) see(name []byte, timestamp int64) (seen *sighting, wanted bool) {
	place, met := s.places[string(name)]
	if !met {
		entry := s.board.roster.entry(name)
		place, s.places[entry.name] = len(s.found.types), len(s.found.types)
		s.found.types = append(s.found.types, sighting{entry: entry, lowest: math.MaxInt64})
	}
	seen = &s.found.types[place]
	seen.lowest = min(seen.lowest, timestamp)
	seen.rhythm.Add(timestamp)
	if s.board.timeline != nil {
		seen.timestamps = append(seen.timestamps, timestamp)
	}
	return seen, seen.kept < s.board.size && seen.lowest >= seen.entry.cutoff.Load()
}

func (s *sighter) keep(seen *sighting, message *decode.Message) {
	seen.kept++
	s.found.candidates = append(s.found.candidates, candidate{seen.entry, seen.lowest, message})
}

func (s *sighter) finish() (found sightings) {
	clear(s.places)
	found, s.found = s.found, sightings{types: make([]sighting, 0, len(s.found.types))}
	return found
}
