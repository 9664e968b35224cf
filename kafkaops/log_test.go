package kafkaops_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/test/kafkatest"
	"github.com/ktrawl/ktrawl/test/storedlog"
)

// newestOf returns a complete history of type a.
func newestOf(t *testing.T, cluster *kafkaops.Cluster, count int) *kafkaops.History {
	t.Helper()
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn("t", "a"), Max: count, Timeout: time.Minute})
	if err != nil || !history.Coverage.Complete {
		t.Fatalf("%+v, %v", history, err)
	}
	return history
}

func expectPlaces(t *testing.T, messages []*decode.Message, want string) {
	t.Helper()
	if got := places(messages); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func survivors(first, last int64, offsets ...int64) storedlog.Batch {
	batch := storedlog.Batch{First: first, Last: last}
	for _, offset := range offsets {
		r := typed("a", 1000+offset)
		r.Offset = offset
		batch.Records = append(batch.Records, r)
	}
	return batch
}

// steadyLog has so many batches of 100 records of type a, a millisecond apart, each about size bytes.
func steadyLog(batches, size int) *storedlog.Log {
	log := &storedlog.Log{}
	for range batches {
		records := make([]storedlog.Record, 100)
		for i := range records {
			records[i] = typed("a", storedlog.Epoch+log.End+int64(i))
			records[i].Key = bytes.Repeat([]byte("k"), size)
		}
		log.Add(storedlog.Batch{}, records...)
	}
	return log
}

func TestHistoryOfACompactedLog(t *testing.T) {
	log := &storedlog.Log{}
	log.Append(survivors(0, 9, 0, 7))
	log.Append(survivors(950, 999, 950, 999))
	_, cluster := serveLogs(t, log)
	expectPlaces(t, newestOf(t, cluster, 3).Types[0].Messages, "0:999 0:950 0:7")
}

func TestHistoryStridesOverAGap(t *testing.T) {
	log := &storedlog.Log{}
	log.Append(survivors(10, 19, 12, 15))
	log.Append(survivors(20, 29))
	log.Append(survivors(300_030, 300_030, 300_030))
	server, cluster := serveLogs(t, log)
	expectPlaces(t, newestOf(t, cluster, 10).Types[0].Messages, "0:300030 0:15 0:12")
	if server.Fetches() > 8 {
		t.Errorf("crawled through the gap in %d fetches", server.Fetches())
	}
}

func TestAbortedRecordsAndMarkersAreNotMessages(t *testing.T) {
	log := &storedlog.Log{}
	for _, commit := range []bool{true, false, true} {
		// Long enough for a window to begin inside the transaction.
		for range 50 {
			log.Add(storedlog.Batch{Producer: 1}, typed(map[bool]string{true: "a", false: "b"}[commit], 100))
		}
		log.EndTransaction(1, commit)
	}
	_, cluster := serveLogs(t, log)
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn("t"), Max: 1000})
	if err != nil || len(history.Types) != 1 || len(history.Types[0].Messages) != 100 {
		t.Fatalf("%+v, %v", history, err)
	}
	wait := kafkaops.WaitRequest{Query: queryOn("t", "b"), Timeout: time.Second}
	wait.From = kafkaops.Earliest
	if result, err := cluster.Wait(t.Context(), wait); !errors.Is(err, kafkaops.ErrDeadline) || result.Coverage.Examined != 100 {
		t.Errorf("wait: %+v, %v", result, err)
	}
}

func TestAnOpenTransactionIsNotYetHistory(t *testing.T) {
	log := &storedlog.Log{}
	log.Add(storedlog.Batch{}, typed("a", 1))
	log.Add(storedlog.Batch{Producer: 1}, typed("a", 2), typed("a", 3))
	_, cluster := serveLogs(t, log)
	history := newestOf(t, cluster, 10)
	if expectPlaces(t, history.Types[0].Messages, "0:0"); !hasNote(history.Coverage, "2 offsets") {
		t.Errorf("notes: %q", history.Coverage.Notes)
	}
}

func TestRetentionPassesTheReader(t *testing.T) {
	for _, oldestFirst := range []bool{true, false} {
		log := steadyLog(40, 500)
		server, cluster := serveLogs(t, log)
		server.Change(func() { server.BeforeFetch = func(fetches int) { log.Start = int64(min(fetches, 1)) * 3000 } })
		var got []*decode.Message
		result, err := cluster.Search(t.Context(), kafkaops.SearchRequest{Query: queryOn("t"), Output: collectInto(&got), OldestFirst: oldestFirst})
		kept := slices.DeleteFunc(got, func(m *decode.Message) bool { return m.Offset < 3000 })
		if err != nil || len(kept) != 1000 || !hasNote(result.Coverage, "to 2999 of t partition 0 were deleted") {
			t.Errorf("oldest first %t: %d kept, %+v, %v", oldestFirst, len(kept), result, err)
		}
	}
}

func TestEmptyPartitionsAreNotFetched(t *testing.T) {
	server, cluster := serveLogs(t, &storedlog.Log{}, &storedlog.Log{Start: 500, End: 500})
	if history := newestOf(t, cluster, 10); len(history.Types[0].Messages) > 0 || server.Fetches() > 0 {
		t.Errorf("%+v after %d fetches", history, server.Fetches())
	}
}

func TestAPartitionWithNoLeaderIsNamed(t *testing.T) {
	fake := kafkatest.StartFake(t)
	topic := fake.Topic(t, 2)
	fake.ProduceValues(t, topic, `{"type":"a"}`)
	fake.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: topic, Partitions: []int32{1}, Err: kerr.LeaderNotAvailable, Count: -1})
	history, err := openCluster(t, fake.Brokers).History(t.Context(), kafkaops.HistoryRequest{Query: queryOn(topic), Max: 10})
	if !errors.Is(err, kafkaops.ErrIncomplete) || history.Coverage.Complete || !strings.Contains(history.Coverage.Reason, "partition 1: it has no leader") {
		t.Fatalf("%+v, %v", history, err)
	}
	expectPlaces(t, history.Types[0].Messages, "0:0")
}

func TestASlowBrokerIsNeverAnEmptyTopic(t *testing.T) {
	fake := kafkatest.StartFake(t)
	topic := fake.Topic(t, 1)
	fake.ProduceValues(t, topic, `{"type":"a"}`)
	fake.Fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		fake.Fake.KeepControl()
		fake.Fake.SleepControl(func() { time.Sleep(4 * time.Second) })
		return nil, nil, false
	})
	cluster := openCluster(t, fake.Brokers)
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn(topic), Max: 1, Timeout: time.Second})
	if !errors.Is(err, kafkaops.ErrDeadline) || history.Coverage.Complete {
		t.Errorf("with a short deadline: %+v, %v", history, err)
	}
	var got []*decode.Message
	batch, err := cluster.Batch(t.Context(), kafkaops.BatchRequest{Query: queryOn(topic), Output: collectInto(&got), Size: 1, Timeout: time.Second})
	if !errors.Is(err, kafkaops.ErrIncomplete) {
		t.Errorf("batch: %+v, %v", batch, err)
	}
	if history, err = cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn(topic), Max: 1}); err != nil {
		t.Fatal(err)
	}
	expectPlaces(t, history.Types[0].Messages, "0:0")
}

func TestHistoryEndsAtThePinnedOffsets(t *testing.T) {
	log := &storedlog.Log{}
	log.Add(storedlog.Batch{}, typed("a", 1), typed("a", 2), typed("a", 3), typed("a", 4), typed("a", 5))
	server, cluster := serveLogs(t, log)
	server.Change(func() { server.BeforeFetch = func(int) { log.Add(storedlog.Batch{}, typed("a", 6)) } })
	expectPlaces(t, newestOf(t, cluster, 100).Types[0].Messages, "0:4 0:3 0:2 0:1 0:0")
}

func TestNewestIsTheLogThenTheClock(t *testing.T) {
	first, second, third := &storedlog.Log{}, &storedlog.Log{}, &storedlog.Log{}
	first.Add(storedlog.Batch{}, typed("a", 100), typed("a", 300), typed("a", 50))
	second.Add(storedlog.Batch{}, typed("a", 200), typed("a", 400))
	third.Add(storedlog.Batch{}, typed("a", -1))
	third.Add(storedlog.Batch{AppendTime: 900}, typed("a", 1))
	_, cluster := serveLogs(t, first, second, third)
	history := newestOf(t, cluster, 10)
	messages := history.Types[0].Messages
	expectPlaces(t, messages, "2:1 1:1 1:0 0:2 0:1 0:0 2:0")
	expectPlaces(t, history.Chronological(), "2:0 0:0 0:1 0:2 1:0 1:1 2:1")
	if messages[0].Timestamp != 900 || messages[6].Timestamp != record.NoTimestamp {
		t.Errorf("the timestamps are %d and %d", messages[0].Timestamp, messages[6].Timestamp)
	}
}

func TestLargeRecordsAndEveryCodecArrive(t *testing.T) {
	logs := []*storedlog.Log{{}, {}}
	for _, log := range logs {
		for codec := range storedlog.SnappyXerial + 1 {
			large := typed("a", 1)
			large.Key = bytes.Repeat([]byte{byte(codec)}, 5<<20)
			log.Add(storedlog.Batch{Codec: codec}, typed("a", 1), large)
		}
		log.AddLegacy(typed("a", 1), typed("a", 1))
	}
	_, cluster := serveLogs(t, logs...)
	var got []*decode.Message
	if _, err := cluster.Search(t.Context(), kafkaops.SearchRequest{Query: queryOn("t"), Output: collectInto(&got), OldestFirst: true}); err != nil {
		t.Fatal(err)
	}
	for _, messages := range [][]*decode.Message{got, newestOf(t, cluster, 100).Types[0].Messages} {
		size := 0
		for _, message := range messages {
			size += len(message.Key)
		}
		if len(messages) != 28 || size != 12*5<<20 {
			t.Errorf("%d messages with %d bytes of keys", len(messages), size)
		}
	}
}

func TestABadChecksumNamesItsPlace(t *testing.T) {
	log := steadyLog(1, 1)
	log.Add(storedlog.Batch{Damaged: true}, typed("a", 1))
	_, cluster := serveLogs(t, &storedlog.Log{}, log)
	_, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn("t"), Max: 10})
	if !errors.Is(err, kafkaops.ErrIncomplete) || !strings.Contains(err.Error(), "partition 1: at offset 100, the record batch fails its checksum") {
		t.Errorf("got %v", err)
	}
}

func TestCommonTypesStopEarlyWhicheverBrokerAnswersFirst(t *testing.T) {
	logs := make([]*storedlog.Log, 20)
	for i := range logs {
		logs[i] = steadyLog(20+i, 20)
	}
	for slow := range int32(2) {
		server, cluster := serveLogs(t, logs...)
		for partition := range int32(len(logs)) {
			if err := server.MoveTopicPartition("t", partition, partition%2); err != nil {
				t.Fatal(err)
			}
		}
		server.ControlKey(int16(kmsg.Fetch), func(kmsg.Request) (kmsg.Response, error, bool) {
			if server.KeepControl(); server.CurrentNode() == slow {
				server.SleepControl(func() { time.Sleep(100 * time.Millisecond) })
			}
			return nil, nil, false
		})
		if coverage := newestOf(t, cluster, 10).Coverage; coverage.Examined > 2000 || server.Fetches() > 4 {
			t.Errorf("with broker %d slow, examined %d records in %d fetches", slow, coverage.Examined, server.Fetches())
		}
	}
}

func TestAStalledLeaderDoesNotKeepHistoryFromTheOthers(t *testing.T) {
	logs := make([]*storedlog.Log, 20)
	for i := range logs {
		logs[i] = steadyLog(20, 20)
	}
	logs[0] = &storedlog.Log{}
	logs[0].Add(storedlog.Batch{}, typed("b", storedlog.Epoch+5000))
	for range 20 {
		logs[0].Add(storedlog.Batch{}, slices.Repeat([]storedlog.Record{typed("a", storedlog.Epoch+5000)}, 100)...)
	}
	logs[1].Add(storedlog.Batch{}, typed("b", storedlog.Epoch))
	server, cluster := serveLogs(t, logs...)
	for partition := range int32(len(logs)) {
		if err := server.MoveTopicPartition("t", partition, partition/19); err != nil {
			t.Fatal(err)
		}
	}
	// The stall lasts until the healthy leader is asked for the answer.
	asked := make(chan struct{})
	release := sync.OnceFunc(func() { close(asked) })
	defer release()
	server.ControlKey(int16(kmsg.Fetch), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if server.KeepControl(); server.CurrentNode() == 1 {
			server.SleepControl(func() { <-asked })
		}
		for _, want := range request.(*kmsg.FetchRequest).Topics[0].Partitions {
			if want.Partition == 0 && want.FetchOffset == 0 {
				release()
			}
		}
		return nil, nil, false
	})
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn("t", "b"), Max: 1, Timeout: 12 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	expectPlaces(t, history.Types[0].Messages, "0:0")
}

func TestLimitsEndAScanAndSaySo(t *testing.T) {
	_, cluster := serveLogs(t, steadyLog(60, 1000))
	for flag, limit := range map[string]func(*kafkaops.Query){
		"--max-bytes":  func(q *kafkaops.Query) { q.MaxBytes = 1 << 20 },
		"--max-memory": func(q *kafkaops.Query) { q.MaxMemory = 1 << 20 },
	} {
		request := kafkaops.HistoryRequest{Query: queryOn("t"), Max: 5000}
		limit(&request.Query)
		history, err := cluster.History(t.Context(), request)
		if !errors.Is(err, kafkaops.ErrIncomplete) || !strings.Contains(history.Coverage.Reason, flag) {
			t.Fatalf("%s: %v", flag, err)
		}
		oldest := history.Coverage.Partitions[0].From
		if since := history.Coverage.CompleteSince.UnixMilli(); since != storedlog.Epoch+oldest || history.Types[0].Messages[0].Offset != 5999 {
			t.Errorf("%s: complete since %d, having read down to offset %d", flag, since, oldest)
		}
	}
}

func TestHistoryPausesUntilResumed(t *testing.T) {
	_, cluster := serveLogs(t, steadyLog(60, 1000))
	resume, pauses := make(chan struct{}, 1), 0
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn("t"), Max: 1, PauseEvery: 1 << 20, Resume: resume,
		Watch: func(sofar *kafkaops.History) {
			if sofar.Paused {
				pauses++
				resume <- struct{}{}
			}
		}})
	if err != nil || pauses == 0 {
		t.Fatalf("%d pauses, %v", pauses, err)
	}
	var drawn int64
	for _, bar := range history.Types[0].Activity {
		drawn += bar
	}
	if drawn != 6000 || history.Types[0].Count != 6000 {
		t.Errorf("counted %d and drew %d of 6000", history.Types[0].Count, drawn)
	}
}

func TestExamplesComeFromMoreThanOnePartition(t *testing.T) {
	logs := []*storedlog.Log{{}, {}}
	for i, log := range logs {
		log.Add(storedlog.Batch{}, slices.Repeat([]storedlog.Record{{Timestamp: storedlog.Epoch, Value: fmt.Appendf(nil, `{"site":%d}`, i)}}, 5)...)
	}
	_, cluster := serveLogs(t, logs...)
	catalogue, err := cluster.Types(t.Context(), kafkaops.TypesRequest{Query: queryOn("t")})
	if err != nil || len(catalogue.Types[0].Fields[0].Examples) != 2 {
		t.Errorf("%+v, %v", catalogue, err)
	}
}

func TestStrayClocksDoNotStretchTheActivity(t *testing.T) {
	log := steadyLog(1, 1)
	log.Add(storedlog.Batch{}, typed("a", storedlog.Epoch/1000), typed("a", storedlog.Epoch*1000))
	_, cluster := serveLogs(t, log)
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn("t"), Max: 1, Watch: func(*kafkaops.History) {}})
	if err != nil || history.ActivityStep > 2 {
		t.Errorf("100 ms of messages are drawn in bars of %d ms (%v)", history.ActivityStep, err)
	}
}

func TestUntilEndsAfterAThousandLateRecords(t *testing.T) {
	const until = storedlog.Epoch
	log := &storedlog.Log{}
	for _, late := range []int{999, 1000, 0} {
		log.Add(storedlog.Batch{}, typed("a", until))
		for range late {
			log.Add(storedlog.Batch{}, typed("a", 2*until))
		}
	}
	_, cluster := serveLogs(t, log)
	var got []*decode.Message
	request := kafkaops.SearchRequest{Query: queryOn("t"), Output: collectInto(&got)}
	request.Until = time.UnixMilli(until)
	if _, err := cluster.Search(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	expectPlaces(t, got, "0:1000 0:0")
}

func TestSearchHoldsLanesThatRunAhead(t *testing.T) {
	// With equal timestamps, all of partition 0 comes before any of partition 1.
	logs := []*storedlog.Log{{}, {}}
	large := storedlog.Record{Timestamp: 5, Value: bytes.Repeat([]byte("x"), 100<<10)}
	for range 400 {
		logs[0].Add(storedlog.Batch{}, large)
		logs[1].Add(storedlog.Batch{}, large)
	}
	_, cluster := serveLogs(t, logs...)
	request := kafkaops.SearchRequest{Query: queryOn("t"), Output: kafkaops.Output{Deliver: func(kafkaops.Delivery) error { return nil }}}
	request.MaxMemory = 30 << 20
	if result, err := cluster.Search(t.Context(), request); err != nil || result.Found != 800 {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestRangesRestrictTheRead(t *testing.T) {
	_, cluster := serveLogs(t, steadyLog(1, 1), steadyLog(1, 1))
	for want, query := range map[string]kafkaops.Query{
		"1:6 1:5":        {Offsets: []kafkaops.OffsetRange{{Partition: 1, From: 5, To: 6}}},
		"0:99 1:99":      {Offsets: []kafkaops.OffsetRange{{Partition: kafkaops.AllPartitions, From: 99, To: kafkaops.Unbounded}}},
		"1:99 1:98":      {Partitions: []int32{1}, Since: time.UnixMilli(storedlog.Epoch + 98)},
		"":               {From: kafkaops.Latest},
		"no partition 2": {Partitions: []int32{2}},
	} {
		var got []*decode.Message
		query.Topics = []string{"t*"}
		_, err := cluster.Search(t.Context(), kafkaops.SearchRequest{Query: query, Output: collectInto(&got)})
		if err != nil && (want == "" || !strings.Contains(err.Error(), want)) || err == nil && places(got) != want {
			t.Errorf("got %q, %v; want %q", places(got), err, want)
		}
	}
}

func TestNextMessageStepsOverGaps(t *testing.T) {
	log := &storedlog.Log{}
	log.Append(survivors(0, 99, 3, 70))
	_, cluster := serveLogs(t, log)
	for _, step := range []struct {
		offset   int64
		backward bool
		want     string
	}{{4, false, "70"}, {69, true, "3"}, {71, false, "none"}, {2, true, "none"}, {-1, true, "none"}} {
		message, err := cluster.NextMessage(t.Context(), "t", 0, step.offset, step.backward, decode.Options{})
		got := "none"
		if message != nil {
			got = fmt.Sprint(message.Offset)
		}
		if err != nil || got != step.want {
			t.Errorf("%+v: got %s, %v", step, got, err)
		}
	}
}

func TestATypeWithoutItsQualifierGetsAHint(t *testing.T) {
	log := &storedlog.Log{}
	log.Add(storedlog.Batch{}, typed("shop.OrderPaid", 1))
	_, cluster := serveLogs(t, log)
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn("t", "OrderPaid"), Max: 1})
	if err != nil || !hasNote(history.Coverage, `"shop.OrderPaid"`) {
		t.Errorf("%+v, %v", history, err)
	}
}

func TestATypeInAnotherCaseGetsAHint(t *testing.T) {
	_, cluster := serveLogs(t, steadyLog(1, 1))
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn("t", "A"), Max: 1})
	if err != nil || len(history.Types[0].Messages) > 0 || !hasNote(history.Coverage, `"a": types are case-sensitive`) {
		t.Errorf("%+v, %v", history, err)
	}
}

func TestManyPartitionsMoveBackTogether(t *testing.T) {
	logs := make([]*storedlog.Log, 60)
	for i := range logs {
		logs[i] = steadyLog(30, 20)
	}
	_, cluster := serveLogs(t, logs...)
	request := kafkaops.SearchRequest{Query: queryOn("t"), Output: kafkaops.Output{Deliver: func(kafkaops.Delivery) error { return nil }}}
	request.MaxMemory = 35 << 20 // about half of all the messages
	if result, err := cluster.Search(t.Context(), request); err != nil || result.Found != 180_000 {
		t.Errorf("%d found, %v", result.Found, err)
	}
}
