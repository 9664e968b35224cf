// Package search is the screen that finds messages in any number of topics, newest first.
package search

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const firstLimit, everyTopic = 1000, "*"

// question is a search as the user typed it, so that "15m" counts back from each run.
type question struct{ text, topics, since, until string }

// Screen is a query above its results.
type Screen struct {
	env        *app.Env
	topic      string
	scan, tail *app.Task
	list       *widget.MessageList

	form                       *widget.Form
	text, topics, since, until *widget.Field

	asked    question
	request  kafkaops.SearchRequest
	progress kafkaops.Progress
	coverage *kafkaops.Coverage // of the search, once it has ended
	after    *kafkaops.Coverage // where following goes on from
	found    int
	arrived  int
	follow   bool   // wanted, whether or not it has begun
	stalled  bool   // following is being retried
	trouble  string // the latest note from following
	err      error
}

// New makes the screen, with a topic as the first to search.
func New(env *app.Env, topic string) *Screen {
	s := &Screen{env: env, topic: topic, scan: env.NewTask(), tail: env.NewTask(), list: widget.NewMessageList(env.Theme),
		text: &widget.Field{Label: "Find", Hint: app.FilterHint, Input: env.FilterInput(topic)},
		topics: &widget.Field{Label: "Topics", Hint: "names or globs, with commas between: orders*, payments",
			Input: widget.Input{Placeholder: topic, Words: func() []string { return env.Topics }}},
	}
	s.list.NewestFirst, s.text.Placeholder = true, "every message"
	s.topics.Check = func(text string) error { return kafkaops.Query{Topics: s.topicList(text)}.Check() }
	s.since, s.until = app.RangeFields()
	s.form = widget.NewForm(env.Theme, s.text, s.topics, s.since, s.until)
	return s
}

func (s *Screen) topicList(text string) []string {
	if names := strings.Fields(strings.ReplaceAll(text, ",", " ")); len(names) > 0 {
		return names
	}
	return []string{s.topic}
}

// Init shows the topic's newest messages, so that the screen is never blank.
func (s *Screen) Init() tea.Cmd { return s.ask(question{}) }

// For searches a topic with an expression.
func (s *Screen) For(topic, where string) tea.Cmd {
	if s.form.Focused = false; topic == s.topic {
		topic = ""
	}
	return s.ask(question{text: where, topics: topic})
}

// submit remembers what was typed. What For is given quotes a message, and must not reach the disk.
func (s *Screen) submit() tea.Cmd {
	q := question{s.text.Value(), s.topics.Value(), s.since.Value(), s.until.Value()}
	return tea.Batch(s.env.Remember(q.text), s.ask(q))
}

func (s *Screen) ask(q question) tea.Cmd {
	s.asked = q
	return s.search(firstLimit)
}

func (s *Screen) more() tea.Cmd {
	defer s.list.Place()()
	return s.search(10 * s.request.Limit)
}

// fillForm puts the question on view into the form, in place of any abandoned edit.
func (s *Screen) fillForm() {
	s.text.SetValue(s.asked.text)
	s.topics.SetValue(s.asked.topics)
	s.since.SetValue(s.asked.since)
	s.until.SetValue(s.asked.until)
}

func (s *Screen) edit(field *widget.Field) func() tea.Cmd {
	return keys.Run(func() {
		s.fillForm()
		s.form.Focus(field)
	})
}

func (s *Screen) toggleTopics() tea.Cmd {
	q := s.asked
	if q.topics = everyTopic; s.asked.topics == everyTopic {
		q.topics = ""
	}
	return s.ask(q)
}

// command returns the rows on view, however many messages arrive later.
func (s *Screen) command() string {
	request, rows := s.request, s.list.Rows()
	if len(rows) == 0 {
		return app.SearchCommand(s.env.Conn, request, nil, s.list.Format)
	}
	read := app.Spanned(rows)
	request.Limit, request.Topics = len(rows), nil
	for _, span := range read.Partitions {
		request.Topics = append(request.Topics, span.Topic)
	}
	request.Topics = slices.Compact(request.Topics)
	return app.SearchCommand(s.env.Conn, request, read, s.list.Format)
}

// Keys implements app.Screen.
func (s *Screen) Keys() keys.Table {
	listKeys := s.env.ListKeys(s.list, s.command)
	following, breadth := "follow", "all topics"
	if s.follow {
		following = "unfollow"
	}
	if s.asked.topics == everyTopic {
		breadth = "this topic"
	}
	return slices.Concat(app.FormKeys(s.form, "search", s.submit), slices.Concat(keys.Table{
		keys.Bind("esc", "stop", "Stop searching or following", keys.Run(s.stop)).When(s.scan.Running() || s.follow).InFooter(),
		keys.Bind("/ s tab", "find", "Say what to find: text, or an expression", s.edit(s.text)).InFooter(),
	}, listKeys[:1], keys.Table{
		keys.Bind("t", "time", "Set the time range", s.edit(s.since)).InFooter(),
		keys.Bind("a", breadth, "Search every topic, or only this one again", s.toggleTopics).InFooter(),
		keys.Bind("o", "topics", "Name the topics, or a glob", s.edit(s.topics)),
		keys.Bind("m", "more", "Find ten times as many", s.more).When(s.capped() && s.request.Limit < widget.DefaultMaxRows).InFooter(),
		keys.Bind("f", following, "Follow new matches, with no gap, or stop following", s.toggleFollow).When(s.request.Until.IsZero()).InFooter(),
		keys.Bind("y", "copy", "Copy this search as a command", func() tea.Cmd { return s.env.Copy(app.CopyCommand(s.command())) }).When(s.list.Len() == 0),
	}, listKeys[1:], keys.Table{
		keys.Bind("x", "clear", "Clear the search", func() tea.Cmd { return s.ask(question{}) }).When(s.asked != question{}).InFooter(),
		keys.Bind("r", "again", "Search again", func() tea.Cmd { return s.search(s.request.Limit) }).InFooter(),
	}).When(!s.form.Focused))
}

// Typing implements app.Screen.
func (s *Screen) Typing() bool { return s.form.Focused }

// Update implements app.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	click, clicked := msg.(tea.MouseClickMsg)
	switch {
	case s.form.Focused:
		s.form.Update(msg)
	case clicked && click.Y < s.env.Area().Y+barHeight:
		return s.edit(s.text)()
	case clicked:
		return s.env.ClickList(s.list, click)
	}
	return nil
}

// Close implements app.Screen.
func (s *Screen) Close() {
	s.scan.Close()
	s.tail.Close()
}
