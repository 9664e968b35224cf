package broker_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

func connect(t *testing.T, fake *kafkatest.Cluster, topic string) *broker.Client {
	t.Helper()
	client := broker.New(broker.Config{Brokers: fake.Brokers})
	t.Cleanup(client.Close)
	for range 2 { // the second answer has topic ids
		if _, err := client.Topics(t.Context(), []string{topic}); err != nil {
			t.Fatal(err)
		}
	}
	return client
}

func TestEachFetchVersionReadsAndPausesOnlyWhenTheBrokerDoesNot(t *testing.T) {
	for version, pause := range map[int16]time.Duration{4: 0, 5: 0, 6: 0, 7: 0, 8: time.Second, 11: time.Second} {
		offered := kversion.Stable()
		offered.SetMaxKeyVersion(kmsg.Fetch.Int16(), version)
		fake := kafkatest.StartFake(t, kfake.NumBrokers(1), kfake.MaxVersions(offered))
		partition := broker.Partition{Topic: fake.Topic(t, 1)}
		fake.ProduceValues(t, partition.Topic, "a")
		client := connect(t, fake, partition.Topic)
		request := broker.FetchRequest{Wants: []broker.Want{{Partition: partition, MaxBytes: 1 << 10}}, MaxBytes: 1 << 10, Committed: true}
		reply, err := client.Fetch(t.Context(), client.Leader(partition), request)
		if err != nil || len(reply.Partitions[0].Batches) == 0 || reply.Partitions[0].End != 1 {
			t.Fatalf("v%d: %+v, %v", version, reply, err)
		}
		fake.Fake.ControlKey(kmsg.Fetch.Int16(), func(asked kmsg.Request) (kmsg.Response, error, bool) {
			return &kmsg.FetchResponse{Version: asked.GetVersion(), ThrottleMillis: 1000}, nil, true
		})
		if reply, err = client.Fetch(t.Context(), client.Leader(partition), request); err != nil || reply.Throttle != pause || reply.Partitions[0].Answered {
			t.Errorf("v%d, throttled: %+v, %v", version, reply, err)
		}
	}
}

func TestABrokerThatIsBehindCannotMoveALeaderBack(t *testing.T) {
	fake := kafkatest.StartFake(t, kfake.NumBrokers(2))
	partition := broker.Partition{Topic: fake.Topic(t, 1)}
	client := connect(t, fake, partition.Topic)
	former := client.Leader(partition)
	stale, err := broker.Call[*kmsg.MetadataResponse](t.Context(), client, broker.AnyNode, &kmsg.MetadataRequest{Version: 10}, 0)
	if err != nil {
		t.Fatal(err)
	}
	if err := fake.Fake.MoveTopicPartition(partition.Topic, 0, 1-former); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if _, err := client.SecondOpinion(t.Context(), nil); err != nil || client.Leader(partition) != 1-former {
			t.Fatalf("the leader is %d, and was %d: %v", client.Leader(partition), former, err)
		}
		fake.Fake.ControlKey(kmsg.Metadata.Int16(), func(asked kmsg.Request) (kmsg.Response, error, bool) {
			return stale, nil, asked.GetVersion() == stale.Version
		})
	}
}
