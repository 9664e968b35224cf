//go:build unix

package faults_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// markEvery is how many messages there are to each of the type "mark".
const markEvery = 23

// message identifies a record. It is read from ktrawl's output too.
type message struct {
	Partition int32
	Offset    int64 `json:",string"`
	Key       int   `json:",string"`
}

func (m message) isMark() bool { return m.Key%markEvery == 0 }

// ledger is a topic, with what its idempotent producer had acknowledged.
type ledger struct {
	t        *testing.T
	topic    string
	admin    *kadm.Client
	producer *kgo.Client

	mutex   sync.Mutex
	acked   []message
	trimmed [partitions]int64 // the highest start that was asked for
}

func newLedger(t *testing.T, c *cluster) *ledger {
	return &ledger{t: t, topic: c.Topic(t, partitions), admin: c.Admin,
		producer: c.Client(t, kgo.UnknownTopicRetries(-1), kgo.RetryBackoffFn(func(int) time.Duration { return 100 * time.Millisecond }))}
}

// produce sends the message with this key, and calls done once it is in the ledger.
func (l *ledger) produce(key int, done func()) {
	sent, kind := message{Key: key}, "tick"
	if sent.isMark() {
		kind = "mark"
	}
	record := &kgo.Record{Topic: l.topic, Partition: int32(key % partitions), Key: []byte(strconv.Itoa(key)), Value: fmt.Appendf(nil, `{"type":%q}`, kind)}
	l.producer.Produce(l.t.Context(), record, func(_ *kgo.Record, err error) {
		defer done()
		if err != nil {
			l.t.Errorf("producing to %s: %v", l.topic, err)
			return
		}
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.acked = append(l.acked, message{record.Partition, record.Offset, key})
	})
}

// write produces until ctx ends, and returns once everything is acknowledged.
func (l *ledger) write(ctx context.Context, gap time.Duration, most int) {
	var pending sync.WaitGroup
	for key := 0; key < most && pause(ctx, gap); key++ {
		pending.Add(1)
		l.produce(key, pending.Done)
	}
	pending.Wait()
}

func (l *ledger) acknowledged() []message {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.acked)
}

// trim deletes all that a partition holds.
func (l *ledger) trim(ctx context.Context, partition int32) bool {
	var start int64
	for _, m := range l.acknowledged() {
		if m.Partition == partition {
			start = max(start, m.Offset+1)
		}
	}
	l.mutex.Lock()
	l.trimmed[partition] = max(l.trimmed[partition], start)
	l.mutex.Unlock()
	var below kadm.Offsets
	below.AddOffset(l.topic, partition, start, -1)
	deleted, err := l.admin.DeleteRecords(ctx, below)
	return err == nil && deleted.Error() == nil
}

func (l *ledger) mayBeTrimmed(m message) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return m.Offset < l.trimmed[m.Partition]
}
