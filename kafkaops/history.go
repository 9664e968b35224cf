package kafkaops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// MaxHistory is the most messages of one type that History returns.
const MaxHistory = 100_000

// favourTime is how long the other lanes wait for a favoured one to be read.
const favourTime = time.Second

// HistoryRequest asks for the newest Max messages of each type. With
// Filter.Types it stops as soon as those are certain; without, it reads the
// whole range, since any record could be of a new type.
type HistoryRequest struct {
	Query
	Max      int
	Timeout  time.Duration // 0 is no deadline
	Progress func(Progress)
	// Watch is given the answer so far as the scan goes back. It turns on Activity.
	Watch func(*History)
	// PauseEvery makes the scan wait for Resume after each so many bytes.
	PauseEvery int64
	Resume     <-chan struct{}
}

// History is the newest messages of each type.
type History struct {
	Topic    string
	Types    []TypeHistory // in the order asked for, or else by name
	Paused   bool          // the scan waits for Resume
	Coverage Coverage
	// Each type's Activity starts at ActivityFrom, in bars of ActivityStep. Both are ms.
	ActivityFrom, ActivityStep int64
}

// TypeHistory is one type's part of a History.
type TypeHistory struct {
	Name     string
	Messages []*decode.Message // newest first
	Rhythm                     // of all that was read
	Activity []int64           // counts by time, oldest first, over the same span for every type
}

// Chronological returns the messages of all types, oldest first.
func (h *History) Chronological() []*decode.Message {
	var all []*decode.Message
	for _, entry := range h.Types {
		all = append(all, entry.Messages...)
	}
	return OldestFirst(all)
}

// History finds the newest messages of each type, exactly as a full read
// would. With From Latest it collects new arrivals until each type has Max.
func (c *Cluster) History(ctx context.Context, request HistoryRequest) (*History, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	limit := newDeadline(ctx, request.Timeout)
	defer limit.stop()
	r, err := c.prepare(limit.ctx, request.Query, Earliest, request.From == Latest)
	if err != nil {
		return nil, err
	}
	if r.following {
		return collectArrivals(r, request, limit)
	}
	board := newLeaderboard(request)
	plan := r.backwardPlan(request.Max * max(1, len(request.Filter.Types)))
	h := &historyScan{request: request, board: board, limit: limit, pauseAt: request.PauseEvery, asked: map[int]int64{}}
	h.run = startRun(r, plan, request.Progress, board.newCollector)
	defer h.Close()
	if err = h.each(limit.ctx, h.handle); board.full() {
		h.doubts.dismissOlder(board.ranks)
	}
	coverage, err := h.conclude(err)
	return board.history(coverage), err
}

func (r HistoryRequest) check() error {
	switch {
	case r.Max < 1 || r.Max > MaxHistory:
		return &RequestError{fmt.Errorf("-n is 1 to 100,000 messages for each type, not %d", r.Max)}
	case r.From == Latest && r.LooksBack():
		return &RequestError{errors.New("--from latest waits for new messages, and --since and --offset look back: give one or the other")}
	case r.From == Latest && len(r.Filter.Types) == 0:
		return &RequestError{errors.New("--from latest needs --types, to know when to stop; for recent messages use --since")}
	case r.From == Latest:
		return cmp.Or(r.checkSingle(), r.checkStillToCome())
	}
	return r.checkSingle()
}

type historyScan struct {
	*run[sightings]
	request HistoryRequest
	board   *leaderboard
	limit   *deadline
	watches throttle
	pauseAt int64
	asked   map[int]int64 // the time for which each lane's floor is known

	favoured    int // how many lanes the others are held for
	favourUntil time.Time
}

func (h *historyScan) handle(chunk scan.Chunk[harvest[sightings]]) error {
	if !chunk.RoundEnd {
		h.board.enter(chunk.Lane, chunk.Result.found)
		return h.query.checkMemory(h.board.bytes)
	}
	if h.request.Watch != nil {
		h.watches.do(func() { h.request.Watch(h.board.history(h.coverage())) })
	}
	h.narrow()
	if h.pauseAt > 0 && h.BytesFetched() >= h.pauseAt {
		h.pauseAt = h.BytesFetched() + h.request.PauseEvery
		return h.limit.pausedFor(h.pause)
	}
	return nil
}

// narrow ends the scan of each lane where its records can no longer displace
// one that is chosen: below the first offset that is as late as the oldest of those.
func (h *historyScan) narrow() {
	if !h.board.full() {
		return
	}
	if h.favourRecentLanes(); h.favoured > 0 && time.Now().Before(h.favourUntil) {
		return
	}
	var seeks []broker.Seek
	var lanes []int
	for i, lane := range h.lanes {
		// With a favoured lane overdue, an unread one may have the same slow leader.
		if lane.Done || h.favoured > 0 && lane.Position == lane.To {
			continue
		}
		threshold := h.board.threshold(i)
		if asked, known := h.asked[i]; threshold == math.MaxInt64 {
			h.Stop(i)
		} else if threshold > 0 && (!known || threshold > asked) {
			h.asked[i] = threshold
			seeks, lanes = append(seeks, broker.Seek{Bounds: lane.Bounds, Timestamp: threshold}), append(lanes, i)
		}
	}
	for i, floor := range h.cluster.client.Floors(h.limit.ctx, seeks) {
		h.SetFloor(lanes[i], floor)
	}
}

// favourRecentLanes holds every other lane while some are unread and recent
// enough to be chosen from. Reading those first raises the thresholds, and so
// saves asking for floors twice; holding the rest keeps a quick leader from
// reading far back while a slow one answers.
func (h *historyScan) favourRecentLanes() {
	var others []int
	favoured := 0
	for i, lane := range h.lanes {
		if h.Hold(i, false); lane.Done || lane.Trouble != nil {
			continue
		}
		if lane.Position == lane.To && lane.Newest > 0 && lane.Newest >= h.board.threshold(i) {
			favoured++
		} else {
			others = append(others, i)
		}
	}
	if favoured != h.favoured {
		h.favoured, h.favourUntil = favoured, time.Now().Add(favourTime)
	}
	if favoured > 0 {
		for _, i := range others {
			h.HoldUntil(i, h.favourUntil)
		}
	}
}

func (h *historyScan) pause() error {
	if h.request.Watch != nil {
		paused := h.board.history(h.coverage())
		paused.Paused = true
		h.request.Watch(paused)
	}
	select {
	case <-h.request.Resume:
		return nil
	case <-h.limit.ctx.Done():
		return context.Cause(h.limit.ctx)
	}
}
