package kafkaops

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// TailRequest asks for the messages that match, as they arrive.
type TailRequest struct {
	Query
	Output
	Last int // begin with the newest so many that are already there
	// After goes on from where a History or a Search ended, with no gap and no repeat.
	After    *Coverage
	Timeout  time.Duration // 0 is no deadline
	MaxWait  time.Duration // how long the broker may hold a fetch
	Ready    func()        // the start offsets are fixed
	Progress func(Progress)
	Note     func(string) // each note and each partition's trouble, once
	// Stalled, if set, is told in Note's place when reading is being retried, and when it works again.
	Stalled func(stalled bool, text string)
}

// Tail streams messages to the request's Output until ctx ends, the timeout
// passes, or the query's range does. Only the first is an error.
func (c *Cluster) Tail(ctx context.Context, request TailRequest) (*Coverage, error) {
	timeout := request.Timeout
	if left := time.Until(request.cutoff()); !request.Until.IsZero() && left > 0 && (timeout == 0 || left < timeout) {
		timeout = left
	}
	limit := newDeadline(ctx, timeout)
	defer limit.stop()
	r, err := c.prepareTail(limit.ctx, request)
	if err != nil {
		return nil, unreached(err)
	}
	if request.Ready != nil {
		request.Ready()
	}
	run := startRun(r, r.followPlan(request.MaxWait, limit), request.Progress, request.collectors(0))
	defer run.Close()
	notes := noteTeller{tell: request.Note, stalled: request.Stalled, told: map[string]bool{}}
	tellNotes(run, &notes)
	err = run.each(limit.ctx, func(chunk scan.Chunk[harvest[*hits]]) error {
		if chunk.RoundEnd {
			tellNotes(run, &notes)
		}
		_, _, err := request.deliverHits(chunk.Result.found, math.MaxInt)
		return err
	})
	if errors.Is(err, ErrDeadline) {
		err = run.checkAnswering(timeout)
	}
	coverage, err := run.conclude(err)
	return &coverage, err
}

func (c *Cluster) prepareTail(ctx context.Context, request TailRequest) (*reading, error) {
	if err := request.checkStillToCome(); err != nil && request.Last == 0 && request.After == nil {
		return nil, err
	}
	var earlier tally
	var earlierProblem string
	if request.Last > 0 && request.After == nil {
		var last []*decode.Message
		search := SearchRequest{Query: request.Query, Limit: request.Last}
		search.From, search.Deliver = Earliest, func(found Delivery) error {
			last = append(last, found.Messages...)
			return nil
		}
		result, err := c.Search(ctx, search)
		if result == nil || err != nil && !errors.Is(err, ErrIncomplete) {
			return nil, err
		}
		if err != nil && request.Note != nil {
			request.Note("The last messages may be incomplete: " + result.Coverage.Reason)
		}
		earlierProblem = result.Coverage.Reason
		slices.Reverse(last)
		if err := request.Send(last); err != nil {
			return nil, err
		}
		request.After, earlier = &result.Coverage, tally{examined: result.Coverage.Examined, matched: result.Found}
	}
	r, err := c.prepare(ctx, request.Query, Latest, true)
	if err != nil {
		return nil, err
	}
	r.earlier, r.earlierProblem = earlier, earlierProblem
	for i := range r.ranges {
		r.ranges[i].Late = r.joinLate
	}
	if request.After != nil {
		r.continueAfter(request.After)
	}
	return r, nil
}

// joinLate gives the start of a partition that was out of reach when the reading began.
func (r *reading) joinLate(log broker.Bounds) int64 {
	from := r.rangeIn(log, cmp.Or(r.query.From, Latest)).From
	r.notef("%s partition %d was out of reach at the start, and is read only from offset %d.", log.Topic, log.ID, from)
	return from
}

// continueAfter moves each range's start to where an earlier read ended.
func (r *reading) continueAfter(earlier *Coverage) {
	ends := map[broker.Partition]PartitionCoverage{}
	for _, part := range earlier.Partitions {
		ends[broker.Partition{Topic: part.Topic, ID: part.Partition}] = part
	}
	for i := range r.ranges {
		span := &r.ranges[i]
		asked, given := r.offsetsFor(span.Partition)
		switch part, read := ends[span.Partition]; {
		case !read:
			r.resumeAt(span, span.Start) // added since
			span.Late = func(log broker.Bounds) int64 { return log.Start }
		case !part.Unplaced:
			r.resumeAt(span, part.To)
			span.Err = nil // its start is known, so it can wait for a leader
		}
		if given { // the log may not have come so far yet
			span.From = min(max(span.From, asked.From), span.To)
		}
	}
}

// resumeAt starts a range at a saved offset, or as near as the log now allows.
func (r *reading) resumeAt(span *scan.Range, offset int64) {
	switch {
	case span.Err != nil:
		span.End = offset
	case offset < span.Start:
		r.noteLost(span.Bounds, offset)
		offset = span.Start
	case offset > span.End:
		r.notef("%s partition %d now ends before offset %d, as a recreated topic does: reading it from its beginning.", span.Topic, span.ID, offset)
		offset = span.Start
	}
	span.From = min(offset, span.To)
}

type noteTeller struct {
	tell     func(string)
	stalled  func(bool, string)
	told     map[string]bool
	retrying []string // the troubles told since all was last well
}

// tellTroubles tells each lasting trouble once, and then that it is over.
func (n *noteTeller) tellTroubles(lanes iter.Seq2[int, *scan.Lane], started time.Time) {
	well := true
	for _, lane := range lanes {
		if lane.Done || lane.Trouble == nil {
			continue
		}
		well = false
		lasting := time.Since(units.Later(lane.Answered, started)) > 2*DefaultMaxWait
		if trouble := lane.Trouble.Error(); lasting && !slices.Contains(n.retrying, trouble) {
			n.retrying = append(n.retrying, trouble)
			n.tellStalled(true, "Still retrying: "+trouble)
		}
	}
	if well && n.retrying != nil {
		n.retrying = nil
		n.tellStalled(false, "Reading again, from where it stopped.")
	}
}

func (n *noteTeller) tellStalled(stalled bool, text string) {
	if n.stalled == nil {
		n.tell(text)
	} else {
		n.stalled(stalled, text)
	}
}

func tellNotes(run *run[*hits], notes *noteTeller) {
	if notes.tell == nil {
		return
	}
	notes.tellTroubles(run.lanes, run.started)
	current := run.allNotes()
	if trouble := run.registryTrouble(); trouble != nil {
		current = append(current, trouble.Error())
	}
	for _, lane := range run.lanes {
		if lane.Failed {
			current = append(current, "Not reading "+partitionError(lane.Partition, lane.Trouble).Error())
		}
	}
	for _, note := range current {
		if !notes.told[note] {
			notes.told[note] = true
			notes.tell(note)
		}
	}
}
