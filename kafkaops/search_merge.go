package kafkaops

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

const (
	// roundResults is about how much one round of fetches may add to the merge.
	roundResults = 3 << 20
	// mergeSlack is how much may wait to be merged before lanes that are ahead are held.
	mergeSlack = 4 * roundResults
	// laneSlack adds to that for each lane, since each must hold a batch to take part.
	laneSlack = 128 << 10
)

// merge puts a backward scan's matches in newest-first order. A match is
// released once nothing unread can outrank it.
type merge struct {
	*run[*hits]
	out     outbox
	fronts  []front
	left    int
	found   int64
	bytes   int64 // waiting
	entered int64 // the bytes of all matches so far
}

// front is one lane's matches that wait for their turn.
type front struct {
	waiting []*hits // whose timestamps have been lowered to their ranks
	taken   int     // of the first
	count   int
	gave    bool
	last    rank  // of the last match that it gave
	lowest  int64 // the lowest timestamp among its matches so far
	ceiling int64 // no unread record is later than this
	// Once the lane is read down to floor, nothing unread is as late as floorTime.
	floor, floorTime int64
	probing          bool
}

func searchBackward(ctx context.Context, r *reading, request SearchRequest) (*SearchResult, error) {
	m := &merge{out: outbox{Output: request.Output}, left: cmp.Or(request.Limit, math.MaxInt), fronts: make([]front, len(r.ranges))}
	for i := range m.fronts {
		m.fronts[i] = front{lowest: math.MaxInt64, ceiling: math.MaxInt64}
	}
	m.run = startRun(r, r.backwardPlan(cmp.Or(request.Limit, 1000)), request.Progress, request.collectors(request.Limit))
	defer m.Close()
	m.LimitRound(0) // until a round shows how much matches
	var failedDelivery error
	err := m.each(ctx, func(chunk scan.Chunk[harvest[*hits]]) error {
		if !chunk.RoundEnd {
			m.enter(chunk.Lane, chunk.Result.found)
			return m.query.checkMemory(m.bytes)
		}
		if failedDelivery = m.advance(ctx); m.left == 0 && failedDelivery == nil {
			return errSettled
		}
		return failedDelivery
	})
	if failedDelivery == nil {
		err = errors.Join(err, m.release(true))
	}
	if m.left == 0 {
		m.doubts.dismissOlder(m.lastDelivered)
	}
	result := &SearchResult{Found: m.found}
	result.Coverage, err = m.conclude(err)
	return result, err
}

func (m *merge) enter(lane int, found *hits) {
	if found == nil {
		return
	}
	f := &m.fronts[lane]
	for i, timestamp := range found.timestamps {
		f.lowest = min(f.lowest, timestamp)
		found.timestamps[i] = f.lowest
	}
	if cap(found.encoded) > 2*len(found.encoded) { // a spare buffer, too large to keep waiting
		found.encoded = bytes.Clone(found.encoded)
	}
	size := found.footprint()
	f.waiting, f.count = append(f.waiting, found), f.count+len(found.offsets)
	m.bytes, m.entered = m.bytes+size, m.entered+size
	if f.count >= m.left {
		m.Stop(lane)
	}
}

// take moves a lane's best waiting match to the outbox.
func (m *merge) take(lane int) error {
	f := &m.fronts[lane]
	found := f.waiting[0]
	err := m.out.add(found, f.taken)
	f.gave, f.last = true, rank{found.timestamps[f.taken], lane, found.offsets[f.taken]}
	m.left, m.found, f.count = m.left-1, m.found+1, f.count-1
	if f.taken++; f.taken == len(found.offsets) {
		m.bytes -= found.footprint()
		found.release()
		f.waiting[0], f.waiting, f.taken = nil, f.waiting[1:], 0
	}
	return err
}

func (m *merge) lastDelivered(yield func(rank) bool) {
	for _, f := range m.fronts {
		if f.gave && !yield(f.last) {
			return
		}
	}
}

func (m *merge) advance(ctx context.Context) error {
	if err := m.release(false); err != nil {
		return err
	}
	if m.left > 0 && m.probe(ctx) {
		if err := m.release(false); err != nil {
			return err
		}
	}
	m.LimitRound(int(min(float64(m.BytesFetched())/float64(m.entered+1)*roundResults, math.MaxInt32)))
	for i := range m.fronts {
		m.Hold(i, m.bytes > mergeSlack+laneSlack*int64(len(m.fronts)) && len(m.fronts[i].waiting) > 0)
	}
	return nil
}

// next is the lane's best waiting match, or with none, a stand-in for its unread ones.
func (m *merge) next(lane int, final bool) (next ranked, exists bool) {
	f := &m.fronts[lane]
	if len(f.waiting) > 0 {
		return ranked{rank: rank{f.waiting[0].timestamps[f.taken], lane, f.waiting[0].offsets[f.taken]}}, true
	}
	if f.probing && m.Lane(lane).Position <= f.floor {
		f.probing, f.ceiling = false, min(f.ceiling, f.floorTime-1)
	}
	return ranked{rank: unreadRank(lane, min(f.lowest, f.ceiling))}, !final && !m.Lane(lane).Done
}

// release delivers the matches whose place is certain, or with final, all that are left.
func (m *merge) release(final bool) error {
	order := rankHeap{newestFirst: true}
	for lane := range m.fronts {
		if next, exists := m.next(lane, final); exists {
			order.add(next)
		}
	}
	for m.left > 0 && order.Len() > 0 && m.fronts[order.items[0].lane].count > 0 {
		lane := order.items[0].lane
		if err := m.take(lane); err != nil {
			return err
		}
		if next, exists := m.next(lane, final); exists {
			order.replaceFirst(next)
		} else {
			order.dropFirst()
		}
	}
	return m.out.flush()
}

// probe has the broker confirm that lanes with no match hold nothing later
// than the time they seem read to. It reports whether it asked.
func (m *merge) probe(ctx context.Context) bool {
	best, reached := int64(math.MinInt64), int64(0)
	for _, f := range m.fronts {
		if len(f.waiting) > 0 {
			best = max(best, f.waiting[0].timestamps[f.taken])
		}
	}
	var seeks []broker.Seek
	var lanes []int
	for i, lane := range m.lanes {
		if f := m.fronts[i]; !lane.Done && len(f.waiting) == 0 && !f.probing && min(f.lowest, f.ceiling) >= best {
			reached = max(reached, lane.Reached)
			seeks, lanes = append(seeks, broker.Seek{Bounds: lane.Bounds}), append(lanes, i)
		}
	}
	if len(seeks) == 0 || best <= 0 {
		return false
	}
	timestamp := best
	if reached > 0 && reached < best {
		timestamp = reached + 1 // which settles more than the best match alone
	}
	for i := range seeks {
		seeks[i].Timestamp = timestamp
	}
	for i, floor := range m.cluster.client.Floors(ctx, seeks) {
		f := &m.fronts[lanes[i]]
		f.probing, f.floor, f.floorTime = true, floor, timestamp
	}
	return true
}
