package resend_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops/demo"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

func seeded(t *testing.T) *uitest.Cluster {
	cluster := uitest.NewCluster(t, "dlq", "jobs")
	for _, value := range []string{`{"type":"job", "pin":"1111"}`, `{"type":"job", "pin":"2222"}`, `{"type":"job", "pin":"3333"}`} {
		cluster.ProduceRecords(&kgo.Record{Topic: "dlq", Key: []byte("k"), Value: []byte(value), Headers: []kgo.RecordHeader{{Key: "original.topic", Value: []byte("jobs")}}})
	}
	return cluster
}

func onMessages(t *testing.T, setup uitest.Setup) *uitest.Session {
	s := uitest.Start(t, setup)
	s.WaitFor("Found 1/1")
	s.Press("enter")
	return s
}

// wantJobs reads the topic back with another client.
func wantJobs(t *testing.T, cluster *uitest.Cluster, want ...string) {
	t.Helper()
	ends, err := kadm.NewClient(cluster.Client).ListEndOffsets(t.Context(), "jobs")
	if end, _ := ends.Lookup("jobs", 0); err != nil || end.Offset != int64(len(want)) {
		t.Fatalf("jobs has %d messages, want %d (%v)", end.Offset, len(want), err)
	}
	reader, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumeTopics("jobs"))
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	var got []string
	for len(got) < len(want) {
		for _, r := range reader.PollFetches(t.Context()).Records() {
			got = append(got, string(r.Key)+" "+string(r.Value))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("jobs has %q, want %q", got, want)
	}
}

func TestTheConfirmationNamesEverythingAndDefaultsToNo(t *testing.T) {
	cluster := seeded(t)
	s := onMessages(t, cluster.Profile("dlq"))
	s.Press("space", "j", "space", "R")
	s.WaitFor("Send 2 messages to which topic?")
	s.Replace("jobs")
	s.Press("enter")
	s.WaitFor("Send 2 messages?", "topic    jobs", "cluster  test")
	s.Press("enter")
	s.WaitGone("Send 2 messages?")
	wantJobs(t, cluster)

	s.Press("R")
	s.Replace("job*")
	s.WaitFor("name one topic")
	s.Replace("nowhere")
	s.Press("enter", "y")
	s.WaitFor("Nothing was sent", "try again?")
	s.Press("y")
	s.Replace("jobs")
	s.Press("enter", "y")
	s.WaitFor("Sent 2 messages to jobs on test")
	wantJobs(t, cluster, `k {"type":"job", "pin":"1111"}`, `k {"type":"job", "pin":"3333"}`)
}

func TestRefusals(t *testing.T) {
	cluster := seeded(t)
	for _, refusal := range []struct{ setting, key, want string }{
		{"read_only: true", "R", "the profile test is read-only"},
		{"read_only: true", "E", "the profile test is read-only"},
		{`redact: ["$.pin"]`, "E", "Cannot edit · the message has masked fields"},
	} {
		setup := cluster.Profile("dlq", refusal.setting)
		setup.Env = map[string]string{"EDITOR": "false"}
		s := onMessages(t, setup)
		s.Press(refusal.key)
		s.WaitFor(refusal.want)
	}
	wantJobs(t, cluster)
}

// withEditor makes a shell script the editor. It finds the file in $1, and a folder of its own in $OWN.
func withEditor(t *testing.T, setup uitest.Setup, script string) (uitest.Setup, string) {
	if runtime.GOOS == "windows" {
		t.Skip("the editor is a shell script")
	}
	own := t.TempDir()
	if err := os.WriteFile(filepath.Join(own, "my editor"), []byte("OWN='"+own+"'\n"+script), 0o600); err != nil {
		t.Fatal(err)
	}
	setup.Env = map[string]string{"EDITOR": "sh '" + own + "/my editor'"}
	return setup, own
}

func TestAnEditSurvivesAMistakeAndLeavesNoFile(t *testing.T) {
	cluster := seeded(t)
	setup, own := withEditor(t, cluster.Profile("dlq"), `
		ls -ld "$1" "$(dirname "$1")" | cut -c1-10 > "$OWN/modes"; printf %s "$1" > "$OWN/path"
		text=$(sed 's/4444x"x/4444"/; s/3333"/4444x"x/' "$1"); echo "$text" > "$1"`)
	s := onMessages(t, setup)
	s.Press("E")
	s.WaitFor("The edit cannot be sent", "not JSON")
	s.Press("enter")
	s.WaitFor("Send 1 edited message to which topic?")
	s.Press("enter", "enter") // the second is a no
	s.WaitFor("The edit was not sent")
	s.Press("enter")
	s.WaitFor("Send 1 edited message to which topic?")
	s.Replace("jobs")
	s.Press("enter", "y")
	s.WaitFor("Sent 1 edited message to jobs")
	wantJobs(t, cluster, `k {"type":"job","pin":"4444"}`)

	modes, _ := os.ReadFile(filepath.Join(own, "modes"))
	path, _ := os.ReadFile(filepath.Join(own, "path"))
	if _, err := os.Stat(filepath.Dir(string(path))); !os.IsNotExist(err) || !slices.Equal(strings.Fields(string(modes)), []string{"drwx------", "-rw-------"}) {
		t.Errorf("%s had the modes %q, and now: %v", path, modes, err)
	}
}

func TestAnAbandonedEditSendsNothing(t *testing.T) {
	cluster := seeded(t)
	for script, want := range map[string]string{"true": "the value was not changed", `echo >> "$1"`: "the value was not changed", `echo 1 > "$1"; exit 1`: "Nothing was sent · the editor"} {
		setup, _ := withEditor(t, cluster.Profile("dlq"), script)
		s := onMessages(t, setup)
		s.Press("E")
		s.WaitFor(want)
	}
	wantJobs(t, cluster)
}

func TestAnEditedDeadLetterGoesHomeAsAvro(t *testing.T) {
	setup, _ := withEditor(t, uitest.Setup{Flags: config.Flags{Demo: true}, Topic: demo.DeadLetters}, `text=$(sed 's/"EUR"/"XTS"/' "$1"); echo "$text" > "$1"`)
	s := uitest.Start(t, setup)
	s.WaitFor("Live")
	s.Press("4", "/")
	s.Type(demo.TracedOrder)
	s.Press("enter")
	s.WaitFor("Found 1 ·")
	s.Press("E")
	s.WaitFor("which topic?")
	s.Press("enter")
	s.WaitFor("Write to orders ─", "cluster  demo")
	s.Press("y")
	s.WaitFor("Sent 1 edited message to orders on demo")
	s.Press("/")
	s.Replace(`$.currency == "XTS"`)
	s.Press("enter", "a")
	s.WaitFor("all topics", "Found 1 ·", "Avro", demo.TracedOrder)
}
