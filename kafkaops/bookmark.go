package kafkaops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/group"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// Defaults for group membership.
const (
	DefaultSessionTimeout    = 30 * time.Second
	DefaultHeartbeatInterval = 3 * time.Second
)

const (
	// commitTimeout bounds a commit, which goes ahead even after an interrupt.
	commitTimeout = 30 * time.Second
	// claimGrace is how far saving a new group's start may outlast a deadline or an interrupt.
	claimGrace = 2 * time.Second
)

// GroupOptions say how Wait and Batch use a consumer group. With no Name they use none.
type GroupOptions struct {
	Name     string
	NoCommit bool // read from the group's offsets, without joining or moving it
	TakeOver bool // use another application's group, if it has no members

	SessionTimeout, HeartbeatInterval time.Duration
}

func (o GroupOptions) timing() group.Timing {
	session := cmp.Or(o.SessionTimeout, DefaultSessionTimeout)
	return group.Timing{Session: session, Heartbeat: cmp.Or(o.HeartbeatInterval, min(DefaultHeartbeatInterval, session/3))}
}

func (o GroupOptions) check() error {
	switch timing := o.timing(); {
	case o.Name == "" && o.TakeOver:
		return &RequestError{errors.New("--take-over needs --group")}
	case o.NoCommit && o.TakeOver:
		return &RequestError{errors.New("--take-over moves the group, which --no-commit forbids")}
	case timing.Heartbeat <= 0 || timing.Heartbeat >= timing.Session:
		return &RequestError{errors.New("--heartbeat-interval must be shorter than --session-timeout")}
	}
	return nil
}

// bookmark is a group that a reading may move. A nil bookmark moves nothing.
type bookmark struct {
	group *group.Group
	joins bool
	// unsaved is start positions that could not be committed, since the group has members.
	unsaved group.Offsets
}

// prepareWithGroup pins a following reading, from the group's offsets if there is one.
// joins says whether the reader will become a member.
func (c *Cluster) prepareWithGroup(ctx context.Context, q Query, options GroupOptions, joins bool) (*reading, *bookmark, error) {
	if err := cmp.Or(q.checkSingle(), options.check()); err != nil {
		return nil, nil, err
	}
	if err := q.checkStillToCome(); err != nil && options.Name == "" {
		return nil, nil, err
	}
	if options.Name != "" && !options.NoCommit && c.ReadOnly() {
		return nil, nil, fmt.Errorf("%w, so it cannot commit to a group: add --no-commit", ErrReadOnly)
	}
	// Pinning comes first: if two new runs race, either one's start is early enough for both.
	r, err := c.prepare(ctx, q, Latest, true)
	if err != nil || options.Name == "" {
		return r, nil, err
	}
	mark := &bookmark{group: group.New(c.client, options.Name), joins: joins}
	if !options.NoCommit {
		if err = mark.claim(ctx, r, options.TakeOver); errors.Is(err, ErrDeadline) {
			err = fmt.Errorf("group %q did not answer in time, so no start was saved in it: %s", options.Name, err.Error())
		}
		return r, mark, err
	}
	saved, err := mark.group.Offsets(ctx)
	if err == nil && !r.resumeFrom(ctx, saved) {
		r.notef("Group %q has no offsets on %s, so it had no say in where this began.", options.Name, r.topics[0].Name)
	}
	return r, nil, err
}

// claim starts the reading at the group's offsets, and saves those that the group lacks.
func (b *bookmark) claim(ctx context.Context, r *reading, takeOver bool) error {
	ctx, cancel := group.Linger(ctx, claimGrace)
	defer cancel()
	saved, err := b.group.Claim(ctx, takeOver)
	if err == nil && !b.joins {
		err = b.group.CheckEmpty()
	}
	if err != nil {
		return err
	}
	if over := r.query.checkStillToCome(); !r.resumeFrom(ctx, saved) && over != nil {
		return over
	}
	return b.saveStarts(ctx, r, saved)
}

// resumeFrom starts the ranges at a group's offsets, and reports whether it has any on the topic.
func (r *reading) resumeFrom(ctx context.Context, saved group.Offsets) bool {
	if !slices.ContainsFunc(partitionsOf(r.topics), func(p broker.Partition) bool { _, has := saved[p]; return has }) {
		return false
	}
	if r.query.Until.IsZero() {
		r.since = math.MinInt64
	}
	r.since = min(r.since, 0)
	for _, spans := range [][]scan.Range{r.ranges, r.unchosen} {
		r.refreshEnds(ctx, spans, saved)
		for i := range spans {
			if offset, has := saved[spans[i].Partition]; has {
				r.resumeAt(&spans[i], offset)
				spans[i].Err = nil // its start is known, so it can wait for a leader
			} else {
				spans[i].From = spans[i].Start // added since
			}
		}
	}
	return true
}

// refreshEnds asks again for the bounds that a saved offset lies beyond. Another run
// may have read that far since they were pinned, which must not pass for a log that was cut back.
func (r *reading) refreshEnds(ctx context.Context, spans []scan.Range, saved group.Offsets) {
	var passed []broker.Partition
	var at []int
	for i, span := range spans {
		if span.Err == nil && saved[span.Partition] > span.End {
			passed, at = append(passed, span.Partition), append(at, i)
		}
	}
	for i, bounds := range r.cluster.client.Bounds(ctx, passed) {
		spans[at[i]].Bounds = bounds
	}
}

// saveStarts commits where the partitions with no usable offset start, so that
// nothing that arrives before the next run is lost, however this one ends.
func (b *bookmark) saveStarts(ctx context.Context, r *reading, saved group.Offsets) error {
	starts := group.Offsets{}
	for _, span := range slices.Concat(r.ranges, r.unchosen) {
		switch offset, has := saved[span.Partition]; {
		case span.Err != nil:
		case !has || offset > span.End:
			starts[span.Partition] = min(span.From, span.End)
		case !b.joins:
			// In a group that nobody joins, Kafka expires each offset by the age of its own commit.
			starts[span.Partition] = offset
		}
	}
	err := b.group.Commit(ctx, starts)
	if b.joins && errors.Is(err, group.ErrHasMembers) {
		b.unsaved = starts
		return nil
	}
	return err
}

func (b *bookmark) commit(ctx context.Context, offsets group.Offsets) error {
	if b == nil {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), commitTimeout, errors.New("no answer in time"))
	defer cancel()
	return b.group.Commit(ctx, offsets)
}
