// Package batch is the screen that collects a set number of messages, and commits them when told to.
package batch

import (
	"errors"
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// keptRows is the most that the table holds.
var keptRows = widget.DefaultMaxRows

type phase int

const (
	unstarted phase = iota
	joining
	collecting
	holding // collected, and still in the group, so that it can be committed
	committing
	over
)

// Screen is a form, a gauge, and the batch's rows.
type Screen struct {
	env   *app.Env
	topic string
	task  *app.Task
	list  *widget.MessageList

	form                              *widget.Form
	size, timeout, from, where, parse *widget.Field
	group                             app.GroupFields

	phase     phase
	request   kafkaops.BatchRequest
	number    int // of the batch, since the form was last submitted
	began     time.Time
	tally     tally
	result    outcome
	commitNow chan struct{}
	thenNext  bool // once the commit is done
}

// New makes the screen for a topic.
func New(env *app.Env, topic string) *Screen {
	s := &Screen{env: env, topic: topic, task: env.NewTask(), list: widget.NewMessageList(env.Theme),
		size:    (&widget.Field{Label: "Size", Hint: "how many messages make a full batch", Input: widget.Input{Check: checkSize}}).With("10"),
		timeout: app.DurationField("Timeout", "60s", "how long to collect before settling for fewer; 0 is for ever"),
		from: &widget.Field{Label: "Start", Hint: "new messages, or the oldest; a group's own offsets come first",
			Options: []string{string(kafkaops.Latest), string(kafkaops.Earliest)}},
		where: &widget.Field{Label: "Filter", Hint: app.FilterHint, Input: env.FilterInput(topic)},
		parse: &widget.Field{Label: "Parse JSON", Hint: "with no, values are shown and exported as text", Options: []string{"yes", "no"}},
		group: env.GroupFields("a consumer group to join; it moves only when you commit"),
	}
	s.where.Placeholder, s.list.MaxRows = "none", keptRows
	s.form = widget.NewForm(env.Theme, s.size, s.timeout, s.from, s.where, s.group.Name, s.group.Mode, s.parse)
	return s
}

func checkSize(text string) error {
	if size, err := strconv.Atoi(text); err != nil || size < 1 || size > widget.DefaultMaxRows {
		return errors.New("give a number from 1 to 100000; the batch command takes more")
	}
	return nil
}

// Init implements app.Screen. A batch starts only when asked to.
func (s *Screen) Init() tea.Cmd { return nil }

func (s *Screen) submit() tea.Cmd {
	if !s.form.Valid() {
		return nil
	}
	request := kafkaops.BatchRequest{Query: s.env.Query(s.topic), Timeout: app.DurationOf(s.timeout), Group: s.group.Options()}
	request.Size, _ = strconv.Atoi(s.size.Value()) // the field's check has passed
	request.From, request.Filter = kafkaops.Start(s.from.Value()), app.FilterSpec(s.where.Value())
	s.list.Format.NoParseJSON, s.number = s.parse.Value() == "no", 1
	return tea.Batch(s.env.Remember(s.where.Value()), s.start(request))
}

func (s *Screen) command() string {
	request := s.request
	if s.list.Len() == 0 {
		return app.BatchCommand(s.env.Conn, request, nil, s.list.Format)
	}
	request.Size = s.list.Len()
	return app.BatchCommand(s.env.Conn, request, app.Spanned(s.list.Rows()), s.list.Format)
}

// Keys implements app.Screen.
func (s *Screen) Keys() keys.Table {
	listKeys := s.env.ListKeys(s.list, s.command)
	var types []string
	if m, found := s.list.Current(); found {
		types = append(types, m.Type)
	}
	return slices.Concat(app.FormKeys(s.form, "collect", s.submit), slices.Concat(keys.Table{
		keys.Bind("enter", "collect", "Start collecting", s.submit).When(s.phase == unstarted).InFooter(),
		keys.Bind("c", "commit", "Move the group past this batch", func() tea.Cmd { return s.askCommit(false) }).When(s.phase == holding).InFooter(),
		keys.Bind("c", "commit", "Move the group past this batch", keys.Run(s.explainPeek)).When(s.request.Group.NoCommit),
		keys.Bind("n", "next batch", "Collect the next batch", s.next).When(s.phase == holding || s.phase == over).InFooter(),
		keys.Bind("esc", "stop", "Stop collecting, and leave the group", keys.Run(s.task.Stop)).When(s.phase == joining || s.phase == collecting).InFooter(),
		keys.Bind("esc", "leave group", "Leave the group without committing", keys.Run(s.task.Stop)).When(s.phase == holding).InFooter(),
	}, listKeys[:1], keys.Table{
		keys.Bind("s / tab", "settings", "Set the size, timeout, start, filter and group", keys.Run(func() { s.form.Focused = true })).InFooter(),
		s.env.EmitKey(s.topic, types...).When(s.phase == collecting),
		keys.Bind("y", "copy", "Copy this batch as a command", func() tea.Cmd { return s.env.Copy(app.CopyCommand(s.command())) }).When(s.phase != unstarted && s.list.Len() == 0),
	}, listKeys[1:]).When(!s.form.Focused))
}

func (s *Screen) explainPeek() {
	why := "Group use is set to peek"
	if s.env.Conn.ReadOnly() {
		why = "the profile is read-only"
	}
	s.env.Toast(app.Partial, "Cannot commit: "+why)
}

// Typing implements app.Screen.
func (s *Screen) Typing() bool { return s.form.Focused }

// Update implements app.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	s.form.Update(msg)
	if click, clicked := msg.(tea.MouseClickMsg); clicked && !s.form.Focused {
		return s.env.ClickList(s.list, click)
	}
	return nil
}

// Close implements app.Screen. It leaves the group without committing.
func (s *Screen) Close() { s.task.Close() }
