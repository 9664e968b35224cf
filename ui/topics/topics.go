// Package topics is the screen that lists a cluster's topics.
package topics

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Sizes and last writes cost requests for each partition, so they are asked
// for only this many rows either side of the cursor, and only while on view.
const (
	detailReach = 60
	loadTimeout = 30 * time.Second
)

type row struct {
	kafkaops.Topic
	asked, detailed bool
}

// Screen lists topics, narrowed by a fuzzy filter.
type Screen struct {
	env           *app.Env
	names, detail *app.Task

	all       []*row
	table     *widget.Table[*row, string]
	filter    widget.Input
	typing    bool
	internal  bool
	hidden    int
	largest   int64
	selectOne string // the topic to put the cursor on once it is listed

	err, detailErr error
}

// New makes the screen, with the cursor on the given topic, if any.
func New(env *app.Env, current string) *Screen {
	s := &Screen{env: env, names: env.NewTask(), detail: env.NewTask(), selectOne: current}
	s.filter.Placeholder = "any letters of the name, in order"
	s.table = widget.NewTable(env.Theme, func(r *row) string { return r.Name }, s.columns()...)
	return s
}

// Init asks for the names.
func (s *Screen) Init() tea.Cmd {
	s.detail.Close()
	s.err, s.detailErr = nil, nil
	return s.names.Start(func(ctx context.Context, _ app.Post) app.Finish {
		ctx, cancel := context.WithTimeout(ctx, loadTimeout)
		defer cancel()
		topics, err := s.env.Conn.TopicNames(ctx)
		return func() tea.Cmd { return s.listed(topics, err) }
	})
}

func (s *Screen) listed(topics []kafkaops.Topic, err error) tea.Cmd {
	if s.err = err; err != nil {
		return nil
	}
	s.all, s.env.Topics, s.largest = nil, nil, 0
	for _, topic := range topics {
		s.all = append(s.all, &row{Topic: topic})
		if !topic.Internal {
			s.env.Topics = append(s.env.Topics, topic.Name)
		}
	}
	s.narrow()
	s.table.Select(s.selectOne)
	s.selectOne = ""
	return s.loadDetails()
}

// Resume puts the cursor on a topic that is being opened, or with no name,
// measures the topics afresh on coming back.
func (s *Screen) Resume(opening string) tea.Cmd {
	if opening != "" {
		s.table.Select(opening)
		return nil
	}
	for _, r := range s.table.Around(detailReach) {
		r.asked = false
	}
	return s.loadDetails()
}

func (s *Screen) loadDetails() tea.Cmd {
	if s.detail.Running() || !s.env.Showing(s) {
		return nil
	}
	wanted := map[string]*row{}
	var names []string
	for _, r := range s.table.Around(detailReach) {
		if !r.asked {
			r.asked, wanted[r.Name], names = true, r, append(names, r.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return s.detail.Start(func(ctx context.Context, _ app.Post) app.Finish {
		ctx, cancel := context.WithTimeout(ctx, loadTimeout)
		defer cancel()
		topics, err := s.env.Conn.Topics(ctx, names...)
		return func() tea.Cmd {
			s.detailErr = err
			for _, topic := range topics {
				if r := wanted[topic.Name]; r != nil {
					r.Topic, r.detailed, s.largest = topic, true, max(s.largest, topic.Messages)
				}
			}
			return s.loadDetails()
		}
	})
}

func (s *Screen) narrow() {
	shown := s.all
	if !s.internal {
		shown = slices.DeleteFunc(slices.Clone(shown), func(r *row) bool { return r.Internal })
	}
	s.hidden = len(s.all) - len(shown)
	var rows []*row
	for _, at := range app.Narrow(s.filter.Value(), len(shown), func(i int) string { return shown[i].Name }) {
		rows = append(rows, shown[at])
	}
	s.table.SetRows(rows)
}

// open opens the topic under the cursor. When the list is empty it tries the
// name typed, since a user may be allowed to read a topic but not to list it.
func (s *Screen) open() tea.Cmd {
	name := s.filter.Value()
	if r, found := s.table.Current(); found {
		name = r.Name
	}
	s.typing = false
	return s.env.Go(app.OpenTopic{Name: name})
}

// Keys implements app.Screen.
func (s *Screen) Keys() keys.Table {
	filtered := s.filter.Value() != ""
	movement := s.table.Keys()
	if s.typing {
		movement = keys.MovementWhileTyping(s.table)
	}
	table := slices.Concat(keys.Table{
		keys.Bind("enter", "open", "Open the topic", s.open).When(s.table.Len() > 0 || filtered).InFooter(),
		keys.Bind("esc", "clear", "Clear the filter", keys.Run(func() {
			s.typing = false
			s.filter.SetValue("")
			s.narrow()
		})).When(s.typing || filtered).InFooter(),
	}, keys.Table{
		keys.Bind("/", "filter", "Filter by name", keys.Run(func() { s.typing = true })).InFooter(),
		keys.Bind("i", "internal", "Show or hide internal topics", keys.Run(func() {
			s.internal = !s.internal
			s.narrow()
		})).InFooter(),
		keys.Bind("r", "refresh", "Ask the cluster again", s.Init).InFooter(),
		keys.Bind("y", "copy", "Copy the topic's name", func() tea.Cmd {
			r, _ := s.table.Current()
			return s.env.Copy(app.CopyText("n", "name", r.Name))
		}).When(s.table.Len() > 0),
	}.When(!s.typing), movement)
	return table.Then(s.loadDetails)
}

// Typing implements app.Screen.
func (s *Screen) Typing() bool { return s.typing }

// Update implements app.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	if click, clicked := msg.(tea.MouseClickMsg); clicked {
		if _, again := s.table.Click(click.X, click.Y); again {
			return s.open()
		}
	} else if s.filter.Update(msg) {
		s.narrow()
		s.table.Move(-keys.Far)
	}
	return s.loadDetails()
}

// Close implements app.Screen.
func (s *Screen) Close() {
	s.names.Close()
	s.detail.Close()
}
