//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const nextBatch = "batch TOPIC --group GROUP -o raw"

func TestBatchCommitsOnlyWhatItWrote(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, numbers(0, 100))
	const one = nextBatch + " -n 1 --from-beginning"
	for _, want := range []string{"0", "1", "2"} {
		s.start(one).exits(0).prints(want)
	}
	s.expectCommitted(3)

	reader, writer, err := os.Pipe()
	s.must(err)
	defer writer.Close()
	s.must(reader.Close())
	unread := s.command(one)
	unread.Stdout = writer
	launch(t, unread).exits(1).says("nothing was committed")
	s.witnessCommitted(3)
	s.expectMembership("Empty 0")
}

func TestAFilteredBatchCommitsUpToItsLastMessage(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, "a hit1 b hit2 c hit3 d")
	s.start(nextBatch + " -n 2 --from-beginning --grep hit").exits(0).prints("hit1 hit2")
	s.expectCommitted(4)
	s.start(nextBatch + " -n 2 --offset 0").exits(0).prints("c hit3")
}

func TestAFailedFirstRunStillFixesTheStart(t *testing.T) {
	s := newScene(t, 2)
	s.put(0, "old")
	first := s.start(nextBatch + " -n 1 -- false").await("collecting")
	s.put(0, "during")
	first.exits(1).says("nothing was committed")
	s.put(0, "between")
	s.witnessCommitted(1, 0)
	s.start(nextBatch + " -n 2").exits(0).prints("during between")
}

func TestAFirstRunThatNeverJoinedStillFixesTheStart(t *testing.T) {
	s := newScene(t, 1)
	if s.Fake != nil { // Kafka itself holds a first join for 3 s
		s.Fake.ControlKey(kmsg.JoinGroup.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) { return nil, nil, true })
	}
	s.put(0, "old")
	s.start(nextBatch+" --timeout 2.5").exits(124).prints("").says("while joining", "--timeout")
	s.put(0, "between")
	s.witnessCommitted(1)
	s.expectMembership("Empty 0")
	s.start(nextBatch + " -n 1").exits(0).prints("between")
}

func TestAPartialBatchIsCommittedAtTheDeadline(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, "a b c")
	s.start(nextBatch + " --from-beginning --timeout 10").exits(0).prints("a b c").says("3 of 10")
	s.expectCommitted(3)
}

func TestAPartitionAddedBetweenRunsIsReadFromItsBeginning(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, "a")
	s.start(nextBatch + " -n 1 --from-beginning").exits(0).prints("a")
	s.addPartition(1, "b")
	s.start(nextBatch + " -n 1").exits(0).prints("b")
	s.expectCommitted(1, 1)
}

func TestAPartitionAddedDuringARunIsFound(t *testing.T) {
	s := newScene(t, 1)
	member := s.start(nextBatch + " -n 1 --timeout 0").await("collecting")
	s.addPartition(1, "new")
	member.exits(0).prints("new")
	s.expectCommitted(0, 1)
}

func TestOffsetsLostToRetentionAreReported(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, numbers(0, 10))
	s.start("wait TOPIC --group GROUP --from-beginning -o raw").exits(0).prints("0")
	s.trim(4)
	s.start("wait TOPIC --group GROUP -o raw").exits(0).prints("4").says("Offsets 1 to 3", "deleted")
	s.trim(8)
	s.start(nextBatch+" -n 1").exits(0).prints("8").says("Offsets 5 to 7", "deleted")
	s.expectCommitted(9)
}

func TestAReadOnlyProfileNeverCommits(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, "a")
	profiles := filepath.Join(t.TempDir(), "profiles.yaml")
	s.must(os.WriteFile(profiles, fmt.Appendf(nil, "version: 1\nprofiles:\n  safe:\n    brokers: %s\n    read_only: true\n", s.Brokers[0]), 0o600))
	readOnly := func(line string) *run {
		command := s.command(line + " --profile safe --group GROUP --from-beginning -o raw")
		command.Env = append(command.Env, "KTRAWL_CONFIG="+profiles)
		return launch(t, command)
	}
	for _, line := range []string{"wait TOPIC", "batch TOPIC -n 1"} {
		readOnly(line).exits(1).prints("").says("read-only", "--no-commit")
		readOnly(line + " --take-over").exits(1).prints("").says("read-only")
		readOnly(line + " --no-commit").exits(0).prints("a").says("has no offsets")
	}
	s.expectCommitted()
}

func TestASessionTimeoutThatTheBrokerRefusesIsNamed(t *testing.T) {
	s := newScene(t, 1)
	for _, timeout := range []string{"1s", "1193h3m"} { // the second is 13 s past what 32 bits of milliseconds hold
		s.start(nextBatch + " --heartbeat-interval 100ms --session-timeout " + timeout).exits(1).says("--session-timeout")
	}
}

func TestMembersGetOnlyThePartitionsTheyAskedFor(t *testing.T) {
	s := newScene(t, 4)
	var members []*run
	for _, id := range []int{2, 0, 3, 1} {
		members = append(members, s.start(fmt.Sprintf("%s -n 1 --heartbeat-interval 300ms -p %d", nextBatch, id)))
	}
	s.awaitMembership("Stable 4")
	for i, id := range []int32{2, 0, 3, 1} {
		s.put(id, fmt.Sprint(id))
		members[i].exits(0).prints(fmt.Sprint(id))
	}
}
