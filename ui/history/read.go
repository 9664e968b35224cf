package history

import (
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// pauseEvery is how much is fetched before the user is asked whether to go on.
var pauseEvery int64 = 256 << 20

// read scans the topic afresh, with the settings as they are now.
func (s *Screen) read() tea.Cmd {
	s.tail.Close()
	s.asOf, s.trouble, s.fellShort = time.Now(), "", false
	s.request = s.settings.request(s.env.Query(s.topic), s.asOf)
	s.progress, s.coverage, s.paused, s.err, s.resume = kafkaops.Progress{}, nil, false, nil, make(chan struct{}, 1)
	s.follow = s.follow && s.request.Until.IsZero()
	s.list.Format.Encoding = s.settings.encoding
	s.wanted, s.backToRow = s.typeName(), nil
	s.list.ClearMarks() // or a key would act on rows that may no longer be on view
	s.adopt(newCensus(&kafkaops.History{}, 0))

	request := s.request
	request.PauseEvery, request.Resume = pauseEvery, s.resume
	return s.scan.Start(func(ctx context.Context, post app.Post) app.Finish {
		request.Progress = app.Relay(post, func(p kafkaops.Progress) { s.progress = p })
		request.Watch = func(h *kafkaops.History) { post(s.snapshot(h, request.Max)) }
		h, err := s.env.Conn.History(ctx, request)
		show := func() {}
		if h != nil {
			show = s.snapshot(h, request.Max)
		}
		return func() tea.Cmd {
			show()
			return s.finished(err)
		}
	})
}

// snapshot prepares a history off the interface's goroutine, and returns the change that shows it.
func (s *Screen) snapshot(h *kafkaops.History, perType int) func() {
	c := newCensus(h, perType)
	coverage, paused := h.Coverage, h.Paused
	return func() {
		s.coverage, s.progress, s.paused = &coverage, coverage.Progress, paused
		s.adopt(c)
		if c.byName[s.wanted] != nil && s.types.Select(s.wanted) {
			s.wanted, s.types.Stick = "", widget.Loose
			if s.showType(); s.backToRow != nil {
				s.focus(true)
				s.backToRow()
			}
		}
		if s.paused && s.follow {
			s.scan.Stop()
		}
	}
}

func (s *Screen) finished(err error) tea.Cmd {
	s.paused, s.wanted = false, ""
	if s.types.Len() > 0 {
		s.types.Stick = widget.Loose
	}
	s.fellShort = errors.Is(err, kafkaops.ErrDeadline) || errors.Is(err, kafkaops.ErrIncomplete)
	if s.coverage == nil && errors.Is(err, context.Canceled) {
		s.coverage = &kafkaops.Coverage{}
	}
	if err != nil && (!app.CutShort(err) || s.coverage == nil) {
		s.err, s.follow = err, false
	}
	if s.follow = s.follow && len(s.coverage.Partitions) > 0; s.follow {
		return s.startFollowing()
	}
	return nil
}

func (s *Screen) readOn() {
	s.paused = false
	select {
	case s.resume <- struct{}{}:
	default:
	}
}

func (s *Screen) stop() {
	s.follow = false
	s.scan.Stop()
	s.tail.Close()
}

// toggleFollow goes live from the offsets where the scan began, so nothing
// falls between the two. During a scan it takes effect when that ends or pauses.
func (s *Screen) toggleFollow() tea.Cmd {
	s.follow = !s.follow
	switch {
	case !s.follow:
		s.tail.Close()
	case s.paused:
		s.scan.Stop()
	case s.scan.Running():
	case s.coverage == nil || len(s.coverage.Partitions) == 0:
		return s.read()
	default:
		return s.startFollowing()
	}
	return nil
}

func (s *Screen) startFollowing() tea.Cmd {
	s.err, s.stall = nil, ""
	after := *s.coverage
	after.Partitions = slices.Clone(after.Partitions)
	request := kafkaops.TailRequest{Query: s.request.Query, After: &after}
	request.From = ""
	return s.tail.Start(func(ctx context.Context, post app.Post) app.Finish {
		request.Note = app.Relay(post, s.note)
		request.Stalled = func(stalled bool, text string) { post(func() { s.setStalled(stalled, text) }) }
		request.Deliver = app.Deliver(ctx, post, s.receive)
		_, err := s.env.Conn.Tail(ctx, request)
		return func() tea.Cmd {
			s.follow, s.err = false, err
			return nil
		}
	})
}

// note tells of trouble while following at once, and keeps the latest on view.
func (s *Screen) note(text string) {
	s.trouble = text
	s.env.Toast(app.Partial, text)
}

func (s *Screen) setStalled(stalled bool, text string) {
	if s.stall = text; !stalled {
		s.stall = ""
		s.env.Toast(app.Done, text)
	}
}

func (s *Screen) stalled() bool { return s.stall != "" && s.tail.Running() }

func (s *Screen) receive(messages []*decode.Message) {
	s.asOf = time.Now()
	for _, m := range messages {
		if s.census.byName[m.Type] == nil {
			s.env.Fields.Learn(m)
		}
		s.census.add(m, s.asOf, s.shown)
		s.advance(m)
	}
	s.types.SetRows(s.census.rows)
	s.showType()
	if s.shown != nil && (len(s.shown.messages) != s.list.Len() || s.shown.dropped != s.list.Dropped) {
		s.refreshList()
	}
}

// advance moves the coverage past a live message, so that following again
// and the copied command both go on from it.
func (s *Screen) advance(m *decode.Message) {
	partitions := s.coverage.Partitions
	at := int(m.Partition)
	if at >= len(partitions) || partitions[at].Partition != m.Partition {
		at = slices.IndexFunc(partitions, func(p kafkaops.PartitionCoverage) bool { return p.Partition == m.Partition })
	}
	if at < 0 {
		at = len(partitions)
		s.coverage.Partitions = append(s.coverage.Partitions, kafkaops.PartitionCoverage{Topic: m.Topic, Partition: m.Partition})
	}
	s.coverage.Partitions[at].To = m.Offset + 1
}

func (s *Screen) emit() tea.Cmd {
	name := s.typeName()
	var follow tea.Cmd
	if !s.follow && s.request.Until.IsZero() {
		follow = s.toggleFollow()
	}
	return tea.Batch(follow, s.env.Emit(s.topic, name))
}
