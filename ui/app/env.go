package app

import (
	"context"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Host is the root model, as screens see it. Its methods take effect at
// once, so a key typed just afterwards goes to the right place. Return the
// commands that they give.
type Host interface {
	Go(Route) tea.Cmd
	Show(Dialog) tea.Cmd // in place of any other dialog
	Dismiss()
	// Toast replaces the status line for a few seconds, on whichever tab is open.
	Toast(state State, plain string)
	// Showing reports whether the screen is the one on view.
	Showing(Screen) bool
	// Covered reports whether a dialog, or a terminal that is too small, hides that screen.
	Covered() bool
	// Area is what View will be given.
	Area() widget.Rect
}

// Env is what a screen is given. There is one for each connection.
type Env struct {
	Host
	Theme   *themes.Theme
	Conn    *Connection
	Getenv  func(string) string
	Base    kafkaops.Query // what the command line set for every query; see Query
	Topics  []string       // the cluster's topic names once known, for completion
	Fields  Fields
	Queries *Queries
	Writing *sync.WaitGroup // files being saved, which quitting waits for

	typeFrom map[string]string // what the user chose for a topic, in place of Base's
	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
}

// NewEnv makes an Env whose tasks end with the context. The caller fills in the rest.
func NewEnv(ctx context.Context, host Host, theme *themes.Theme) *Env {
	env := &Env{Host: host, Theme: theme, Queries: &Queries{}, Writing: &sync.WaitGroup{}, typeFrom: map[string]string{}}
	env.ctx, env.cancel = context.WithCancel(ctx)
	return env
}

// Query is where every request starts: the topics, with the command line's
// decoding, isolation and limits.
func (e *Env) Query(topics ...string) kafkaops.Query {
	query := e.Base
	query.Topics = topics
	if source, chosen := e.typeFrom[strings.Join(topics, ",")]; chosen {
		query.Decode.TypeFrom = source
	}
	return query
}

// SetTypeFrom makes every screen that reads this topic alone take its types from the same place.
func (e *Env) SetTypeFrom(topic, source string) { e.typeFrom[topic] = source }

// Close cancels every task, waits for them, and closes the connection.
func (e *Env) Close() {
	e.cancel()
	e.running.Wait()
	if e.Conn != nil {
		e.Conn.Close()
	}
}

// Bell rings the terminal's bell.
func Bell() tea.Cmd { return tea.Raw("\a") }
