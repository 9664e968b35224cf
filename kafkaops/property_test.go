package kafkaops_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/test/storedlog"
)

var seeds = flag.Uint64("seeds", 60, "how many generated topics each property is checked on")

// witnessed is a record as franz-go and encoding/json read it.
type witnessed struct {
	record.Record
	Type string
	N    int
}

// trial is one generated topic, and a full read of it.
type trial struct {
	random     *rand.Rand
	cluster    *kafkaops.Cluster
	query      kafkaops.Query
	partitions [][]witnessed
}

func forGeneratedTopics(t *testing.T, check func(t *testing.T, tr trial)) {
	server := storedlog.Serve(t)
	cluster := openCluster(t, server.ListenAddrs())
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			tr := trial{random: rand.New(rand.NewPCG(seed, 1)), cluster: cluster, query: queryOn(fmt.Sprint("t", seed))}
			tr.query.Uncommitted = tr.random.IntN(5) == 0
			logs := make([]*storedlog.Log, []int{1, 2, 3, 4, 6, 18}[tr.random.IntN(6)])
			for i := range logs {
				logs[i] = storedlog.Generate(tr.random)
				tr.partitions = append(tr.partitions, witness(t, logs[i], int32(i), !tr.query.Uncommitted))
			}
			server.Change(func() { server.ReplyLimit = []int{0, 0, 900, 20_000}[tr.random.IntN(4)] })
			if err := server.Add(tr.query.Topics[0], logs...); err != nil {
				t.Fatal(err)
			}
			check(t, tr)
		})
	}
}

func witness(t *testing.T, log *storedlog.Log, partition int32, committed bool) (all []witnessed) {
	records, err := log.ReadAll(committed)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range records {
		seen := witnessed{Record: record.Record{Partition: partition, Offset: r.Offset, Timestamp: r.Timestamp.UnixMilli(), Key: r.Key}}
		if err := json.Unmarshal(r.Value, &seen); err != nil {
			t.Fatal(err)
		}
		all = append(all, seen)
	}
	return all
}

// newest follows the documented rule to the letter.
func (tr trial) newest(limit int, matches func(witnessed) bool) (chosen []*decode.Message) {
	fronts := make([][]witnessed, len(tr.partitions))
	for i, records := range tr.partitions {
		fronts[i] = slices.DeleteFunc(slices.Clone(records), func(r witnessed) bool { return !matches(r) })
	}
	for limit == 0 || len(chosen) < limit {
		best := -1
		for i, front := range fronts {
			if len(front) > 0 && (best < 0 || front[len(front)-1].Timestamp > fronts[best][len(fronts[best])-1].Timestamp) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		chosen = append(chosen, &decode.Message{Record: fronts[best][len(fronts[best])-1].Record})
		fronts[best] = fronts[best][:len(fronts[best])-1]
	}
	return chosen
}

func TestHistoryEqualsAFullRead(t *testing.T) {
	forGeneratedTopics(t, func(t *testing.T, tr trial) {
		for _, types := range [][]string{nil, {"a"}, {"b", "c"}, {"a", "rare"}} {
			request := kafkaops.HistoryRequest{Query: tr.query, Max: []int{1, 3, 10, 200}[tr.random.IntN(4)], Timeout: time.Minute}
			request.Filter.Types = types
			history, err := tr.cluster.History(t.Context(), request)
			if err != nil || !history.Coverage.Complete {
				t.Fatalf("types %v: %v", types, err)
			}
			got := map[string]string{}
			for _, entry := range history.Types {
				got[entry.Name] = places(entry.Messages)
			}
			if types == nil {
				types = []string{"a", "b", "c", "rare"}
			}
			for _, name := range types {
				if want := places(tr.newest(request.Max, func(r witnessed) bool { return r.Type == name })); got[name] != want {
					t.Fatalf("newest %d of %s, asking for %v:\n got %s\nwant %s", request.Max, name, request.Filter.Types, got[name], want)
				}
			}
		}
	})
}

// narrow gives the query a random filter and time range, and returns the same in plain Go.
func (tr trial) narrow(query *kafkaops.Query) func(witnessed) bool {
	filters := []struct {
		where string
		holds func(witnessed) bool
	}{
		{"", func(witnessed) bool { return true }},
		{`type == "rare"`, func(r witnessed) bool { return r.Type == "rare" }},
		{`key == "k7" and $.n < 50`, func(r witnessed) bool { return string(r.Key) == "k7" && r.N < 50 }},
		{`$.n == 42 or type == "rare"`, func(r witnessed) bool { return r.N == 42 || r.Type == "rare" }},
		{`not type == "a"`, func(r witnessed) bool { return r.Type != "a" }},
	}
	chosen := filters[tr.random.IntN(len(filters))]
	query.Filter.Where = chosen.where
	if tr.random.IntN(2) == 0 {
		return chosen.holds
	}
	since := storedlog.Epoch + tr.random.Int64N(30_000)
	until := since + tr.random.Int64N(30_000)
	query.Since, query.Until, query.Lateness = time.UnixMilli(since), time.UnixMilli(until), new(31*time.Second)
	return func(r witnessed) bool { return chosen.holds(r) && r.Timestamp >= since && r.Timestamp <= until }
}

func TestSearchEqualsAFilteredFullRead(t *testing.T) {
	forGeneratedTopics(t, func(t *testing.T, tr trial) {
		for _, oldestFirst := range []bool{false, false, false, true} {
			var got []*decode.Message
			request := kafkaops.SearchRequest{Query: tr.query, Output: collectInto(&got), OldestFirst: oldestFirst, Timeout: time.Minute}
			if !oldestFirst {
				request.Limit = []int{0, 1, 7, 100}[tr.random.IntN(4)]
			}
			want := tr.newest(request.Limit, tr.narrow(&request.Query))
			result, err := tr.cluster.Search(t.Context(), request)
			if err != nil || !result.Coverage.Complete || result.Found != int64(len(got)) {
				t.Fatalf("%+v, %v", result, err)
			}
			if oldestFirst {
				byPartition := func(a, b *decode.Message) int { return cmp.Compare(a.Partition, b.Partition) }
				slices.Reverse(want)
				slices.SortStableFunc(want, byPartition)
				slices.SortStableFunc(got, byPartition)
			}
			if places(got) != places(want) {
				t.Fatalf("%+v, limit %d:\n got %s\nwant %s", request.Query, request.Limit, places(got), places(want))
			}
		}
	})
}

func TestTypesCountsEqualAFullRead(t *testing.T) {
	forGeneratedTopics(t, func(t *testing.T, tr trial) {
		catalogue, err := tr.cluster.Types(t.Context(), kafkaops.TypesRequest{Query: tr.query})
		if err != nil {
			t.Fatal(err)
		}
		counted := 0
		for _, profile := range catalogue.Types {
			want := len(tr.newest(0, func(r witnessed) bool { return r.Type == profile.Name }))
			if counted += want; profile.Count != int64(want) || len(profile.Fields) != 3 || profile.Fields[0].Count != int64(want) {
				t.Errorf("%s: counted %d with fields %+v, want %d", profile.Name, profile.Count, profile.Fields, want)
			}
		}
		if total := len(slices.Concat(tr.partitions...)); counted != total {
			t.Errorf("the types hold %d messages of %d", counted, total)
		}
	})
}
