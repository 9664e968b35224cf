package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// session is what the commands of one run share.
type session struct {
	System
	status   *status
	started  time.Time // what --since and --until count back from
	flags    config.Flags
	attempts int
	debug    bool
}

// Run runs one command line, without the program's name, and returns its exit code.
func Run(ctx context.Context, args []string, system System) int {
	s := newSession(system)
	root := newRootCommand(s)
	root.SetArgs(append([]string{}, args...))
	cmd, err := root.ExecuteContextC(ctx)
	s.status.stopProgress()
	if errors.Is(err, kafkaops.ErrDeadline) && err.Error() == kafkaops.ErrDeadline.Error() && needsTelling(err) {
		err = fmt.Errorf("%w before the cluster answered: raise --timeout", err)
	}
	if needsTelling(err) {
		s.status.line(s.status.page.Paint(table.Bad, "ktrawl:") + " " + format.SafeLines(err.Error()))
		if isA[usageError](err) {
			s.status.line(s.status.page.Paint(table.Faint, "See '"+cmd.CommandPath()+" --help'."))
		}
	}
	return exitCode(ctx, err)
}

func newSession(system System) *session {
	return &session{System: system, started: system.Now(), attempts: 3,
		status: &status{w: system.Err, page: system.page(system.ErrWidth), noted: map[string]bool{}}}
}

func (s *session) environment() config.Environment {
	return config.Environment{Getenv: s.Getenv, Prompt: s.Prompt}
}

func (s *session) dial() app.Dial {
	dial := app.Dial{Flags: s.flags, Env: s.environment(), Attempts: max(s.attempts, 1)}
	if s.debug {
		s.status.stopProgress()
		dial.Log = slog.New(slog.NewTextHandler(s.Err, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	return dial
}

func (s *session) connect(ctx context.Context) (*app.Connection, error) {
	return app.Connect(ctx, s.dial())
}

// stdout is where a command's data goes.
func (s *session) stdout() io.Writer { return dataWriter{s} }

type dataWriter struct{ *session }

func (w dataWriter) Write(data []byte) (n int, err error) {
	write := func() { n, err = w.Out.Write(data) }
	if w.ErrWidth > 0 && w.outIsPipe() {
		w.status.stopProgress() // The next program may be writing to the same terminal.
	}
	if w.OutWidth > 0 {
		w.status.aside(write)
	} else {
		write()
	}
	return n, writeError(err)
}
