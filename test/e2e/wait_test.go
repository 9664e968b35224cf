//go:build unix

package e2e_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

const nextMatch = "wait TOPIC --group GROUP -o raw"

func TestWaitNeverMissesWhatItsCommandProduces(t *testing.T) {
	s := newScene(t, 3)
	for round := range *rounds {
		value := fmt.Sprintf(`{"round":%d}`, round)
		s.start(fmt.Sprintf("wait TOPIC -o raw --path $.round --equals %d", round),
			"--", kafkatest.Binary(t), "send", s.topic, "--partition", fmt.Sprint(round%3), "--value", value).exits(0).prints(value)
	}
}

func TestWaitIgnoresAbortedAndMalformedMessages(t *testing.T) {
	s := newScene(t, 1)
	waiting := s.start("wait TOPIC --path $.id --timeout 0 -o raw").await("waiting")
	s.put(0, "{\"id\": \xff\x00")
	s.transaction(`{"id":"aborted"}`)(kgo.TryAbort)
	s.transaction(`{"id":"committed"}`)(kgo.TryCommit)
	waiting.exits(0).prints(`{"id":"committed"}`)
}

func TestWaitOnAnIdleTopicTimesOut(t *testing.T) {
	s := newScene(t, 3)
	s.put(0, "old")
	s.start(nextMatch + " --timeout 4").exits(124).prints("").says("timed out")
	s.put(2, "between")
	s.start(nextMatch).exits(0).prints("between")
}

func TestABookmarkGivesSuccessiveMatches(t *testing.T) {
	s := newScene(t, 2)
	s.put(0, "x hit0 x hit1")
	s.put(1, "hit2 x hit3 x")
	seen := map[string]int{}
	for range 4 {
		seen[s.start(nextMatch+" --grep hit --from-beginning").exits(0).stdout()]++
	}
	if len(seen) != 4 {
		t.Errorf("the matches were %v", seen)
	}
	s.witnessCommitted(4, 3)
	s.expectMembership("Empty 0")
}

func TestWaitsAtOnceHideNothingFromEachOther(t *testing.T) {
	s := newScene(t, 3)
	var waits []*run
	for id := range 3 {
		waits = append(waits, s.start(fmt.Sprintf("%s --timeout 0 --grep event%d", nextMatch, id)))
	}
	for _, waiting := range waits {
		waiting.await("waiting")
	}
	s.put(0, "event2 event1")
	s.put(2, "event0")
	for id, waiting := range waits {
		waiting.exits(0).prints(fmt.Sprint("event", id))
	}
}

func TestABookmarkIsRefusedWhileABatchIsAMember(t *testing.T) {
	s := newScene(t, 1)
	s.start(nextBatch).await("collecting")
	s.start(nextMatch).exits(1).says("has members")
	s.expectMembership("Stable 1")
}

// Another wait can move the bookmark between this one's two questions: where the log ends, and where the group is.
func TestABookmarkAheadOfThePinnedEndIsNotARewind(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, kafkatest.StartFake(t), 1)
	s.put(0, "a")
	s.start(nextMatch + " --from-beginning").exits(0).prints("a")
	var held, overtaken atomic.Bool
	s.Fake.ControlKey(kmsg.OffsetFetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		if held.CompareAndSwap(false, true) {
			s.Fake.SleepControl(func() { kafkatest.Eventually(t, "the other wait", overtaken.Load) })
		}
		return nil, nil, false
	})
	slow := s.start(nextMatch)
	kafkatest.Eventually(t, "the slow wait asks for the offsets", held.Load)
	s.put(0, "b c")
	s.start(nextMatch).exits(0).prints("b")
	overtaken.Store(true)
	slow.exits(0).prints("c").neverSays("recreated")
}

// Kafka drops an offset that has not been committed for a week, even while the group's others move.
func TestEachWaitRenewsTheQuietPartitionsOfItsBookmark(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, kafkatest.StartFake(t), 2)
	s.put(0, "a b")
	s.start(nextMatch + " --from-beginning").exits(0).prints("a")
	var renewed atomic.Bool
	s.Fake.ControlKey(kmsg.OffsetCommit.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		for _, partition := range request.(*kmsg.OffsetCommitRequest).Topics[0].Partitions {
			renewed.CompareAndSwap(false, partition.Partition == 1)
		}
		return nil, nil, false
	})
	if s.start(nextMatch).exits(0).prints("b"); !renewed.Load() {
		t.Error("partition 1 was not committed again")
	}
	s.expectCommitted(2, 0)
}

func TestAWaitThatCannotSaveItsStartDoesNotBegin(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, kafkatest.StartFake(t), 1)
	s.Fake.ControlKey(kmsg.FindCoordinator.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		s.Fake.KeepControl()
		reply := request.ResponseKind().(*kmsg.FindCoordinatorResponse)
		reply.ErrorCode = kerr.CoordinatorNotAvailable.Code
		return reply, nil, true
	})
	s.start(nextMatch+" --timeout 2").exits(1).says(s.group, "COORDINATOR_NOT_AVAILABLE").neverSays("waiting")
}
