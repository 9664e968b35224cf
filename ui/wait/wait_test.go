package wait_test

import (
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/ui/uitest"
)

const typeRow, keyRow, pathRow, equalsRow, filterRow, timeoutRow, groupRow = 0, 1, 2, 3, 4, 5, 6

func seeded(t *testing.T) *uitest.Cluster {
	cluster := uitest.NewCluster(t, "events")
	cluster.Produce("events", `{"type":"paid","status":"early"}`)
	return cluster
}

// fill opens the tab's form, types into its rows, and submits it.
func fill(s *uitest.Session, rows map[int]string) {
	s.WaitFor("Found 1/1")
	s.Press("2", "/")
	for row := range groupRow + 1 {
		if text, given := rows[row]; given {
			s.Replace(text)
		}
		s.Press("down")
	}
	s.Press("enter")
}

func TestNearMissesNameTheirConditionAndTheMatchOpens(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("events")
	fill(s, map[int]string{typeRow: "paid", keyRow: "k1", pathRow: "$.status", equalsRow: "ok", filterRow: "blue", timeoutRow: "10m"})
	s.WaitMatch(`Waiting · (10:00|9:\d\d) left`)
	produce := func(key, value string) {
		cluster.ProduceRecords(&kgo.Record{Topic: "events", Key: []byte(key), Value: []byte(value)})
	}
	produce("k1", `{"type":"sent"}`)
	produce("k2", `{"type":"paid"}`)
	produce("k1", `{"type":"paid","status":"late"}`)
	produce("k1", `{"type":"paid","status":"ok","colour":"red"}`)
	s.WaitFor("4 examined", "✗ type == paid", "✗ key == k1", "✗ $.status == ok", "✗ contains blue")
	s.Click("✗ $.status")
	s.Press("enter")
	s.WaitFor("Message 2 of 4", `"late"`)
	s.Press("esc")
	s.WaitFor("Near misses")
	produce("k1", `{"type":"paid","status":"ok","colour":"blue"}`)
	s.WaitFor("Hex", `"colour": "blue"`)
	s.WaitUntil("the bell", func(string) bool { return s.Bells() == 1 })
	s.Press("esc", "y", "c")
	if command := s.Copied(); !strings.Contains(command, "wait events") || !strings.Contains(command, "--key k1 --path '$.status' --equals ok") {
		t.Errorf("copied %q", command)
	}
}

func TestFieldsCompleteAndMistakesShowWhileTyping(t *testing.T) {
	s := seeded(t).Open("events")
	s.WaitFor("Found 1/1")
	s.Press("2", "/")
	s.Type("pa")
	s.Press("tab", "down", "down", "down")
	s.Type("x")
	s.WaitFor("give a Path too")
	s.Press("up")
	s.Type("$.a[")
	s.WaitFor("✗ column 5")
	s.Replace("$.st")
	s.Press("tab", "enter")
	s.WaitFor("Waiting", "type == paid · $.status == x")
	s.Press("esc")
	s.WaitFor("Stopped after")
}

func TestATimeoutOffersALookBackAndARetryWithNoGap(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("events")
	fill(s, map[int]string{typeRow: "late", timeoutRow: "2s"})
	s.WaitFor("Timed out: no match in 2s", "look back")
	s.Press("b")
	s.WaitFor("No earlier match either")
	cluster.Produce("events", `{"type":"late","when":"between the waits"}`)
	s.Press("r")
	s.WaitFor("Hex", "between the waits")
	s.Press("esc")
	s.WaitFor("r wait again")
	s.Press("r")
	s.WaitFor("Timed out")
	s.Press("b")
	s.WaitFor("The last one came", "between the waits")
}

func TestHistoryOpensItForAType(t *testing.T) {
	cluster := seeded(t)
	cluster.Produce("events", `{"type":"a, b"}`, `{"type":"a, b"}`)
	s := cluster.Open("events")
	s.WaitFor("Found 2/2", "a, b · newest")
	s.Press("w")
	s.WaitFor("Waiting ·", `type == "a, b"`)
	s.Press("1", "j", "w")
	s.WaitFor("Replace the wait?")
	s.Press("y")
	s.WaitFor("Waiting ·", "Wait · type == paid")
	cluster.Produce("events", `{"type":"paid","status":"now"}`)
	s.WaitFor("Hex", `"now"`)
}

func TestAGroupMovesOnlyForAMatchThatWasShown(t *testing.T) {
	cluster := seeded(t)
	matchElsewhere := func(s *uitest.Session) {
		s.Press("1")
		s.WaitFor("paid · newest")
		cluster.Produce("events", `{"type":"paid","status":"wanted"}`)
		s.WaitFor("The wait has its match")
	}
	s := cluster.Open("events")
	fill(s, map[int]string{groupRow: "mark"})
	s.WaitFor("Waiting ·")
	matchElsewhere(s)
	s.Press("q")
	if err := s.Ended(); err != nil || cluster.Committed("mark", "events") != 1 {
		t.Fatalf("an unseen match moved the group to %d (%v)", cluster.Committed("mark", "events"), err)
	}

	s = cluster.Open("events")
	fill(s, map[int]string{groupRow: "mark"})
	s.WaitFor("Hex", "0:1")
	s.Press("esc")
	s.WaitFor("group mark moved past it")
	s.Press("r")
	s.WaitFor("Waiting ·")
	matchElsewhere(s)
	if offset := cluster.Committed("mark", "events"); offset != 2 {
		t.Fatalf("the group is at %d before the second match was shown", offset)
	}
	s.Press("2")
	s.WaitFor("0:2", "group mark moved past it")
	if offset := cluster.Committed("mark", "events"); offset != 3 {
		t.Fatalf("the group is at %d", offset)
	}
}

func TestAMatchBehindADialogHasNotBeenShown(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("events")
	fill(s, map[int]string{groupRow: "mark"})
	s.WaitFor("Waiting ·")
	s.Press("?")
	s.WaitFor("This screen")
	cluster.Produce("events", `{"type":"paid"}`)
	s.WaitFor("The wait has its match")
	if offset := cluster.Committed("mark", "events"); offset != 1 {
		t.Fatalf("the group is at %d", offset)
	}
	s.Press("esc")
	s.WaitFor("group mark moved past it")
}

func TestARetryCoversAnOutage(t *testing.T) {
	cluster := uitest.NewCluster(t, "events")
	s := cluster.Open("events")
	s.WaitFor("This topic is empty")
	var away atomic.Bool
	away.Store(true)
	cluster.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return nil, io.EOF, away.Load()
	})
	s.Press("2", "/", "up", "up", "up")
	s.Replace("3s")
	s.Press("enter")
	s.WaitFor("Cannot tell whether it came", "go on waiting")
	cluster.Produce("events", `{"when":"in the outage"}`)
	away.Store(false)
	s.Press("r")
	s.WaitFor("Hex", "in the outage")
}

func TestHistorysTypeSourceHoldsInAWait(t *testing.T) {
	cluster := seeded(t)
	s := cluster.Open("events")
	s.WaitFor("Found 1/1")
	s.Press("s", "down", "down", "down", "down")
	s.Type("$.status")
	s.Press("enter")
	s.WaitFor("early · newest")
	s.Press("w")
	s.WaitFor("Waiting ·", "type == early")
	cluster.Produce("events", `{"type":"other","status":"early"}`)
	s.WaitFor("Hex", `"other"`)
}

func TestAnotherApplicationsGroupCanOnlyBePeekedAt(t *testing.T) {
	cluster := seeded(t)
	cluster.Commit("billing", "events", 0)
	s := cluster.Open("events")
	fill(s, map[int]string{groupRow: "billing"})
	s.WaitFor("Cannot wait on events", "belongs to another application")
	s.Press("/", "right", "enter")
	s.WaitFor("Hex", "early")
	s.Press("esc")
	if s.WaitFor("peeking at group billing", "r wait again"); cluster.Committed("billing", "events") != 0 {
		t.Error("the group moved")
	}
}
