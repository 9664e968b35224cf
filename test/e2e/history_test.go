//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

var codecs = []string{"none", "gzip", "snappy", "lz4", "zstd"}

type message struct {
	Timestamp        int64 `json:",string"`
	Key, MessageType string
	Value, Headers   json.RawMessage
}

// padding makes a batch worth compressing, which some producers check.
var padding = strings.Repeat("x", 500)

func typed(codec string, n int) string {
	return fmt.Sprintf(`{"type":%q,"n":%d,"padding":%q}`, codec, n, padding)
}

// expectEachCodec checks a topic that got, for each codec, three typed messages and a tombstone, keyed by the codec.
func (s *scene) expectEachCodec() {
	s.t.Helper()
	got := map[string][]string{}
	for _, m := range decoded[message](s.start("history TOPIC -n 5 -o jsonl").exits(0)) {
		got[m.MessageType] = append(got[m.MessageType], fmt.Sprintf("%s %s %s", m.Key, m.Value, m.Headers))
	}
	const headers = `{"retry":["1","2"]}`
	want := map[string][]string{}
	for i, codec := range codecs {
		for n := 2; n >= 0; n-- {
			want[codec] = append(want[codec], fmt.Sprintf("%s %s %s", codec, typed(codec, n), headers))
		}
		want["tombstone"] = append(want["tombstone"], codecs[len(codecs)-1-i]+" null "+headers)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestHistoryOfTheJavaProducer(t *testing.T) {
	kafkatest.NeedKafka(t)
	s := newScene(t, 1)
	for _, codec := range codecs {
		var lines strings.Builder
		for _, value := range []string{typed(codec, 0), typed(codec, 1), typed(codec, 2), "NULL"} {
			lines.WriteString("retry:1,retry:2\t" + codec + "\t" + value + "\n")
		}
		s.tool(lines.String(), kafkatest.ConsoleProducer, "--topic", s.topic, "--compression-codec", codec,
			"--property", "parse.key=true", "--property", "parse.headers=true", "--property", "null.marker=NULL")
	}
	s.expectEachCodec()
}

func TestHistoryOfKcat(t *testing.T) {
	kafkatest.NeedKafka(t)
	if _, err := exec.LookPath("kcat"); err != nil {
		t.Skip("needs kcat")
	}
	s := newScene(t, 1)
	for _, codec := range codecs {
		var lines strings.Builder
		for _, value := range []string{typed(codec, 0), typed(codec, 1), typed(codec, 2), ""} {
			lines.WriteString(codec + "|" + value + "\n")
		}
		kcat := exec.Command("kcat", "-P", "-b", s.Address(), "-t", s.topic, "-X", "compression.codec="+codec, "-K", "|", "-Z", "-H", "retry=1", "-H", "retry=2")
		kcat.Stdin = strings.NewReader(lines.String())
		launch(t, kcat).exits(0)
	}
	s.expectEachCodec()
}

func TestHistoryOfTransactions(t *testing.T) {
	s := newScene(t, 1)
	s.transaction("a1 a2")(kgo.TryCommit)
	s.transaction("b1 b2")(kgo.TryAbort)
	s.transaction("c1")(kgo.TryCommit)
	s.start("history TOPIC -o raw").exits(0).prints("c1 a2 a1")
	s.start("history TOPIC -o raw --offset 4").exits(0).prints("c1")

	end := s.transaction("d1")
	s.put(0, "e1")
	s.start("history TOPIC -o raw").exits(0).prints("c1 a2 a1").says("still open", "2 offsets")
	s.start("history TOPIC -o raw --isolation read_uncommitted").exits(0).prints("e1 d1 c1 b2 b1 a2 a1")
	collecting := s.start("batch TOPIC -n 5 --from-beginning -o raw").await("c1\n")
	end(kgo.TryCommit)
	collecting.exits(0).prints("a1 a2 c1 d1 e1")
}

func TestHistoryShowsTheBrokersAppendTime(t *testing.T) {
	kafkatest.NeedKafka(t)
	s := newScene(t, 1, "message.timestamp.type=LogAppendTime")
	s.Produce(t, s.topic, &kgo.Record{Timestamp: time.UnixMilli(1000)}, &kgo.Record{Timestamp: time.UnixMilli(2000)})
	stored := s.Client(t, kgo.ConsumeTopics(s.topic)).PollRecords(t.Context(), 1).Records()[0].Timestamp.UnixMilli()
	got := decoded[message](s.start("history TOPIC --since 1h -o jsonl").exits(0))
	if len(got) != 2 || got[1].Timestamp != stored || got[0].Timestamp < stored {
		t.Errorf("got %+v, want the time %d", got, stored)
	}
}

func TestHistoryOfACleanedTopic(t *testing.T) {
	s := newScene(t, 1, "cleanup.policy=compact", "segment.ms=1000", "min.cleanable.dirty.ratio=0.01")
	records, written := make([]*kgo.Record, 1000), time.Now().Add(-time.Hour)
	for n := range records {
		records[n] = &kgo.Record{Key: []byte("same"), Value: fmt.Append(nil, n), Timestamp: written}
	}
	for _, n := range []int{0, 7, 950} {
		records[n].Key = records[n].Value
	}
	s.Produce(t, s.topic, records...)
	s.Produce(t, s.topic, &kgo.Record{Key: []byte("last"), Value: []byte("last")}) // an hour later, so the segment closes
	kafkatest.Eventually(t, "the cleaner", func() bool {
		if s.Fake != nil {
			s.Fake.Compact()
		}
		reader := s.Client(t, kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{s.topic: {0: kgo.NewOffset().At(1)}}))
		defer reader.Close()
		<-time.After(500 * time.Millisecond)
		return reader.PollRecords(t.Context(), 1).Records()[0].Offset == 7
	})
	s.start("history TOPIC -n 4 -o raw").exits(0).prints("last 999 950 7")
	s.start("batch TOPIC -n 5 --from-beginning -o raw").exits(0).prints("0 7 950 999 last")
}

func TestHistoryOfATrimmedLog(t *testing.T) {
	s := newScene(t, 2)
	s.put(0, numbers(0, 100))
	s.trim(97)
	s.start("history TOPIC -o raw").exits(0).prints("99 98 97")
	s.start("history TOPIC -o raw --since 1h").exits(0).prints("99 98 97")
	s.trim(100)
	s.start("history TOPIC -o raw").exits(0).prints("")
}

func TestALargeRecordBetweenSmallOnes(t *testing.T) {
	s := newScene(t, 1, "max.message.bytes=8000000")
	large, random := make([]byte, 5<<20), rand.New(rand.NewPCG(1, 1))
	for i := range large {
		large[i] = 'a' + byte(random.IntN(26))
	}
	for _, value := range []string{"before", string(large), "after"} {
		s.put(0, value)
	}
	if got := s.start("history TOPIC -o raw").exits(0).stdout(); got != "after\n"+string(large)+"\nbefore\n" {
		t.Errorf("history printed %d bytes", len(got))
	}
	if got := s.start("batch TOPIC -n 3 --from-beginning -o raw").exits(0).stdout(); got != "before\n"+string(large)+"\nafter\n" {
		t.Errorf("batch printed %d bytes", len(got))
	}
}
