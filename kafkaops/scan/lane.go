package scan

import (
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// lane adds to Lane the fetching side, which runs ahead of what was returned.
type lane struct {
	Lane
	index     int
	low, high int64 // the offsets not yet fetched
	skipBelow int64 // a From that the log had not reached at the start
	window    window
	density   density

	busy     bool  // a fetch in flight includes the lane
	askedOf  int32 // the broker that the fetch went to
	servedIn int   // the last round that brought it data
	doomed   bool  // its failure is queued behind what it did fetch

	held     bool      // the caller asked for a pause
	holdEnds time.Time // zero if the caller will end it

	failures     int
	failingSince time.Time
	retryAt      time.Time
	outOfRange   bool // waits for upkeep to find the log's new ends
}

func (l *lane) endless() bool { return l.high == Endless }

// wantsMore reports whether the lane has offsets left to fetch.
func (l *lane) wantsMore() bool { return !l.Done && !l.doomed && !l.held && l.low < l.high }

// density is what a partition's recent batches say about its next ones.
type density struct {
	known          bool
	bytesPerOffset float64
	batchBytes     float64
	// For backward scans: the time reached, and how fast it moves.
	placed      bool
	frontier    float64
	msPerOffset float64
}

// bytesFor estimates a fetch of so many offsets, which begins and ends inside batches.
func (d density) bytesFor(offsets int64) float64 {
	return float64(offsets)*d.bytesPerOffset + d.batchBytes
}

func (d density) offsetsIn(bytes float64) int64 {
	return int64(max(1, min(bytes/d.bytesPerOffset, 1<<40)))
}

// haul is the usable part of one partition's reply.
type haul struct {
	runs  []run
	first int64 // the first offset covered, where the batch says; else the offset asked for
	next  int64 // the offset to ask for next
	cutAt int   // the size of the batch that the reply cut off
	err   error // damage in the batch at next

	bytes, batches int
	oldest, newest int64 // the times at which its batches begin and end
}

// run is adjacent batches, none of them aborted.
type run struct {
	batches    []byte
	last       int64
	compressed bool
}

// sift verifies a reply's batches up to the offset end, and cuts them into
// runs that inflate to about pieceBytes.
func sift(part broker.Fetched, asked, end int64, inflation float64) haul {
	h := haul{first: asked, next: asked}
	aborts := record.NewAborts(part.Aborts)
	weight := float64(pieceBytes) // of the open run; this much starts a new one
	for data := part.Batches; h.next < end; {
		batch, rest, err := record.NextBatch(data)
		if batch != nil {
			err = batch.Verify()
		}
		if batch == nil || err != nil {
			h.cutAt, h.err = record.BatchSize(data), err
			break
		}
		if batch.FirstOffset() >= end {
			h.next = end
			break
		}
		if aborts.Covers(batch) || batch.LastOffset() < asked {
			weight = pieceBytes
		} else {
			weight = h.keep(batch, weight, inflation)
		}
		h.count(batch)
		data = rest
	}
	return h
}

func (h *haul) keep(batch record.Batch, weight, inflation float64) float64 {
	if weight >= pieceBytes {
		h.runs, weight = append(h.runs, run{batches: batch[:0]}), 0
	}
	open := &h.runs[len(h.runs)-1]
	open.batches, open.last = open.batches[:len(open.batches)+len(batch)], batch.LastOffset()
	if !batch.Compressed() {
		return weight + float64(len(batch))
	}
	open.compressed = true
	return weight + float64(len(batch))*inflation
}

func (h *haul) count(batch record.Batch) {
	if h.batches == 0 {
		h.oldest = batch.FirstTimestamp()
		if first := batch.FirstOffset(); first >= 0 {
			h.first = first
		}
	}
	h.newest = batch.MaxTimestamp()
	h.bytes += len(batch)
	h.batches++
	h.next = max(h.next, batch.LastOffset()+1)
}

// learn updates the size estimates from a haul.
func (d *density) learn(h haul) {
	if h.batches > 0 {
		d.known = true
		d.batchBytes = float64(h.bytes) / float64(h.batches)
		d.bytesPerOffset = float64(h.bytes) / float64(max(1, h.next-h.first))
	}
	d.batchBytes = max(d.batchBytes, float64(h.cutAt))
}
