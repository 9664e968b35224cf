// Package produce writes a stream of records to one topic, in order and
// without duplicates, and knows what became of each.
//
// The input is cut into rounds. One is filled while another is sent, and a round
// is sent only once all of the one before is acknowledged. So after a failure
// the input is a written start, one round of mixed fates, and an untouched rest.
package produce

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/segmentio/kafka-go/compress"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

const (
	// linger is how long a round that is not full waits for more input.
	linger           = 25 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

// Input passes each record to add, with its Partition chosen and its lines
// ascending, until add returns false. A record is copied before add returns.
// It runs on its own goroutine, which is abandoned if the run ends while it blocks.
type Input func(add func(line int, r *record.Record) bool) error

// TaintedError is a fault in the input that discredits the lines before it too,
// so that those still waiting are held back. After any other they are sent.
type TaintedError struct{ Err error }

func (e *TaintedError) Error() string { return e.Err.Error() }
func (e *TaintedError) Unwrap() error { return e.Err }

// Options say where and how to write.
type Options struct {
	Topic         string
	MaxBatchBytes int // the topic's limit, if known
	Compression   compress.Compression
	Patience      time.Duration // how long to retry while nothing gets through
	Progress      func(records, bytes int64)
}

// Run writes the input. It returns a result with any error.
func Run(ctx context.Context, client *broker.Client, o Options, input Input) (Result, error) {
	s := &sender{Options: o, client: client, stamps: map[int32]record.Stamp{}}
	result, err := pump(ctx, newIntake(min(cmp.Or(o.MaxBatchBytes, largestBatch), largestBatch)), input, s.send, o.Progress)
	if s.first != nil && s.first.ProducerID < 0 {
		result.Notes = append(result.Notes, "the cluster gave no producer id (it may need the IdempotentWrite right), so a write in doubt is reported, not retried")
	}
	return result, err
}

// Count reads the input as Run does, and reports it as written without writing it.
func Count(ctx context.Context, input Input, progress func(records, bytes int64)) (Result, error) {
	return pump(ctx, newIntake(0), input, func(context.Context, *round) error { return nil }, progress)
}

func pump(ctx context.Context, in *intake, input Input, send func(context.Context, *round) error, progress func(records, bytes int64)) (result Result, err error) {
	go in.fill(input)
	defer in.stop()
	reported := time.Now()
	for current := newRound(); ; current.reset() {
		if more, err := await(ctx, in); !more {
			if err != nil {
				result.note(End, notWritten, 0)
			}
			return result, err
		}
		current = in.swap(current)
		if err := send(ctx, current); err != nil {
			for _, each := range current.fates() {
				result.note(each.line, each.fate, 1)
			}
			if rest := in.state(); !rest.ended || rest.records > 0 || rest.err != nil {
				result.note(End, notWritten, 0)
			}
			return result, err
		}
		result.note(current.lastLine, written, current.records)
		if result.Bytes += int64(current.bytes); progress != nil && time.Since(reported) >= progressInterval {
			progress(result.Sent, result.Bytes)
			reported = time.Now()
		}
	}
}

// await reports whether there is a round to send, once there is.
func await(ctx context.Context, in *intake) (bool, error) {
	var lingered <-chan time.Time
	for {
		state := in.state()
		_, tainted := errors.AsType[*TaintedError](state.err)
		switch {
		case tainted, state.ended && state.records == 0:
			return false, state.err
		case ctx.Err() != nil:
			return false, context.Cause(ctx)
		case state.ended, state.full:
			return true, nil
		case state.records > 0 && lingered == nil:
			lingered = time.After(linger)
		}
		select {
		case <-in.changed:
		case <-ctx.Done():
		case <-lingered:
			return true, nil
		}
	}
}
