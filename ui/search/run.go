package search

import (
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// search asks the question afresh, for the newest so many matches.
func (s *Screen) search(limit int) tea.Cmd {
	s.tail.Close()
	now := time.Now()
	request := kafkaops.SearchRequest{Query: s.env.Query(s.topicList(s.asked.topics)...), Limit: limit}
	request.Filter = app.FilterSpec(s.asked.text)
	request.Since, _ = units.ParseTime(s.asked.since, now) // the form has checked them, and empty is none
	request.Until, _ = units.ParseTime(s.asked.until, now)

	s.request, s.progress, s.coverage, s.after = request, kafkaops.Progress{}, nil, nil
	s.found, s.arrived, s.trouble, s.err = 0, 0, "", nil
	s.follow = s.follow && request.Until.IsZero()
	s.list.Reset()
	s.list.Stick = widget.Loose
	s.list.ShowTopic = request.ManyTopics()
	return s.scan.Start(func(ctx context.Context, post app.Post) app.Finish {
		request.Progress = app.Relay(post, func(p kafkaops.Progress) { s.progress = p })
		request.Deliver = app.Deliver(ctx, post, s.receiveOlder)
		result, err := s.env.Conn.Search(ctx, request)
		return func() tea.Cmd { return s.finished(result, err) }
	})
}

func (s *Screen) receiveOlder(messages []*decode.Message) {
	s.found += len(messages)
	if s.list.Dropped > 0 { // a small one might fit, but would leave a gap above it
		s.list.Dropped += int64(len(messages))
		return
	}
	s.env.Fields.Learn(messages...)
	if s.list.Append(messages...); s.list.Dropped > 0 {
		s.scan.Stop()
	}
}

func (s *Screen) finished(result *kafkaops.SearchResult, err error) tea.Cmd {
	switch {
	case result != nil && (err == nil || app.CutShort(err)):
		s.coverage, s.after, s.progress = &result.Coverage, &result.Coverage, result.Coverage.Progress
	case errors.Is(err, context.Canceled):
		s.coverage, s.follow = &kafkaops.Coverage{Reason: "interrupted"}, false
	default:
		s.err, s.follow = err, false
	}
	if s.follow {
		return s.startFollowing()
	}
	return nil
}

// capped reports whether the search ended at its limit, so that there may be older matches.
func (s *Screen) capped() bool { return s.coverage != nil && s.found >= s.request.Limit }

func (s *Screen) stop() {
	s.follow = false
	s.scan.Stop()
	s.tail.Stop()
}

// toggleFollow goes live from the offsets where the search began, so nothing
// falls between the two. During a search it takes effect when that ends.
func (s *Screen) toggleFollow() tea.Cmd {
	s.follow = !s.follow
	switch {
	case !s.follow:
		s.tail.Stop()
	case s.scan.Running() || s.tail.Running():
	case s.after == nil:
		return s.search(s.request.Limit)
	default:
		return s.startFollowing()
	}
	return nil
}

func (s *Screen) startFollowing() tea.Cmd {
	request := kafkaops.TailRequest{Query: s.request.Query, After: s.after}
	if s.err = nil; s.list.Cursor() == 0 {
		s.list.Stick = widget.Top
	}
	return s.tail.Start(func(ctx context.Context, post app.Post) app.Finish {
		post(func() { s.stalled = false })
		request.Stalled = func(stalled bool, _ string) { post(func() { s.stalled = stalled }) }
		request.Note = app.Relay(post, func(note string) { s.trouble = note })
		request.Deliver = app.Deliver(ctx, post, s.receiveNewer)
		reached, err := s.env.Conn.Tail(ctx, request)
		return func() tea.Cmd { return s.followed(reached, err) }
	})
}

func (s *Screen) receiveNewer(messages []*decode.Message) {
	s.arrived += len(messages)
	s.list.Prepend(messages...)
}

func (s *Screen) followed(reached *kafkaops.Coverage, err error) tea.Cmd {
	if reached != nil {
		s.after = reached
	}
	if !errors.Is(err, context.Canceled) {
		s.follow, s.err = false, err
	}
	if s.follow { // it was turned on again while it was stopping
		return s.startFollowing()
	}
	return nil
}
