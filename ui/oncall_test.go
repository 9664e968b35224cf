package ui_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops/demo"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

// onCall is a session that fails its test past five keys. What is looked for is typed, and not counted.
type onCall struct {
	*uitest.Session
	t       *testing.T
	pressed int
}

func pick(t *testing.T, topic string) *onCall {
	s := uitest.Start(t, uitest.Setup{Flags: config.Flags{Demo: true}, Topic: topic})
	s.WaitFor("Live")
	return &onCall{Session: s, t: t}
}

func (s *onCall) Press(keys ...string) {
	s.t.Helper()
	if s.pressed += len(keys); s.pressed > 5 {
		s.t.Fatalf("the answer takes %d keys", s.pressed)
	}
	s.Session.Press(keys...)
}

func TestWhatHappenedToThisOrder(t *testing.T) {
	s := pick(t, demo.Orders)
	s.Press("4", "/")
	s.Type(demo.TracedOrder)
	s.Press("enter", "a")
	s.WaitFor("all topics", "Found 9 · complete")
	s.WaitMatch(`(?s)shipments +shipment.dispatched.*payments +\S+Authorized.*orders.dlq.*payments +\S+Declined.*orders +shop.OrderPlaced +` + demo.TracedOrder)
}

func TestWhatWentThroughBetweenTwoTimes(t *testing.T) {
	s := pick(t, demo.Orders)
	since := time.Now().Add(-time.Hour).Truncate(time.Minute)
	until := since.Add(10 * time.Minute)
	s.Press("4", "t")
	s.Type(since.Format("15:04"))
	s.Press("tab")
	s.Type(until.Format("15:04"))
	s.Press("enter")
	s.WaitFor(since.Format("15:04:05 MST")+" to ", "Found ", "complete")
	newest := s.Screen()
	s.Press("G")
	last := s.WaitMatch(`Found (\d+)`)[1]
	stamps := regexp.MustCompile(`(\d\d:\d\d):\d\d\.\d{3}  shop`).FindAllStringSubmatch(newest+s.WaitFor(last+"/"+last), -1)
	if len(stamps) < 20 {
		t.Fatalf("only %d rows:\n%s", len(stamps), newest)
	}
	var minutes strings.Builder
	for at := since; !at.After(until); at = at.Add(time.Minute) {
		minutes.WriteString(at.Format("15:04 "))
	}
	for _, stamp := range stamps {
		if !strings.Contains(minutes.String(), stamp[1]) {
			t.Errorf("%s is not among %s", stamp[0], minutes.String())
		}
	}
}

func TestWhatEachTypeLooksLikeAndWhichChanged(t *testing.T) {
	s := pick(t, demo.UserEvents)
	s.Press("p")
	s.WaitFor("Profiled 5 types · complete")
	s.WaitMatch(demo.ChangedType + ` .*shape changed`)
	s.Press("g", "j", "j")
	s.WaitMatch(`\+ ` + strings.TrimPrefix(demo.AppearedField, "$.") + ` +string +\d+% +╌+━+ +"`)
	s.WaitMatch(`- ` + strings.TrimPrefix(demo.VanishedField, "$.") + ` +string +\d+% +━+╌+ +"`)
}

func TestWhichTypeStopped(t *testing.T) {
	s := pick(t, demo.SensorData)
	s.Press("p")
	if screen := s.WaitFor("Profiled 5 types"); strings.Count(screen, "quiet") != 1 {
		t.Errorf("one type should be quiet:\n%s", screen)
	}
	s.WaitMatch(demo.QuietType + ` .*quiet 1\dm`)
}

func TestDidTheEventArriveAfterMyFix(t *testing.T) {
	s := pick(t, demo.SensorData)
	s.Press("2", "/")
	s.Type(demo.RareType)
	s.Press("enter")
	s.WaitFor("Waiting ·", "✗ type == "+demo.RareType)
	s.Press("!") // the fix
	s.WaitFor("Hex", `"type": "alert"`)
	s.WaitUntil("the bell", func(string) bool { return s.Bells() == 1 })
}

func TestWhichRecordThisConsumerIsStuckOn(t *testing.T) {
	s := pick(t, demo.Orders)
	s.Press("5")
	s.WaitMatch(`▸ ` + demo.StuckGroup + ` +(▲ behind|✗ stuck) +\d+ +2\dm`)
	s.WaitMatch(demo.HealthyGroup + ` +✓`)
	s.Press("enter")
	s.WaitFor("Hex", demo.StuckOrder, "64,98 EUR")
}
