package profile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/ui/uitest"
)

func open(t *testing.T, settings ...string) *uitest.Session {
	cluster := uitest.NewCluster(t, "users")
	var records []*kgo.Record
	for n := range 100 {
		value := fmt.Sprintf(`{"type":"user","id":%d,"email":"ann@example.com","land":"France"}`, n)
		if n >= 60 {
			value = fmt.Sprintf(`{"type":"user","id":"u%d","email":"ann@example.com","code":"FR"}`, n)
		}
		records = append(records, &kgo.Record{Topic: "users", Value: []byte(value), Timestamp: time.Now().Add(time.Duration(n-100) * time.Minute)})
	}
	cluster.ProduceRecords(append(records, &kgo.Record{Topic: "users", Value: []byte("plain text")})...)
	setup := cluster.Profile("users", settings...)
	setup.Width = 160
	s := uitest.Start(t, setup)
	s.WaitFor("Found 2/2", "user · newest")
	s.Press("p")
	s.WaitFor("Profiled 2 types · complete")
	return s
}

func TestFieldsKindsPresenceAndChanges(t *testing.T) {
	s := open(t)
	s.WaitMatch(`user +100 +>99% .*shape changed`)
	s.WaitMatch(`\+ code +string +40% +╌+━+ +"FR"`)
	s.WaitMatch(`- land +string +60% +━+╌+ +"France"`)
	s.WaitMatch(`id +(string\|number|number\|string) +100%`)
	s.Click("- land")
	s.WaitFor("Vanished after", "in 60 of 100 messages")
	s.Press("y", "p")
	if path := s.Copied(); path != "$.land" {
		t.Errorf("copied %q", path)
	}
	s.Press("n")
	s.WaitFor(`type == "user" and not $.land`, "Found 40")
	s.Press("1", "enter")
	s.WaitFor(`type == "user" and $.land`, "Found 60")
	s.Press("1")
	s.Click("unknown")
	s.WaitFor("No fields")
	s.Press("o")
	s.WaitFor("Hex", "plain text")
}

func TestSamplesAreMasked(t *testing.T) {
	s := open(t, `redact: ["$.email"]`)
	if screen := s.WaitFor("email"); strings.Contains(screen, "ann@") {
		t.Errorf("a masked field shows:\n%s", screen)
	}
}
