package scan

import (
	"context"
	"sync"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

// Scanner is a scan in progress. Nothing new is fetched between calls to
// Next, so a caller pauses it by not calling. It is for one goroutine.
type Scanner[T any] struct {
	client *broker.Client
	plan   Plan
	lanes  []*lane

	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	events     chan func() // what other goroutines have for the owner to do
	alarm      *time.Timer

	pipeline[T]
	fetching
	upkeep

	open  int // lanes that are not Done
	notes []string
	fatal error
}

// Start begins a scan. The caller must Close it.
func Start[T any](client *broker.Client, plan Plan, newWorker func(context.Context) Worker[T]) *Scanner[T] {
	s := &Scanner[T]{client: client, plan: plan, events: make(chan func()), alarm: time.NewTimer(time.Hour)}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.pipeline = pipeline[T]{work: make(chan *piece[T], piecesAhead), inflation: assumedInflation}
	s.fetching = fetching{leaders: map[int32]*leader{}, budget: firstBudget, roundLimit: largestBudget, due: true}
	s.upkeep = newUpkeep(plan.Topics)
	for _, span := range plan.Ranges {
		s.addLane(span)
	}
	onEachCore(&s.background, func() { s.decodePieces(newWorker(s.ctx)) })
	return s
}

// Close stops the scan and waits for its goroutines.
func (s *Scanner[T]) Close() {
	s.cancel()
	s.alarm.Stop()
	s.background.Wait()
}

// Next returns the next chunk, or ErrEnd once every lane is done. ctx bounds
// this call only. A lane that fails does not end the scan: see Lanes.
func (s *Scanner[T]) Next(ctx context.Context) (Chunk[T], error) {
	for {
		s.handleWaitingEvents()
		switch {
		case s.fatal != nil:
			return Chunk[T]{}, s.fatal
		case ctx.Err() != nil:
			return Chunk[T]{}, context.Cause(ctx)
		case s.open == 0:
			return Chunk[T]{}, ErrEnd
		case len(s.queue) == 0 && s.inFlight == 0 && s.allowance() <= 0:
			return Chunk[T]{}, ErrByteLimit
		}
		s.dispatch()
		s.launch()
		var decoded chan struct{}
		if len(s.queue) > 0 {
			decoded = s.queue[0].decoded
		}
		select {
		case <-decoded:
			if chunk, wanted := s.pop(); wanted {
				return chunk, nil
			}
		case event := <-s.events:
			event()
		case <-s.alarm.C:
			s.due = true
		case <-ctx.Done():
		}
	}
}

func (s *Scanner[T]) handleWaitingEvents() {
	for {
		select {
		case event := <-s.events:
			event()
		default:
			return
		}
	}
}

// inBackground runs task on its own goroutine, and what it returns on the owner's.
func (s *Scanner[T]) inBackground(task func() (then func())) {
	s.background.Go(func() {
		then := task()
		select {
		case s.events <- then:
		case <-s.ctx.Done():
		}
	})
}

// Lanes is the number of lanes. It grows when a plan discovers partitions.
func (s *Scanner[T]) Lanes() int { return len(s.lanes) }

// Lane returns the state of one lane. It is valid until the next call to Next.
func (s *Scanner[T]) Lane(index int) *Lane { return &s.lanes[index].Lane }

// BytesFetched is the size of all replies so far.
func (s *Scanner[T]) BytesFetched() int64 { return s.fetched }

// Notes lists, as sentences, the offsets that vanished during the scan.
func (s *Scanner[T]) Notes() []string { return s.notes }

// Stop ends a lane where it is.
func (s *Scanner[T]) Stop(index int) { s.finish(s.lanes[index]) }

// Hold pauses or resumes fetching for a lane. Some lane must be left running.
func (s *Scanner[T]) Hold(index int, held bool) {
	s.due = s.due || s.lanes[index].held != held
	s.lanes[index].held, s.lanes[index].holdEnds = held, time.Time{}
}

// HoldUntil pauses fetching for a lane until a time.
func (s *Scanner[T]) HoldUntil(index int, end time.Time) {
	s.Hold(index, true)
	s.lanes[index].holdEnds = end
}

// LimitRound caps the bytes fetched in one round, for a caller whose results are far larger than those.
func (s *Scanner[T]) LimitRound(bytes int) {
	s.roundLimit = min(bytes, largestBudget)
	if s.roundLimit < largestBudget {
		s.budget = max(firstBudget, min(s.budget, s.roundLimit))
	}
}

// SetFloor tells a backward scan that nothing below the offset is needed.
// It replaces an earlier floor only by a higher one.
func (s *Scanner[T]) SetFloor(index int, offset int64) {
	l := s.lanes[index]
	l.low = max(l.low, offset)
	s.due = true
	s.finishIfRead(l)
}

func (s *Scanner[T]) addLane(span Range) {
	l := &lane{Lane: Lane{Range: span, Position: span.From}, index: len(s.lanes), low: span.From, high: span.To}
	if s.plan.Backward {
		l.Position = span.To
	} else if span.From > span.End {
		l.low = span.End // the broker refuses an offset that does not exist yet
		l.skipBelow = span.From
	}
	s.lanes = append(s.lanes, l)
	s.open++
	if span.Late != nil && l.endless() && broker.Retriable(span.Err) {
		l.Trouble, l.outOfRange, s.refreshWanted = span.Err, true, true
	} else if span.Err != nil {
		s.fail(l, span.Err)
	}
	s.finishIfRead(l)
}

func (s *Scanner[T]) finishIfRead(l *lane) {
	if s.plan.Backward && l.Position <= l.low || !s.plan.Backward && l.Position >= l.high {
		s.finish(l)
	}
}

func (s *Scanner[T]) finish(l *lane) {
	if !l.Done {
		l.Done, l.window = true, window{}
		s.open--
	}
}

func (s *Scanner[T]) fail(l *lane, err error) {
	if !l.Done {
		l.Trouble, l.Failed = err, true
		s.finish(l)
	}
}
