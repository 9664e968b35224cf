package kafkaops

import "errors"

// An operation that ends with one of these still returns its result so far,
// as does one whose context is cancelled after it began to read.
var (
	// ErrDeadline means that the timeout passed before the answer was complete.
	ErrDeadline = errors.New("the deadline passed")
	// ErrIncomplete means that the answer is partial for any other reason.
	ErrIncomplete = errors.New("the result is incomplete")
)

// ErrReadOnly is the refusal to send or commit through a read-only profile.
var ErrReadOnly = errors.New("the profile is read-only")

// RequestError is a mistake in a request, found before connecting.
type RequestError struct{ Err error }

func (e *RequestError) Error() string { return e.Err.Error() }
func (e *RequestError) Unwrap() error { return e.Err }
