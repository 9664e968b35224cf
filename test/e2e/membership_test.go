//go:build unix

package e2e_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// endlessSession outlasts any test, so a member that is gone must have left by itself.
const endlessSession = " --session-timeout 5m --heartbeat-interval 300ms"

// outlastSession checks that the group stays as it is for longer than shortSession.
func (s *scene) outlastSession(membership string) {
	s.t.Helper()
	s.awaitMembership(membership)
	until := time.Now().Add(7 * time.Second)
	for range time.Tick(250 * time.Millisecond) {
		if s.expectMembership(membership); s.t.Failed() || time.Now().After(until) {
			return
		}
	}
}

func TestHeartbeatsOutlastASlowCommandAndARebalance(t *testing.T) {
	s, slow := newScene(t, 1), newGate(t)
	s.put(0, "a b")
	first := s.start(nextBatch+shortSession+" -n 1 --from-beginning", slow.command()...).await("holding")
	s.outlastSession("Stable 1")
	second := s.start(nextBatch + shortSession + " -n 1")
	s.outlastSession("PreparingRebalance 2")
	slow.open(t)
	first.exits(0).prints("a")
	second.exits(0).prints("b")
	s.expectCommitted(2)
}

func TestARebalanceEndsABatchThatHoldsMessages(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, "m0 m1")
	first := s.start(nextBatch + endlessSession + " --from-beginning --timeout 0").await("m1")
	second := s.start(nextBatch + " -n 1")
	first.exits(0).prints("m0 m1").says("2 of 10", "rebalance")
	s.put(0, "m2")
	second.exits(0).prints("m2")
}

func TestAMemberWithNoPartitionTakesOverFromOneThatLeaves(t *testing.T) {
	s := newScene(t, 1)
	const member = nextBatch + endlessSession + " -n 1"
	first := s.start(member).await("collecting")
	second := s.start(member).await("collecting")
	s.put(0, "a b")
	if got := first.exits(0).stdout() + second.exits(0).stdout(); got != "a\nb\n" && got != "b\na\n" {
		t.Errorf("they printed %q", got)
	}
	s.expectCommitted(2)
}

func TestAnInterruptCommitsWhatWasWrittenAndLeaves(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, "m0 m1")
	s.start(nextBatch + endlessSession + " --from-beginning").await("m1").signal(os.Interrupt).exits(130).prints("m0 m1")
	s.expectMembership("Empty 0")
	s.expectCommitted(2)

	s.put(0, "m2")
	s.start(nextBatch+endlessSession+" -n 1", newGate(t).command()...).await("holding").signal(os.Interrupt).exits(130)
	s.expectMembership("Empty 0")
	s.expectCommitted(2)
}

func TestAnInterruptLeavesInTheMiddleOfAJoin(t *testing.T) {
	s, slow := newScene(t, 1), newGate(t)
	s.put(0, "a")
	holder := s.start(nextBatch+endlessSession+" -n 1 --from-beginning", slow.command()...).await("holding")
	joiner := s.start(nextBatch + endlessSession)
	s.awaitMembership("PreparingRebalance 2")
	joiner.signal(os.Interrupt).exits(130).prints("")
	s.expectMembership("PreparingRebalance 1")
	slow.open(t)
	holder.exits(0)
	s.expectMembership("Empty 0")
	s.expectCommitted(1)
}

func TestARejectedCommitNamesItsOffsets(t *testing.T) {
	s, slow := newScene(t, 1), newGate(t)
	s.put(0, "a b c")
	frozen := s.start(nextBatch+shortSession+" -n 2 --from-beginning", slow.command()...).await("holding").signal(syscall.SIGSTOP)
	kafkatest.Eventually(t, "the session ends", func() bool { return strings.HasSuffix(s.membership(), " 0") })
	slow.open(t)
	frozen.signal(syscall.SIGCONT).exits(1).says("could not commit "+s.topic+" 0:2", "will come again")
	s.start(nextBatch + " -n 3").exits(0).prints("a b c")
}
