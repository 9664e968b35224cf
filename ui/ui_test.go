package ui_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/ktrawl/ktrawl/ui"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md")

func TestKeyReference(t *testing.T) {
	const path = "../docs/keys.md"
	if *update {
		if err := os.WriteFile(path, []byte(ui.KeyReference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if text, err := os.ReadFile(path); strings.ReplaceAll(string(text), "\r\n", "\n") != ui.KeyReference() {
		t.Errorf("%s is stale (%v): run go test ./ui -run TestKeyReference -update", path, err)
	}
}

func TestQuittingRestoresTheTerminalAndLeavesNothingRunning(t *testing.T) {
	before := goleak.IgnoreCurrent()
	for _, keys := range [][]string{{"q"}, {"/", "q", "ctrl+c"}} {
		t.Run(strings.Join(keys, " "), func(t *testing.T) {
			s := uitest.Demo(t)
			s.WaitFor("Live")
			s.Press(keys...)
			if err := s.Ended(); err != nil || !s.Restored() {
				t.Errorf("ended with %v; restored: %v", err, s.Restored())
			}
		})
	}
	goleak.VerifyNone(t, before)
}

func TestHelpJumpAndMouse(t *testing.T) {
	s := uitest.Demo(t)
	s.WaitFor("Live")
	s.Press("?")
	s.WaitFor("Follow new messages, with no gap")
	s.Press("G")
	s.WaitFor("Go to the bottom")
	s.Press("esc")
	s.Wheel(true)
	s.WaitFor("heartbeat · newest")
	s.Click("gw-plant-2")
	s.WaitFor("enter open")
	s.Click("gw-plant-2")
	s.WaitFor("Message 1 of 10")
	s.Type(":paym\r")
	s.WaitFor("demo › payments", "Protobuf")
}

func TestThemes(t *testing.T) {
	mine := map[string]string{"themes/mine.yaml": "version: 1\ncolors: {accent: '#123456'}", "themes/zz.yaml": "version: 9"}
	for name, test := range map[string]struct {
		setup uitest.Setup
		want  string
	}{
		"dark terminal":  {uitest.Setup{}, "#4fd6be"},
		"light terminal": {uitest.Setup{Light: true}, "#00796b"},
		"own":            {uitest.Setup{Files: mine, Env: map[string]string{"KTRAWL_THEME": "mine"}}, "#123456"},
		"NO_COLOR":       {uitest.Setup{Theme: "nord", Env: map[string]string{"NO_COLOR": "1"}}, ""},
	} {
		t.Run(name, func(t *testing.T) { waitForAccent(uitest.Start(t, test.setup), test.want) })
	}
	s := uitest.Start(t, uitest.Setup{Files: mine})
	s.WaitFor("Where to?")
	s.Press("T", "G", "k")
	waitForAccent(s, "#123456")
	s.Press("j", "enter")
	s.WaitFor("theme zz")
	waitForAccent(s, "#4fd6be")
	if err := uitest.Start(t, uitest.Setup{Theme: "mauve"}).Ended(); err == nil || !strings.Contains(err.Error(), "dracula") {
		t.Errorf("an unknown theme gave %v", err)
	}
}

func waitForAccent(s *uitest.Session, want string) {
	s.WaitUntil("the accent "+want, func(string) bool {
		got, _ := s.Colours("ktrawl")
		return got == want
	})
}

func TestTabsByClickAndFilteringOnAField(t *testing.T) {
	s := uitest.Demo(t)
	s.WaitFor("Live")
	s.Click("5 Groups")
	s.WaitFor("1 History●")
	s.Press("esc")
	s.Click("heartbeat")
	s.Press("enter", "enter", "j", "f")
	s.WaitFor(`$.type == "heartbeat"`, "1 History●", "gw-plant-2")
}

func TestJumpingPrefersTheShortestPrefix(t *testing.T) {
	s := uitest.Demo(t)
	s.WaitFor("Live")
	s.Type(":ord")
	s.WaitMatch(`(?s)▸ orders +topic.*orders.dlq +topic`)
}
