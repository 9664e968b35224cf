package kafkaops_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/test/storedlog"
)

const framed = "framed"

// partlyFramed makes partitions of type a on a jittery clock, each with one framed record.
func partlyFramed(random *rand.Rand) (logs []*storedlog.Log, tr trial) {
	const length = 30
	for partition := range 1 + random.Int32N(3) {
		var records []storedlog.Record
		var seen []witnessed
		unreadable := random.Int64N(length)
		for offset := range int64(length) {
			r, name := typed("a", storedlog.Epoch+offset+random.Int64N(12)), "a"
			if offset == unreadable {
				r.Value, name = []byte("\x00\x00\x00\x00\x07\x02"), framed
			}
			records = append(records, r)
			seen = append(seen, witnessed{Record: record.Record{Partition: partition, Offset: offset, Timestamp: r.Timestamp}, Type: name})
		}
		log := &storedlog.Log{}
		log.Add(storedlog.Batch{}, records...)
		logs, tr.partitions = append(logs, log), append(tr.partitions, seen)
	}
	return logs, tr
}

func TestACompleteAnswerHoldsWhateverTheFramedMessagesAre(t *testing.T) {
	server := storedlog.Serve(t)
	cluster := openCluster(t, server.ListenAddrs())
	var complete, incomplete uint64
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 2))
		logs, tr := partlyFramed(random)
		query, limit := queryOn(fmt.Sprint("t", seed), "a"), 1+random.IntN(12)
		if err := server.Add(query.Topics[0], logs...); err != nil {
			t.Fatal(err)
		}
		check := func(got []*decode.Message, err error) {
			if errors.Is(err, kafkaops.ErrIncomplete) {
				incomplete++
				return
			}
			complete++
			for _, hidden := range []string{"", framed} {
				if want := places(tr.newest(limit, func(r witnessed) bool { return r.Type == "a" || r.Type == hidden })); err != nil || places(got) != want {
					t.Fatalf("seed %d: got %s, want %s (%v)", seed, places(got), want, err)
				}
			}
		}
		var found []*decode.Message
		_, err := cluster.Search(t.Context(), kafkaops.SearchRequest{Query: query, Limit: limit, Output: collectInto(&found)})
		check(found, err)
		history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: query, Max: limit})
		check(history.Types[0].Messages, err)
	}
	if complete < *seeds/2 || incomplete == 0 {
		t.Errorf("%d answers were complete and %d were not", complete, incomplete)
	}
}
