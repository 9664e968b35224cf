package kafkaops

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// nearMissesKept is how many near misses a wait remembers.
const nearMissesKept = 5

// WaitRequest asks for the first message that matches.
type WaitRequest struct {
	Query
	Timeout time.Duration // 0 is no deadline
	MaxWait time.Duration // how long the broker may hold a fetch
	// Group is a bookmark: each wait begins after the last one's match.
	Group GroupOptions
	// Ready runs once the start offsets are fixed: nothing produced after it began is missed.
	Ready func(context.Context) error
	// Trigger runs after Ready, to cause the message. The timeout starts again when it returns.
	Trigger func(context.Context) error
	// Deliver is given the match. The group moves only if it returns nil.
	Deliver func(*decode.Message) error
	Watch   func(*WaitResult)
}

// WaitResult is a wait's match, or what came closest.
type WaitResult struct {
	Match      *decode.Message
	NearMisses []NearMiss // the latest last
	Coverage   Coverage
}

// NearMiss is a message that did not match, and the condition that it failed.
type NearMiss struct {
	Message *decode.Message
	Failed  string
	passed  int
}

// Wait blocks until a message matches. ErrDeadline means that none came; if
// that cannot be known, because a partition was out of reach, it is ErrIncomplete.
func (c *Cluster) Wait(ctx context.Context, request WaitRequest) (*WaitResult, error) {
	limit := newDeadline(ctx, request.Timeout)
	defer limit.stop()
	r, mark, err := c.prepareWithGroup(limit.ctx, request.Query, request.Group, false)
	if err == nil && request.Ready != nil {
		err = request.Ready(ctx)
	}
	if err == nil && request.Trigger != nil {
		err = request.Trigger(ctx)
		limit = newDeadline(ctx, request.Timeout)
		defer limit.stop()
	}
	if err != nil {
		return nil, unreached(err)
	}
	w := &waiting{request: request, bookmarked: mark != nil}
	w.run = startRun(r, r.followPlan(request.MaxWait, limit), nil, func() collector[waitFinds] { return &waitCollector{filter: r.filter} })
	defer w.Close()
	if err = w.each(limit.ctx, w.handle); w.match == nil {
		return w.giveUp(err)
	}
	result := &WaitResult{Match: w.match, NearMisses: w.misses, Coverage: w.settled()}
	if request.Deliver != nil {
		if err := request.Deliver(w.match); err != nil {
			return result, err
		}
	}
	next := map[broker.Partition]int64{{Topic: w.match.Topic, ID: w.match.Partition}: w.match.Offset + 1}
	return result, mark.commit(ctx, next)
}

type waiting struct {
	*run[waitFinds]
	request    WaitRequest
	bookmarked bool
	match      *decode.Message
	matchedIn  map[int]bool
	misses     []NearMiss
	watches    throttle
}

func (w *waiting) handle(chunk scan.Chunk[harvest[waitFinds]]) error {
	if w.bookmarked && w.registryTrouble() != nil {
		return errSettled // or the bookmark could pass a match that could not be decoded
	}
	if doubt := chunk.Result.doubt; w.bookmarked && doubt != nil {
		w.Stop(chunk.Lane) // likewise, but the matches before that message stand
		if doubt.sure == 0 {
			chunk.Result.found.match = nil
		}
	}
	// Of one reply's matches, the earliest of the partitions' first ones wins.
	if found := chunk.Result.found.match; found != nil && !w.matchedIn[chunk.Lane] {
		if w.matchedIn == nil {
			w.matchedIn, w.match = map[int]bool{}, found
		}
		if w.matchedIn[chunk.Lane] = true; found.Timestamp < w.match.Timestamp {
			w.match = found
		}
	}
	for _, miss := range chunk.Result.found.misses {
		w.misses = keepNearest(w.misses, miss)
	}
	if chunk.RoundEnd && (w.match != nil || w.bookmarked && w.stuck()) {
		return errSettled
	}
	if chunk.RoundEnd && w.request.Watch != nil {
		w.watches.do(func() { w.request.Watch(&WaitResult{NearMisses: slices.Clone(w.misses), Coverage: w.coverage()}) })
	}
	return nil
}

func (w *waiting) giveUp(err error) (*WaitResult, error) {
	if err == nil || errors.Is(err, ErrDeadline) {
		err = ErrDeadline
		w.noteOpenTransactions(w.heldBack())
		if w.registryTrouble() == nil && len(w.doubts) == 0 {
			err = w.blameRegistry(cmp.Or(w.checkCaughtUp(), err))
		}
	}
	coverage, err := w.conclude(err)
	if errors.Is(err, ErrDeadline) {
		coverage.Complete, coverage.Reason = true, ""
	}
	return &WaitResult{NearMisses: w.misses, Coverage: coverage}, err
}

// keepNearest adds a miss. When there are too many it drops the oldest of
// those that met the fewest conditions.
func keepNearest(misses []NearMiss, miss NearMiss) []NearMiss {
	if misses = append(misses, miss); len(misses) <= nearMissesKept {
		return misses
	}
	farthest := slices.MinFunc(misses, func(a, b NearMiss) int { return cmp.Compare(a.passed, b.passed) })
	at := slices.Index(misses, farthest)
	return slices.Delete(misses, at, at+1)
}

// waitFinds is a piece's first match and its nearest misses.
type waitFinds struct {
	match  *decode.Message
	misses []NearMiss
}

type waitCollector struct {
	filter *filter.Filter
	finds  waitFinds
}

func (c *waitCollector) add(view *decode.View) {
	if c.finds.match == nil {
		c.finds.match = view.Keep()
	}
}

func (c *waitCollector) miss(view *decode.View) {
	passed, failed := c.filter.Explain(view)
	farther := func(kept NearMiss) bool { return kept.passed <= passed }
	if len(c.finds.misses) < nearMissesKept || slices.ContainsFunc(c.finds.misses, farther) {
		c.finds.misses = keepNearest(c.finds.misses, NearMiss{view.Keep(), failed, passed})
	}
}

func (c *waitCollector) finish() (finds waitFinds) {
	finds, c.finds = c.finds, waitFinds{}
	return finds
}
