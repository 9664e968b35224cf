package history_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/ui/history"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

func events(messageType string, from, to int) (values []string) {
	for n := from; n < to; n++ {
		values = append(values, fmt.Sprintf(`{"type":%q,"n":%d,"label":"%[1]s-%d"}`, messageType, n))
	}
	return values
}

func seeded(t *testing.T) *uitest.Cluster {
	cluster := uitest.NewCluster(t, "events", "empty")
	cluster.Produce("events", append(events("rare", 0, 2), events("common", 0, 30)...)...)
	return cluster
}

func TestTheDemoOpensLiveWithATableForEachType(t *testing.T) {
	s := uitest.Demo(t)
	s.WaitFor("demo › sensor-data", "Live", "found 5/5 types", "reading.value")
	s.WaitMatch(`temperature .* \d+% +[▁-▇]{8}`)
	s.WaitMatch(`heartbeat .* quiet \d+m`)
	s.Click("motion")
	s.WaitFor("motion · newest", "confidence", "zone")
	s.Click("alert")
	s.WaitFor("alert · newest 7", "severity")
	s.Press("!")
	s.WaitFor("alert · newest 8")
}

func TestFollowingHasNoGapAndKeepsTheCursor(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("events")
	s.WaitFor("Found 2/2 types (12 msgs)", "complete", "common-29")
	cluster.Produce("events", events("common", 30, 32)...)
	s.Press("enter", "j", "f")
	s.WaitFor("Live", "2 new", "common · newest 12")
	s.WaitMatch(`▸.*common-28`)
	s.Press("f")
	s.WaitGone("Live")
	cluster.Produce("events", events("fresh", 0, 1)...)
	s.Press("f")
	s.WaitFor("3 new", "found 3/3 types (15 msgs)", "fresh")
	s.Press("y", "c")
	if command := s.Copied(); !strings.Contains(command, "history events") || !strings.Contains(command, "common") || !strings.Contains(command, "0:0-34") {
		t.Errorf("copied %q", command)
	}
}

func TestFilterCompletesChecksAndIsRemembered(t *testing.T) {
	s := seeded(t).Open("events")
	s.WaitFor("Found 2/2")
	s.Press("/")
	s.Type("$.la")
	s.WaitFor("tab complete")
	s.Press("tab")
	s.Type(" ==")
	s.Press("enter")
	s.WaitFor("Filter events", "✗")
	s.Type(` "common-3"`)
	s.Press("enter")
	s.WaitFor("Found 1/1 types (1 msg)", `/ $.label == "common-3"`)
	s.Press("/")
	s.Replace("no such text")
	s.Press("enter")
	s.WaitFor("No message matches")
	s.Press("x")
	s.WaitFor("Found 2/2")
	s.Press("/", "up", "up", "enter")
	s.WaitFor("Found 1/1")
}

func TestSettings(t *testing.T) {
	s := seeded(t).Open("events")
	s.WaitFor("Found 2/2")
	s.Press("+")
	s.WaitFor("common · newest 30")
	s.Press("s")
	s.Type("rare, Common")
	s.Press("down")
	s.Replace("0")
	s.WaitFor("from 1 to 100000")
	s.Replace("1")
	s.Press("down", "down", "down", "down", "left", "enter")
	s.WaitFor("Found 1/2 types (1 msg)", "not found", "7b2274797065")
	s.Press("j")
	s.WaitFor("None in what was read")
}

func TestChoosingColumns(t *testing.T) {
	s := seeded(t).Open("events")
	s.WaitFor("Found 2/2", "common-27")
	s.Press("c", "j", "space", "enter")
	s.WaitGone("common-27")
	s.Press("j")
	s.WaitFor("rare-0")
	s.Press("k")
	if screen := s.WaitFor("common · newest"); strings.Contains(screen, "common-27") {
		t.Errorf("the choice was forgotten:\n%s", screen)
	}
	s.Press("c", "a")
	s.WaitFor("common-27")
}

func TestAnExportedDumpIsInLogOrder(t *testing.T) {
	s := seeded(t).Open("events")
	path := filepath.Join(s.Dir, "out.dump")
	s.WaitFor("Found 2/2")
	s.Press("e")
	s.Replace(path)
	s.Press("enter")
	s.WaitFor("Wrote 12 messages")
	text, _ := os.ReadFile(path)
	next := map[int32]int64{}
	for line := range bytes.Lines(text) {
		dumped, err := record.ParseDumped(bytes.TrimSpace(line))
		if err != nil || dumped.Offset < next[dumped.Partition] {
			t.Fatalf("%v in:\n%s", err, text)
		}
		next[dumped.Partition] = dumped.Offset + 1
	}
	if len(next) == 0 {
		t.Error("the dump is empty")
	}
}

func TestExportAsksBeforeReplacing(t *testing.T) {
	s := seeded(t).Open("events")
	path := filepath.Join(s.Dir, "out.jsonl")
	export := func(confirmation string, want string, lines int) {
		t.Helper()
		s.Press("e")
		s.Replace(path)
		s.Press("enter")
		if confirmation != "" {
			s.WaitFor("Replace the file?")
			s.Press(confirmation)
			s.WaitGone("Replace the file?")
		}
		s.WaitFor(want)
		if text, err := os.ReadFile(path); strings.Count(string(text), "\n") != lines {
			t.Fatalf("want %d lines, got %q, %v", lines, text, err)
		}
	}
	s.WaitFor("Found 2/2")
	export("", "Wrote 12 messages", 12)
	s.Press("enter", "space", "space")
	export("enter", "2 marked", 12)
	export("y", "Wrote 2 messages", 2)
}

func TestALongScanPausesUntilAsked(t *testing.T) {
	history.PauseEvery(t, 256<<10)
	cluster := seeded(t)
	for range 150 {
		var noise strings.Builder
		for range 2000 {
			noise.WriteString(rand.Text())
		}
		cluster.Produce("events", `{"type":"bulk","noise":"`+noise.String()+`"}`)
	}
	s := cluster.Open("events")
	paused := s.WaitMatch(`Paused after (.*?) · complete only since`)
	s.Press("enter", "esc") // which leaves the messages, not the scan
	for !strings.Contains(s.Screen(), "Found 3/3") {
		s.Press("m")
		screen := s.WaitUntil("the next pause or the end", func(screen string) bool {
			return strings.Contains(screen, "Found 3/3") || strings.Contains(screen, "Paused after") && !strings.Contains(screen, paused[1])
		})
		if strings.Contains(screen, "Paused after") {
			paused = s.WaitMatch(`Paused after (.*?) ·`)
		}
	}
	s.Press("r")
	s.WaitFor("Paused after")
	s.Press("f")
	cluster.Produce("events", events("late", 0, 1)...)
	s.WaitFor("Live", "late", "complete only since")
}

func TestEmptyAndMissingTopicsSayWhatToDo(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("empty")
	s.WaitFor("This topic is empty", "Press f")
	s.Press("f")
	cluster.Produce("empty", events("first", 0, 1)...)
	s.WaitFor("first-0")
	cluster.Open("event").WaitFor("Cannot read event", "events", "Press r")
}

func TestFramedMessagesWithNoRegistryGetAHintThatFits(t *testing.T) {
	cluster := uitest.NewCluster(t, "framed")
	cluster.Produce("framed", "\x00\x00\x00\x00\x07\x02\xff\xfe")
	uitest.Start(t, uitest.Setup{Flags: cluster.Flags(), Topic: "framed", Width: 80, Height: 24}).WaitFor("▲", "--registry", "Found 1/1")
}

func TestABrokerThatStopsAnsweringIsNotAnEmptyTopic(t *testing.T) {
	cluster := seeded(t)
	cluster.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return nil, nil, true
	})
	s := cluster.Open("events")
	s.WaitFor("Reading events")
	s.Press("esc")
	s.WaitFor("Nothing in the part that was read", "incomplete")
	s.Press("s", "up")
	s.Replace("1\r")
	s.WaitMatch(`Incomplete: |Cannot read events`)
}

func TestFollowingIsNotCalledLiveWhileTheBrokerIsAway(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("events")
	s.WaitFor("Found 2/2")
	s.Press("4")
	s.WaitFor("Found 32")
	s.Press("f")
	s.WaitFor("Live")
	s.Press("1")
	var away atomic.Bool
	away.Store(true)
	cluster.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		if away.Load() {
			return nil, io.EOF, true
		}
		return nil, nil, false
	})
	s.Press("f")
	if screen := s.WaitFor("Reconnecting", "Still retrying"); strings.Contains(screen, "Live") {
		t.Errorf("it claims to be live:\n%s", screen)
	}
	s.Press("4")
	s.WaitFor("Reconnecting", "before")
	s.Press("1")
	away.Store(false)
	cluster.Produce("events", events("common", 30, 31)...)
	s.WaitFor("Live", "common-30")
	s.WaitGone("Still retrying")
}

func TestLongTypeNamesKeepWhatTellsThemApart(t *testing.T) {
	const prefix = "com.example.fulfilment.warehouse.events.v1."
	cluster := uitest.NewCluster(t, "events")
	cluster.Produce("events", append(events(prefix+"ParcelLost", 0, 1), events(prefix+"ParcelSent", 0, 1)...)...)
	s := uitest.Start(t, uitest.Setup{Flags: cluster.Flags(), Topic: "events", Width: 80, Height: 24})
	s.WaitMatch(`(?s)ParcelLost +1 +50%.*ParcelSent +1 +50%`)
	s.Press("4")
	s.WaitMatch(`(?s)\d  …\S*ParcelSent .*\d  …\S*ParcelLost `)
}

func TestMoreRowsKeepThePlaceAndANewQuestionClearsTheMarks(t *testing.T) {
	s := seeded(t).Open("events")
	s.WaitFor("Found 2/2")
	s.Press("enter", "j", "j", "space", "+")
	s.WaitFor("common · newest 30", " 4/30 ", "1 marked", "enter open")
	s.Press("h", "e")
	s.WaitFor("Export 1 message")
	s.Press("esc", "/")
	s.Type("common-1")
	s.Press("enter")
	s.WaitFor("Found 1/1")
	s.WaitGone("marked")
}
