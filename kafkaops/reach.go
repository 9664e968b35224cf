package kafkaops

import (
	"errors"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// silenceMargin is how stale, beyond the link's own delay, a partition's last
// answer may be at a deadline. Polls are far shorter than this by then.
const silenceMargin = 400 * time.Millisecond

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

// checkCaughtUp fails unless every partition had been read to its end just before now.
func (r *run[T]) checkCaughtUp() error {
	recently := time.Now().Add(-silenceMargin - 2*r.roundTrip)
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
	recently := time.Now().Add(-max(timeout/2, silenceMargin+2*r.roundTrip))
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

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
