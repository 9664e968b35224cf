//go:build unix

package e2e_test

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// expectRefusals tries every way to move the group.
func (s *scene) expectRefusals() {
	s.t.Helper()
	for _, line := range []string{"batch", "batch --take-over", "wait", "wait --take-over"} {
		s.start(line+" TOPIC --group GROUP --from-beginning").exits(1).prints("").says("another application", "--no-commit", "--take-over")
	}
}

// startApplication joins the group with a consumer that never commits, and counts its assignments.
func (s *scene) startApplication() (*kgo.Client, *atomic.Int32) {
	var assignments atomic.Int32
	application := s.Client(s.t, kgo.ConsumerGroup(s.group), kgo.ConsumeTopics(s.topic), kgo.DisableAutoCommit(),
		kgo.Balancers(kgo.RangeBalancer()), kgo.HeartbeatInterval(200*time.Millisecond),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { assignments.Add(1) }))
	kafkatest.Eventually(s.t, "the application has joined", func() bool { return assignments.Load() > 0 })
	return application, &assignments
}

func TestALiveApplicationIsRefusedWithNoRebalance(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, "a b")
	application, assignments := s.startApplication()
	_, generation := application.GroupMetadata()
	s.expectRefusals()
	s.start(nextBatch + " -n 1 --no-commit --from-beginning").exits(0).prints("a")
	s.expectMembership("Stable 1")
	if _, now := application.GroupMetadata(); now != generation || assignments.Load() != 1 {
		t.Errorf("generation %d became %d, with %d assignments", generation, now, assignments.Load())
	}
	s.expectCommitted()
}

// needKafka4 skips a test of the newer kinds of group, or returns the cluster's folder.
func needKafka4(t *testing.T) string {
	kafkatest.NeedKafka(t)
	dir := os.Getenv("KTRAWL_TEST_KAFKA")
	if version, _ := os.ReadFile(dir + "/version"); strings.HasPrefix(string(version), "3.") {
		t.Skip("the protocol is off by default before Kafka 4")
	}
	return dir
}

func TestALiveJavaConsumerOnTheNewerProtocolIsRefused(t *testing.T) {
	dir := needKafka4(t)
	s := newScene(t, 1)
	s.put(0, "first")
	launch(t, kafkatest.Launcher("tool", dir, kafkatest.ConsoleConsumer, "--bootstrap-server", s.Address(), "--topic", s.topic, "--group", s.group,
		"--from-beginning", "--consumer-property", "group.protocol=consumer", "--consumer-property", "enable.auto.commit=false")).await("first")
	epoch := func() int32 {
		described, err := s.Admin.DescribeConsumerGroups(t.Context(), s.group)
		if err != nil || len(described[s.group].Members) != 1 {
			t.Fatalf("%+v, %v", described, err)
		}
		return described[s.group].Epoch
	}
	before := epoch()
	s.expectRefusals()
	if after := epoch(); after != before {
		t.Errorf("the group's epoch went from %d to %d", before, after)
	}
	s.expectCommitted()
	for _, line := range []string{"groups GROUP", "groups --topic TOPIC"} {
		if got := s.describeGroup(line); got.State != "Stable" || got.Members != 1 {
			t.Errorf("%s: %+v", line, got)
		}
	}
}

func TestAShareGroupShowsItsLagAndIsRefused(t *testing.T) {
	dir := needKafka4(t)
	s := newScene(t, 1)
	launch(t, kafkatest.Launcher("tool", dir, kafkatest.ShareConsumer, "--bootstrap-server", s.Address(), "--topic", s.topic, "--group", s.group, "--max-messages", "1"))
	describe := func() groupReport {
		return append(decoded[groupReport](s.start("groups --topic TOPIC -o jsonl").exits(0)), groupReport{})[0]
	}
	kafkatest.Eventually(t, "the consumer has its partition", func() bool {
		got := describe()
		return got.Members == 1 && got.Partitions[0].Member != ""
	})
	s.start("batch TOPIC --group GROUP").exits(1).says("another application", "share group")
	kafkatest.Eventually(t, "the consumer has had a message and left", func() bool {
		s.put(0, "a") // it begins at the log's end, whenever it first fetches
		return describe().State == "Empty"
	})
	before := s.describeGroup("groups GROUP")
	s.put(0, "b c")
	if got := s.describeGroup("groups GROUP"); got.Lag != before.Lag+2 || got.Partitions[0].Committed != nil || got.TimeLag != 0 {
		t.Errorf("%+v, and before two more messages %+v", got, before)
	}
}

func TestALiveStreamsGroupIsRefused(t *testing.T) {
	needKafka4(t)
	s := newScene(t, 1)
	join := &kmsg.StreamsGroupHeartbeatRequest{Group: s.group, MemberID: "member", ProcessID: new("process"), RebalanceTimeoutMillis: 60_000,
		ActiveTasks: []kmsg.TaskIDs{}, StandbyTasks: []kmsg.TaskIDs{}, WarmupTasks: []kmsg.TaskIDs{},
		Topology: &kmsg.StreamsGroupHeartbeatRequestTopology{Subtopologies: []kmsg.StreamsGroupHeartbeatRequestTopologySubtopology{{SubtopologyID: "0", SourceTopics: []string{s.topic}}}}}
	coordinator := s.Admin.FindGroupCoordinators(t.Context(), s.group)[s.group]
	s.must(coordinator.Err)
	reply, err := join.RequestWith(t.Context(), s.Client(t).Broker(int(coordinator.NodeID)))
	s.must(err)
	s.must(kerr.ErrorForCode(reply.ErrorCode))
	if got := s.describeGroup("groups GROUP"); got.Members != 1 {
		t.Errorf("%+v", got)
	}
	s.expectRefusals()
}

func TestAnIdleApplicationsGroupNeedsTakeOver(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, numbers(0, 10))
	s.commitAsApplication(4)
	other := s.Topic(t, 1)
	for _, line := range []string{"batch TOPIC", "wait TOPIC", "batch " + other} {
		s.start(line+" --group GROUP").exits(1).prints("").says("another application", s.topic, "--no-commit", "--take-over")
	}
	s.start(nextBatch + " -n 2 --no-commit").exits(0).prints("4 5")
	s.start("wait TOPIC --group GROUP --no-commit -o raw").exits(0).prints("4")
	s.expectCommitted(4)

	s.start(nextBatch + " -n 2 --take-over").exits(0).prints("4 5")
	s.start("wait TOPIC --group GROUP -o raw").exits(0).prints("6")
	s.witnessCommitted(7)
}
