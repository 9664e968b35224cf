package history

import (
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

func arrival(messageType string, size int, at time.Time) *decode.Message {
	return &decode.Message{Type: messageType, Record: record.Record{Timestamp: at.UnixMilli(), Value: make([]byte, size)}}
}

func withRareType(at time.Time) *census {
	return newCensus(&kafkaops.History{ActivityFrom: at.UnixMilli(), ActivityStep: 1, Types: []kafkaops.TypeHistory{{
		Name: "rare", Messages: []*decode.Message{arrival("rare", 10, at), arrival("rare", 10, at)},
		Rhythm: kafkaops.Rhythm{Count: 2, First: at.UnixMilli(), Last: at.UnixMilli()}, Activity: []int64{2},
	}}}, 10)
}

func TestAMinuteOfTwentyThousandNewTypesASecond(t *testing.T) {
	const total = 60 * 20_000
	start := time.Now()
	c := withRareType(start)
	c.add(arrival("on view", 100, start), start, nil)
	onView := c.byName["on view"]
	for i := range total {
		now := start.Add(time.Duration(i) * time.Second / 20_000)
		c.add(arrival(strconv.Itoa(i), 100, now), now, onView)
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if len(c.rows) > liveTypes+1 || len(c.byName) != len(c.rows) || memory.HeapAlloc > 32<<20 {
		t.Errorf("%d rows, %d names, %d bytes of heap", len(c.rows), len(c.byName), memory.HeapAlloc)
	}
	if c.droppedTypes+int64(len(c.rows)) != total+2 || c.droppedMessages+int64(len(c.all())) != total+3 {
		t.Errorf("the counts do not add up: %d types and %d messages dropped", c.droppedTypes, c.droppedMessages)
	}
	if c.byName["rare"] == nil || c.byName["on view"] == nil {
		t.Error("a type from the scan, or the one on view, was dropped")
	}
}

func TestAFloodOfOneTypeSparesTheOthers(t *testing.T) {
	now := time.Now()
	c := withRareType(now.Add(-1000 * time.Hour))
	for range 300 {
		if c.add(arrival("huge", 1<<20, now), now, nil); c.bytes > liveBytes+1<<10 {
			t.Fatalf("holding %d bytes", c.bytes)
		}
	}
	if rare := c.byName["rare"]; len(rare.messages) != 2 || c.bytes != weigh(c.all()) {
		t.Errorf("%d rare messages left; %d bytes counted, %d held", len(rare.messages), c.bytes, weigh(c.all()))
	}
	if activity := c.activityOf(c.byName["huge"], now); len(activity) > maxBuckets || activity[len(activity)-1] != 300 {
		t.Errorf("activity: %v", activity)
	}
}

func TestLiveMessagesMergeByTimeButKeepEachPartitionsOrder(t *testing.T) {
	var messages []*decode.Message
	for _, r := range []record.Record{{Timestamp: 100}, {Timestamp: 300}, {Timestamp: 290}, {Partition: 1, Timestamp: 200}, {Partition: 1, Timestamp: 400}} {
		messages = inOrder(messages, &decode.Message{Record: r})
	}
	for i, want := range []int64{100, 200, 300, 290, 400} {
		if messages[i].Timestamp != want {
			t.Errorf("message %d is from %d, want %d", i, messages[i].Timestamp, want)
		}
	}
}
