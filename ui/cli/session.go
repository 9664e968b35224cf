package cli

import (
	"context"
	"io"

	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// session is what the commands of one run share.
type session struct {
	System
	status *status
}

// Run runs one command line, without the program's name, and returns its exit code.
func Run(ctx context.Context, args []string, system System) int {
	s := newSession(system)
	root := newRootCommand(s)
	root.SetArgs(append([]string{}, args...))
	cmd, err := root.ExecuteContextC(ctx)
	s.status.clear()
	if needsTelling(err) {
		s.status.line(s.status.page.Paint(table.Bad, "ktrawl:") + " " + format.SafeLines(err.Error()))
		if isA[usageError](err) {
			s.status.line(s.status.page.Paint(table.Faint, "See '"+cmd.CommandPath()+" --help'."))
		}
	}
	return exitCode(ctx, err)
}

func newSession(system System) *session {
	return &session{System: system, status: &status{w: system.Err, page: system.page(system.ErrWidth)}}
}

// stdout is where a command's data goes.
func (s *session) stdout() io.Writer { return dataWriter{s} }

type dataWriter struct{ *session }

func (w dataWriter) Write(data []byte) (int, error) {
	if w.ErrWidth > 0 && len(data) > 0 {
		if w.outIsPipe() {
			w.status.stopProgress() // The next program may be writing to the same terminal.
		} else if w.OutWidth > 0 {
			w.status.clear()
		}
	}
	n, err := w.Out.Write(data)
	return n, writeError(err)
}
