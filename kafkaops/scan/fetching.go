package scan

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

const (
	// The budget is the bytes to ask of all leaders at once. It starts small,
	// for a quick first answer, and grows to what the link can carry.
	firstBudget   = 256 << 10
	largestBudget = 4<<20 - 512<<10
	// transferTime is how long a reply should take to come down a slow link.
	transferTime = 700 * time.Millisecond
	// distantLeader is the wait for a reply above which round trips, not decoding, set the pace.
	distantLeader = 20 * time.Millisecond
	// judgedRounds is how many rounds a backward scan makes before it fetches ahead.
	judgedRounds = 3
	// smallestRequest keeps requests worthwhile when many leaders share the budget.
	smallestRequest = 128 << 10
	sipBytes        = 16 << 10
	// boundedWait is used only by a broker that must get old data from remote storage.
	boundedWait = 2 * time.Second
	// hastyPause stops a spin on a broker that answers "nothing" without waiting.
	hastyPause = 20 * time.Millisecond
)

var errNothingReturned = errors.New("the broker returns nothing below the end of the range")

// fetching is the state of the requests to all leaders.
type fetching struct {
	leaders    map[int32]*leader
	inFlight   int
	budget     int
	roundLimit int
	round      int
	fetched    int64
	due        bool    // something changed that may allow a new request
	typical    density // the last one measured, for lanes that have none yet
}

type leader struct {
	interrupt   context.CancelFunc // set while a fetch is in flight
	polling     bool               // that fetch waits for new records
	pausedUntil time.Time
}

// ask is one lane's part in a request.
type ask struct {
	lane     *lane
	offset   int64
	end      int64 // batches from here on are not needed
	maxBytes int
}

func (s *Scanner[T]) allowance() int64 {
	if s.plan.MaxBytes == 0 {
		return math.MaxInt64
	}
	return s.plan.MaxBytes - s.fetched
}

// launch sends a request to each idle leader that has lanes to serve.
func (s *Scanner[T]) launch() {
	// A backward scan is often settled by its first replies, so it waits for them to be judged.
	judging := s.plan.Backward && s.round <= judgedRounds*len(s.leaders) && len(s.queue) > 0
	if !s.due || judging || s.queued > s.budget+s.budget/2 || s.allowance() <= 0 {
		return
	}
	s.due = false
	ready, wake := s.readyLanes(time.Now())
	s.alarm.Reset(time.Until(s.keepUp(wake)))
	share := int(min(int64(max(s.budget/max(1, len(ready)+s.inFlight), smallestRequest)), s.allowance()))
	var horizon float64
	if s.plan.Backward && len(ready) > 0 {
		horizon = s.horizon()
	}
	for node, lanes := range ready {
		var asks []ask
		if s.plan.Backward {
			asks = s.askBackward(lanes, horizon, share)
		} else {
			asks = s.askForward(lanes, share)
		}
		if len(asks) > 0 {
			s.send(node, asks, share)
		}
	}
}

// readyLanes groups by idle leader the lanes that can be fetched now, and
// says when the next of the others can.
func (s *Scanner[T]) readyLanes(now time.Time) (ready map[int32][]*lane, wake time.Time) {
	ready, wake = map[int32][]*lane{}, now.Add(time.Hour)
	for _, l := range s.lanes {
		if l.holdEnds.After(now) {
			wake = units.Earlier(wake, l.holdEnds)
		} else if !l.holdEnds.IsZero() {
			l.held = false
		}
		if !l.wantsMore() || l.busy || l.outOfRange {
			continue
		}
		node := s.client.Leader(l.Partition)
		if node == broker.NoLeader && !now.Before(l.retryAt) {
			s.stumble(l, broker.ErrNoLeader, now)
		}
		if s.leaders[node] == nil {
			s.leaders[node] = &leader{}
		}
		serving := s.leaders[node]
		switch at := units.Later(l.retryAt, serving.pausedUntil); {
		case at.After(now):
			wake = units.Earlier(wake, at)
		case serving.interrupt == nil && node != broker.NoLeader:
			ready[node] = append(ready[node], l)
		case serving.polling:
			serving.interrupt() // or this lane would wait out the poll
		}
	}
	return ready, wake
}

// askForward serves first the lanes that have waited longest.
func (s *Scanner[T]) askForward(lanes []*lane, share int) []ask {
	slices.SortStableFunc(lanes, func(a, b *lane) int { return cmp.Compare(a.servedIn, b.servedIn) })
	asks, expected := make([]ask, 0, len(lanes)), 0
	for _, l := range lanes {
		size := max(share/len(lanes), min(share, 1<<20))
		if s.plan.Sip {
			size = sipBytes
		}
		if estimate := s.densityOf(l); !l.endless() && estimate.known {
			if expected > share {
				continue
			}
			size = min(size, withMargin(estimate.bytesFor(l.high-l.low)))
			expected += size
		}
		asks = append(asks, ask{lane: l, offset: l.low, end: l.high, maxBytes: size})
	}
	return asks
}

func (s *Scanner[T]) densityOf(l *lane) density {
	if l.density.known {
		return l.density
	}
	return s.typical
}

func withMargin(bytes float64) int { return int(min(bytes*1.05, 1<<30)) + 256 }

func (s *Scanner[T]) send(node int32, asks []ask, share int) {
	serving := s.leaders[node]
	request := broker.FetchRequest{MaxBytes: share + share/8, MaxWait: boundedWait, Committed: s.plan.Committed}
	serving.polling = true
	for _, a := range asks {
		a.lane.busy, a.lane.askedOf = true, node
		serving.polling = serving.polling && a.lane.endless()
		request.Wants = append(request.Wants, broker.Want{Partition: a.lane.Partition, Offset: a.offset, MaxBytes: a.maxBytes})
	}
	if serving.polling {
		request.MaxWait = s.plan.MaxWait()
	}
	ctx, cancel := context.WithCancel(s.ctx)
	serving.interrupt = cancel
	s.inFlight++
	inflation := s.inflation
	s.inBackground(func() func() {
		defer cancel()
		outcome := outcome{leader: serving, asks: asks, maxWait: request.MaxWait, sent: time.Now()}
		outcome.reply, outcome.err = s.client.Fetch(ctx, node, request)
		outcome.received = time.Now()
		if outcome.err == nil {
			for i, part := range outcome.reply.Partitions {
				outcome.hauls = append(outcome.hauls, sift(part, asks[i].offset, asks[i].end, inflation))
			}
		}
		return func() { s.receive(outcome) }
	})
}
