package batch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/ui/batch"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

func seeded(t *testing.T) *uitest.Cluster {
	cluster := uitest.NewCluster(t, "jobs")
	for n := range 7 {
		cluster.Produce("jobs", fmt.Sprintf(`{"type":"job","label":"job-%d"}`, n))
	}
	return cluster
}

// collect starts a batch of three from the earliest message.
func collect(s *uitest.Session, timeout, filter, group string) {
	s.WaitFor("Found 1/1")
	s.Press("3", "s")
	s.Replace("3")
	s.Press("down")
	s.Replace(timeout)
	s.Press("down", "right", "down")
	s.Type(filter)
	s.Press("down")
	s.Type(group)
	s.Press("enter")
}

func wantGroup(t *testing.T, cluster *uitest.Cluster, offset int64, members int) {
	t.Helper()
	if at, joined := cluster.Committed("mine", "jobs"), cluster.Members("mine"); at != offset || joined != members {
		t.Fatalf("the group is at %d with %d members, want %d with %d", at, joined, offset, members)
	}
}

func TestBatchesFollowOnAndFullDiffersFromPartial(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("jobs")
	collect(s, "3s", "", "")
	s.WaitFor("✓ Full batch 3/3", "job-0", "job-2", "p0 3")
	full, _ := s.Colours("Full batch")
	s.Press("n")
	s.WaitFor("Batch 2", "Full batch 3/3", "job-3", "job-5")
	s.Press("y", "c")
	if command := s.Copied(); !strings.Contains(command, "batch jobs -n 3") || !strings.Contains(command, "--offset 0:3-5") {
		t.Errorf("copied %q", command)
	}
	s.Press("n")
	s.WaitFor("▲ Partial batch 1/3", "timed out after 3s", "job-6")
	if partial, _ := s.Colours("Partial batch"); partial == full {
		t.Errorf("both are %s", full)
	}
	cluster.Produce("jobs", `{"type":"job","label":"in-between"}`)
	s.Press("n")
	s.WaitFor("Batch 4", "in-between")
}

func TestRowsArriveAndExportAsTextWithoutParsing(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("jobs")
	s.WaitFor("Found 1/1")
	s.Press("3", "s")
	s.Replace("0")
	s.WaitFor("from 1 to 100000")
	s.Replace("5")
	s.Press("up", "right", "enter")
	s.WaitMatch(`Collecting 0/5 · \d:\d\d left`)
	cluster.Produce("jobs", `{"fresh":1}`)
	s.WaitFor("Collecting 1/5", `{"fresh":1}`)
	s.Press("esc")
	s.WaitFor("Stopped at 1/5")
	path := filepath.Join(s.Dir, "batch.jsonl")
	s.Press("e")
	s.Replace(path)
	s.Press("enter")
	s.WaitFor("Wrote 1 message")
	if text, err := os.ReadFile(path); !strings.Contains(string(text), `"value":"{\"fresh\":1}"`) {
		t.Errorf("exported %s, %v", text, err)
	}
}

func TestOnlyTheCommitKeyMovesTheGroup(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("jobs")
	collect(s, "0", "", "mine")
	s.WaitFor("Full batch", "not committed to mine", "job-0")
	wantGroup(t, cluster, 0, 1)
	s.Press("esc")
	s.WaitFor("left mine without committing")
	wantGroup(t, cluster, 0, 0)

	s.Press("n")
	s.WaitFor("not committed to mine", "job-0")
	s.Press("c")
	s.WaitFor("· committed to mine")
	wantGroup(t, cluster, 3, 0)

	s.Press("n")
	s.WaitFor("not committed to mine", "job-3")
	s.Press("n")
	s.WaitFor("Commit the batch?")
	s.Press("enter")
	s.WaitGone("Commit the batch?")
	wantGroup(t, cluster, 3, 1)
	cluster.Produce("jobs", `{"type":"job","label":"job-7"}`, `{"type":"job","label":"job-8"}`)
	s.Press("n", "y")
	s.WaitFor("Batch 3", "not committed to mine", "job-8")
	s.Press("q")
	if err := s.Ended(); err != nil {
		t.Fatal(err)
	}
	wantGroup(t, cluster, 6, 0)
}

func TestACommitPastUnseenRowsSaysSo(t *testing.T) {
	batch.KeepOnly(t, 2)
	cluster := seeded(t)
	s := cluster.Open("jobs")
	collect(s, "0", `$.label != "job-1"`, "mine")
	s.WaitFor("not committed to mine", "dropped 1 row")
	s.Press("c")
	s.WaitFor("no room for 1 message", "filter left out", "Move group mine past 3 messages?")
	wantGroup(t, cluster, 0, 1)
	s.Press("y")
	s.WaitFor("· committed to mine")
	wantGroup(t, cluster, 4, 0)
}

func TestAReadOnlyProfileOnlyPeeks(t *testing.T) {
	cluster := seeded(t)
	cluster.Commit("mine", "jobs", 1)
	s := uitest.Start(t, cluster.Profile("jobs", "read_only: true"))
	collect(s, "0", "", "mine")
	s.WaitFor("Full batch", "peeking at group mine", "job-1", "job-3")
	s.Press("c")
	s.WaitFor("Cannot commit: the profile is read-only")
	s.Press("n")
	s.WaitFor("Batch 2", "job-4", "job-6")
	wantGroup(t, cluster, 1, 0)
}

func TestAnotherApplicationsGroupIsRefused(t *testing.T) {
	cluster := seeded(t)
	cluster.Commit("mine", "jobs", 1)
	s := cluster.Open("jobs")
	collect(s, "0", "", "mine")
	s.WaitFor("Cannot collect from jobs", "another application")
	wantGroup(t, cluster, 1, 0)
}
