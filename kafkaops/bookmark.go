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

// commitTimeout bounds a commit, which goes ahead even after an interrupt.
const commitTimeout = 30 * time.Second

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
	case o.Name == "" && (o.NoCommit || o.TakeOver):
		return &RequestError{errors.New("--no-commit and --take-over need --group")}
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
	// unsaved is start positions that could not be committed, since the group has members.
	unsaved group.Offsets
	refusal error
}

// prepareWithGroup pins a following reading, from the group's offsets if there is one.
func (c *Cluster) prepareWithGroup(ctx context.Context, q Query, options GroupOptions) (*reading, *bookmark, error) {
	if err := cmp.Or(q.checkSingle(), options.check()); err != nil {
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
	mark := &bookmark{group: group.New(c.client, options.Name)}
	var saved group.Offsets
	if options.NoCommit {
		saved, err = mark.group.Offsets(ctx)
	} else {
		saved, err = mark.group.Claim(ctx, options.TakeOver)
	}
	if err != nil {
		return nil, nil, err
	}
	if r.resumeFrom(saved); options.NoCommit {
		return r, nil, nil
	}
	return r, mark, mark.saveStarts(ctx, r, saved)
}

// resumeFrom starts the ranges at a group's offsets, if it has any on the topic.
func (r *reading) resumeFrom(saved group.Offsets) {
	if !slices.ContainsFunc(partitionsOf(r.topics), func(p broker.Partition) bool { _, has := saved[p]; return has }) {
		return
	}
	if r.query.Until.IsZero() {
		r.since = math.MinInt64
	}
	r.since = min(r.since, 0)
	for _, spans := range [][]scan.Range{r.ranges, r.unchosen} {
		for i := range spans {
			if offset, has := saved[spans[i].Partition]; has {
				r.resumeAt(&spans[i], offset)
				spans[i].Err = nil // its start is known, so it can wait for a leader
			} else {
				spans[i].From = spans[i].Start // added since
			}
		}
	}
}

// saveStarts commits where the partitions with no offset start, so that
// nothing that arrives before the next run is lost, however this one ends.
func (b *bookmark) saveStarts(ctx context.Context, r *reading, saved group.Offsets) error {
	starts := group.Offsets{}
	for _, span := range slices.Concat(r.ranges, r.unchosen) {
		if _, has := saved[span.Partition]; !has && span.Err == nil {
			starts[span.Partition] = min(span.From, span.End)
		}
	}
	err := b.commit(ctx, starts)
	if errors.Is(err, group.ErrHasMembers) {
		b.unsaved, b.refusal = starts, err
		return nil
	}
	return err
}

// checkSaved fails for a reader that will not join, if the group has members.
func (b *bookmark) checkSaved() error {
	if b == nil {
		return nil
	}
	return cmp.Or(b.refusal, b.group.CheckEmpty())
}

func (b *bookmark) commit(ctx context.Context, offsets group.Offsets) error {
	if b == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	return b.group.Commit(ctx, offsets)
}
