package scan

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

// patience is how long a bounded lane keeps retrying: enough for a leader
// election, which begins 9 s after a broker dies, or 18 s under ZooKeeper. An
// endless lane never gives up.
const patience = 30 * time.Second

// outcome is a finished fetch.
type outcome struct {
	leader         *leader
	asks           []ask
	maxWait        time.Duration
	sent, received time.Time
	reply          *broker.FetchReply
	hauls          []haul
	err            error
}

func (s *Scanner[T]) receive(o outcome) {
	s.inFlight--
	s.due = true
	o.leader.interrupt, o.leader.polling = nil, false
	for _, a := range o.asks {
		a.lane.busy = false
	}
	switch {
	case errors.Is(o.err, context.Canceled):
	case o.err != nil && !broker.Retriable(o.err):
		s.fatal = o.err
	case o.err != nil:
		for _, a := range o.asks {
			s.stumble(a.lane, o.err, o.received)
		}
		s.endRound(func() {})
	default:
		s.accept(o)
	}
}

func (s *Scanner[T]) accept(o outcome) {
	s.round++
	s.fetched += int64(o.reply.Size)
	var caughtUp []*lane
	served := false
	for i, a := range o.asks {
		l, part, h := a.lane, o.reply.Partitions[i], o.hauls[i]
		if l.Done || l.endless() && a.offset != l.low {
			continue
		}
		progress := h.next > a.offset
		switch {
		case !part.Answered:
			if i == 0 && !l.endless() && o.reply.Throttle == 0 {
				s.stumble(l, errNothingReturned, o.received)
			}
			continue
		case part.Err != nil:
			s.refused(l, part.Err, o.received)
			continue
		case progress || h.err != nil:
			served = true
			s.take(a, h)
		case i == 0 && !l.endless():
			// No size limit applies to the first partition, so it had nothing to give.
			s.stumble(l, errNothingReturned, o.received)
			continue
		default:
			l.density.learn(h)
			l.servedIn = -s.round // to the front
		}
		l.failures, l.Trouble, l.Answered, l.HeldBack = 0, nil, o.received, part.Watermark-part.End
		if l.endless() && h.next >= part.End && a.offset <= part.Watermark {
			caughtUp = append(caughtUp, l)
		}
	}
	s.pace(o, served)
	s.endRound(func() {
		o.reply.Release()
		for _, l := range caughtUp {
			l.CaughtUp = o.sent // the reply may have been stuck on its way
		}
	})
}

func (s *Scanner[T]) take(a ask, h haul) {
	l := a.lane
	l.servedIn = s.round
	if l.density.learn(h); l.density.known {
		s.typical = l.density
	}
	switch {
	case !s.plan.Backward:
		s.enqueue(l, h.runs, max(a.offset, l.skipBelow), min(h.next, l.high))
		l.low = h.next
	case h.err == nil:
		s.fillWindow(l, h)
	}
	if h.err != nil {
		l.doomed = true
		s.endRound(func() { s.fail(l, damageAt(h.next, h.err)) })
	}
}

// pace sets the size and the time of the next request.
func (s *Scanner[T]) pace(o outcome, served bool) {
	took := o.received.Sub(o.sent)
	switch {
	case !served && o.reply.Throttle > 0: // a reply over the quota is dropped, so ask for less
		s.budget = max(s.budget/2, firstBudget)
	case served:
		carried := float64(o.reply.Size*len(s.leaders)) * transferTime.Seconds() / o.reply.Transfer.Seconds()
		limit := s.roundLimit
		if limit == largestBudget && took-o.reply.Transfer > distantLeader {
			limit *= 2 // fewer round trips are worth the memory
		}
		if o.reply.Size >= smallestRequest/2 { // or it is too small to tell
			limit = int(min(float64(limit), carried))
		}
		s.budget = max(firstBudget, min(8*s.budget, limit))
	}
	pause := o.reply.Throttle
	if !served && took < o.maxWait/2 {
		pause = max(pause, hastyPause)
	}
	o.leader.pausedUntil = o.received.Add(pause)
}

// refused handles an error code on one partition.
func (s *Scanner[T]) refused(l *lane, err error, now time.Time) {
	switch {
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		s.fatal = err
	case errors.Is(err, kerr.OffsetOutOfRange):
		l.outOfRange = true
		s.stumble(l, err, now)
	case broker.Retriable(err), errors.Is(err, kerr.UnknownServerError): // as Kafka's own consumer does
		s.stumble(l, err, now)
	default:
		l.doomed = true
		s.endRound(func() { s.fail(l, err) })
	}
}

// stumble schedules a retry from the same offset, after fresh metadata.
func (s *Scanner[T]) stumble(l *lane, err error, now time.Time) {
	if l.failures++; l.failures == 1 {
		l.failingSince = now
	}
	// The first retry is quick, since a moved leader needs only the metadata.
	l.Trouble, l.retryAt = err, now.Add(broker.Backoff(l.failures)/4)
	s.refreshWanted, s.doubtful = true, s.doubtful || l.failures > 2
	if !l.endless() && now.Sub(l.failingSince) > patience {
		l.doomed = true
		s.endRound(func() { s.fail(l, err) })
	}
}
