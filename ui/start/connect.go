package start

import (
	"context"
	"errors"
	"reflect"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Begin connects as the command line says. It stays on this screen when
// nothing says where to connect, or when only a default among several
// profiles does and the user has not named a topic.
func (s *Screen) Begin(topicNamed bool) tea.Cmd {
	s.deciding = true
	dial := s.dial
	return s.connecting.Start(func(ctx context.Context, post app.Post) app.Finish {
		if dial.Flags.Unset(dial.Env) || !topicNamed && hasChoice(dial) {
			return func() tea.Cmd { s.deciding = false; return nil }
		}
		return s.connect(ctx, post, dial, true)
	})
}

func hasChoice(dial app.Dial) bool {
	for _, variable := range []string{"KTRAWL_PROFILE", "KTRAWL_BROKERS", "KTRAWL_CLIENT_CONFIG"} {
		if dial.Env.Getenv(variable) != "" {
			return false
		}
	}
	file, err := config.Load(dial.Env)
	return err == nil && len(file.Profiles) > 1 && reflect.ValueOf(dial.Flags).IsZero()
}

// Connect connects to another cluster.
func (s *Screen) Connect(flags config.Flags) tea.Cmd {
	dial := s.dial
	dial.Flags, s.err = flags, nil
	return s.connecting.Start(func(ctx context.Context, post app.Post) app.Finish { return s.connect(ctx, post, dial, false) })
}

func (s *Screen) connect(ctx context.Context, post app.Post, dial app.Dial, first bool) app.Finish {
	dial.Env.Prompt = func(label string) (string, error) { return s.askSecret(ctx, post, label) }
	// The connection outlives this work, so its context must too.
	lasting, abort := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, abort)
	conn, err := app.Connect(lasting, dial)
	detach()
	if err != nil {
		return func() tea.Cmd { return s.failed(err, first) }
	}
	// Whoever gets the connection first, the interface or a cancellation, owns it.
	owner := make(chan struct{}, 1)
	owner <- struct{}{}
	taken := make(chan struct{})
	var cmd tea.Cmd
	post(func() {
		defer close(taken)
		select {
		case <-owner:
			s.deciding, cmd = false, s.outcome.Connected(conn, dial.Flags)
		default:
		}
	})
	select {
	case <-taken:
	case <-ctx.Done():
	}
	select {
	case <-owner:
		conn.Close()
	default:
	}
	return func() tea.Cmd { return cmd }
}

func (s *Screen) failed(err error, first bool) tea.Cmd {
	s.deciding = false
	if _, usage := errors.AsType[*kafkaops.RequestError](err); usage && first {
		return s.outcome.Refused(err)
	}
	if !errors.Is(err, context.Canceled) {
		s.err = err
	}
	return nil
}

// askSecret runs on the connecting goroutine, and waits for the user.
func (s *Screen) askSecret(ctx context.Context, post app.Post, label string) (string, error) {
	answer := make(chan string, 1)
	post(func() {
		s.env.Ask(app.Prompt{
			Title: label, Hint: "It is used for this session, and never saved.", Input: widget.Input{Secret: true},
			Submit: func(secret string) tea.Cmd { answer <- secret; return nil },
			Cancel: s.connecting.Stop,
		})
	})
	select {
	case secret := <-answer:
		return secret, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
