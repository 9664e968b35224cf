package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/kafkaops/demo"
	"github.com/ktrawl/ktrawl/test/kafkatest"
	"github.com/ktrawl/ktrawl/ui/cli"
)

// patience is how long a test waits for something that should be quick.
const patience = time.Minute

// shell runs command lines with its own variables.
type shell struct {
	t          *testing.T
	env        map[string]string
	columns    int // of stdout; 0 is a pipe
	errColumns int
}

// newShell always names brokers, so that no test can reach the default address.
func newShell(t *testing.T, brokers ...string) *shell {
	return &shell{t: t, env: map[string]string{"KTRAWL_BROKERS": strings.Join(brokers, ","), "NO_COLOR": "1",
		"KTRAWL_CONFIG": filepath.Join(t.TempDir(), "profiles.yaml")}}
}

func (s shell) terminal(columns int) *shell {
	s.columns = columns
	return &s
}

// transcript is a stream that a test can read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (w *transcript) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.Write(data)
}

func (w *transcript) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.String()
}

func (w *transcript) await(t *testing.T, want string) {
	t.Helper()
	eventually(t, func() bool { return strings.Contains(w.String(), want) }, func() string { return fmt.Sprintf("no %q in %q", want, w) })
}

func eventually(t *testing.T, holds func() bool, complaint func() string) {
	t.Helper()
	deadline := time.After(patience)
	for poll := time.Tick(2 * time.Millisecond); !holds(); {
		select {
		case <-poll:
		case <-deadline:
			t.Fatal(complaint())
		}
	}
}

// job is a command that has been started.
type job struct {
	t              *testing.T
	args           []string
	stdout, stderr transcript
	interrupt      func()
	code           chan int
}

func (s *shell) start(args ...string) *job {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	j := &job{t: s.t, args: args, interrupt: cancel, code: make(chan int, 1)}
	system := cli.System{In: io.MultiReader(), Out: &j.stdout, Err: &j.stderr, OutWidth: s.columns, ErrWidth: s.errColumns, Version: "v1.2.3",
		Getenv: func(name string) string { return s.env[name] }, Now: func() time.Time { return time.Now().UTC() }}
	go func() {
		defer cancel()
		j.code <- cli.Run(ctx, args, system)
	}()
	return j
}

func (s *shell) run(code int, args ...string) *job {
	s.t.Helper()
	return s.start(args...).exits(code)
}

func (j *job) exits(want int) *job {
	j.t.Helper()
	if code := <-j.code; code != want {
		j.t.Fatalf("%q exited %d, want %d\nstdout: %.2000s\nstderr: %s", j.args, code, want, &j.stdout, &j.stderr)
	}
	return j
}

func (j *job) prints(parts ...string) *job {
	j.t.Helper()
	j.holdsInOrder(j.stdout.String(), parts)
	return j
}

func (j *job) says(parts ...string) *job {
	j.t.Helper()
	j.holdsInOrder(j.stderr.String(), parts)
	return j
}

func (j *job) holdsInOrder(text string, parts []string) {
	j.t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			j.t.Errorf("%q: no %q at its place in:\n%.3000s", j.args, part, text)
			return
		}
	}
}

func (j *job) printsOnly(want string) *job {
	j.t.Helper()
	if got := j.stdout.String(); got != want {
		j.t.Errorf("%q printed %.2000q, want %q", j.args, got, want)
	}
	return j
}

func (j *job) hides(parts ...string) {
	j.t.Helper()
	for _, part := range parts {
		if text := j.stdout.String() + j.stderr.String(); strings.Contains(text, part) {
			j.t.Errorf("%q shows %q in:\n%.3000q", j.args, part, text)
		}
	}
}

// printed decodes each JSON value on a job's stdout.
func printed[T any](j *job) (values []T) {
	j.t.Helper()
	for decoder := json.NewDecoder(strings.NewReader(j.stdout.String())); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			j.t.Fatalf("%q: %v in %.2000s", j.args, err, &j.stdout)
		}
		values = append(values, value)
	}
	return values
}

// fakeKafka is a cluster with the topics "one" and "three", named for their partition counts.
type fakeKafka struct {
	*shell
	fake   *kfake.Cluster
	client *kgo.Client
}

func startKafka(t *testing.T) *fakeKafka {
	t.Helper()
	cluster := kafkatest.StartFake(t, kfake.NumBrokers(1), kfake.SeedTopics(1, "one"), kfake.SeedTopics(3, "three"))
	return &fakeKafka{newShell(t, cluster.Brokers...), cluster.Fake, cluster.Client(t, kgo.DefaultProduceTopic("one"))}
}

func (k *fakeKafka) produce(records ...*kgo.Record) {
	k.t.Helper()
	if err := k.client.ProduceSync(k.t.Context(), records...).FirstErr(); err != nil {
		k.t.Fatal(err)
	}
}

func (k *fakeKafka) produceValues(values ...string) {
	k.t.Helper()
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Value: []byte(value)}
	}
	k.produce(records...)
}

func (k *fakeKafka) produceNumbers(count int) {
	k.t.Helper()
	values := make([]string, count)
	for i := range values {
		values[i] = fmt.Sprint(i)
	}
	k.produceValues(values...)
}

// checkGroup checks the offset of the group "g" in the topic "one", and that no member was left behind.
func (k *fakeKafka) checkGroup(want int64) {
	k.t.Helper()
	const name = "g"
	admin := kadm.NewClient(k.client)
	offsets, err := admin.FetchOffsets(k.t.Context(), name)
	if got, _ := offsets.Lookup("one", 0); err != nil || got.At != want {
		k.t.Errorf("group %s is at %d, want %d (%v)", name, got.At, want, err)
	}
	if groups, err := admin.DescribeGroups(k.t.Context(), name); err != nil || len(groups[name].Members) > 0 {
		k.t.Errorf("group %s has the members %v (%v)", name, groups[name].Members, err)
	}
}

func startDemo(t *testing.T) (*shell, *demo.Cluster) {
	t.Helper()
	cluster, err := demo.Start(t.Context(), demo.Options{Still: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	sh := newShell(t, cluster.Brokers()...)
	sh.env["KTRAWL_REGISTRY"] = cluster.RegistryURL()
	return sh, cluster
}
