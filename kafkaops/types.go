package kafkaops

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// TypesRequest asks what each type in a topic looks like.
type TypesRequest struct {
	Query
	Timeout  time.Duration // 0 is no deadline
	Progress func(Progress)
	Watch    func(*Catalogue) // is given the answer so far as the scan goes back
}

// Catalogue describes a topic's types.
type Catalogue struct {
	Topic    string
	Types    []TypeProfile // the most frequent first
	Coverage Coverage
}

// TypeProfile describes one type, from every message of it that was read.
type TypeProfile struct {
	Name string
	Rhythm
	Share                       float64 // of the messages that matched, from 0 to 1
	MinSize, MaxSize, TotalSize int64   // of the stored values
	Schema                      *decode.Schema
	Example                     *decode.Message // the newest
	Fields                      []FieldProfile
	FieldsCut                   bool // there are too many fields to list
}

// Types counts every message by type and by field. It never samples.
func (c *Cluster) Types(ctx context.Context, request TypesRequest) (*Catalogue, error) {
	if err := request.checkSingle(); err != nil {
		return nil, err
	}
	limit := newDeadline(ctx, request.Timeout)
	defer limit.stop()
	r, err := c.prepare(limit.ctx, request.Query, Earliest, false)
	if err != nil {
		return nil, err
	}
	run := startRun(r, r.backwardPlan(1000), request.Progress, newShapeCounter)
	defer run.Close()
	census := census{topic: request.Topics[0], types: map[string]*typeCensus{}}
	var watches throttle
	coverage, err := run.conclude(run.each(limit.ctx, func(chunk scan.Chunk[harvest[[]*shapeCount]]) error {
		for _, counted := range chunk.Result.found {
			census.add(counted)
		}
		if chunk.RoundEnd && request.Watch != nil {
			watches.do(func() { request.Watch(census.catalogue(run.coverage())) })
		}
		return request.checkMemory(census.bytes)
	}))
	return census.catalogue(coverage), err
}

// census adds up the shapes that the workers counted.
type census struct {
	topic string
	types map[string]*typeCensus
	total int64
	bytes int64
}

type typeCensus struct {
	profile TypeProfile
	fields  fieldCensus
}

func (c *census) add(counted *shapeCount) {
	newest := counted.examples[0]
	entry := c.types[newest.Type]
	if entry == nil {
		entry = &typeCensus{profile: TypeProfile{Name: newest.Type, MinSize: counted.minSize, Example: newest}}
		c.types[newest.Type] = entry
		c.bytes += typeOverhead + newest.Footprint()
	}
	profile := &entry.profile
	if newest.Timestamp > profile.Example.Timestamp {
		c.bytes += newest.Footprint() - profile.Example.Footprint()
		profile.Example = newest
	}
	profile.merge(counted.rhythm)
	profile.MinSize, profile.MaxSize = min(profile.MinSize, counted.minSize), max(profile.MaxSize, counted.maxSize)
	profile.TotalSize += counted.totalSize
	c.total += counted.rhythm.Count
	c.bytes += entry.fields.add(counted)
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
	shape                       uint64
	examples                    []*decode.Message // the newest few
	rhythm                      Rhythm
	minSize, maxSize, totalSize int64
}

type shapeCounter struct {
	byType map[string]map[uint64]*shapeCount
	counts []*shapeCount
}

func newShapeCounter() collector[[]*shapeCount] {
	return &shapeCounter{byType: map[string]map[uint64]*shapeCount{}}
}

func (c *shapeCounter) add(view *decode.View) {
	shape, size := view.Shape(), int64(len(view.Record().Value))
	shapes := c.byType[string(view.Type())]
	if shapes == nil {
		shapes = map[uint64]*shapeCount{}
		c.byType[string(view.Type())] = shapes
	}
	counted := shapes[shape]
	if counted == nil {
		counted = &shapeCount{shape: shape, minSize: size}
		shapes[shape], c.counts = counted, append(c.counts, counted)
	}
	if len(counted.examples) < examplesKept {
		counted.examples = append(counted.examples, view.Keep())
	}
	counted.rhythm.Add(view.Record().Timestamp)
	counted.minSize, counted.maxSize, counted.totalSize = min(counted.minSize, size), max(counted.maxSize, size), counted.totalSize+size
}

func (c *shapeCounter) finish() (counts []*shapeCount) {
	clear(c.byType)
	counts, c.counts = c.counts, nil
	return counts
}
