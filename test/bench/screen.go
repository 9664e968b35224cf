package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// screen is the explorer on a pseudo-terminal, seen through an emulator.
type screen struct {
	command  *exec.Cmd
	terminal *os.File
	emulator *vt.Emulator
	started  time.Time
	output   chan drawn
	drawnAt  time.Time
}

// drawn is output and the time it came, so that the emulator's own work is not counted.
type drawn struct {
	data []byte
	at   time.Time
}

func (b *bench) openExplorer(args ...string) (*screen, error) {
	const width, height = 160, 45
	s := &screen{command: b.command(append([]string{b.binary}, args...)...), emulator: vt.NewEmulator(width, height), output: make(chan drawn, 4096), started: time.Now()}
	var err error
	if s.terminal, err = pty.StartWithSize(s.command, &pty.Winsize{Cols: width, Rows: height}); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(s.terminal, s.emulator) }() // the emulator's answers to queries
	go func() {
		defer close(s.output)
		for {
			data := make([]byte, 32<<10)
			n, err := s.terminal.Read(data)
			if err != nil {
				return
			}
			s.output <- drawn{data[:n], time.Now()}
		}
	}()
	return s, nil
}

func (s *screen) close() {
	_ = s.command.Process.Kill() // it only reads
	_ = s.command.Wait()
	s.terminal.Close()
}

// until gives the time from since to the output that made the condition hold.
func (s *screen) until(since time.Time, what string, holds func(text string) bool) (time.Duration, error) {
	for limit := time.After(time.Minute); !holds(s.emulator.String()); {
		select {
		case next, open := <-s.output:
			if _, err := s.emulator.Write(next.data); err != nil || !open {
				return 0, fmt.Errorf("the explorer ended before showing %s:\n%s", what, s.emulator)
			}
			s.drawnAt = next.at
		case <-limit:
			return 0, fmt.Errorf("the explorer never showed %s:\n%s", what, s.emulator)
		}
	}
	return s.drawnAt.Sub(since), nil
}

func (s *screen) await(since time.Time, text string) (time.Duration, error) {
	return s.until(since, text, func(shown string) bool { return strings.Contains(shown, text) })
}

// press types keys, and gives the time until the text shows.
func (s *screen) press(keys, text string) (time.Duration, error) {
	pressed := time.Now()
	if _, err := s.terminal.WriteString(keys); err != nil {
		return 0, err
	}
	return s.await(pressed, text)
}
