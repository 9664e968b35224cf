//go:build unix

package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// run is a process whose output goes to files, so that it can be read at any time.
type run struct {
	t       *testing.T
	command *exec.Cmd
	dir     string
	ended   chan struct{}
}

// launch starts a command in a process group of its own, which ends with the test.
func launch(t *testing.T, command *exec.Cmd) *run {
	t.Helper()
	r := &run{t: t, command: command, dir: t.TempDir(), ended: make(chan struct{})}
	stdout, stderr := r.create("stdout"), r.create("stderr")
	defer stdout.Close()
	defer stderr.Close()
	if command.Stdout == nil {
		command.Stdout = stdout
	}
	command.Stderr, command.SysProcAttr = stderr, &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = command.Wait() // exits reads the outcome
		close(r.ended)
	}()
	t.Cleanup(r.kill)
	return r
}

func (r *run) create(name string) *os.File {
	file, err := os.Create(filepath.Join(r.dir, name))
	if err != nil {
		r.t.Fatal(err)
	}
	return file
}

func (r *run) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.dir, name)) // create made it
	return string(text)
}

func (r *run) stdout() string { return r.read("stdout") }
func (r *run) stderr() string { return r.read("stderr") }

func (r *run) String() string {
	stdout := r.stdout()
	return strings.Join(r.command.Args[1:], " ") + "\nstdout: " + stdout[:min(len(stdout), 2000)] + "\nstderr: " + r.stderr()
}

func (r *run) over() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// kill is kill -9, on the process and its children.
func (r *run) kill() {
	if !r.over() {
		_ = syscall.Kill(-r.command.Process.Pid, syscall.SIGKILL) // it may have just ended
		<-r.ended
	}
}

func (r *run) signal(signal os.Signal) *run {
	r.t.Helper()
	if err := r.command.Process.Signal(signal); err != nil {
		r.t.Fatalf("%v: %s", err, r)
	}
	return r
}

// await blocks until the text is on either stream.
func (r *run) await(text string) *run {
	r.t.Helper()
	kafkatest.Eventually(r.t, text, func() bool {
		r.t.Helper()
		over := r.over()
		found := strings.Contains(r.stderr()+r.stdout(), text)
		if over && !found {
			r.t.Fatalf("ended before %q: %s", text, r)
		}
		return found
	})
	return r
}

func (r *run) code() int {
	r.t.Helper()
	kafkatest.Eventually(r.t, "the end of "+strings.Join(r.command.Args, " "), r.over)
	return r.command.ProcessState.ExitCode()
}

func (r *run) exits(want int) *run {
	r.t.Helper()
	if got := r.code(); got != want {
		r.t.Fatalf("exit %d, want %d: %s", got, want, r)
	}
	return r
}

// prints checks the whole of stdout, with a space for each line end.
func (r *run) prints(want string) *run {
	r.t.Helper()
	if got := strings.Join(strings.Fields(r.stdout()), " "); got != want {
		r.t.Errorf("want %q on stdout: %s", want, r)
	}
	return r
}

func (r *run) says(texts ...string) *run {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.stderr(), text) {
			r.t.Errorf("want %q on stderr: %s", text, r)
		}
	}
	return r
}

func (r *run) neverSays(text string) {
	r.t.Helper()
	if strings.Contains(r.stderr(), text) {
		r.t.Errorf("want no %q on stderr: %s", text, r)
	}
}

// decoded returns the JSON documents on stdout.
func decoded[T any](r *run) (items []T) {
	r.t.Helper()
	for decoder := json.NewDecoder(strings.NewReader(r.stdout())); decoder.More(); {
		var item T
		if err := decoder.Decode(&item); err != nil {
			r.t.Fatalf("%v: %s", err, r)
		}
		items = append(items, item)
	}
	return items
}

// gate is a command for after -- that copies its input, says "holding", and ends once it is opened.
type gate string

func newGate(t *testing.T) gate { return gate(filepath.Join(t.TempDir(), "open")) }

func (g gate) command() []string {
	return []string{"--", "sh", "-c", `cat; echo holding >&2; until [ -e "$0" ]; do sleep 0.1; done`, string(g)}
}

func (g gate) open(t *testing.T) {
	t.Helper()
	if err := os.WriteFile(string(g), nil, 0o600); err != nil {
		t.Fatal(err)
	}
}
