package send_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// content tells null from empty.
func content(r *kgo.Record) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%#v %#v", r.Key, r.Value)
	for _, header := range r.Headers {
		fmt.Fprintf(&text, " %q=%#v", header.Key, header.Value)
	}
	return text.String()
}

func awkwardBytes(random *rand.Rand) []byte {
	known := []string{"", " ", "null", "a\r\nb\n", "\ufeff{ \"n\": 9007199254740993 }", "\x00\x00\x00\x00\x07framed", "\xed\xa0\x80", "\u2028\x1b[2J\\\"", `{"base64":"AA=="}`}
	switch choice := random.IntN(len(known) + 4); {
	case choice < len(known):
		return []byte(known[choice])
	case choice == len(known):
		return nil
	}
	data := make([]byte, random.IntN(200))
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

func awkwardRecords(random *rand.Rand, partitions int) []*kgo.Record {
	keys := [][]byte{nil, nil, {}}
	for range 12 {
		keys = append(keys, awkwardBytes(random))
	}
	records, home := make([]*kgo.Record, 1+random.IntN(300)), map[string]int32{}
	for i := range records {
		r := &kgo.Record{Key: keys[random.IntN(len(keys))], Value: awkwardBytes(random), Partition: int32(random.IntN(partitions)),
			Timestamp: time.Now().Add(-time.Duration(random.IntN(3600)) * time.Second)}
		if _, known := home[string(r.Key)]; r.Key != nil && known {
			r.Partition = home[string(r.Key)]
		} else if r.Key != nil {
			home[string(r.Key)] = r.Partition
		}
		for range random.IntN(5) {
			r.Headers = append(r.Headers, kgo.RecordHeader{Key: []string{"", "retry", "é\n"}[random.IntN(3)], Value: awkwardBytes(random)})
		}
		records[i] = r
	}
	return records
}

func TestDumpAndReplayLoseNothing(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 7))
		from := 1 + random.IntN(4)
		to := 1 + random.IntN(6)
		source, target, records := s.Topic(t, from), s.Topic(t, to), awkwardRecords(random, from)
		s.Produce(t, source, records...)
		s.pipe(s.dump(source), "send", target, "--dump").want(0)

		// Each key's records, and each source partition's keyless ones, must be found in order in one partition.
		streams, partitions := map[string][]string{}, make([][]string, to)
		var sent, got []string
		for _, r := range records {
			name := "key " + string(r.Key)
			if r.Key == nil {
				name = fmt.Sprint(r.Partition)
			}
			streams[name], sent = append(streams[name], content(r)), append(sent, content(r))
		}
		for _, r := range s.stored(target) {
			partitions[r.Partition], got = append(partitions[r.Partition], content(r)), append(got, content(r))
		}
		if slices.Sort(sent); !slices.Equal(sent, slices.Sorted(slices.Values(got))) {
			t.Fatalf("seed %d: the %d replayed records differ from the %d dumped", seed, len(got), len(sent))
		}
		for _, name := range slices.Sorted(maps.Keys(streams)) {
			if !slices.ContainsFunc(partitions, func(log []string) bool { return inOrder(streams[name], log) }) {
				t.Fatalf("seed %d: the order of %q was lost", seed, name)
			}
		}
	}
}

func inOrder(wanted, log []string) bool {
	for _, next := range log {
		if len(wanted) > 0 && next == wanted[0] {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

func TestReplayTimestampsAndPartitions(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	source, old := s.Topic(t, 3, "retention.ms=-1"), time.Now().Add(-48*time.Hour).Truncate(time.Millisecond)
	for partition := range int32(3) {
		s.Produce(t, source, &kgo.Record{Key: []byte("k"), Value: []byte{byte(partition)}, Partition: partition, Timestamp: old})
	}
	dump, fresh, kept := s.dump(source), s.Topic(t, 3, "retention.ms=86400000"), s.Topic(t, 3, "retention.ms=86400000")
	s.pipe(dump, "send", fresh).want(1, "--dump")
	s.pipe(dump, "send", fresh, "--dump").want(0, "sent 3 ")
	for _, r := range s.stored(fresh) {
		if r.Timestamp.Before(old.Add(24 * time.Hour)) {
			t.Errorf("the replay kept the timestamp %v", r.Timestamp)
		}
	}
	s.pipe(dump, "send", kept, "--dump", "--keep-timestamps", "--dry-run").want(0, "retention of 1d")
	kept = s.Topic(t, 3, "retention.ms=-1")
	s.pipe(dump, "send", kept, "--dump", "--keep-timestamps", "--keep-partitions").want(0, "sent 3 ")
	for _, r := range s.stored(kept) {
		if !r.Timestamp.Equal(old) || r.Partition != int32(r.Value[0]) {
			t.Errorf("the record of partition %d is in %d, at %v", r.Value[0], r.Partition, r.Timestamp)
		}
	}
	s.run("send", s.Topic(t, 2), "--dump", "--keep-partitions", "--file", s.file(dump)).want(1, "no partition 2", "nothing was written")
}

func TestReplayRefusesWhatWouldGoWrong(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	source, target := s.Topic(t, 1), s.Topic(t, 1)
	s.ProduceValues(t, source, "old", "new")
	newestFirst, dump := s.run("search", source, "-o", "dump").want(0).Stdout, s.dump(source)
	s.run("send", target, "--dump", "--file", s.file(newestFirst)).want(1, "line 2", "--oldest-first", "nothing was written")
	s.run("send", target, "--dump", "--file", s.file(dump[:len(dump)-9])).want(1, "line 2", "nothing was written")
	s.pipe(strings.Replace(dump, `"dump":1`, `"dump":2`, 1), "send", target, "--dump").want(1, "line 1", "version 2")
	s.pipe(newestFirst, "send", target, "--dump", "--any-order").want(0)
	s.holds(target, "new", "old")
}
