package kafkaops

import (
	"context"
	"errors"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// lateRunEnds is how many late records in a row end a partition's range.
// Fewer may be strays from a producer with a wrong clock.
const lateRunEnds = 1000

// cutoff is the time after which a record counts as past the query's Until.
func (q Query) cutoff() time.Time {
	if q.Lateness == nil {
		return q.Until.Add(DefaultLateness)
	}
	return q.Until.Add(*q.Lateness)
}

// seekUntil ends each range where its records stay late. The broker finds the
// first late record; reading on from there shows whether it is a stray.
func (r *reading) seekUntil(ctx context.Context) error {
	cutoff := r.query.cutoff()
	if r.following && cutoff.After(time.Now()) {
		return nil
	}
	for i := range r.ranges {
		span := &r.ranges[i]
		span.To = max(span.From, min(span.To, r.readableEnd(span.Bounds)))
	}
	plan := r.plan()
	plan.Ranges = nil
	var spans []*scan.Range
	r.floors(ctx, cutoff.UnixMilli()+1, func(span *scan.Range, floor int64) {
		plan.Ranges, spans = append(plan.Ranges, scan.Range{Bounds: span.Bounds, From: floor, To: span.To}), append(spans, span)
	})
	scanner := scan.Start(r.cluster.client, plan, func(context.Context) scan.Worker[[]streak] {
		return &streakFinder{cutoff: cutoff.UnixMilli()}
	})
	defer scanner.Close()
	open := make([]streak, len(spans))
	chunk, err := scanner.Next(ctx)
	for ; err == nil; chunk, err = scanner.Next(ctx) {
		for _, next := range chunk.Result {
			if open[chunk.Lane] = open[chunk.Lane].then(next); open[chunk.Lane].ends() {
				scanner.Stop(chunk.Lane)
				break
			}
		}
	}
	for i, last := range open {
		if lane := scanner.Lane(i); last.late && lane.Done && !lane.Failed {
			spans[i].To = last.from
		}
	}
	if errors.Is(err, scan.ErrEnd) || errors.Is(err, scan.ErrByteLimit) {
		return nil // an end that was not found leaves the range whole
	}
	return err
}

// streak is adjacent records that are all late, or all not.
type streak struct {
	late        bool
	from, count int64
}

func (s streak) ends() bool { return s.late && s.count >= lateRunEnds }

func (s streak) then(next streak) streak {
	if s.late != next.late {
		return next
	}
	s.count += next.count
	return s
}

type streakFinder struct {
	cutoff  int64
	streaks []streak
}

func (f *streakFinder) Visit(_ []byte, records []record.Record) {
	for i := range records {
		late := records[i].Timestamp > f.cutoff
		if len(f.streaks) == 0 || f.streaks[len(f.streaks)-1].late != late {
			f.streaks = append(f.streaks, streak{late: late, from: records[i].Offset})
		}
		f.streaks[len(f.streaks)-1].count++
	}
}

func (f *streakFinder) Finish() (streaks []streak) {
	streaks, f.streaks = f.streaks, nil
	return streaks
}
