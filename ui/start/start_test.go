package start_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

func TestWithNothingConfiguredItOffersTheDemo(t *testing.T) {
	s := uitest.Start(t, uitest.Setup{})
	s.WaitFor("Where to?", "Connect to a cluster", "Import a client file", "Ready")
	s.Press("d")
	s.WaitFor("demo › sensor-data", "Live")
}

func TestTheFormSavesAProfileButNotItsPassword(t *testing.T) {
	const password = "hunter 2"
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "guarded"), kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", password))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	s := uitest.Start(t, uitest.Setup{})
	s.WaitFor("Where to?")
	s.Press("c", "enter")
	s.WaitFor("name at least one broker")
	s.Paste(cluster.ListenAddrs()[0])
	s.Press("tab", "tab", "tab", "right", "tab")
	s.Type("ann\t\twork\r")
	s.WaitFor("never saved")
	s.Press("esc")
	s.WaitFor("Where to?", "Ready", "work")
	s.Press("g", "enter")
	s.WaitFor("never saved")
	s.Type("wrong\r")
	s.WaitFor("Cannot list the topics")
	s.Press("esc", "enter")
	s.WaitFor("never saved")
	s.Type(password)
	screen := s.WaitFor("••••••••")
	s.Press("enter")
	s.WaitFor("work", "guarded")
	saved, _ := os.ReadFile(filepath.Join(s.Dir, "config.yaml"))
	if !strings.Contains(string(saved), "username: ann") || strings.Contains(string(saved)+screen, password) {
		t.Errorf("saved:\n%s\nshown:\n%s", saved, screen)
	}
}

func TestImportingAClientFile(t *testing.T) {
	cluster := uitest.NewCluster(t, "imported-topic")
	s := uitest.Start(t, uitest.Setup{Files: map[string]string{"client.properties": "bootstrap.servers=" + cluster.ListenAddrs()[0] + "\r\n"}})
	s.WaitFor("Where to?")
	s.Press("i")
	s.Type(filepath.Join(s.Dir, "client") + "\r")
	s.WaitFor("✗", "Not connected")
	s.Press("i")
	s.Type(".properties\r")
	s.WaitFor("imported-topic")
}

func TestPickingAndSwitchingProfiles(t *testing.T) {
	profiles := fmt.Sprintf("version: 1\ndefault: prod\nprofiles:\n  dev: {brokers: %q}\n  prod: {brokers: %q, color: red, read_only: true}\n",
		uitest.NewCluster(t, "in-dev").ListenAddrs()[0], uitest.NewCluster(t, "in-prod").ListenAddrs()[0])
	s := uitest.Start(t, uitest.Setup{Files: map[string]string{"config.yaml": profiles}})
	s.WaitMatch(`▸ ● +prod +read-only`)
	s.Press("enter")
	s.WaitFor("in-prod", "(read-only)")
	if _, background := s.Colours("prod"); background != "#d92d3a" {
		t.Errorf("the header is %q", background)
	}
	s.Type(":dev\r")
	s.WaitFor("in-dev")
}

func TestWrongFlagsEndTheExplorer(t *testing.T) {
	err := uitest.Start(t, uitest.Setup{Flags: config.Flags{Demo: true, Brokers: []string{"a:b:c"}}}).Ended()
	if _, usage := errors.AsType[*kafkaops.RequestError](err); !usage {
		t.Errorf("got %v", err)
	}
}

func TestSavingTakesItsTurnWithOtherProcesses(t *testing.T) {
	s := uitest.Start(t, uitest.Setup{})
	s.WaitFor("Where to?")
	s.Press("c")
	s.Paste(uitest.NewCluster(t, "reached").ListenAddrs()[0])
	s.Press("up")
	s.Type("mine")
	env := config.Environment{Getenv: func(name string) string {
		return map[string]string{"KTRAWL_CONFIG": filepath.Join(s.Dir, "config.yaml")}[name]
	}}
	theirs, _ := config.Flags{Brokers: []string{"theirs.invalid:1"}}.Settings()
	_, err := config.Edit(env, func(file *config.File) error {
		s.Press("enter")
		s.WaitFor("Starting")
		return file.Set("theirs", theirs)
	})
	s.WaitFor("reached")
	if saved, _ := os.ReadFile(filepath.Join(s.Dir, "config.yaml")); err != nil || !strings.Contains(string(saved), "mine:") || !strings.Contains(string(saved), "theirs:") {
		t.Errorf("saved, with %v:\n%s", err, saved)
	}
}

func TestAFormHidesTheMenu(t *testing.T) {
	s := uitest.Start(t, uitest.Setup{Width: 80, Height: 24})
	s.WaitFor("Where to?")
	s.Press("c")
	s.WaitUntil("the form alone", func(screen string) bool {
		return strings.Contains(screen, "Save as") && strings.Count(screen, "╰") == 1
	})
}
