package produce

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"golang.org/x/sync/errgroup"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// grace is how long a request may go on after an interrupt, so that its fate is known.
const grace = 2 * time.Second

// sender delivers rounds. A partition has one batch in flight at a time, so a
// retry cannot overtake, and the retry bears the same stamp, so it cannot repeat.
type sender struct {
	Options
	client *broker.Client
	first  *record.Stamp          // where each partition's stamps begin
	stamps map[int32]record.Stamp // of each partition's next batch

	acknowledged int // batches
}

// send returns once the whole round is written, or cannot be.
func (s *sender) send(ctx context.Context, r *round) error {
	next := map[int32]int{} // for each unfinished partition, the index of its batch
	for partition := range r.batches {
		next[partition] = 0
	}
	var stuckSince time.Time
	for failures := 0; len(next) > 0; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		before := s.acknowledged
		retry, err := s.attempt(ctx, r, next)
		if s.acknowledged > before {
			failures = 0
		}
		switch {
		case err == nil:
			continue
		case !retry:
			return err
		case failures == 0:
			stuckSince = time.Now()
		case time.Since(stuckSince) >= s.Patience:
			return err
		}
		failures++
		if err := broker.Sleep(ctx, min(broker.Backoff(failures), s.Patience)); err != nil {
			return err
		}
		_, _ = s.client.Refresh(ctx, []string{s.Topic}) // the next attempt meets whatever is still wrong
	}
	return nil
}

// attempt sends the next batch of each partition. Its error is the worst that it met.
func (s *sender) attempt(ctx context.Context, r *round, next map[int32]int) (retry bool, err error) {
	if s.first == nil {
		first, err := s.client.NewProducer(ctx)
		if err != nil {
			return broker.Retriable(err), err
		}
		s.first = &first
	}
	for _, write := range s.exchange(ctx, r, next) {
		again, failure := s.settle(ctx, r, next, write)
		if failure != nil && (err == nil || retry && !again) {
			retry, err = again, failure
		}
	}
	return retry, err
}

// requestsFor splits a large write, so that the broker stores one part while it receives the next.
func requestsFor(bytes int) int { return 1 + min(bytes/largestBatch, 2) }

// exchange makes its requests to every leader at once.
func (s *sender) exchange(ctx context.Context, r *round, next map[int32]int) (results []broker.Write) {
	lasting, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { cancel(context.Cause(ctx)) }) })()

	byLeader := map[int32][]broker.Write{}
	for _, write := range s.seal(r, next) {
		leader := s.client.Leader(broker.Partition{Topic: s.Topic, ID: write.Partition})
		if write.Err == nil && leader == broker.NoLeader {
			write.Err = broker.ErrNoLeader
		}
		if write.Err != nil {
			results = append(results, write)
		} else {
			byLeader[leader] = append(byLeader[leader], write)
		}
	}
	var requests sync.WaitGroup
	for leader, writes := range byLeader {
		for some := range slices.Chunk(writes, (len(writes)-1)/requestsFor(r.bytes/len(byLeader))+1) {
			requests.Go(func() { s.client.Produce(lasting, leader, s.Topic, some) })
		}
	}
	requests.Wait()
	for _, writes := range byLeader {
		results = append(results, writes...)
	}
	return results
}

// seal stamps and compresses each partition's next batch, on all cores.
func (s *sender) seal(r *round, next map[int32]int) []broker.Write {
	writes := make([]broker.Write, len(next))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, partition := range slices.Sorted(maps.Keys(next)) {
		workers.Go(func() error {
			sealed, err := r.batches[partition][next[partition]].Seal(s.stamp(partition), s.Compression)
			writes[i] = broker.Write{Partition: partition, Batch: sealed, Err: err}
			return nil
		})
	}
	_ = workers.Wait() // each error is in its write
	return writes
}

func (s *sender) stamp(partition int32) record.Stamp {
	if stamp, begun := s.stamps[partition]; begun {
		return stamp
	}
	return *s.first
}

// settle takes in the answer for one batch.
func (s *sender) settle(ctx context.Context, r *round, next map[int32]int, write broker.Write) (retry bool, err error) {
	partition := write.Partition
	b, stamp := r.batches[partition][next[partition]], s.stamp(partition)
	if write.Err == nil {
		s.acknowledged++
		b.fate, s.stamps[partition] = written, stamp.Next(b.Count())
		if next[partition]++; next[partition] == len(r.batches[partition]) {
			delete(next, partition)
		}
		return false, nil
	}
	// A later refusal says nothing about an earlier attempt, so doubt stays.
	if write.InDoubt {
		b.fate = unknown
	}
	err = fmt.Errorf("partition %d: %w", partition, write.Err)
	switch {
	case b.fate == unknown:
		return stamp.ProducerID >= 0 && broker.Retriable(err) && !faultsRecords(err), err
	case faultsRecords(err) && b.Count() == 1:
		return false, &LineError{b.lines[0], write.Err}
	case faultsRecords(err):
		// Halves fit a lower limit, and close in on a record that is refused.
		return false, r.split(partition, next[partition])
	case errors.Is(err, kerr.UnknownProducerID):
		// Retention made the partition forget this producer, so it goes on as a new one.
		if fresh, failure := s.client.NewProducer(ctx); failure == nil && fresh.ProducerID >= 0 {
			s.stamps[partition] = fresh
		}
		return true, err
	}
	return broker.Retriable(err), err
}

// faultsRecords reports whether a broker objects to the contents of a batch.
func faultsRecords(err error) bool {
	return errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge) ||
		errors.Is(err, kerr.InvalidRecord) || errors.Is(err, kerr.InvalidTimestamp)
}
