package scan

import (
	"bytes"
	"cmp"
	"math"
	"slices"
)

// window is the stretch just below a lane's high offset, fetched forward and
// held until it is whole.
type window struct {
	open       bool
	from, next int64
	held       []run
	heldBytes  int
	oldest     int64 // the time at which it begins
	narrowed   bool  // it replaces one that proved too large
}

// gapStride is how much a window grows after one that held nothing.
const gapStride = 8

// offsetsDownTo estimates how many of a lane's offsets lie after a time.
func (s *Scanner[T]) offsetsDownTo(l *lane, horizon float64, limit float64) int64 {
	estimate, left := s.densityOf(l), l.high-l.low
	switch {
	case l.high == l.To && !estimate.known:
		return min(left, max(1, s.plan.FirstWindow))
	case l.high == l.To:
		return min(left, max(1, s.plan.FirstWindow), estimate.offsetsIn(limit))
	case !l.density.placed: // nothing but gaps so far
		return min(left, gapStride*(l.To-l.high))
	case l.density.frontier <= horizon:
		return 0
	}
	offsets := max(1, (l.density.frontier-horizon)/max(l.density.msPerOffset, 1e-3))
	if s.roundLimit == largestBudget {
		// Both ends of a window cut a batch, so less than a few is wasteful where memory allows more.
		offsets = max(offsets, float64(estimate.offsetsIn(4*estimate.batchBytes)))
	}
	return min(left, int64(min(offsets, float64(estimate.offsetsIn(limit)))))
}

// horizon finds the time that the budget can take all lanes back to, so that
// they move together however much their rates differ.
func (s *Scanner[T]) horizon() float64 {
	budget := float64(s.budget)
	var moving []*lane
	oldest, newest, newestRunning := math.Inf(1), math.Inf(-1), math.Inf(-1)
	for _, l := range s.lanes {
		// Held lanes count too, or the others would take their share and overshoot them.
		if !l.Done && l.low < l.high && l.failures == 0 && l.density.placed {
			if moving = append(moving, l); l.wantsMore() {
				newestRunning = max(newestRunning, l.density.frontier)
			}
			reach := float64(l.density.offsetsIn(budget)) * max(l.density.msPerOffset, 1e-3)
			oldest, newest = min(oldest, l.density.frontier-reach-1), max(newest, l.density.frontier)
		}
	}
	if len(moving) == 0 {
		return math.Inf(-1)
	}
	for range 32 {
		middle, cost := (oldest+newest)/2, 0.0
		for _, l := range moving {
			if offsets := s.offsetsDownTo(l, middle, budget); offsets > 0 {
				cost += l.density.bytesFor(offsets)
			}
		}
		if cost > budget && middle < newest {
			oldest = middle
		} else {
			newest = middle
		}
	}
	if len(s.queue) > 0 || s.inFlight > 0 {
		return oldest
	}
	// Nothing else will move the scan on, so some lane that is not held must.
	return min(oldest, math.Nextafter(newestRunning-1, math.Inf(-1)))
}

// askBackward finishes open windows, then opens new ones, newest lanes first.
func (s *Scanner[T]) askBackward(lanes []*lane, horizon float64, share int) []ask {
	urgency := func(l *lane) float64 {
		if l.window.open || !l.density.placed {
			return math.Inf(1)
		}
		return l.density.frontier
	}
	slices.SortStableFunc(lanes, func(a, b *lane) int {
		return cmp.Or(cmp.Compare(urgency(b), urgency(a)), cmp.Compare(a.servedIn, b.servedIn), cmp.Compare(b.Newest, a.Newest))
	})
	var asks []ask
	expected := 0.0
	for _, l := range lanes {
		if expected >= float64(share) {
			break
		}
		estimate := s.densityOf(l)
		// A window that holds nothing yet may be planned afresh, with what is known now.
		if !l.window.open || l.window.next == l.window.from && !l.window.narrowed {
			until := horizon
			if l.failures > 0 {
				until = math.Inf(-1)
			}
			offsets := s.offsetsDownTo(l, until, float64(share)-expected)
			if l.window.open {
				offsets = cmp.Or(offsets, l.high-l.window.from)
			}
			if offsets == 0 {
				continue
			}
			l.window = window{open: true, from: l.high - offsets, next: l.high - offsets}
		}
		size := share
		if estimate.known {
			cost := estimate.bytesFor(l.high - l.window.next)
			expected += cost
			if size = withMargin(cost); l.high == l.End {
				size *= 4 // the log's end stops the reply, so a generous limit is free
			}
		}
		asks = append(asks, ask{lane: l, offset: l.window.next, end: l.high, maxBytes: size})
	}
	return asks
}

// fillWindow adds a haul to the lane's window, and queues the window once it is whole.
func (s *Scanner[T]) fillWindow(l *lane, h haul) {
	w := &l.window
	if w.next == w.from {
		// The first batch came whole, so keep the part of it below the window too.
		w.from, w.oldest = min(w.from, max(h.first, l.low)), h.oldest
	}
	w.next, w.heldBytes = h.next, w.heldBytes+h.bytes
	if w.next >= l.high {
		s.enqueue(l, append(w.held, h.runs...), w.from, l.high)
		l.learnPace(h)
		l.high, l.window = w.from, window{}
		return
	}
	if float64(w.heldBytes)+l.density.bytesFor(l.high-w.next) > float64(2*s.budget) && l.high-w.from > 1 {
		// The records are far larger than expected: start over, nearer the end.
		w.from = l.high - min((l.high-w.from)/2, l.density.offsetsIn(float64(s.budget)/2))
		*w = window{open: true, from: w.from, next: w.from, narrowed: true}
		return
	}
	for _, r := range h.runs {
		r.batches = bytes.Clone(r.batches) // the reply's buffer is reused
		w.held = append(w.held, r)
	}
}

// learnPace notes how far back in time the finished window got, and how fast.
func (l *lane) learnPace(last haul) {
	w, d := &l.window, &l.density
	if w.heldBytes == 0 {
		d.bytesPerOffset /= gapStride
		d.msPerOffset /= gapStride
		return
	}
	if !d.placed {
		d.placed, d.frontier = true, float64(last.newest)
	}
	d.msPerOffset = max(0, d.frontier-float64(w.oldest)) / float64(l.high-w.from)
	d.frontier = float64(w.oldest)
}
