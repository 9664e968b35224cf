// Package wait is the screen that waits for one matching message.
package wait

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

type phase int

const (
	unstarted phase = iota
	starting
	waiting
	matched
	timedOut
	stopped
	unsure // part of the topic was out of reach
	failed
	lookingBack
	seenBefore
	neverSeen
)

// Screen is a form, a countdown, and the near misses or the match.
type Screen struct {
	env          *app.Env
	topic        string
	form         *form
	task, herald *app.Task
	misses       *widget.Table[kafkaops.NearMiss, widget.MessageID]

	phase        phase
	request      kafkaops.WaitRequest
	began, ended time.Time
	coverage     kafkaops.Coverage
	onward       []kafkaops.OffsetRange // where a retry starts, so that it leaves no gap
	match        *decode.Message
	shown        func() // tells the wait that its match has been on the screen
	err          error
}

// New makes the screen for a topic.
func New(env *app.Env, topic string) *Screen {
	s := &Screen{env: env, topic: topic, form: newForm(env, topic), task: env.NewTask(), herald: env.NewTask()}
	s.misses = widget.NewTable(env.Theme, func(miss kafkaops.NearMiss) widget.MessageID { return widget.IDOf(miss.Message) }, s.missColumns()...)
	return s
}

// Init implements app.Screen. A wait starts only when asked to.
func (s *Screen) Init() tea.Cmd { return nil }

// For starts waiting for the next message of a type. It asks before it ends a wait that is running.
func (s *Screen) For(messageType string) tea.Cmd {
	begin := func() tea.Cmd {
		s.form.only(messageType)
		return s.submit()
	}
	if s.task.Running() {
		return s.env.Confirm("Replace the wait?", "A wait is running. End it, and wait for "+format.Fit(messageType, 40)+" instead?", begin)
	}
	return begin()
}

func (s *Screen) submit() tea.Cmd {
	if !s.form.Valid() {
		return nil
	}
	return tea.Batch(s.env.Remember(s.form.where.Value()), s.start(s.form.request(s.env.Query(s.topic))))
}

func (s *Screen) again() tea.Cmd {
	request := s.request
	request.Offsets = s.onward
	return s.start(request)
}

// current is the match, or else the near miss under the cursor, or nil.
func (s *Screen) current() *decode.Message {
	if miss, found := s.misses.Current(); s.match == nil && found {
		return miss.Message
	}
	return s.match
}

func (s *Screen) open() tea.Cmd {
	messages := []*decode.Message{s.match}
	if s.match != nil {
		return s.env.Go(app.OpenMessage{Messages: messages})
	}
	messages = nil
	for _, miss := range s.misses.Rows() {
		messages = append(messages, miss.Message)
	}
	return s.env.Go(app.OpenMessage{Messages: messages, Index: s.misses.Cursor()})
}

// copy gives the wait as it would be asked afresh, which is what a script wants.
func (s *Screen) copy() tea.Cmd {
	request := s.request
	request.Offsets = nil
	items := []app.Copyable{app.CopyCommand(app.WaitCommand(s.env.Conn, request, nil, format.Options{}))}
	if m := s.current(); m != nil {
		items = append(app.CopyMessage(m, format.Options{}), items...)
	}
	return s.env.Copy(items...)
}

// Keys implements app.Screen.
func (s *Screen) Keys() keys.Table {
	current, running := s.current(), s.task.Running()
	over := s.phase != unstarted && !running
	return slices.Concat(app.FormKeys(s.form.Form, "wait", s.submit), slices.Concat(keys.Table{
		keys.Bind("enter", "wait", "Start waiting", s.submit).When(s.phase == unstarted).InFooter(),
		keys.Bind("esc", "stop", "Stop waiting", keys.Run(s.task.Stop)).When(running).InFooter(),
		keys.Bind("enter", "open", "Open the match, or the near miss", s.open).When(current != nil).InFooter(),
		keys.Bind("r", "wait again", "Wait again; after a timeout, from where the last wait ended", s.again).When(over).InFooter(),
		keys.Bind("b", "look back", "Look back for the latest match that has already arrived", s.lookBack).When(over && s.match == nil && s.phase != neverSeen).InFooter(),
		keys.Bind("/ s tab", "conditions", "Set the conditions, the timeout and the group", keys.Run(func() { s.form.Focused = true })).InFooter(),
		s.env.EmitKey(s.topic, s.request.Filter.Types...).When(s.phase != unstarted),
		keys.Bind("y", "copy", "Copy the message, or this wait as a command", s.copy).When(s.phase != unstarted).InFooter(),
		keys.Bind("e", "export", "Export the message", func() tea.Cmd {
			return s.env.Export([]*decode.Message{current}, format.Options{})
		}).When(current != nil),
	}, s.env.ResendKeys([]*decode.Message{current}, current), s.misses.Keys().When(s.match == nil && current != nil)).When(!s.form.Focused))
}

// Typing implements app.Screen.
func (s *Screen) Typing() bool { return s.form.Focused }

// Update implements app.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	s.form.Update(msg)
	if click, clicked := msg.(tea.MouseClickMsg); clicked && s.match == nil {
		hit, again := s.misses.Click(click.X, click.Y)
		if s.form.Focused = s.form.Focused && !hit; again {
			return s.open()
		}
	}
	return nil
}

// Close implements app.Screen.
func (s *Screen) Close() {
	s.task.Close()
	s.herald.Close()
}
