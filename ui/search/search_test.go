package search_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops/demo"
	"github.com/ktrawl/ktrawl/test/kafkatest"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

func events(from, to int) (values []string) {
	for n := from; n < to; n++ {
		values = append(values, fmt.Sprintf(`{"type":"tick","label":"tick-%d","odd":%t}`, n, n%2 == 1))
	}
	return values
}

func open(t *testing.T, count int) (*uitest.Cluster, *uitest.Session) {
	cluster := uitest.NewCluster(t, "ticks", "ticks.old", "empty")
	cluster.Produce("ticks", events(0, count)...)
	s := cluster.Open("ticks")
	s.WaitFor("Found 1/1")
	s.Press("4")
	return cluster, s
}

func TestExpressionsCompleteAreCheckedAndRemembered(t *testing.T) {
	_, s := open(t, 6)
	s.WaitFor("Found 6 · complete")
	s.Press("/")
	s.Type("$.od")
	s.Press("tab")
	s.Type(" ==")
	s.Press("enter")
	s.WaitFor("✗ Find")
	s.Type(" true")
	s.Press("enter")
	s.WaitMatch(`(?s)/ \$.odd == true.*tick-5.*tick-3.*tick-1.*Found 3`)
	s.Press("/")
	s.Replace("absent")
	s.Press("enter")
	s.WaitFor("No message matches", "Press a")
	s.Press("x")
	s.WaitFor("Found 6")
	s.Press("/", "up", "up", "enter")
	s.WaitFor("Found 3")
}

func TestACompletedKeyIsFoundWithoutItsQuotes(t *testing.T) {
	cluster, s := open(t, 1)
	cluster.ProduceRecords(&kgo.Record{Topic: "ticks", Key: []byte("needle-7"), Value: []byte("{}")})
	s.Press("r")
	s.WaitFor("Found 2")
	s.Press("/")
	s.Type("needle")
	s.Press("tab", "enter")
	s.WaitFor(`/ "needle-7"`, "Found 1")
}

func TestGlobsAndMistakenTopicsAndTimes(t *testing.T) {
	cluster, s := open(t, 2)
	cluster.Produce("ticks.old", events(9, 10)...)
	s.Press("o")
	s.Type("tick*, empty")
	s.Press("enter")
	s.WaitFor("Found 3", "TOPIC", "ticks.old")
	s.Press("o")
	s.Replace("tiks")
	s.Press("enter")
	s.WaitFor("Cannot search", "ticks")
	s.Press("t")
	s.Type("5m")
	s.Press("tab")
	s.Type("2h")
	s.WaitFor("this is before Since")
	s.Press("esc", "x")
	s.WaitFor("Found 2", "any time")
	s.Click("find an id")
	s.Press("down")
	s.Type("empty")
	s.Press("down")
	s.Press("down")
	s.Type("1h")
	s.Press("enter")
	s.WaitFor("empty · until ", "No message matches")
}

func TestFollowingHasNoGapAndNoRepeat(t *testing.T) {
	cluster, s := open(t, 2)
	s.WaitFor("Found 2")
	cluster.Produce("ticks", events(2, 3)...)
	s.Press("f")
	s.WaitFor("Live · 1 new · 2 before")
	s.Press("j", "f")
	s.WaitFor("Found 3")
	cluster.Produce("ticks", events(3, 5)...)
	s.Press("f", "f", "f")
	s.WaitFor("Live · 3 new", "4/5")
	s.WaitMatch(`(?s)tick-4.*tick-3.*tick-2.*▸[^\n]*tick-1.*tick-0`)
	s.Press("esc")
	s.WaitFor("Found 5")
}

func TestALimitIsSaidAndCanBeRaised(t *testing.T) {
	_, s := open(t, 1200)
	s.WaitFor("The newest 1,000 · m finds older ones", "tick-1199")
	s.Press("G", "m")
	s.WaitFor("Found 1,200 · complete", " 1000/1200 ")
	path := filepath.Join(s.Dir, "found.txt")
	s.Press("e")
	s.Replace(path)
	s.Press("enter")
	s.WaitFor("Wrote 1,200 messages")
	if text, err := os.ReadFile(path); strings.Count(string(text), "\n") != 1200 {
		t.Errorf("exported %d bytes, %v", len(text), err)
	}
}

func TestTheViewerSearchesForTheFieldUnderItsCursor(t *testing.T) {
	_, s := open(t, 6)
	s.WaitFor("Found 6")
	s.Click("tick-4")
	s.Press("enter")
	s.WaitFor("Message 2 of 6")
	s.Press("j", "j", "f")
	s.WaitFor(`/ $.label == "tick-4"`, "Found 1")
	s.Press("/")
	s.Replace("typed")
	s.Press("enter")
	var saved []byte
	s.WaitUntil("the history to be saved", func(string) bool {
		saved, _ = os.ReadFile(filepath.Join(s.Dir, "queries"))
		return strings.Contains(string(saved), "typed")
	})
	if string(saved) != "typed\n" {
		t.Errorf("a message's field is on disk: %q", saved)
	}
}

func TestACopiedCommandReturnsTheRowsOnScreen(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no POSIX shell")
	}
	cluster, err := demo.Start(t.Context(), demo.Options{Still: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	for _, search := range []struct{ name, text, topics, since string }{
		{"one topic", `type == "alert" and $.message != "it's \"$HOME\""`, demo.SensorData, "1d"},
		{"a glob", `key == "` + demo.TracedOrder + `" or type == "alert"`, "orders*, payments, sensor-data", "55m"},
	} {
		t.Run(search.name, func(t *testing.T) {
			s := uitest.Start(t, uitest.Setup{Flags: config.Flags{Brokers: cluster.Brokers(), Registry: cluster.RegistryURL()}, Topic: demo.Orders, Width: 160, Height: 60})
			s.WaitFor("Found")
			s.Press("4", "/")
			for _, text := range []string{search.text, search.topics, search.since} {
				s.Type(text)
				s.Press("down")
			}
			s.Press("enter")
			s.WaitMatch(`(?s)since .*Found \d+ · complete`)
			var onScreen []string
			for _, row := range regexp.MustCompile(`(?m) (\d+:\d+) +│$`).FindAllStringSubmatch(s.Screen(), -1) {
				onScreen = append(onScreen, row[1])
			}
			s.Press("y", "c")
			command := s.Copied()
			if err := cluster.Emit(t.Context(), demo.SensorData, demo.RareType); err != nil {
				t.Fatal(err)
			}
			if returned := run(t, command); len(onScreen) < 5 || !slices.Equal(returned, onScreen) {
				t.Errorf("%s\nreturned %v\nthe screen has %v", command, returned, onScreen)
			}
		})
	}
}

// run gives the place of each message that a shell command prints.
func run(t *testing.T, command string) (places []string) {
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Env = slices.Concat(kafkatest.Command(t).Env, []string{"PATH=" + filepath.Dir(kafkatest.Binary(t))})
	result := kafkatest.Run(t, shell)
	if result.Code != 0 {
		t.Fatalf("%s\n%s", command, result)
	}
	for line := range strings.Lines(result.Stdout) {
		var m struct {
			Partition int
			Offset    string
		}
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			t.Fatal(err)
		}
		places = append(places, fmt.Sprintf("%d:%s", m.Partition, m.Offset))
	}
	return places
}
