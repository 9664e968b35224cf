package kafkaops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/group"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// BatchRequest asks for exactly Size messages, or fewer at the deadline.
type BatchRequest struct {
	Query
	Output
	Size int
	// Timeout bounds collecting; 0 is no deadline. Time spent in Deliver does not count.
	Timeout  time.Duration
	MaxWait  time.Duration // how long the broker may hold a fetch
	Group    GroupOptions
	Ready    func() // the start offsets are fixed, and the group is joined
	Progress func(Progress)
}

// Batch is a batch that was delivered and not yet committed. It keeps its
// place in the group, with heartbeats, until Close.
type Batch struct {
	Count      int
	Full       bool
	Rebalanced bool // it ended early so that the group could rebalance
	Coverage   Coverage

	mark *bookmark
	next group.Offsets
}

// Batch streams up to Size messages to the request's Output, each partition's
// in order. A partial batch at the deadline is not an error; ErrDeadline means
// that the group was never joined. Close any Batch that is returned.
func (c *Cluster) Batch(ctx context.Context, request BatchRequest) (*Batch, error) {
	if request.Size < 1 {
		return nil, &RequestError{errors.New("-n must be at least 1")}
	}
	limit := newDeadline(ctx, request.Timeout)
	defer limit.stop()
	r, mark, err := c.prepareWithGroup(limit.ctx, request.Query, request.Group, true)
	if err != nil {
		return nil, unreached(err)
	}
	batch := &Batch{mark: mark, next: group.Offsets{}}
	if mark == nil || len(r.ranges) == 0 {
		return batch, batch.collect(limit.ctx, r, request, limit)
	}
	for joined := false; ; joined = true {
		share, generation, err := mark.join(limit.ctx, r, request.Group.timing())
		switch {
		case errors.Is(err, ErrDeadline) && joined:
			return batch, nil
		case errors.Is(err, ErrDeadline):
			err = fmt.Errorf("%w while joining group %q. Kafka holds an empty group's first join for 3 s, "+
				"and any other until the members have delivered their batches: raise --timeout", err, request.Group.Name)
			fallthrough
		case err != nil:
			batch.Close()
			return nil, err
		}
		if err := batch.collect(generation, share, request, limit); err != nil || !batch.Rebalanced || batch.Count > 0 {
			return batch, err
		}
		batch.Rebalanced, request.Ready = false, nil
	}
}

// join returns the reading's share of the partitions, from their committed
// offsets, and a context that ends when the group rebalances.
func (b *bookmark) join(ctx context.Context, r *reading, timing group.Timing) (*reading, context.Context, error) {
	assigned, generation, err := b.group.Join(ctx, r.subscription(), timing)
	if err != nil {
		return nil, nil, err
	}
	saved, err := b.group.Offsets(ctx)
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(b.unsaved, func(partition broker.Partition, _ int64) bool { _, has := saved[partition]; return has })
	if b.commit(ctx, b.unsaved) == nil { // if not, the next join tries again
		defer clear(b.unsaved)
	}
	maps.Copy(saved, b.unsaved)
	// The log may have grown past the pinned end, and the group with it.
	share := *r
	share.ranges, share.unchosen, share.notes = nil, nil, slices.Clone(r.notes)
	for _, bounds := range r.cluster.client.Bounds(ctx, assigned) {
		span := scan.Range{Bounds: bounds, From: bounds.Start, To: scan.Endless}
		if at := slices.IndexFunc(r.ranges, func(pinned scan.Range) bool { return pinned.Partition == bounds.Partition }); at >= 0 {
			span.To = r.ranges[at].To
		}
		if offset, has := saved[bounds.Partition]; has {
			share.resumeAt(&span, offset)
			span.Err = nil
		}
		share.ranges = append(share.ranges, span)
	}
	return &share, generation, context.Cause(ctx)
}

// subscription keeps the group from giving a member partitions that its query leaves out.
func (r *reading) subscription() group.Subscription {
	wanted := group.Subscription{Topic: r.topics[0].Name}
	if len(r.unchosen) > 0 {
		for _, span := range r.ranges {
			wanted.Only = append(wanted.Only, span.ID)
		}
	}
	return wanted
}

func (b *Batch) collect(ctx context.Context, r *reading, request BatchRequest, limit *deadline) error {
	if request.Ready != nil {
		request.Ready()
	}
	plan := r.followPlan(request.MaxWait, limit)
	plan.Discover = plan.Discover && b.mark == nil
	run := startRun(r, plan, request.Progress, request.collectors(request.Size))
	defer run.Close()
	began := time.Now()
	err := run.each(ctx, func(chunk scan.Chunk[harvest[*hits]]) error {
		if b.mark != nil && run.registryTrouble() != nil {
			return errSettled // or the commit could pass messages that could not be decoded
		}
		room := request.Size - b.Count
		if doubt := chunk.Result.doubt; b.mark != nil && doubt != nil {
			run.Stop(chunk.Lane) // likewise, but the matches before that message stand
			room = min(room, doubt.sure)
		}
		switch {
		case chunk.RoundEnd && b.mark != nil && run.stuck():
			return errSettled
		case chunk.Result.found == nil || room == 0:
			return nil
		}
		return limit.pausedFor(func() error { return b.deliver(request, run.Lane(chunk.Lane).Partition, chunk.Result.found, room) })
	})
	if len(r.ranges) == 0 { // more members than partitions: one may yet leave
		<-ctx.Done()
		err = context.Cause(ctx)
	}
	b.Rebalanced = errors.Is(err, group.ErrRebalancing)
	switch {
	case b.Full && run.registryTrouble() == nil, b.Rebalanced:
		b.Coverage = run.settled()
		return nil
	case errors.Is(err, ErrDeadline) && b.mark != nil && time.Since(began) < silenceMargin:
		err = run.blameRegistry(nil) // joined too late to tell
	case errors.Is(err, ErrDeadline):
		err = run.blameRegistry(run.checkAnswering(request.Timeout))
	}
	run.noteOpenTransactions(run.heldBack())
	b.Coverage, err = run.conclude(err)
	return err
}

func (b *Batch) deliver(request BatchRequest, partition broker.Partition, found *hits, room int) error {
	count, last, err := request.deliverHits(found, room)
	if err != nil {
		return err
	}
	b.next[partition] = last + 1
	b.Count += count
	if b.Full = b.Count == request.Size; b.Full {
		return errSettled
	}
	return nil
}

// Commit moves the group past the batch's messages. Call it once they are
// safely handled. It goes ahead even if ctx was cancelled, and does nothing without a group.
func (b *Batch) Commit(ctx context.Context) error { return b.mark.commit(ctx, b.next) }

// Close leaves the group, so that its other members need not wait for a timeout.
func (b *Batch) Close() {
	if b.mark != nil {
		b.mark.group.Leave()
	}
}
