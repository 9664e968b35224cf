package produce

import (
	"cmp"
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

const (
	// largestBatch is under the max.message.bytes that any broker has by default.
	largestBatch = 1_000_000
	// A round is bounded in bytes for memory, and in records for the length of a failure's report.
	roundBytes   = 4 << 20
	roundRecords = 16 << 10
	// keptBytes bounds the buffers that a round keeps for its next use.
	keptBytes = 3 * roundBytes
)

// fate is what is known of a record.
type fate uint8

const (
	notWritten fate = iota
	written
	unknown
)

// batch is records for one partition, with the lines that they came from.
type batch struct {
	record.Builder
	lines []int
	fate  fate
}

// round is a stretch of the input, as each partition's batches in order.
type round struct {
	batches        map[int32][]*batch
	spare          []*batch
	records, bytes int
	lastLine       int
}

func newRound() *round { return &round{batches: map[int32][]*batch{}} }

func (r *round) full() bool { return r.bytes >= roundBytes || r.records >= roundRecords }

// add copies a record. One that is larger than batchBytes gets a batch to itself.
func (r *round) add(line int, message *record.Record, batchBytes int) {
	queued := r.batches[message.Partition]
	if len(queued) == 0 || !queued[len(queued)-1].Fits(message, batchBytes) {
		queued = append(queued, r.emptyBatch())
		r.batches[message.Partition] = queued
	}
	open := queued[len(queued)-1]
	open.Add(message)
	open.lines = append(open.lines, line)
	r.count(line, message)
}

func (r *round) count(line int, message *record.Record) {
	r.records, r.bytes, r.lastLine = r.records+1, r.bytes+message.Size(), line
}

func (r *round) emptyBatch() *batch {
	if len(r.spare) == 0 {
		return new(batch)
	}
	last := len(r.spare) - 1
	b := r.spare[last]
	r.spare = r.spare[:last]
	return b
}

func (r *round) reset() {
	used := r.spare
	for _, queued := range r.batches {
		used = append(used, queued...)
	}
	clear(r.batches)
	*r = round{batches: r.batches}
	kept := 0
	for _, b := range used {
		if size := b.Capacity() + 8*cap(b.lines); kept+size <= keptBytes {
			b.Reset()
			b.lines, b.fate = b.lines[:0], notWritten
			r.spare, kept = append(r.spare, b), kept+size
		}
	}
}

// split replaces a partition's batch with its two halves.
func (r *round) split(partition int32, at int) error {
	whole := r.batches[partition][at]
	half := whole.Count() / 2
	head, tail, err := whole.Split(half)
	if err == nil {
		r.batches[partition] = slices.Replace(r.batches[partition], at, at+1,
			&batch{Builder: head, lines: whole.lines[:half:half]}, &batch{Builder: tail, lines: whole.lines[half:]})
	}
	return err
}

type lineFate struct {
	line int
	fate fate
}

// fates lists the round's records in input order.
func (r *round) fates() []lineFate {
	all := make([]lineFate, 0, r.records)
	for _, queued := range r.batches {
		for _, b := range queued {
			for _, line := range b.lines {
				all = append(all, lineFate{line, b.fate})
			}
		}
	}
	slices.SortFunc(all, func(a, b lineFate) int { return cmp.Compare(a.line, b.line) })
	return all
}
