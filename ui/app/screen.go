// Package app is what the screens share: the connection, the contract with
// the root model, navigation, dialogs, and the bridge to running operations.
//
// A screen is a pointer to a struct that is changed in place, always on the
// interface's goroutine. Its constructor takes an *Env and does no I/O: the
// manual is made by constructing each screen with no connection and asking
// for its Keys. The shape of one:
//
//	func New(env *app.Env, topic string) *Screen {
//		return &Screen{env: env, task: env.NewTask(), list: widget.NewMessageList(env.Theme)}
//	}
//
//	func (s *Screen) search() tea.Cmd {
//		request := s.request() // the work must not touch the screen
//		return s.task.Start(func(ctx context.Context, post app.Post) app.Finish {
//			request.Progress = app.Relay(post, func(p kafkaops.Progress) { s.progress = p })
//			result, err := s.env.Conn.Search(ctx, request)
//			return func() tea.Cmd { s.result, s.err = result, err; return nil }
//		})
//	}
//
//	func (s *Screen) Keys() keys.Table {
//		return slices.Concat(keys.Table{
//			keys.Bind("esc", "stop", "Stop searching", keys.Run(s.task.Stop)).When(s.task.Running()).InFooter(),
//		}, s.env.ListKeys(s.list, s.command))
//	}
//
// The root owns q, ctrl+c, ?, :, T, 1 to 5, and esc when the screen does not
// bind it. It turns the mouse wheel into up and down.
package app

import (
	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Controls is the part of a Screen or a Dialog that takes input.
type Controls interface {
	// Keys returns every binding, with those that do not work now switched off.
	Keys() keys.Table
	// Typing reports whether text is being typed, which turns the root's keys off.
	Typing() bool
	// Update takes what no binding took: a tea.KeyPressMsg or tea.PasteMsg
	// while Typing, and a tea.MouseClickMsg of the left button at any time.
	// Screens get tea.WindowSizeMsg too.
	Update(tea.Msg) tea.Cmd
}

// Screen is what fills the frame between the header and the status line.
type Screen interface {
	Controls
	// Init is called once, when the screen is first shown.
	Init() tea.Cmd
	// View returns area.H lines of area.W cells. The area is at least 40 by 7.
	View(area widget.Rect) []string
	Status() Status
	// Close is called when the screen goes for good. It closes its Tasks.
	Close()
}

// Dialog is a box over the screen. It has the keyboard until Env.Dismiss or esc.
type Dialog interface {
	Controls
	// Size is the box it wants, given the room there is.
	Size(room widget.Rect) (width, height int)
	View(area widget.Rect) []string
}

// State is how a screen's work is going. It gives the status line, and the
// screen's tab, a sign and a colour.
type State int

// The states. While a screen is Working it is redrawn ten times a second,
// and otherwise at least every second, so View may read the clock.
const (
	Idle    State = iota
	Working       // a spinner
	Live          // following new messages
	Done
	Partial // paused, stopped, timed out or incomplete
	Failed
)

// Status is the line beneath a screen.
type Status struct {
	State    State
	Text     string  // plain; join its parts with Join
	Progress float64 // above 0, a small bar is drawn
	Crumb    string  // what the header adds to "profile › topic"
}
