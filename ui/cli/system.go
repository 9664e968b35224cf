// Package cli is ktrawl's command line: flags, streams and exit codes.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"time"

	"golang.org/x/term"

	"github.com/ktrawl/ktrawl/ui/format/table"
)

// System is everything that a command takes from its process.
type System struct {
	In       io.Reader
	Out, Err io.Writer
	// OutWidth and ErrWidth are the streams' widths in cells, or 0 for one that is not a terminal.
	OutWidth, ErrWidth int
	InTerminal         bool
	// Prompt asks for a secret. It is nil when nobody can be asked.
	Prompt  func(label string) (string, error)
	Getenv  func(string) string
	Now     func() time.Time
	Version string
}

// OS returns the real process. An empty version is taken from the build information.
func OS(version string) System {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		version = info.Main.Version
	}
	s := System{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, OutWidth: terminalWidth(os.Stdout), ErrWidth: terminalWidth(os.Stderr),
		InTerminal: term.IsTerminal(int(os.Stdin.Fd())), Getenv: os.Getenv, Now: time.Now, Version: version}
	if s.InTerminal && s.ErrWidth > 0 {
		s.Prompt = promptSecret
	}
	return s
}

// promptSecret reads a line with no echo. In raw mode ctrl+c is a key, so the terminal is always restored.
func promptSecret(label string) (string, error) {
	fd := int(os.Stdin.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }()
	secret, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "").ReadPassword(label + ": ")
	if errors.Is(err, io.EOF) {
		os.Stderr.WriteString("\r\n")
		err = context.Canceled
	}
	return secret, err
}

func (s System) interactive() bool { return s.InTerminal && s.OutWidth > 0 }

func terminalWidth(file *os.File) int {
	const usualWidth = 80
	width, _, err := term.GetSize(int(file.Fd()))
	switch {
	case err != nil:
		return 0
	case width <= 0:
		return usualWidth
	}
	return width
}

// page describes a stream of the given width for tables.
func (s System) page(width int) table.Page {
	return table.Page{Width: width, Color: width > 0 && s.Getenv("NO_COLOR") == "" && s.Getenv("TERM") != "dumb"}
}

func (s System) outInfo() os.FileInfo {
	if file, ok := s.Out.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			return info
		}
	}
	return nil
}

func (s System) outIsPipe() bool {
	info := s.outInfo()
	return info != nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}

// outWasClosed reports whether the process began without a stdout. Go then
// opens the null device in its place, for reading too, which >/dev/null does not.
func (s System) outWasClosed() bool {
	null, err := os.Stat(os.DevNull)
	if err != nil || !os.SameFile(s.outInfo(), null) {
		return false
	}
	_, err = s.Out.(*os.File).Read(make([]byte, 1))
	return errors.Is(err, io.EOF)
}
