package kafkaops

import (
	"context"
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
	census := newCensus(request.Topics[0])
	run := startRun(r, r.backwardPlan(1000), request.Progress, census.newCollector)
	defer run.Close()
	var watches throttle
	coverage, err := run.conclude(run.each(limit.ctx, func(chunk scan.Chunk[harvest[[]shapeCount]]) error {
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
