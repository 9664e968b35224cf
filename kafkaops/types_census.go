package kafkaops

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// census adds up the shapes that the workers counted.
type census struct {
	topic  string
	roster *roster[typeCensus]
	types  []*typeCensus
	total  int64
	bytes  int64
}

type typeCensus struct {
	name string
	// Workers send examples only of other shapes than these, which are sorted, or later than newest.
	exampled atomic.Pointer[[]uint64]
	newest   atomic.Int64

	profile TypeProfile
	fields  fieldCensus
}

func newCensus(topic string) *census {
	return &census{topic: topic, roster: newRoster(func(name string) *typeCensus {
		entry := &typeCensus{name: name}
		entry.exampled.Store(new([]uint64))
		return entry
	})}
}

func (c *census) add(counted shapeCount) {
	entry := counted.entry
	profile := &entry.profile
	if profile.Example == nil {
		*profile = TypeProfile{Name: entry.name, MinSize: math.MaxInt64, Example: counted.examples[0]}
		c.types = append(c.types, entry)
		entry.fields.widely = len(c.types) <= widelySampledTypes
		c.bytes += typeOverhead + profile.Example.Footprint()
	}
	if len(counted.examples) > 0 && counted.examples[0].Timestamp > profile.Example.Timestamp {
		c.bytes += counted.examples[0].Footprint() - profile.Example.Footprint()
		profile.Example = counted.examples[0]
	}
	entry.newest.Store(profile.Example.Timestamp)
	profile.merge(counted.rhythm)
	profile.MinSize, profile.MaxSize = min(profile.MinSize, counted.minSize), max(profile.MaxSize, counted.maxSize)
	profile.TotalSize += counted.totalSize
	c.total += counted.rhythm.Count
	grown, enough := entry.fields.add(counted)
	c.bytes += grown
	if enough && counted.wantsExamples {
		hinted := *entry.exampled.Load()
		if at, known := slices.BinarySearch(hinted, counted.shape); !known {
			entry.exampled.Store(new(slices.Insert(slices.Clip(hinted), at, counted.shape))) // a copy, as workers are reading
		}
	}
}

func (c *census) catalogue(coverage Coverage) *Catalogue {
	catalogue := &Catalogue{Topic: c.topic, Coverage: coverage}
	for _, entry := range c.types {
		profile := entry.profile
		profile.Share = float64(profile.Count) / float64(c.total)
		profile.Schema = profile.Example.DecodedValue.Schema
		profile.Fields, profile.FieldsCut = entry.fields.profiles(profile.Rhythm), entry.fields.cut
		catalogue.Types = append(catalogue.Types, profile)
	}
	slices.SortFunc(catalogue.Types, func(a, b TypeProfile) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
	return catalogue
}

// shapeCount is the messages of one type and shape in a piece of the scan.
// They have the same fields, so only the examples are taken apart.
type shapeCount struct {
	entry                       *typeCensus
	shape                       uint64
	wantsExamples               bool
	examples                    []*decode.Message // the newest few
	rhythm                      Rhythm
	minSize, maxSize, totalSize int64
}

type typeAndShape struct {
	name  string
	shape uint64
}

type shapeCounter struct {
	roster *roster[typeCensus]
	places map[typeAndShape]int // in counts
	counts []shapeCount
}

func (c *census) newCollector() collector[[]shapeCount] {
	return &shapeCounter{roster: c.roster, places: map[typeAndShape]int{}}
}

func (c *shapeCounter) add(view *decode.View) {
	shape, r := view.Shape(), view.Record()
	size := int64(len(r.Value))
	place, met := c.places[typeAndShape{string(view.Type()), shape}]
	if !met {
		entry := c.roster.entry(view.Type())
		_, exampled := slices.BinarySearch(*entry.exampled.Load(), shape)
		wanted := !exampled || r.Timestamp > entry.newest.Load()
		place, c.places[typeAndShape{entry.name, shape}] = len(c.counts), len(c.counts)
		c.counts = append(c.counts, shapeCount{entry: entry, shape: shape, minSize: size, wantsExamples: wanted})
	}
	counted := &c.counts[place]
	if counted.wantsExamples && len(counted.examples) < examplesKept {
		counted.examples = append(counted.examples, view.Keep())
	}
	counted.rhythm.Add(r.Timestamp)
	counted.minSize, counted.maxSize, counted.totalSize = min(counted.minSize, size), max(counted.maxSize, size), counted.totalSize+size
}

func (c *shapeCounter) finish() (counts []shapeCount) {
	clear(c.places)
	counts, c.counts = c.counts, make([]shapeCount, 0, len(c.counts))
	return counts
}
