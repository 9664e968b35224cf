//go:build unix

package faults_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// wayOut is one way in which the explorer ends: by keys, by a signal, or by failing with these flags.
type wayOut struct {
	name   string
	keys   string
	signal os.Signal
	flags  []string
	code   int
}

func waysOut() []wayOut {
	return []wayOut{
		{name: "q", keys: "q"},
		{name: "ctrl+c", keys: "\x03"},
		{name: "SIGTERM", signal: syscall.SIGTERM, code: 130},
		{name: "SIGHUP", signal: syscall.SIGHUP, code: 130},
		{name: "an error", flags: []string{"--sasl-mechanism", "unheard-of"}, code: 2},
	}
}

func TestTheTerminalIsRestoredOnEveryExit(t *testing.T) {
	kafka := kafkatest.StartFake(t)
	args := []string{"--brokers", kafka.Address(), kafka.Topic(t, 1)}
	for _, way := range waysOut() {
		if err := way.try(t, args, 0); err != nil {
			t.Errorf("%s: %v", way.name, err)
		}
	}
}

// try runs the explorer on a pseudo-terminal, follows for a while, and leaves.
func (w wayOut) try(t *testing.T, args []string, stay time.Duration) error {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		return err
	}
	defer keyboard.Close()
	defer terminal.Close()
	before, err := term.GetState(int(terminal.Fd()))
	command := kafkatest.Command(t, append(args, w.flags...)...)
	command.Stdin, command.Stdout, command.Stderr, command.Env = terminal, terminal, terminal, append(command.Env, "TERM=xterm-256color")
	if err := errors.Join(err, pty.Setsize(keyboard, &pty.Winsize{Rows: 24, Cols: 100}), command.Start()); err != nil {
		return err
	}
	defer time.AfterFunc(hangLimit, func() { _ = command.Process.Kill() }).Stop()
	var shown stream
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&shown, keyboard) // ends with an error when the terminal closes
	}()
	if w.flags == nil && within(hangLimit, func() bool { return strings.Contains(shown.String(), "History") }) {
		_, _ = keyboard.WriteString("f") // any failure shows in the exit code
		time.Sleep(stay)
		if _, _ = keyboard.WriteString(w.keys); w.signal != nil {
			_ = command.Process.Signal(w.signal)
		}
	}
	ending := command.Wait()
	after, _ := term.GetState(int(terminal.Fd()))
	terminal.Close()
	<-drained
	switch output := shown.String(); {
	case command.ProcessState.ExitCode() != w.code:
		return fmt.Errorf("ended with %q, not exit %d: %q", fmt.Sprint(ending), w.code, output[max(0, len(output)-300):])
	case !reflect.DeepEqual(before, after):
		return errors.New("the terminal was left in raw mode")
	default:
		return checkModes(output)
	}
}

// checkModes fails if the output leaves a mode changed.
func checkModes(output string) error {
	for what, mode := range map[string][2]string{
		"the alternate screen": {"?1049h", "?1049l"},
		"a hidden cursor":      {"?25l", "?25h"},
		"mouse reports":        {"?1002h", "?1002l"},
		"bracketed paste":      {"?2004h", "?2004l"},
	} {
		if strings.LastIndex(output, "\x1b["+mode[0]) > strings.LastIndex(output, "\x1b["+mode[1]) {
			return fmt.Errorf("the terminal was left with %s", what)
		}
	}
	return nil
}
