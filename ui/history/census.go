package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// What following may add to the history before the oldest of it is dropped.
const (
	liveBytes   = 48 << 20
	liveTypes   = 2000
	livePerType = 5000
	maxBuckets  = 128
)

// typeRow is what is known of one type.
type typeRow struct {
	name string
	kafkaops.Rhythm
	messages []*decode.Message // oldest first
	activity []int64           // a count for each of the census's buckets; missing ones are zero
	arrival  int64             // the serial number of its latest live message
	dropped  int64
}

// census is the types of a topic: those that a scan found, kept up to date
// by live messages within fixed limits.
type census struct {
	rows     []*typeRow // those that the scan found come first, the most frequent first
	byName   map[string]*typeRow
	scanned  int // how many of the rows the scan found
	found    int // types with at least one message
	kept     int
	total    int64
	bytes    int64
	maxBytes int64
	perType  int

	origin, bucket int64 // activity is counted from origin in buckets of this many ms
	buckets        int

	arrivals, droppedMessages, droppedTypes int64
}

// newCensus does the work that grows with the types, so call it off the interface's goroutine.
func newCensus(h *kafkaops.History, perType int) *census {
	c := &census{byName: make(map[string]*typeRow, len(h.Types)), scanned: len(h.Types), perType: max(perType, livePerType)}
	for _, t := range h.Types {
		row := &typeRow{name: t.Name, Rhythm: t.Rhythm, messages: slices.Clone(t.Messages), activity: slices.Clone(t.Activity)}
		slices.Reverse(row.messages)
		c.rows, c.byName[t.Name] = append(c.rows, row), row
		c.total, c.kept, c.buckets = c.total+t.Count, c.kept+len(t.Messages), max(c.buckets, len(t.Activity))
		c.bytes += weigh(t.Messages)
		if len(t.Messages) > 0 {
			c.found++
		}
	}
	slices.SortStableFunc(c.rows, func(a, b *typeRow) int { return cmp.Compare(b.Count, a.Count) })
	c.maxBytes, c.origin, c.bucket = c.bytes+liveBytes, max(h.ActivityFrom, 0), cmp.Or(h.ActivityStep, time.Second.Milliseconds())
	return c
}

func weigh(messages []*decode.Message) (bytes int64) {
	for _, m := range messages {
		bytes += m.Footprint()
	}
	return bytes
}

// add takes a live message. The type on view is never the one dropped.
func (c *census) add(m *decode.Message, now time.Time, onView *typeRow) {
	row := c.byName[m.Type]
	if row == nil {
		row = &typeRow{name: m.Type}
		c.rows, c.byName[m.Type] = append(c.rows, row), row
	}
	if len(row.messages) == 0 {
		c.found++
	}
	c.arrivals++
	c.total, c.kept, c.bytes = c.total+1, c.kept+1, c.bytes+m.Footprint()
	row.messages, row.arrival = inOrder(row.messages, m), c.arrivals
	row.Add(m.Timestamp)
	if m.Timestamp > 0 {
		c.count(row, min(m.Timestamp, now.UnixMilli()))
	}
	if len(row.messages) > c.perType+c.perType/4 {
		c.trim(row, c.perType)
	}
	if c.bytes > c.maxBytes {
		c.shed(onView)
	}
	if len(c.rows)-c.scanned > liveTypes {
		c.dropTypes(liveTypes/4, onView)
	}
}

// inOrder adds a message by its time, since a fetch brings one partition's
// records before another's. It never passes one of its own partition.
func inOrder(messages []*decode.Message, m *decode.Message) []*decode.Message {
	const farthest = 500
	at := len(messages)
	for at > max(len(messages)-farthest, 0) && messages[at-1].Partition != m.Partition && messages[at-1].Timestamp > m.Timestamp {
		at--
	}
	return slices.Insert(messages, at, m)
}

func (c *census) count(row *typeRow, timestamp int64) {
	c.origin = cmp.Or(c.origin, timestamp)
	for (timestamp-c.origin)/c.bucket >= maxBuckets {
		c.widenBuckets()
	}
	at := int(max(timestamp-c.origin, 0) / c.bucket)
	if missing := at + 1 - len(row.activity); missing > 0 {
		row.activity = append(row.activity, make([]int64, missing)...)
	}
	row.activity[at]++
	c.buckets = max(c.buckets, at+1)
}

func (c *census) widenBuckets() {
	c.bucket, c.buckets = c.bucket*2, (c.buckets+1)/2
	for _, row := range c.rows {
		merged := make([]int64, (len(row.activity)+1)/2)
		for i, count := range row.activity {
			merged[i/2] += count
		}
		row.activity = merged
	}
}

// activityOf returns a type's counts over the span that all the types share.
// A last bucket that is still filling would look like a collapse, so it is
// made up to its full width from the one before.
func (c *census) activityOf(row *typeRow, now time.Time) []int64 {
	counts := make([]int64, c.buckets)
	copy(counts, row.activity)
	if unfilled := c.origin + c.span().Milliseconds() - now.UnixMilli(); unfilled > 0 && c.buckets > 1 {
		counts[c.buckets-1] += counts[c.buckets-2] * min(unfilled, c.bucket) / c.bucket
	}
	return counts
}

func (c *census) trim(row *typeRow, keep int) {
	excess := len(row.messages) - keep
	if excess <= 0 {
		return
	}
	c.bytes -= weigh(row.messages[:excess])
	c.kept, c.droppedMessages, row.dropped = c.kept-excess, c.droppedMessages+int64(excess), row.dropped+int64(excess)
	row.messages = slices.Clone(row.messages[excess:])
}

// shed frees a quarter of the live allowance. The longest lists give way
// first, so a flood of one type does not push out a rare one.
func (c *census) shed(onView *typeRow) {
	target := c.maxBytes - liveBytes/4
	for keep := c.perType; keep >= 1 && c.bytes > target; keep = keep * 3 / 4 {
		for _, row := range c.rows {
			c.trim(row, keep)
		}
	}
	for c.bytes > target && len(c.rows)-c.scanned > 1 {
		c.dropTypes((len(c.rows)-c.scanned)/4+1, onView)
	}
	// One message of each scanned type is always kept, whatever it weighs.
	c.maxBytes = max(c.maxBytes, c.bytes+liveBytes/4)
}

// dropTypes forgets the types first seen live that have been silent longest.
func (c *census) dropTypes(count int, onView *typeRow) {
	stalest := slices.DeleteFunc(slices.Clone(c.rows[c.scanned:]), func(row *typeRow) bool { return row == onView })
	slices.SortFunc(stalest, func(a, b *typeRow) int { return cmp.Compare(a.arrival, b.arrival) })
	for _, row := range stalest[:min(count, len(stalest))] {
		c.trim(row, 0)
		delete(c.byName, row.name)
		c.found, c.droppedTypes = c.found-1, c.droppedTypes+1
	}
	c.rows = slices.DeleteFunc(slices.Clone(c.rows), func(row *typeRow) bool { return len(row.messages) == 0 && row.arrival > 0 })
}

// all returns every message kept, type by type, each type's newest first.
func (c *census) all() []*decode.Message {
	messages := make([]*decode.Message, 0, c.kept)
	for _, row := range c.rows {
		for _, m := range slices.Backward(row.messages) {
			messages = append(messages, m)
		}
	}
	return messages
}

// span is the time that the activity covers.
func (c *census) span() time.Duration {
	return time.Duration(c.bucket*int64(c.buckets)) * time.Millisecond
}
