package storedlog

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Epoch is about when generated logs begin, in epoch milliseconds.
const Epoch = 1_700_000_000_000

// Generate makes an awkward log: any size, with an unsteady clock, gaps,
// transactions, every codec, and perhaps a trimmed start. Its values are JSON
// with a number n and the type a, b, c or, seldom, rare.
func Generate(random *rand.Rand) *Log {
	g := generator{random: random, log: &Log{}, clock: Epoch + random.Int64N(20_000)}
	g.step, g.jitter = pick(random, int64(0), 1, 3, 200), pick(random, int64(1), 1, 50, 30_000)
	g.strays, g.padding = pick(random, 0, 0, 0.003, 0.1), pick(random, 1, 1, 40, 3000)
	transactions, compacted := random.IntN(2) == 0, random.IntN(3) == 0
	for range random.IntN(pick(random, 1, 4, 30, 120)) {
		batch := g.batch(pick(random, 1, 3, 40), compacted)
		// The cleaner never leaves a gap just below the last stable offset.
		if transactions && batch.First == g.log.End && random.IntN(2) == 0 {
			batch.Producer = 1 + random.Int64N(3)
		}
		g.log.Append(batch)
		if transactions {
			g.log.EndTransaction(1+random.Int64N(4), random.IntN(2) == 0)
		}
	}
	for producer := range int64(3) {
		if random.IntN(8) > 0 {
			g.log.EndTransaction(producer+1, true)
		}
	}
	if random.IntN(3) == 0 {
		g.log.Start = random.Int64N(g.log.Stable()/2 + 1)
	}
	return g.log
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

type generator struct {
	random              *rand.Rand
	log                 *Log
	clock, step, jitter int64
	strays              float64
	padding             int
}

func (g *generator) batch(most int, compacted bool) Batch {
	batch := Batch{First: g.log.End, Codec: Codec(g.random.IntN(int(SnappyXerial) + 1))}
	if compacted {
		batch.First += pick(g.random, int64(0), 0, 5, 300_000)
	}
	batch.Last = batch.First + g.random.Int64N(int64(most))
	for offset := batch.First; offset <= batch.Last; offset++ {
		if r := g.record(offset); !compacted || g.random.IntN(3) > 0 {
			batch.Records = append(batch.Records, r)
		}
	}
	if len(batch.Records) == 0 {
		batch.Codec = None
	} else if g.random.IntN(20) == 0 {
		batch.AppendTime = g.clock
	}
	return batch
}

func (g *generator) record(offset int64) Record {
	g.clock += g.random.Int64N(2*g.step + 1)
	r := Record{Offset: offset, Timestamp: g.clock + g.random.Int64N(g.jitter), Key: fmt.Appendf(nil, "k%d", g.random.IntN(20))}
	if g.random.Float64() < g.strays {
		r.Timestamp = pick(g.random, int64(-1), 5, Epoch-1_000_000, 2*Epoch)
	}
	kind := pick(g.random, "a", "a", "a", "b", "b", "c")
	if g.random.IntN(150) == 0 {
		kind = "rare"
	}
	r.Value = fmt.Appendf(nil, `{"n":%d,"pad":"%s","type":%q}`, g.random.IntN(100), strings.Repeat("x", g.random.IntN(g.padding)), kind)
	if g.random.IntN(4) == 0 {
		r.Headers = []kmsg.Header{{Key: "retry", Value: []byte("1")}, {Key: "null"}}
	}
	return r
}

// ReadAll decodes the whole log with franz-go, as an independent witness.
func (l *Log) ReadAll(committed bool) ([]*kgo.Record, error) {
	stored := l.Read(l.Start, 1<<30, true, committed)
	options := kgo.ProcessFetchPartitionOpts{Offset: l.Start}
	if committed {
		options.IsolationLevel = kgo.ReadCommitted()
	}
	parsed, _ := kgo.ProcessFetchPartition(options, &stored, kgo.DefaultDecompressor(), nil)
	return parsed.Records, parsed.Err
}
