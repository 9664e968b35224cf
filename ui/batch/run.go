package batch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// tally is what a batch has delivered, dropped rows included.
type tally struct {
	total  int
	counts map[int32]int
	next   map[int32]int64
}

func (t *tally) add(m *decode.Message) {
	t.total++
	t.counts[m.Partition]++
	t.next[m.Partition] = m.Offset + 1
}

func (t *tally) partitions() []int32 { return slices.Sorted(maps.Keys(t.counts)) }

// outcome is how a batch ended.
type outcome struct {
	kafkaops.Batch
	took           time.Duration
	committed      bool
	err, commitErr error
}

func (s *Screen) start(request kafkaops.BatchRequest) tea.Cmd {
	s.phase, s.request, s.began, s.thenNext = joining, request, time.Now(), false
	s.tally, s.result = tally{counts: map[int32]int{}, next: map[int32]int64{}}, outcome{}
	s.list.Reset()
	s.list.Stick = widget.Bottom
	commitNow := make(chan struct{})
	s.commitNow = commitNow
	return s.task.Start(func(ctx context.Context, post app.Post) app.Finish {
		request.Ready = func() { post(func() { s.phase = collecting }) }
		request.Deliver = app.Deliver(ctx, post, s.receive)
		result := s.collect(ctx, post, request, commitNow)
		return func() tea.Cmd { return s.finished(result) }
	})
}

// collect stays in the group, with heartbeats, until it is told to commit or to leave.
func (s *Screen) collect(ctx context.Context, post app.Post, request kafkaops.BatchRequest, commitNow <-chan struct{}) outcome {
	began := time.Now()
	batch, err := s.env.Conn.Batch(ctx, request)
	result := outcome{took: time.Since(began), err: err}
	if batch == nil {
		return result
	}
	defer batch.Close()
	if result.Batch = *batch; err != nil || batch.Count == 0 || !app.Moves(request.Group) {
		return result
	}
	held := result
	post(func() { s.phase, s.result = holding, held })
	select {
	case <-commitNow:
	case <-ctx.Done():
	}
	select {
	case <-commitNow: // even if quitting came just after
		result.commitErr = batch.Commit(ctx)
		result.committed = result.commitErr == nil
	default:
	}
	return result
}

func (s *Screen) receive(messages []*decode.Message) {
	for _, m := range messages {
		s.tally.add(m)
	}
	s.env.Fields.Learn(messages[0])
	s.list.Append(messages...)
}

func (s *Screen) finished(result outcome) tea.Cmd {
	s.phase, s.result = over, result
	s.result.err = app.InFormWords(result.err)
	if result.committed && s.thenNext {
		s.env.Toast(app.Done, "Committed "+format.Count(result.Count, "message")+" to group "+s.request.Group.Name)
		return s.next()
	}
	return nil
}

// next collects the batch after this one. A group knows where that is, if
// it was moved; otherwise it starts just past the rows that were delivered.
func (s *Screen) next() tea.Cmd {
	request := s.request
	switch {
	case s.phase == holding:
		return s.askCommit(true)
	case app.Moves(request.Group):
	default:
		onward := app.Onward(s.result.Coverage, func(p kafkaops.PartitionCoverage) int64 { return max(s.tally.next[p.Partition], p.From) })
		if onward == nil && len(s.result.Coverage.Partitions) > 0 {
			s.env.Toast(app.Failed, "There is no next batch without a gap, as a partition was out of reach. Press s, then enter, to start afresh.")
			return nil
		}
		if onward != nil {
			request.Offsets, request.Group = onward, kafkaops.GroupOptions{}
		}
	}
	if s.tally.total > 0 && (s.result.committed || !app.Moves(request.Group)) {
		s.number++
	}
	return s.start(request)
}

// askCommit commits at once, unless that would pass over messages that are not in the table.
func (s *Screen) askCommit(thenNext bool) tea.Cmd {
	commitNow := s.commitNow
	commit := func() tea.Cmd {
		if s.phase == holding && s.commitNow == commitNow {
			s.phase, s.thenNext = committing, thenNext
			close(commitNow)
		}
		return nil
	}
	var warnings []string
	if thenNext {
		warnings = append(warnings, "The next batch begins where the group is, so this one has to be committed first.")
	}
	if s.list.Dropped > 0 {
		warnings = append(warnings, "The table had no room for "+format.Count(s.list.Dropped, "message")+", which you have not seen and cannot export. The commit passes over those too.")
	}
	if spec := s.request.Filter; spec.Where != "" || spec.Grep != "" {
		warnings = append(warnings, "The commit also passes over the messages before these that the filter left out.")
	}
	if len(warnings) == 0 {
		return commit()
	}
	question := "Move group " + s.request.Group.Name + " past " + format.Count(s.tally.total, "message") + "?"
	return s.env.Confirm("Commit the batch?", strings.Join(append(warnings, question), "\n\n"), commit)
}

func (o outcome) stopped() bool { return errors.Is(o.err, context.Canceled) }
