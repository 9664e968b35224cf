package kafkaops_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/test/faultproxy"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// beforeSilence is shorter than the silence after which a connection is given up.
const beforeSilence = 14 * time.Second

// behindProxies opens a cluster whose every broker is reached through a proxy of its own.
func behindProxies(t *testing.T, fake *kafkatest.Cluster) (*kafkaops.Cluster, []*faultproxy.Proxy) {
	t.Helper()
	config := broker.Config{Brokers: fake.Brokers, BrokerMap: map[string]string{}}
	var proxies []*faultproxy.Proxy
	for _, address := range fake.Brokers {
		proxy := faultproxy.Start(t, address)
		proxies, config.BrokerMap[address] = append(proxies, proxy), proxy.Address()
	}
	cluster, err := kafkaops.Open(kafkaops.Options{Broker: config})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster, proxies
}

// hangUp returns an address that closes every connection, and counts them.
func hangUp(t *testing.T, counted func(int)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for count := 1; ; count++ {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			conn.Close()
			counted(count)
		}
	}()
	return listener.Addr().String()
}

func TestBootstrapPassesBrokersThatHangUpOrSayNothing(t *testing.T) {
	t.Parallel()
	fake := kafkatest.StartFake(t, kfake.NumBrokers(1))
	silent := faultproxy.Start(t, fake.Brokers[0])
	silent.Stall()
	rude := hangUp(t, func(int) {})
	for range 6 { // the order is random
		client := broker.New(broker.Config{Brokers: []string{silent.Address(), rude, fake.Brokers[0]}, Attempts: 1})
		ctx, cancel := context.WithTimeout(t.Context(), beforeSilence)
		if _, err := client.Topics(ctx, nil); err != nil {
			t.Error(err)
		}
		cancel()
		client.Close()
	}
}

func TestAnUnansweredHandshakeIsBlamedOnTLS(t *testing.T) {
	t.Parallel()
	silent := faultproxy.Start(t, kafkatest.StartFake(t, kfake.NumBrokers(1)).Brokers[0])
	silent.Stall()
	client := broker.New(broker.Config{Brokers: []string{silent.Address()}, TLS: &tls.Config{}, Attempts: 1})
	defer client.Close()
	_, err := client.Topics(t.Context(), nil)
	if failure, is := errors.AsType[*broker.ConnectError](err); !is || failure.Stage != broker.StageTLS {
		t.Errorf("got %v", err)
	}
}

func TestReadsThatBeginInAnElectionWaitForIt(t *testing.T) {
	t.Parallel()
	fake := kafkatest.StartFake(t)
	topic := fake.Topic(t, 2)
	elect := func(refusal *kerr.Error) { // for more requests than three attempts make
		fake.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: topic, Partitions: []int32{1}, Err: refusal, Count: 12})
	}
	elect(kerr.LeaderNotAvailable)
	result := waitFor(t, fake, topic, func() { fake.Produce(t, topic, &kgo.Record{Partition: 1, Value: []byte(hit)}) })
	if result.Match.Partition != 1 {
		t.Errorf("matched %+v", result.Match)
	}
	elect(kerr.OffsetNotAvailable)
	history, err := openCluster(t, fake.Brokers).History(t.Context(), kafkaops.HistoryRequest{Query: queryOn(topic), Max: 1})
	if err != nil {
		t.Fatal(err)
	}
	expectPlaces(t, history.Types[0].Messages, "1:0")
}

func TestAFetchIsRetriedAfterAnUnknownServerError(t *testing.T) {
	t.Parallel()
	fake := kafkatest.StartFake(t)
	topic := fake.Topic(t, 1)
	fake.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: topic, Err: kerr.UnknownServerError, Count: 2})
	if result := waitFor(t, fake, topic, func() { fake.ProduceValues(t, topic, hit) }); result.Match.Offset != 0 {
		t.Errorf("matched %+v", result.Match)
	}
}

// answerFetches makes the broker answer every fetch with no records and this high watermark.
func answerFetches(fake *kafkatest.Cluster, watermark int64, hold func()) {
	fake.Fake.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		fake.Fake.KeepControl()
		fake.Fake.SleepControl(hold)
		part := kmsg.NewFetchResponseTopicPartition()
		part.HighWatermark, part.LastStableOffset = watermark, watermark
		reply := request.ResponseKind().(*kmsg.FetchResponse)
		reply.Topics = []kmsg.FetchResponseTopic{{Topic: request.(*kmsg.FetchRequest).Topics[0].Topic, Partitions: []kmsg.FetchResponseTopicPartition{part}}}
		return reply, nil, true
	})
}

func TestOldNewsIsNoProofThatNothingCame(t *testing.T) {
	t.Parallel()
	const timeout = 2 * time.Second
	for name, mislead := range map[string]func(*testing.T, *kafkatest.Cluster){
		"a new leader is behind its reader": func(_ *testing.T, fake *kafkatest.Cluster) { answerFetches(fake, 0, func() {}) },
		"a reply is held up until just before the deadline": func(t *testing.T, fake *kafkatest.Cluster) {
			var answered atomic.Bool
			answerFetches(fake, 1, func() {
				if answered.Swap(true) {
					<-t.Context().Done()
				} else {
					time.Sleep(timeout - 250*time.Millisecond)
				}
			})
		},
		"the start was slow and then the broker went silent": func(t *testing.T, fake *kafkatest.Cluster) {
			fake.Fake.ControlKey(kmsg.ListOffsets.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
				fake.Fake.DropControl()
				fake.Fake.SleepControl(func() { time.Sleep(timeout / 2) })
				return nil, nil, false
			})
			var answered atomic.Bool
			answerFetches(fake, 1, func() {
				if answered.Swap(true) {
					<-t.Context().Done()
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake := kafkatest.StartFake(t, kfake.NumBrokers(1))
			topic := fake.Topic(t, 1)
			fake.ProduceValues(t, topic, miss)
			mislead(t, fake)
			_, err := openCluster(t, fake.Brokers).Wait(t.Context(), kafkaops.WaitRequest{Query: queryOn(topic), Timeout: timeout})
			if err == nil || errors.Is(err, kafkaops.ErrDeadline) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAFollowerLeavesASilentFormerLeader(t *testing.T) {
	t.Parallel()
	fake := kafkatest.StartFake(t, kfake.NumBrokers(2))
	topic := fake.Topic(t, 1)
	cluster, proxies := behindProxies(t, fake)
	former := fake.Fake.LeaderFor(topic, 0)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var once sync.Once
	// Polls of an hour never time out, so only fresh metadata can end one.
	_, err := cluster.Wait(ctx, kafkaops.WaitRequest{Query: queryOn(topic, "hit"), MaxWait: time.Hour,
		Ready: func(context.Context) error {
			fake.ProduceValues(t, topic, miss)
			return nil
		},
		Watch: func(*kafkaops.WaitResult) {
			once.Do(func() {
				proxies[former].Stall()
				if err := fake.Fake.MoveTopicPartition(topic, 0, 1-former); err != nil {
					t.Error(err)
				}
				fake.ProduceValues(t, topic, hit)
			})
		}})
	if err != nil {
		t.Error(err)
	}
}

func TestALongOutageIsToldAndSoIsItsEnd(t *testing.T) {
	t.Parallel()
	fake := kafkatest.StartFake(t)
	topic := fake.Topic(t, 1)
	outage := fake.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: topic, Err: kerr.KafkaStorageError, Count: -1})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var notes []string
	_, err := openCluster(t, fake.Brokers).Tail(ctx, kafkaops.TailRequest{Query: queryOn(topic), MaxWait: 50 * time.Millisecond,
		Output: kafkaops.Output{Deliver: func(kafkaops.Delivery) error { return nil }},
		Note: func(note string) {
			if notes = append(notes, strings.Fields(note)[0]); len(notes) == 2 {
				cancel()
			}
			outage.Remove()
		}})
	if !errors.Is(err, context.Canceled) || fmt.Sprint(notes) != "[Still Reading]" {
		t.Errorf("%q, %v", notes, err)
	}
}

func TestATailJoinsAPartitionThatWasDownAtItsStart(t *testing.T) {
	t.Parallel()
	fake := kafkatest.StartFake(t)
	topic := fake.Topic(t, 2)
	fake.Produce(t, topic, &kgo.Record{Partition: 1, Value: []byte(miss)})
	outage := fake.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: topic, Partitions: []int32{1}, Err: kerr.LeaderNotAvailable, Count: -1})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var got []*decode.Message
	_, err := openCluster(t, fake.Brokers).Tail(ctx, kafkaops.TailRequest{Query: queryOn(topic), MaxWait: 50 * time.Millisecond,
		Timeout: 16 * time.Second, Ready: outage.Remove,
		Output: kafkaops.Output{Deliver: func(delivery kafkaops.Delivery) error {
			got = delivery.Messages
			cancel()
			return nil
		}},
		Note: func(note string) {
			if strings.Contains(note, "partition 1 was out of reach at the start, and is read only from offset 1") {
				fake.Produce(t, topic, &kgo.Record{Partition: 1, Value: []byte(hit)})
			}
		}})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	expectPlaces(t, got, "1:1")
}

func TestHistoryWaitsForADeadLeaderToBeReplaced(t *testing.T) {
	t.Parallel()
	fake := kafkatest.StartFake(t, kfake.NumBrokers(2))
	topic := fake.Topic(t, 1)
	fake.ProduceValues(t, topic, hit)
	dead := fake.Fake.LeaderFor(topic, 0)
	gone := hangUp(t, func(tries int) {
		if tries == 8 {
			_ = fake.Fake.MoveTopicPartition(topic, 0, 1-dead) // or the history fails
		}
	})
	cluster, err := kafkaops.Open(kafkaops.Options{Broker: broker.Config{Brokers: fake.Brokers, BrokerMap: map[string]string{fake.Brokers[dead]: gone}}})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn(topic), Max: 1})
	if err != nil {
		t.Fatal(err)
	}
	expectPlaces(t, history.Types[0].Messages, "0:0")
}

func TestFetchesShrinkWhenAQuotaDropsLargeReplies(t *testing.T) {
	t.Parallel()
	server, cluster := serveLogs(t, steadyLog(30, 1000))
	server.ControlKey(int16(kmsg.Fetch), func(request kmsg.Request) (kmsg.Response, error, bool) {
		server.KeepControl()
		return &kmsg.FetchResponse{Version: request.GetVersion(), ThrottleMillis: 1}, nil, request.(*kmsg.FetchRequest).MaxBytes > 600<<10
	})
	var got []*decode.Message
	if _, err := cluster.Search(t.Context(), kafkaops.SearchRequest{Query: queryOn("t"), Output: collectInto(&got), OldestFirst: true, Timeout: time.Minute}); err != nil || len(got) != 3000 {
		t.Errorf("%d messages, %v", len(got), err)
	}
}

func TestAnInterruptGivesBackAMemberIDThatWasOnItsWay(t *testing.T) {
	t.Parallel()
	fake := kafkatest.StartFake(t, kfake.NumBrokers(1))
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	fake.Fake.ControlKey(int16(kmsg.JoinGroup), func(request kmsg.Request) (kmsg.Response, error, bool) {
		interrupt()
		return &kmsg.JoinGroupResponse{Version: request.GetVersion(), ErrorCode: kerr.MemberIDRequired.Code, MemberID: "issued"}, nil, true
	})
	var left atomic.Bool
	fake.Fake.ControlKey(int16(kmsg.LeaveGroup), func(request kmsg.Request) (kmsg.Response, error, bool) {
		leave := request.(*kmsg.LeaveGroupRequest)
		left.Store(leave.MemberID == "issued" || len(leave.Members) == 1 && leave.Members[0].MemberID == "issued")
		return request.ResponseKind(), nil, true
	})
	_, err := openCluster(t, fake.Brokers).Batch(ctx, kafkaops.BatchRequest{Query: queryOn(fake.Topic(t, 1)), Size: 1, Group: kafkaops.GroupOptions{Name: "g"}})
	if !errors.Is(err, context.Canceled) || !left.Load() {
		t.Errorf("left the group: %v (%v)", left.Load(), err)
	}
}
