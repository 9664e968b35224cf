package kafkaops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// run is a reading's scan in progress, with the accounting that all operations share.
type run[T any] struct {
	*reading
	*scan.Scanner[harvest[T]]
	scanPlan scan.Plan
	tally    tally
	doubts   doubts
	report   func(Progress)
	reports  throttle
}

func startRun[T any](r *reading, plan scan.Plan, report func(Progress), newCollector func() collector[T]) *run[T] {
	scanner := scan.Start(r.cluster.client, plan, func(ctx context.Context) scan.Worker[harvest[T]] {
		m := &matcher[T]{reading: r, ctx: ctx, backward: plan.Backward, collector: newCollector(), views: map[string]*decode.View{}}
		m.misses, _ = m.collector.(missCollector)
		return m
	})
	return &run[T]{reading: r, tally: r.earlier, doubts: doubts{}, Scanner: scanner, scanPlan: plan, report: report}
}

// errSettled ends a run whose answer is known.
var errSettled = errors.New("settled")

// each passes chunks to handle until it returns an error or the scan ends.
// It returns nil for the end of the scan and for errSettled.
func (r *run[T]) each(ctx context.Context, handle func(scan.Chunk[harvest[T]]) error) error {
	for {
		chunk, err := r.Next(ctx)
		if errors.Is(err, scan.ErrEnd) {
			return nil
		}
		if err == nil {
			r.tally.add(chunk.Result.tally)
			r.doubts.add(chunk.Lane, chunk.Result.doubt)
			err = handle(chunk)
		}
		switch {
		case errors.Is(err, errSettled):
			return nil
		case err != nil:
			return err
		case r.report != nil:
			r.reports.do(func() { r.report(r.progress()) })
		}
	}
}

func (r *run[T]) lanes(yield func(int, *scan.Lane) bool) {
	for i := range r.Lanes() {
		if !yield(i, r.Lane(i)) {
			return
		}
	}
}

func (r *run[T]) covered(lane *scan.Lane) (from, to int64) {
	if r.scanPlan.Backward {
		return lane.Position, lane.To
	}
	return min(lane.From, lane.Position), lane.Position
}

func (r *run[T]) progress() Progress {
	progress := Progress{Examined: r.tally.examined, Matched: r.tally.matched, BytesFetched: r.BytesFetched(), Elapsed: time.Since(r.started)}
	endless := false
	for _, lane := range r.lanes {
		from, to := r.covered(lane)
		progress.OffsetsRead += to - from
		if endless = endless || lane.To == scan.Endless; !endless {
			progress.OffsetsTotal += lane.To - lane.From
		}
	}
	if endless {
		progress.OffsetsTotal = 0
	}
	return progress
}

// coverage describes the run so far, as not complete.
func (r *run[T]) coverage() Coverage {
	coverage := Coverage{Progress: r.progress(), Undecodable: r.tally.undecodable, Notes: r.allNotes()}
	reached, everywhere := int64(-1), r.scanPlan.Backward
	for _, lane := range r.lanes {
		part := PartitionCoverage{Topic: lane.Topic, Partition: lane.ID, LogStart: lane.Start, Unplaced: lane.Err != nil}
		part.From, part.To = r.covered(lane)
		if lane.Trouble != nil && (lane.Failed || !lane.Done) {
			part.Problem = lane.Trouble.Error()
		}
		coverage.Partitions = append(coverage.Partitions, part)
		if !lane.Done || lane.Failed {
			reached, everywhere = max(reached, lane.Reached), everywhere && lane.Records > 0
		}
	}
	if everywhere && reached > 0 {
		coverage.CompleteSince = time.UnixMilli(reached)
	}
	return coverage
}

func (r *run[T]) allNotes() []string {
	notes := slices.Concat(r.notes, r.Notes())
	for _, seen := range r.tally.lookalikes {
		if !slices.Contains(r.query.Filter.Types, seen) {
			notes = append(notes, fmt.Sprintf("The topic has the type %q: types are case-sensitive, and match whole.", seen))
		}
	}
	for _, decoder := range r.decoders {
		if decoder.NeedsRegistry() {
			return append(notes, "Some messages look framed by a schema registry: pass --registry URL to decode them.")
		}
	}
	return notes
}

// conclude judges a run that ended with err: is its answer complete, and if not, why?
func (r *run[T]) conclude(err error) (Coverage, error) {
	if errors.Is(err, ErrDeadline) {
		err = r.blameRegistry(err)
	}
	coverage := r.coverage()
	problems := partitionProblems(coverage.Partitions)
	if trouble := r.registryTrouble(); trouble != nil {
		problems = append(problems, trouble.Error())
	}
	if len(r.doubts) > 0 {
		problems = append(problems, "the filter could not look inside framed messages: pass --registry URL, or if they only look framed, --value-format or --key-format")
	}
	if r.earlierProblem != "" && !slices.Contains(problems, r.earlierProblem) {
		problems = append(problems, r.earlierProblem)
	}
	if errors.Is(err, scan.ErrByteLimit) {
		problems = append(problems, fmt.Sprintf("stopped after fetching %s: raise --max-bytes to read on", units.FormatSize(r.BytesFetched())))
	}
	switch {
	case errors.Is(err, context.Canceled):
		coverage.Reason = "interrupted"
	case len(problems) > 0 && (err == nil || errors.Is(err, ErrDeadline) || errors.Is(err, scan.ErrByteLimit)):
		coverage.Reason = strings.Join(problems, "; ")
		err = incomplete(coverage.Reason)
	case errors.Is(err, ErrIncomplete):
		coverage.Reason = strings.TrimPrefix(err.Error(), ErrIncomplete.Error()+": ")
	case err != nil:
		coverage.Reason = err.Error()
	default:
		coverage.Complete, coverage.CompleteSince = true, time.Time{}
	}
	return coverage, err
}

// partitionProblems names the first few partitions that have one, and spells each problem out once.
func partitionProblems(parts []PartitionCoverage) (problems []string) {
	const mostNamed = 3
	troubled := slices.DeleteFunc(slices.Clone(parts), func(part PartitionCoverage) bool { return part.Problem == "" })
	for i, part := range troubled[:min(len(troubled), mostNamed)] {
		if i > 0 && part.Problem == troubled[i-1].Problem {
			part.Problem = "the same"
		}
		problems = append(problems, fmt.Sprintf("%s partition %d: %s", part.Topic, part.Partition, part.Problem))
	}
	if len(troubled) > mostNamed {
		problems = append(problems, fmt.Sprintf("and %d more partitions", len(troubled)-mostNamed))
	}
	return problems
}

// settled is the coverage of a run that has what it came for, whatever else went unread.
func (r *run[T]) settled() Coverage {
	coverage := r.coverage()
	coverage.Complete = true
	return coverage
}

func incomplete(reason string) error { return fmt.Errorf("%w: %s", ErrIncomplete, reason) }
