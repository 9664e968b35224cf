package groups_test

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/ui/uitest"
)

func seeded(t *testing.T) *uitest.Cluster {
	cluster := uitest.NewCluster(t, "jobs", "other")
	for i, label := range []string{"first", "second", "third"} {
		cluster.ProduceRecords(&kgo.Record{Topic: "jobs", Value: []byte(`{"label":"` + label + `"}`), Timestamp: time.Now().Add(time.Duration(i-3) * time.Hour)})
	}
	cluster.Produce("other", `{"label":"elsewhere"}`)
	return cluster
}

func TestLagIsRefreshedAndEnterOpensTheNextRecord(t *testing.T) {
	cluster := seeded(t)
	cluster.Commit("alpha", "jobs", 3)
	cluster.Commit("slow", "jobs", 1)
	s := cluster.Open("jobs")
	s.WaitFor("Found")
	s.Press("5")
	s.WaitMatch(`(?s)▸ slow +▲ behind +2 +2h.*alpha +✓ caught up +0.*"second".*1 of 2 groups behind`)
	cluster.Commit("slow", "jobs", 2)
	s.WaitMatch(`(?s)slow +▲ behind +1 +1h.*"third"`)
	s.Press("tab", "enter")
	s.WaitFor("Hex", `"third"`)
	s.Press("esc", "esc", "j")
	s.WaitFor("Nothing is waiting to be read")
	s.Press("y", "c")
	if command := s.Copied(); !strings.Contains(command, "groups --topic jobs") {
		t.Errorf("copied %q", command)
	}
}

func TestOtherTopicsGroupsAndTheFilter(t *testing.T) {
	cluster := seeded(t)
	cluster.Commit("mailer", "other", 0)
	cluster.Commit("indexer", "other", 1)
	s := cluster.Open("jobs")
	s.WaitFor("Found")
	s.Press("5")
	s.WaitFor("No group has offsets on jobs", "Press a")
	s.Press("a")
	s.WaitFor("mailer", "indexer", "TOPIC")
	s.Click("mailer")
	s.WaitFor(`"elsewhere"`)
	s.Press("/")
	s.Type("idx")
	s.Press("enter")
	s.WaitGone("mailer")
	s.Press("/")
	s.Type("zzz")
	s.Press("enter")
	s.WaitFor("No group's name matches")
}

func TestALagThatIsNotKnownIsADash(t *testing.T) {
	cluster := seeded(t)
	member, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumerGroup("new"), kgo.ConsumeTopics("jobs"), kgo.DisableAutoCommit())
	if err != nil {
		t.Fatal(err)
	}
	defer member.Close()
	s := cluster.Open("jobs")
	s.WaitFor("Found")
	s.Press("5")
	s.WaitMatch(`(?s) 0 +- +3 +- .*The lag is not known`)
}
