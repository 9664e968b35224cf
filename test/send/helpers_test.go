// Package send_test runs the send command against a cluster, and checks what
// it wrote with other clients.
package send_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/test/kafkatest"
	"github.com/ktrawl/ktrawl/ui/cli"
)

const patience = 90 * time.Second

// shell runs command lines on one cluster.
type shell struct {
	*kafkatest.Cluster
	t   *testing.T
	env map[string]string
}

func newShell(t *testing.T, cluster *kafkatest.Cluster) *shell {
	return &shell{cluster, t, map[string]string{"KTRAWL_BROKERS": cluster.Address(), "KTRAWL_CONFIG": filepath.Join(t.TempDir(), "profiles.yaml")}}
}

type result struct {
	kafkatest.Result
	t *testing.T
}

func (s *shell) runContext(ctx context.Context, stdin io.Reader, args ...string) result {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	code := cli.Run(ctx, args, cli.System{In: stdin, Out: &stdout, Err: &stderr, Now: time.Now, Getenv: func(name string) string { return s.env[name] }})
	return result{kafkatest.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}, s.t}
}

// pipe runs a command whose stdin cannot be read twice.
func (s *shell) pipe(stdin string, args ...string) result {
	return s.runContext(s.t.Context(), strings.NewReader(stdin), args...)
}

func (s *shell) run(args ...string) result { return s.pipe("", args...) }

func (s *shell) dump(topic string) string {
	s.t.Helper()
	return s.run("search", topic, "--oldest-first", "-o", "dump").want(0).Stdout
}

func (r result) want(code int, says ...string) result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("want exit %d, got %.3000s", code, r)
	}
	for _, part := range says {
		if !strings.Contains(r.Stderr, part) {
			r.t.Errorf("no %q in %.3000s", part, r)
		}
	}
	return r
}

func (s *shell) file(text string) string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// stored reads a whole topic with franz-go. Each partition's records are in order.
func (s *shell) stored(topic string) (records []*kgo.Record) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	ends, err := s.Admin.ListEndOffsets(ctx, topic)
	if err != nil || ends.Error() != nil {
		s.t.Fatal(err, ends.Error())
	}
	total := 0
	for _, end := range ends[topic] {
		total += int(end.Offset)
	}
	client := s.Client(s.t, kgo.ConsumeTopics(topic), kgo.FetchMaxWait(50*time.Millisecond))
	defer client.Close()
	for len(records) < total {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			s.t.Fatalf("after %d of %d records: %v", len(records), total, err)
		}
		records = append(records, fetches.Records()...)
	}
	return records
}

// holds checks the values of a topic with one partition.
func (s *shell) holds(topic string, values ...string) {
	s.t.Helper()
	got := []string{}
	for _, r := range s.stored(topic) {
		got = append(got, string(r.Value))
	}
	if got, want := fmt.Sprintf("%q", got), fmt.Sprintf("%q", values); got != want {
		s.t.Errorf("the topic holds %.500s, want %.500s", got, want)
	}
}

// numbered is lines of "KEY:LINE padding", with 50 keys.
func numbered(lines, padding int) string {
	var text strings.Builder
	for line := 1; line <= lines; line++ {
		fmt.Fprintf(&text, "k%d:%d %s\n", line%50, line, strings.Repeat("x", padding))
	}
	return text.String()
}

// storedLines returns which of numbered's lines a topic holds, and checks that none repeats or overtakes.
func (s *shell) storedLines(topic string) map[int]bool {
	s.t.Helper()
	lines, latest := map[int]bool{}, map[string]int{}
	for _, r := range s.stored(topic) {
		var line int
		if _, err := fmt.Sscan(string(r.Value), &line); err != nil || line <= latest[string(r.Key)] {
			s.t.Fatalf("key %s has line %d after line %d (%v)", r.Key, line, latest[string(r.Key)], err)
		}
		lines[line], latest[string(r.Key)] = true, line
	}
	return lines
}

func (s *shell) holdsLines(topic string, want int) {
	s.t.Helper()
	if got := len(s.storedLines(topic)); got != want {
		s.t.Errorf("the topic holds %d lines, want %d", got, want)
	}
}
