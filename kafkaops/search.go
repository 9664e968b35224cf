package kafkaops

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// SearchRequest asks for the messages that match, across any number of topics.
type SearchRequest struct {
	Query
	Output
	Limit int // 0 is all
	// OldestFirst streams each partition in log order, in constant memory.
	// Otherwise results come newest first, each as soon as its place is certain.
	OldestFirst bool
	Timeout     time.Duration // 0 is no deadline
	Progress    func(Progress)
}

// SearchResult says what a search delivered.
type SearchResult struct {
	Found    int64
	Coverage Coverage
}

// Search streams the messages that match to the request's Output.
func (c *Cluster) Search(ctx context.Context, request SearchRequest) (*SearchResult, error) {
	if request.Limit < 0 {
		return nil, &RequestError{errors.New("-n cannot be negative")}
	}
	limit := newDeadline(ctx, request.Timeout)
	defer limit.stop()
	r, err := c.prepare(limit.ctx, request.Query, Earliest, false)
	if err != nil {
		return nil, err
	}
	if !request.OldestFirst {
		return searchBackward(limit.ctx, r, request)
	}
	run := startRun(r, r.plan(), request.Progress, request.collectors(request.Limit))
	defer run.Close()
	result, left := &SearchResult{}, cmp.Or(request.Limit, math.MaxInt)
	err = run.each(limit.ctx, func(chunk scan.Chunk[harvest[*hits]]) error {
		count, last, err := request.deliverHits(chunk.Result.found, left)
		result.Found += int64(count)
		if left -= count; left == 0 {
			run.doubts.dismissAfter(chunk.Lane, last)
			return errSettled
		}
		return err
	})
	result.Coverage, err = run.conclude(err)
	return result, err
}
