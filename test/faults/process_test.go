//go:build unix

package faults_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// hangLimit is beyond any run's timeout together with its commit and its leaving.
const hangLimit = 75 * time.Second

// stream is a process's output, which may be read while it grows.
type stream struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (s *stream) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.text.Write(data)
}

func (s *stream) String() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.text.String()
}

// process is one run of ktrawl.
type process struct {
	trial          *trial
	name           string
	command        *exec.Cmd
	stdout, stderr stream
	ended          chan struct{}
}

func (r *trial) start(name string, args ...string) *process {
	p := &process{trial: r, name: name, ended: make(chan struct{})}
	p.command = kafkatest.Command(r.T, append(append(args, "-o", "jsonl"), r.cluster.args()...)...)
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	if err := p.command.Start(); err != nil {
		r.Error(err)
	}
	go func() {
		defer close(p.ended)
		_ = p.command.Wait() // exit reads the code
	}()
	return p
}

// says waits for text on stderr, and reports whether it came before the process ended.
func (p *process) says(text string) bool {
	said := func() bool { return strings.Contains(p.stderr.String(), text) }
	within(hangLimit, func() bool { return said() || p.hasEnded() })
	return said()
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// exit waits for the exit code. A hang ends with a dump of the goroutines.
func (p *process) exit() int {
	if !within(hangLimit, p.hasEnded) {
		_ = p.command.Process.Signal(syscall.SIGQUIT) // it may just have ended
		<-p.ended
		p.fail("hung")
	}
	code := p.command.ProcessState.ExitCode()
	p.trial.count(fmt.Sprintf("%s: exit %d", p.name, code), 1)
	switch code {
	case 0, 3, 124, 130:
	case 1:
		lines := strings.Split(strings.TrimSpace(p.stderr.String()), "\n")
		p.trial.Logf("%s gave up: %.300s", p.name, lines[len(lines)-1])
	default:
		p.fail("exit %d", code)
	}
	return code
}

func (p *process) fail(format string, args ...any) {
	p.trial.Errorf("%s: %s\nstderr:\n%s", p.name, fmt.Sprintf(format, args...), &p.stderr)
}

// messages parses the whole lines printed so far.
func (p *process) messages() (printed []message) {
	for line := range strings.Lines(p.stdout.String()) {
		var m message
		if !strings.HasSuffix(line, "\n") {
			break
		}
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			p.fail("printed %q: %v", line, err)
		}
		printed = append(printed, m)
	}
	return printed
}

// reportedLost returns the places that stderr says were deleted unread, with no keys.
func (p *process) reportedLost() (lost []message) {
	note := regexp.MustCompile(`Offsets (\d+) to (\d+) of \S+ partition (\d+) were deleted`)
	for _, found := range note.FindAllStringSubmatch(p.stderr.String(), -1) {
		var numbers [3]int64
		for i := range numbers {
			numbers[i], _ = strconv.ParseInt(found[i+1], 10, 64) // they are digits
		}
		for offset := numbers[0]; offset <= numbers[1]; offset++ {
			lost = append(lost, message{Partition: int32(numbers[2]), Offset: offset})
		}
	}
	return lost
}
