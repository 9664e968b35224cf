// Package scan turns offset ranges into records, forward or backward.
//
// One goroutine, the caller of Next, owns all state. It keeps one fetch in
// flight to each leader, cuts each reply into pieces that all cores decode,
// and hands the results back in order. Kafka reads only forward, so a backward
// scan fetches windows from the end and reverses each once it is whole.
package scan

import (
	"errors"
	"math"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// Endless is the To of a range that follows the log as it grows.
const Endless = math.MaxInt64

// ErrEnd ends a scan whose lanes are all done.
var ErrEnd = errors.New("the scan is over")

// ErrByteLimit ends a scan that has fetched Plan.MaxBytes.
var ErrByteLimit = errors.New("the fetch limit was reached")

// Range is the offsets [From, To) of a partition to read. With Bounds.Err
// set, the partition is reported as failed and not read.
type Range struct {
	broker.Bounds
	From, To int64
	// Late lets an endless range outlast such an error: it gives From once the bounds are known.
	Late func(broker.Bounds) int64
}

// Plan says what to scan.
type Plan struct {
	Ranges    []Range
	Backward  bool
	Committed bool
	MaxBytes  int64 // 0 is no limit
	// FirstWindow is how many offsets of each partition a backward scan begins with.
	FirstWindow int64
	// Sip keeps each partition's part of a fetch small, for scans that want one record.
	Sip bool
	// MaxWait gives the time for which the broker may hold the next fetch of an endless range.
	MaxWait func() time.Duration
	// Topics lets an endless scan notice that one was recreated.
	Topics []broker.Topic
	// Discover adds partitions that the Topics gain, from their beginning.
	Discover bool
}

// Worker reduces records to a result. Each core has its own.
type Worker[T any] interface {
	// Visit is given a piece's batches in the scan's direction, each with its
	// records in log order. The arguments are valid only during the call.
	Visit(body []byte, records []record.Record)
	// Finish returns the result for the batches since the last Finish.
	Finish() T
}

// Chunk is the result for a run of offsets that continues its partition's
// last chunk. A Chunk with RoundEnd set carries nothing else: it follows the
// chunks of one reply, which is a good moment to steer the scan.
type Chunk[T any] struct {
	Lane     int // an index into Lanes
	From, To int64
	Result   T
	RoundEnd bool
}

// Lane is the state of one partition's range, as of the chunks returned so far.
type Lane struct {
	Range
	// Position divides what was read from what is left.
	Position int64
	// Reached is the timestamp of the last record read, if Records is above 0.
	Reached int64
	Records int64
	// Answered is when its leader last replied for it.
	Answered time.Time
	// CaughtUp is when an endless lane was last known to have nothing unread.
	CaughtUp time.Time
	// HeldBack is how many offsets lay behind an open transaction when its leader last replied.
	HeldBack int64
	// Trouble is the failure being retried, or with Failed set, the last one.
	Trouble error
	Failed  bool
	// Done says that nothing more will come from the lane.
	Done bool
}
