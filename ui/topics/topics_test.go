package topics_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/ktrawl/ktrawl/ui/uitest"
)

func TestTopicsOfTheDemo(t *testing.T) {
	s := uitest.Demo(t)
	s.WaitFor("Live")
	s.Press("esc", "esc")
	s.WaitMatch(`▸ sensor-data .* 6 .* \d+ KiB +[\d,]+k? +━`)
	s.Press("/")
	s.Type("usrev")
	s.WaitFor("1 of 6 topics")
	s.Press("enter")
	s.WaitFor("demo › user-events", "Live", "user_created")
	s.Press("esc", "esc")
	s.WaitFor("▸ user-events", "/ usrev")
	s.Press("esc", "y", "n")
	if got := s.Copied(); got != "user-events" {
		t.Errorf("copied %q", got)
	}
}

func TestTenThousandTopics(t *testing.T) {
	names := make([]string, 10_000)
	for i := range names {
		names[i] = fmt.Sprintf("team-%04d.events", i)
	}
	cluster := uitest.NewCluster(t, names...)
	cluster.Produce(names[9999], "a", "b", "c")
	s := cluster.Open("")
	s.WaitFor("1/10000")
	s.Press("G")
	s.WaitMatch(`▸ team-9999.events .* 3  `)
	s.Press("/")
	s.Type("zz")
	s.WaitFor("No topic matches")
	s.Replace("4711")
	s.WaitFor("▸ team-4711.events")
}

func TestAClusterThatIsDown(t *testing.T) {
	cluster := uitest.NewCluster(t, "t")
	flags := cluster.Flags()
	cluster.Close()
	s := uitest.Start(t, uitest.Setup{Flags: flags})
	screen := s.WaitFor("Cannot list the topics", "Press r")
	if !strings.Contains(screen, flags.Brokers[0]) {
		t.Errorf("the address is not named:\n%s", screen)
	}
	s.Press("esc")
	s.WaitFor("Where to?")
}

func TestInternalTopicsAreHiddenUntilAskedFor(t *testing.T) {
	cluster := uitest.NewCluster(t, "public")
	internal := map[string]*string{"kfake.is_internal": new("true")}
	if _, err := kadm.NewClient(cluster.Client).CreateTopic(t.Context(), 1, 1, internal, "__private"); err != nil {
		t.Fatal(err)
	}
	s := cluster.Open("")
	if screen := s.WaitFor("public", "1 internal hidden"); strings.Contains(screen, "__private") {
		t.Errorf("it shows:\n%s", screen)
	}
	s.Press("i")
	s.WaitFor("__private", "2 topics")
}
