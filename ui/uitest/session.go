// Package uitest runs the real explorer in a terminal emulator, for tests
// that press keys and wait for what a user would see:
//
//	s := uitest.Demo(t)
//	s.WaitFor("temperature", "Live")
//	s.Press("enter", "enter")
//	s.WaitFor("Message 1 of")
//
// It imports package ui, so a screen's tests that use it are in an external
// test package.
package uitest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/vt"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/ui"
	"github.com/ktrawl/ktrawl/ui/app"
)

// patience is how long a condition may take on a loaded machine.
const patience = 45 * time.Second

// Setup says how to start the explorer. The zero value has nothing configured.
type Setup struct {
	Flags         config.Flags
	Topic, Theme  string
	Env           map[string]string // the whole environment; KTRAWL_CONFIG is added
	Files         map[string]string // written beside the profile file, which is "config.yaml"
	Width, Height int               // 120 by 36 unless set
	Light         bool              // the terminal's background
}

// Session is a running explorer. It is ended when the test ends.
type Session struct {
	Dir string // the folder of the profile file

	t       testing.TB
	program *tea.Program
	input   *os.File
	started chan struct{}
	ended   chan struct{}
	err     error

	mu        sync.Mutex
	terminal  *vt.Emulator
	clipboard string
	bells     int
}

// Demo starts the explorer on a private demo, which opens on sensor-data.
func Demo(t testing.TB) *Session { return Start(t, Setup{Flags: config.Flags{Demo: true}}) }

// Start starts the explorer.
func Start(t testing.TB, setup Setup) *Session {
	t.Helper()
	s := &Session{t: t, Dir: t.TempDir(), started: make(chan struct{}), ended: make(chan struct{})}
	for name, text := range setup.Files {
		path := filepath.Join(s.Dir, name)
		s.must(os.MkdirAll(filepath.Dir(path), 0o700))
		s.must(os.WriteFile(path, []byte(text), 0o600))
	}
	width, height := cmp.Or(setup.Width, 120), cmp.Or(setup.Height, 36)
	keyboard := s.openTerminal(width, height, setup.Light)
	getenv := func(name string) string {
		if name == "KTRAWL_CONFIG" {
			return filepath.Join(s.Dir, "config.yaml")
		}
		return setup.Env[name]
	}
	options := ui.Options{
		Dial:  app.Dial{Flags: setup.Flags, Env: config.Environment{Getenv: getenv}, Attempts: 1},
		Topic: setup.Topic, Theme: setup.Theme, Input: keyboard, Output: display{s},
		Terminal: func(p *tea.Program) {
			tea.WithWindowSize(width, height)(p)
			tea.WithEnvironment([]string{"TERM=xterm-256color", "COLORTERM=truecolor", "TTY_FORCE=1"})(p)
			s.program = p
			close(s.started)
		},
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer close(s.ended)
		s.err = ui.Run(ctx, options)
	}()
	t.Cleanup(func() {
		cancel()
		<-s.ended
	})
	return s
}

// openTerminal returns what the program reads: keys, and the terminal's replies.
func (s *Session) openTerminal(width, height int, light bool) *os.File {
	keyboard, input, err := os.Pipe()
	s.must(err)
	s.input, s.terminal = input, vt.NewEmulator(width, height)
	if light {
		s.terminal.SetBackgroundColor(color.White)
	}
	s.terminal.SetCallbacks(vt.Callbacks{Bell: func() { s.bells++ }})
	s.terminal.RegisterOscHandler(52, func(data []byte) bool {
		text, _ := base64.StdEncoding.DecodeString(string(data[bytes.LastIndexByte(data, ';')+1:]))
		s.clipboard = string(text)
		return true
	})
	replies := make(chan struct{})
	go func() {
		defer close(replies)
		_, _ = io.Copy(input, s.terminal) // until the cleanup closes it
	}()
	s.t.Cleanup(func() {
		s.terminal.InputPipe().(io.Closer).Close()
		<-replies
		input.Close()
		keyboard.Close()
	})
	return keyboard
}

// display is the terminal's side of the program's output.
type display struct{ s *Session }

func (d display) Write(output []byte) (int, error) {
	d.s.mu.Lock()
	defer d.s.mu.Unlock()
	// Without a terminal to put in raw mode, the program counts on this translation.
	_, err := d.s.terminal.Write(bytes.ReplaceAll(output, []byte("\n"), []byte("\r\n")))
	return len(output), err
}

// Resize changes the terminal's size.
func (s *Session) Resize(width, height int) {
	<-s.started
	s.mu.Lock()
	s.terminal.Resize(width, height)
	s.mu.Unlock()
	s.program.Send(tea.WindowSizeMsg{Width: width, Height: height})
}

// Ended waits for the explorer to end by itself, and returns its error.
func (s *Session) Ended() error {
	s.t.Helper()
	select {
	case <-s.ended:
	case <-time.After(patience):
		s.t.Fatalf("the explorer is still running:\n%s", s.Screen())
	}
	return s.err
}

func (s *Session) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
