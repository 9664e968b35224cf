package kafkaops

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// silenceMargin is how stale, beyond the link's own delay, a partition's last
// answer may be at a deadline. Polls are far shorter than this by then.
const silenceMargin = 400 * time.Millisecond

// electionTime covers the replacing of a leader that died, on Kafka's default settings.
const electionTime = 20 * time.Second

var (
	errNotAnswering = errors.New("its broker was not answering at the deadline")
	errBacklog      = errors.New("its backlog was still unread at the deadline")
)

// unreached rewords a deadline that passed before reading began: it says
// nothing about what the topic holds.
func unreached(err error) error {
	if errors.Is(err, ErrDeadline) {
		return errors.New("the cluster did not answer before the deadline: check the connection with `ktrawl doctor`, or raise --timeout")
	}
	return err
}

// awaitLeaders asks again for the bounds that an election held up, for at most
// half the time left.
func (r *reading) awaitLeaders(ctx context.Context, all []broker.Bounds, chosen func(broker.Partition) bool) {
	answered := slices.ContainsFunc(all, func(b broker.Bounds) bool { return !unreachable(b.Err) })
	if !answered && !r.cluster.client.CanFailOver() {
		return // more likely a wrong address, which should be told at once
	}
	ctx, cancel := context.WithTimeout(ctx, min(electionTime, timeLeft(ctx)/2))
	defer cancel()
	for {
		var pending []broker.Partition
		var places []int
		for i, bounds := range all {
			if chosen(bounds.Partition) && r.worthAwaiting(bounds.Err) {
				pending, places = append(pending, bounds.Partition), append(places, i)
			}
		}
		if len(pending) == 0 || broker.Sleep(ctx, broker.Backoff(1)) != nil {
			return
		}
		_, _ = r.cluster.client.Refresh(ctx, broker.TopicsOf(pending)) // on failure the old routes are tried
		for i, bounds := range r.cluster.client.Bounds(ctx, pending) {
			if bounds.Err == nil || ctx.Err() == nil {
				all[places[i]] = bounds
			}
		}
	}
}

// worthAwaiting leaves out a partition that the cluster knows to have no
// leader, unless following: then its messages are still to come.
func (r *reading) worthAwaiting(err error) bool {
	return broker.Retriable(err) && (r.following || !errors.Is(err, broker.ErrNoLeader))
}

func unreachable(err error) bool {
	_, is := errors.AsType[*broker.ConnectError](err)
	return is
}

func (r *reading) margin() time.Duration { return silenceMargin + 2*r.cluster.client.RoundTrip() }

// checkCaughtUp fails unless every partition had been read to its end just before now.
func (r *run[T]) checkCaughtUp() error {
	recently := time.Now().Add(-r.margin())
	return r.checkLanes(func(lane *scan.Lane) error {
		switch {
		case lane.Answered.Before(recently):
			return errNotAnswering
		case lane.CaughtUp.Before(recently):
			return errBacklog
		}
		return nil
	})
}

// checkAnswering fails if a partition's broker was silent for the last half of the timeout.
func (r *run[T]) checkAnswering(timeout time.Duration) error {
	recently := time.Now().Add(-max(timeout/2, r.margin()))
	return r.checkLanes(func(lane *scan.Lane) error {
		if lane.Answered.Before(recently) {
			return errNotAnswering
		}
		return nil
	})
}

// checkLanes looks at the open lanes with no trouble of their own, which conclude reports.
func (r *run[T]) checkLanes(check func(*scan.Lane) error) error {
	for _, lane := range r.lanes {
		if err := check(lane); err != nil && !lane.Done && lane.Trouble == nil {
			return incomplete(partitionError(lane.Partition, err).Error())
		}
	}
	return nil
}
