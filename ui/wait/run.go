package wait

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// poll keeps the count of examined messages fresh on a topic that has gone idle.
const poll = 500 * time.Millisecond

var errUnseen = errors.New("the match was never on the screen")

func (s *Screen) start(request kafkaops.WaitRequest) tea.Cmd {
	s.phase, s.request, s.began, s.onward = starting, request, time.Now(), request.Offsets
	s.coverage, s.match, s.err = kafkaops.Coverage{}, nil, nil
	s.misses.Stick = widget.Top
	s.misses.SetRows(nil)

	found, shown := make(chan *decode.Message, 1), make(chan struct{})
	s.shown = sync.OnceFunc(func() { close(shown) })
	request.MaxWait = poll
	wait := s.task.Start(func(ctx context.Context, post app.Post) app.Finish {
		request.Watch = app.Relay(post, s.watch)
		request.Ready = func(context.Context) error {
			post(func() {
				if s.phase == starting {
					s.phase = waiting
				}
			})
			return nil
		}
		request.Deliver = func(m *decode.Message) error {
			if found <- m; app.Moves(request.Group) {
				return until(ctx, shown)
			}
			return nil
		}
		result, err := s.env.Conn.Wait(ctx, request)
		return keys.Run(func() { s.finished(result, err) })
	})
	// The wait does not end until its match is shown, so another task brings the news.
	return tea.Batch(wait, s.herald.Start(func(ctx context.Context, _ app.Post) app.Finish {
		select {
		case m := <-found:
			return func() tea.Cmd { return s.announce(m) }
		case <-ctx.Done():
			return nil
		}
	}))
}

// until holds the group's commit back until the match has been shown.
func until(ctx context.Context, shown <-chan struct{}) error {
	select {
	case <-shown:
		return nil
	case <-ctx.Done():
	}
	select {
	case <-shown:
		return nil
	default:
		return errUnseen
	}
}

func (s *Screen) watch(result *kafkaops.WaitResult) {
	s.coverage = result.Coverage
	latestFirst := slices.Clone(result.NearMisses)
	slices.Reverse(latestFirst)
	s.misses.SetRows(latestFirst)
	for _, miss := range latestFirst {
		s.env.Fields.Learn(miss.Message)
	}
}

func (s *Screen) settle(m *decode.Message) {
	if s.match == nil {
		s.phase, s.match, s.ended, s.onward = matched, m, time.Now(), nil
	}
}

func (s *Screen) announce(m *decode.Message) tea.Cmd {
	s.settle(m)
	if !s.env.Showing(s) || s.env.Covered() || s.form.Focused {
		s.env.Toast(app.Done, app.Join("The wait has its match", m.Type+" at "+format.Place(m), "see the Wait tab"))
		return app.Bell()
	}
	s.shown()
	s.env.Toast(app.Done, app.Join("Matched after "+s.took(), m.Type+" at "+format.Place(m)))
	return tea.Batch(app.Bell(), s.open())
}

func (s *Screen) finished(result *kafkaops.WaitResult, err error) {
	if result != nil {
		s.watch(result)
	}
	if result != nil && result.Match != nil {
		s.settle(result.Match)
		if s.err = err; err != nil {
			s.env.Toast(app.Failed, app.Join("Group "+s.request.Group.Name+" did not move", err.Error()))
		}
		return
	}
	s.herald.Close()
	s.ended = time.Now()
	onward := app.Onward(s.coverage, func(p kafkaops.PartitionCoverage) int64 {
		if errors.Is(err, kafkaops.ErrIncomplete) { // some of what was read may not have been looked into
			return p.From
		}
		return p.To
	})
	if onward != nil && app.CutShort(err) {
		s.onward = onward
	}
	s.conclude(err, result != nil)
}

// conclude names how a wait, or a look back, ended without a match.
func (s *Screen) conclude(err error, read bool) {
	switch {
	case err == nil:
		s.phase = neverSeen
	case errors.Is(err, context.Canceled):
		s.phase = stopped
	case errors.Is(err, kafkaops.ErrIncomplete) && read:
		s.phase = unsure
	case errors.Is(err, kafkaops.ErrDeadline) && read:
		s.phase = timedOut
	default:
		s.phase, s.err = failed, app.InFormWords(err)
	}
}

// lookBack searches for the newest message that the wait would have taken.
func (s *Screen) lookBack() tea.Cmd {
	request := kafkaops.SearchRequest{Query: s.request.Query, Limit: 1}
	request.Offsets = nil
	s.phase, s.began, s.coverage, s.err = lookingBack, time.Now(), kafkaops.Coverage{}, nil
	return s.task.Start(func(ctx context.Context, post app.Post) app.Finish {
		var latest *decode.Message
		request.Progress = app.Relay(post, func(p kafkaops.Progress) { s.coverage.Progress = p })
		request.Deliver = func(d kafkaops.Delivery) error {
			latest = d.Messages[0]
			return nil
		}
		result, err := s.env.Conn.Search(ctx, request)
		return keys.Run(func() {
			if s.ended = time.Now(); result != nil {
				s.coverage = result.Coverage
			}
			if s.conclude(err, result != nil); latest != nil && err == nil {
				s.phase, s.match, s.onward = seenBefore, latest, nil
			}
		})
	})
}
