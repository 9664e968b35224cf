package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
)

// The exit codes, which scripts depend on.
const (
	exitDone         = 0
	exitError        = 1
	exitUsage        = 2
	exitNothingFound = 3
	exitDeadline     = 124
	exitInterrupted  = 130
)

var errNothingFound = errors.New("nothing matched")

// usageError is a mistake on the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(text string, values ...any) error { return usageError{fmt.Errorf(text, values...)} }

// explainedError only sets the exit code: the command's summary has already said it.
type explainedError struct{ error }

func (e explainedError) Unwrap() error { return e.error }

func isA[E error](err error) bool {
	_, is := errors.AsType[E](err)
	return is
}

func exitCode(ctx context.Context, err error) int {
	switch {
	case err == nil:
		return exitDone
	case isA[usageError](err), isA[*kafkaops.RequestError](err), isA[*config.UsageError](err):
		return exitUsage
	case errors.Is(err, errNothingFound):
		return exitNothingFound
	case ctx.Err() != nil, errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, errReaderGone):
		return exitDone
	case errors.Is(err, kafkaops.ErrDeadline):
		return exitDeadline
	}
	return exitError
}

// errReaderGone ends a command quietly when whatever read its stdout has had enough.
var errReaderGone = errors.New("stdout was closed")

var errCommitUnseen = errors.New("stdout is closed, so messages would be committed unseen; to discard them on purpose, use >/dev/null")

// writeError tells stdout's broken pipe from a broker's.
func writeError(err error) error {
	const windowsNoData = syscall.Errno(232)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.EPIPE), errors.Is(err, windowsNoData):
		return errReaderGone
	}
	return fmt.Errorf("cannot write the output: %w", err)
}

// undelivered makes a closed stdout an error, for a message that someone is counting on.
func undelivered(err error) error {
	if errors.Is(err, errReaderGone) {
		return errors.New("cannot write the output: stdout was closed")
	}
	return err
}

// needsTelling reports whether err is worth a line on stderr.
func needsTelling(err error) bool {
	return err != nil && !isA[explainedError](err) && !errors.Is(err, errReaderGone) && !errors.Is(err, context.Canceled)
}
