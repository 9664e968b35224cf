// Package history is the screen that shows the newest messages of each type in a topic.
package history

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Screen is a list of types beside a table of the chosen type's messages.
type Screen struct {
	env        *app.Env
	topic      string
	settings   settings
	scan, tail *app.Task

	request   kafkaops.HistoryRequest // of the latest scan
	asOf      time.Time               // when the types were last up to date
	progress  kafkaops.Progress
	coverage  *kafkaops.Coverage
	resume    chan struct{}
	fellShort bool // the scan ended early, and not because the user stopped it
	paused    bool
	follow    bool   // wanted, whether or not it has begun
	stall     string // why following gets nothing just now
	trouble   string // the latest note from following
	err       error

	census     *census
	types      *widget.Table[*typeRow, string]
	list       *widget.MessageList
	shown      *typeRow                   // whose messages the list holds
	fields     map[string][]format.Column // the columns chosen for each type
	onMessages bool                       // which pane has the focus
	wanted     string                     // the type to go back to once a new scan finds it
	backToRow  func()                     // and then, if set, the reader's place among its messages
}

// New makes the screen for a topic.
func New(env *app.Env, topic string) *Screen {
	s := &Screen{env: env, topic: topic, settings: defaultSettings(env.Query(topic)), scan: env.NewTask(), tail: env.NewTask(),
		list: widget.NewMessageList(env.Theme), fields: map[string][]format.Column{}}
	s.types = widget.NewTable(env.Theme, func(row *typeRow) string { return row.name }, s.typeColumns()...)
	s.types.Headless, s.types.Stick = true, widget.Top
	s.adopt(newCensus(&kafkaops.History{}, 0))
	s.focus(false)
	return s
}

// Init starts reading. The demo's traffic is its point, so there it follows too.
func (s *Screen) Init() tea.Cmd {
	s.follow = s.env.IsDemo()
	if s.list.TableHeight(s.env.Area()) > 2*defaultPerType {
		s.settings.perType *= 2 // a tall screen has the room
	}
	return s.read()
}

// adopt shows a new census, with both cursors where they were.
func (s *Screen) adopt(c *census) {
	s.census = c
	s.types.SetRows(c.rows)
	for _, row := range s.types.Around(learntTypes) {
		s.env.Fields.Learn(row.messages[max(len(row.messages)-learntEach, 0):]...)
	}
	s.showType()
}

// How much of a census teaches the completions.
const learntTypes, learntEach = 16, 4

// showType makes the list hold the messages of the type under the cursor.
func (s *Screen) showType() tea.Cmd {
	row, found := s.types.Current()
	if row == s.shown {
		return nil
	}
	if !found || s.shown == nil || row.name != s.shown.name {
		s.list.Show(nil)
		s.focus(false)
	}
	if s.shown = row; !found {
		return nil
	}
	s.list.SetFields(s.fields[row.name])
	s.env.Fields.Learn(row.messages[max(len(row.messages)-learntEach, 0):]...)
	s.refreshList()
	return nil
}

func (s *Screen) refreshList() {
	newestFirst := slices.Clone(s.shown.messages)
	slices.Reverse(newestFirst)
	s.list.SetRows(newestFirst)
	s.list.Dropped = s.shown.dropped
}

func (s *Screen) focus(messages bool) {
	s.onMessages, s.types.Idle, s.list.Idle = messages, messages, !messages
	// Among the types, the preview rides along with the newest message. Among
	// the messages, neither the type nor the record changes under the reader.
	if s.list.Stick = widget.Top; messages {
		s.types.Stick, s.list.Stick = widget.Loose, widget.Loose
	}
}

// Typing implements app.Screen.
func (s *Screen) Typing() bool { return false }

// Update implements app.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	click, clicked := msg.(tea.MouseClickMsg)
	if !clicked {
		return nil
	}
	if hit, _ := s.types.Click(click.X, click.Y); hit {
		s.focus(false)
		return s.showType()
	}
	hit, again := s.list.Click(click.X, click.Y)
	if again {
		return s.env.Open(s.list)
	}
	s.focus(s.onMessages || hit)
	return nil
}

// Close implements app.Screen.
func (s *Screen) Close() {
	s.scan.Close()
	s.tail.Close()
}
