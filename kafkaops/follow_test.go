package kafkaops_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

const (
	hit  = `{"type":"hit"}`
	miss = `{"type":"miss"}`
)

// waitFor waits for a hit, which cause is to bring about once the wait has begun to read.
func waitFor(t *testing.T, kafka *kafkatest.Cluster, topic string, cause func()) *kafkaops.WaitResult {
	t.Helper()
	caused := false
	result, err := openCluster(t, kafka.Brokers).Wait(t.Context(), kafkaops.WaitRequest{
		Query: queryOn(topic, "hit"), Timeout: time.Minute, MaxWait: 200 * time.Millisecond,
		Watch: func(*kafkaops.WaitResult) {
			if !caused {
				caused = true
				cause()
			}
		}})
	if err != nil {
		t.Fatalf("%+v, %v", result, err)
	}
	return result
}

func TestWaitIgnoresTheMalformedAndNamesNearMisses(t *testing.T) {
	kafka := kafkatest.Start(t)
	topic := kafka.Topic(t, 1)
	kafka.ProduceValues(t, topic, hit)
	result := waitFor(t, kafka, topic, func() { kafka.ProduceValues(t, topic, `{"type":"hit",`, "\xff\x00", miss, hit) })
	if result.Match.Offset != 4 || len(result.NearMisses) != 3 || !strings.Contains(result.NearMisses[2].Failed, "hit") {
		t.Errorf("matched offset %d after %+v", result.Match.Offset, result.NearMisses)
	}
}

func TestWaitFollowsARecreatedTopic(t *testing.T) {
	kafka := kafkatest.Start(t)
	topic := kafka.Topic(t, 1)
	kafka.ProduceValues(t, topic, miss, miss, miss)
	result := waitFor(t, kafka, topic, func() {
		if _, err := kafka.Admin.DeleteTopic(t.Context(), topic); err != nil {
			t.Fatal(err)
		}
		kafkatest.Eventually(t, "the topic is made again", func() bool {
			_, err := kafka.Admin.CreateTopic(t.Context(), 1, 1, nil, topic)
			return err == nil
		})
		if err := kafka.Client(t).ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: []byte(hit)}).FirstErr(); err != nil {
			t.Fatal(err)
		}
	})
	if result.Match.Offset != 0 || !hasNote(result.Coverage, "created again") {
		t.Errorf("matched offset %d, with notes %q", result.Match.Offset, result.Coverage.Notes)
	}
}

func TestWaitSurvivesAMovedLeaderAndACutConnection(t *testing.T) {
	fake := kafkatest.StartFake(t)
	topic := fake.Topic(t, 1)
	result := waitFor(t, fake, topic, func() {
		node, _, err := fake.Fake.AddNode(-1, 0)
		if err = errors.Join(err, fake.Fake.MoveTopicPartition(topic, 0, node)); err != nil {
			t.Fatal(err)
		}
		fake.Fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) { return nil, errors.New("cut"), true })
		fake.ProduceValues(t, topic, miss, hit)
	})
	if result.Match.Offset != 1 || result.Coverage.Examined != 2 {
		t.Errorf("matched offset %d after examining %d", result.Match.Offset, result.Coverage.Examined)
	}
}

func TestWaitTellsAnIdleTopicFromASilentBroker(t *testing.T) {
	fake := kafkatest.StartFake(t)
	cluster := openCluster(t, fake.Brokers)
	request := kafkaops.WaitRequest{Query: queryOn(fake.Topic(t, 3)), Timeout: time.Second}
	if _, err := cluster.Wait(t.Context(), request); !errors.Is(err, kafkaops.ErrDeadline) {
		t.Errorf("idle: %v", err)
	}
	fake.Fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		fake.Fake.KeepControl()
		fake.Fake.SleepControl(func() { <-t.Context().Done() })
		return nil, nil, false
	})
	if _, err := cluster.Wait(t.Context(), request); !errors.Is(err, kafkaops.ErrIncomplete) || errors.Is(err, kafkaops.ErrDeadline) {
		t.Errorf("silent: %v", err)
	}
}

func TestTailGoesOnFromHistoryWithNoGapAndNoRepeat(t *testing.T) {
	kafka := kafkatest.Start(t)
	topic, cluster := kafka.Topic(t, 1), openCluster(t, kafka.Brokers)
	kafka.ProduceValues(t, topic, hit, hit)
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn(topic), Max: 10})
	if err != nil {
		t.Fatal(err)
	}
	kafka.ProduceValues(t, topic, hit)
	got := tailUntil(t, cluster, 2, kafkaops.TailRequest{Query: queryOn(topic), After: &history.Coverage, Ready: func() { kafka.ProduceValues(t, topic, hit) }})
	expectPlaces(t, slices.Concat(history.Chronological(), got), "0:0 0:1 0:2 0:3")
}

func TestTailBeginsWithTheLastAndFindsNewPartitions(t *testing.T) {
	t.Parallel() // it waits for the periodic refresh
	kafka := kafkatest.Start(t)
	topic := kafka.Topic(t, 1)
	kafka.ProduceValues(t, topic, hit, hit, hit)
	got := tailUntil(t, openCluster(t, kafka.Brokers), 3, kafkaops.TailRequest{Query: queryOn(topic), Last: 2, Ready: func() {
		if _, err := kafka.Admin.UpdatePartitions(t.Context(), 2, topic); err != nil {
			t.Fatal(err)
		}
		kafkatest.Eventually(t, "the new partition takes a record", func() bool {
			return kafka.Client(t).ProduceSync(t.Context(), &kgo.Record{Topic: topic, Partition: 1, Value: []byte(hit)}).FirstErr() == nil
		})
	}})
	expectPlaces(t, got, "0:1 0:2 1:0")
}

func tailUntil(t *testing.T, cluster *kafkaops.Cluster, count int, request kafkaops.TailRequest) (got []*decode.Message) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	request.Deliver = func(delivery kafkaops.Delivery) error {
		if got = append(got, delivery.Messages...); len(got) >= count {
			cancel()
		}
		return nil
	}
	if _, err := cluster.Tail(ctx, request); !errors.Is(err, context.Canceled) {
		t.Fatalf("after %q: %v", places(got), err)
	}
	return got
}

func TestHistoryFromLatestCollectsArrivals(t *testing.T) {
	kafka := kafkatest.Start(t)
	topic := kafka.Topic(t, 1)
	kafka.ProduceValues(t, topic, hit)
	produced := false
	request := kafkaops.HistoryRequest{Query: queryOn(topic, "hit", "miss"), Max: 2, Timeout: 10 * time.Second, Progress: func(kafkaops.Progress) {
		if !produced {
			produced = true
			kafka.ProduceValues(t, topic, hit, hit, miss, hit, miss)
		}
	}}
	request.From = kafkaops.Latest
	history, err := openCluster(t, kafka.Brokers).History(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	expectPlaces(t, slices.Concat(history.Types[0].Messages, history.Types[1].Messages), "0:4 0:2 0:5 0:3")
}

func TestASlowReaderDoesNotShortenABatch(t *testing.T) {
	_, cluster := serveLogs(t, steadyLog(20, 1000))
	request := kafkaops.BatchRequest{Query: queryOn("t"), Size: 1999, Timeout: 2 * time.Second}
	slow := time.After(2500 * time.Millisecond)
	request.From, request.Deliver = kafkaops.Earliest, func(kafkaops.Delivery) error {
		if slow != nil {
			<-slow
			slow = nil
		}
		return nil
	}
	if batch, err := cluster.Batch(t.Context(), request); err != nil || batch.Count != 1999 || !batch.Full {
		t.Errorf("%+v, %v", batch, err)
	}
}
