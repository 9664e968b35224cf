package record

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/segmentio/kafka-go/compress"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestBuiltBatchesReadBackWithFranzGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	part := func() []byte { return [][]byte{nil, {}, make([]byte, random.IntN(1<<random.IntN(15)))}[random.IntN(3)] }
	var b Builder
	for round := range 100 {
		b.Reset()
		want := make([]Record, 2+random.IntN(150))
		for i := range want {
			r := &want[i]
			r.Timestamp, r.Key, r.Value = random.Int64N(1<<41), part(), part()
			for range random.IntN(3) {
				r.Headers = r.Headers.Append("name", part())
			}
			size := b.SizeWith(r)
			if b.Add(r); b.Size() != size {
				t.Fatalf("the size is %d, and was foretold as %d", b.Size(), size)
			}
		}
		head, tail, err := b.Split(1 + random.IntN(len(want)-1))
		codec := compress.Compression(round % 5)
		if halves := append(readBuilt(t, &head, codec), readBuilt(t, &tail, codec)...); err != nil || !reflect.DeepEqual(halves, want) {
			t.Fatalf("round %d: the halves differ from what was added (%v)", round, err)
		}
		if !reflect.DeepEqual(readBuilt(t, &b, codec), want) {
			t.Fatalf("round %d: the batch differs from what was added", round)
		}
	}
}

func readBuilt(t *testing.T, b *Builder, codec compress.Compression) (records []Record) {
	batch, err := b.Seal(Stamp{ProducerID: 7, Epoch: 2, Sequence: 9}, codec)
	parsed, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{}, &kmsg.FetchResponseTopicPartition{RecordBatches: batch}, kgo.DefaultDecompressor(), nil)
	if err != nil || parsed.Err != nil || parsed.Records[0].ProducerID != 7 || parsed.Records[0].ProducerEpoch != 2 {
		t.Fatal(err, parsed.Err)
	}
	for _, read := range parsed.Records {
		r := Record{Timestamp: read.Timestamp.UnixMilli(), Key: read.Key, Value: read.Value}
		for _, header := range read.Headers {
			r.Headers = r.Headers.Append(header.Key, header.Value)
		}
		records = append(records, r)
	}
	return records
}

func TestSequencesWrapToZero(t *testing.T) {
	if got := (Stamp{Sequence: math.MaxInt32 - 1}).Next(5).Sequence; got != 3 {
		t.Errorf("the sequence is %d, want 3", got)
	}
}
