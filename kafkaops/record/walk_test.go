package record_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/test/storedlog"
)

// walkAll reads data as a scan does, and describes each record.
func walkAll(data []byte, aborted []record.Abort, from int64) (described []string, err error) {
	var walker record.Walker
	aborts := record.NewAborts(aborted)
	for {
		var batch record.Batch
		if batch, data, err = record.NextBatch(data); batch == nil {
			return described, err
		}
		if aborts.Covers(batch) {
			continue
		}
		err = walker.Walk(batch, record.Span{From: from, To: math.MaxInt64}, func(_ []byte, records []record.Record) {
			for _, r := range records {
				r = r.Clone()
				text := fmt.Appendf(nil, "%d %d %#v %#v", r.Offset, r.Timestamp, r.Key, r.Value)
				for name, value := range r.Headers.All() {
					text = fmt.Appendf(text, " %s=%#v", name, value)
				}
				described = append(described, string(text))
			}
		})
		if err != nil {
			return described, err
		}
	}
}

func TestWalkAgreesWithFranzGo(t *testing.T) {
	for seed := range uint64(40) {
		log := storedlog.Generate(rand.New(rand.NewPCG(seed, 0)))
		log.AddLegacy(storedlog.Record{Timestamp: 7, Value: []byte("alone")})
		log.AddLegacy(storedlog.Record{Timestamp: 8, Value: []byte("wrapped")}, storedlog.Record{Timestamp: 9, Key: []byte{}})
		witness, err := log.ReadAll(true)
		if err != nil {
			t.Fatal(err)
		}
		var want []string
		for _, r := range witness {
			text := fmt.Appendf(nil, "%d %d %#v %#v", r.Offset, r.Timestamp.UnixMilli(), r.Key, r.Value)
			for _, header := range r.Headers {
				text = fmt.Appendf(text, " %s=%#v", header.Key, header.Value)
			}
			want = append(want, string(text))
		}
		stored := log.Read(log.Start, 1<<30, true, true)
		var aborted []record.Abort
		for _, abort := range stored.AbortedTransactions {
			aborted = append(aborted, record.Abort{ProducerID: abort.ProducerID, FirstOffset: abort.FirstOffset})
		}
		if got, err := walkAll(stored.RecordBatches, aborted, log.Start); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: walked %d records (%v), franz-go read %d, or they differ", seed, len(got), err, len(want))
		}
	}
}

func TestWalkRefusesABatchThatInflatesPastTheLimit(t *testing.T) {
	// A snappy block begins with the size that it inflates to.
	stored := storedlog.Batch{Codec: storedlog.Snappy, Records: []storedlog.Record{{Value: make([]byte, 100)}}}.Encode()
	binary.PutUvarint(stored[61:], record.MaxInflated+1)
	if _, err := walkAll(stored, nil, 0); !errors.Is(err, record.ErrTooLarge) {
		t.Fatalf("got %v", err)
	}
}

func TestWalkReadsLargeBatchesOneAfterAnother(t *testing.T) {
	value := bytes.Repeat([]byte("large"), 1<<20)
	var walker record.Walker
	for codec := range storedlog.SnappyXerial + 1 {
		stored := storedlog.Batch{Codec: codec, Records: []storedlog.Record{{Value: value}}}.Encode()
		whole := false
		err := walker.Walk(stored, record.Span{To: 1}, func(_ []byte, records []record.Record) { whole = bytes.Equal(records[0].Value, value) })
		if err != nil || !whole {
			t.Errorf("codec %d: whole %t, %v", codec, whole, err)
		}
	}
}

func FuzzWalk(f *testing.F) {
	for codec := range storedlog.SnappyXerial + 1 {
		log := &storedlog.Log{}
		log.Add(storedlog.Batch{Codec: codec, Producer: 1}, storedlog.Record{Key: []byte("k"), Value: []byte("v")}, storedlog.Record{})
		log.EndTransaction(1, true)
		log.AddLegacy(storedlog.Record{Value: []byte("a")}, storedlog.Record{Value: []byte("b")})
		f.Add(log.Read(0, 1<<20, true, false).RecordBatches)
	}
	// The checksum is skipped, or the fuzzer would never get past it.
	f.Fuzz(func(t *testing.T, data []byte) {
		first, firstErr := walkAll(data, []record.Abort{{ProducerID: 2}}, 0)
		again, againErr := walkAll(data, []record.Abort{{ProducerID: 2}}, 0)
		if !slices.Equal(first, again) || (firstErr == nil) != (againErr == nil) {
			t.Fatal("the walk changed its input, or read outside it")
		}
	})
}
