package kafkatest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

var build struct {
	once      sync.Once
	dir, path string
	err       error
}

// Main runs a package's tests and then removes the binary that they shared.
// Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	if build.dir != "" {
		os.RemoveAll(build.dir)
	}
}

// Binary builds ktrawl, once for the test package, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	build.once.Do(func() {
		if build.dir, build.err = os.MkdirTemp("", "ktrawl-test-"); build.err != nil {
			return
		}
		build.path = filepath.Join(build.dir, "ktrawl")
		if runtime.GOOS == "windows" {
			build.path += ".exe"
		}
		command := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", build.path, ".")
		command.Dir = Root()
		if output, err := command.CombinedOutput(); err != nil {
			build.err = fmt.Errorf("building ktrawl: %w\n%s", err, output)
		}
	})
	if build.err != nil {
		t.Fatal(build.err)
	}
	return build.path
}

// Command returns a run of ktrawl that sees none of the user's profiles or
// KTRAWL_* variables, and is killed when the test ends.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), Binary(t), args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "KTRAWL_") })
	command.Env = append(command.Env, "KTRAWL_CONFIG="+filepath.Join(t.TempDir(), "config.yaml"))
	return command
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d\nstdout: %s\nstderr: %s", r.Code, r.Stdout, r.Stderr)
}

// Run runs a command to its end.
func Run(t testing.TB, command *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := command.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Ktrawl runs a ktrawl command on the cluster.
func (c *Cluster) Ktrawl(t testing.TB, args ...string) Result {
	t.Helper()
	command := Command(t, args...)
	command.Env = append(command.Env, "KTRAWL_BROKERS="+c.Address())
	return Run(t, command)
}
