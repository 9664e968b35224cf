// Package groups is the screen that shows how far behind each consumer group
// is, and the record that it has to read next.
package groups

import (
	"context"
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

// refreshEvery is the least time between two surveys.
const refreshEvery = 2 * time.Second

// Screen is the groups, the chosen group's partitions, and the record at its offset.
type Screen struct {
	env           *app.Env
	topic         string
	survey, fetch *app.Task

	request      kafkaops.GroupsRequest
	all          []*groupRow
	pattern      string // narrows the groups by name
	asOf         time.Time
	err          error
	groups       *widget.Table[*groupRow, string]
	partitions   *widget.Table[partitionRow, partitionID]
	onPartitions bool

	wanted     widget.MessageID // the offset that the record was asked for at
	record     *decode.Message
	recordErr  error
	openRecord bool // as soon as it has been fetched
}

// New makes the screen for the groups that read a topic.
func New(env *app.Env, topic string) *Screen {
	s := &Screen{env: env, topic: topic, survey: env.NewTask(), fetch: env.NewTask(), request: kafkaops.GroupsRequest{Topic: topic}}
	s.groups = widget.NewTable(env.Theme, func(g *groupRow) string { return g.Name }, s.groupColumns()...)
	s.partitions = widget.NewTable(env.Theme, partitionRow.id, s.partitionColumns()...)
	s.focus(false)
	return s
}

// Init makes the first survey.
func (s *Screen) Init() tea.Cmd { return s.refresh() }

func (s *Screen) refresh() tea.Cmd {
	request := s.request
	return s.survey.Start(func(ctx context.Context, _ app.Post) app.Finish {
		began := time.Now()
		groups, err := s.env.Conn.Groups(ctx, request)
		pause := max(refreshEvery, 5*time.Since(began)) // a large cluster is asked less often
		return func() tea.Cmd {
			if s.err = err; err == nil || len(groups) > 0 {
				s.asOf = time.Now()
				s.all = follow(s.all, groups, s.asOf)
			}
			return tea.Batch(s.narrow(), s.refreshAfter(pause))
		}
	})
}

// refreshAfter surveys again after a pause, but not while nobody is looking.
func (s *Screen) refreshAfter(pause time.Duration) tea.Cmd {
	return s.survey.Start(func(ctx context.Context, _ app.Post) app.Finish {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		return func() tea.Cmd {
			if s.env.Showing(s) {
				return s.refresh()
			}
			return s.refreshAfter(refreshEvery / 4)
		}
	})
}

func (s *Screen) narrow() tea.Cmd {
	var rows []*groupRow
	for _, at := range app.Narrow(s.pattern, len(s.all), func(i int) string { return s.all[i].Name }) {
		rows = append(rows, s.all[at])
	}
	s.groups.SetRows(rows)
	return s.showGroup()
}

// showGroup makes the panes beneath agree with the cursor. Until the user
// picks a partition, it is the one that is furthest behind.
func (s *Screen) showGroup() tea.Cmd {
	var rows []partitionRow
	if group, found := s.groups.Current(); found {
		rows = group.partitions
	}
	if s.partitions.SetRows(rows); len(rows) == 0 {
		s.focus(false)
	} else if !s.onPartitions {
		s.partitions.Select(slices.MaxFunc(rows, compareLag).id())
	}
	return s.fetchRecord()
}

func (s *Screen) fetchRecord() tea.Cmd {
	var wanted widget.MessageID
	if p, found := s.partitions.Current(); found && p.Waiting() {
		wanted = widget.MessageID{Topic: p.Topic, Partition: p.Partition, Offset: max(p.Committed, p.LogStart)}
	}
	if wanted == s.wanted {
		return nil
	}
	s.fetch.Close()
	if s.wanted, s.record, s.recordErr, s.openRecord = wanted, nil, nil, false; wanted.Topic == "" {
		return nil
	}
	options := s.env.Query(wanted.Topic).Decode
	return s.fetch.Start(func(ctx context.Context, _ app.Post) app.Finish {
		record, err := s.env.Conn.NextMessage(ctx, wanted.Topic, wanted.Partition, wanted.Offset, false, options)
		return func() tea.Cmd {
			if s.record, s.recordErr = record, err; s.openRecord && s.env.Showing(s) {
				return s.open()
			}
			return nil
		}
	})
}

func (s *Screen) open() tea.Cmd {
	if s.openRecord = s.fetch.Running(); s.record == nil {
		return nil
	}
	return s.env.Go(app.OpenMessage{Messages: []*decode.Message{s.record}})
}

func (s *Screen) focus(partitions bool) {
	s.onPartitions, s.groups.Idle, s.partitions.Idle = partitions, partitions, !partitions
}

func (s *Screen) toggleTopics() tea.Cmd {
	if s.request.Topic == "" {
		s.request.Topic = s.topic
	} else {
		s.request.Topic = ""
	}
	s.all, s.asOf, s.err = nil, time.Time{}, nil
	s.partitions.SetColumns(s.partitionColumns())
	return tea.Batch(s.narrow(), s.refresh())
}

func (s *Screen) askPattern() tea.Cmd {
	return s.env.Ask(app.Prompt{Title: "Filter the groups", Hint: "some letters of the name; nothing shows them all", Value: s.pattern,
		Submit: func(text string) tea.Cmd {
			s.pattern = text
			return s.narrow()
		}})
}

func (s *Screen) copy() tea.Cmd {
	var items []app.Copyable
	if s.record != nil {
		items = app.CopyMessage(s.record, format.Options{})
	}
	if group, found := s.groups.Current(); found {
		items = append(items, app.CopyText("g", "group", group.Name))
	}
	return s.env.Copy(append(items, app.CopyCommand(app.GroupsCommand(s.env.Conn, s.request)))...)
}

// Keys implements app.Screen.
func (s *Screen) Keys() keys.Table {
	breadth := "all groups"
	if s.request.Topic == "" {
		breadth = "this topic"
	}
	return slices.Concat(keys.Table{
		keys.Bind("enter", "open record", "Open the record that the group has to read next", s.open).When(s.record != nil || s.fetch.Running()).InFooter(),
		keys.Bind("tab right l", "partitions", "Go to the group's partitions", keys.Run(func() { s.focus(true) })).When(!s.onPartitions && s.partitions.Len() > 0).InFooter(),
		keys.Bind("tab left h esc", "groups", "Go back to the groups", keys.Run(func() { s.focus(false) })).When(s.onPartitions).InFooter(),
		keys.Bind("a", breadth, "Show every group in the cluster, or only this topic's again", s.toggleTopics).InFooter(),
		keys.Bind("/", "filter", "Filter the groups by name", s.askPattern).InFooter(),
		keys.Bind("y", "copy", "Copy the record, the group's name, or this view as a command", s.copy).InFooter(),
		keys.Bind("r", "refresh", "Refresh now", func() tea.Cmd {
			s.wanted = widget.MessageID{}
			return s.refresh()
		}),
	}, s.groups.Keys().When(!s.onPartitions), s.partitions.Keys().When(s.onPartitions)).Then(s.showGroup)
}

// Typing implements app.Screen.
func (s *Screen) Typing() bool { return false }

// Update implements app.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	click, clicked := msg.(tea.MouseClickMsg)
	if !clicked {
		return nil
	}
	onGroup, sameGroup := s.groups.Click(click.X, click.Y)
	onPartition, samePartition := s.partitions.Click(click.X, click.Y)
	if sameGroup || samePartition {
		return s.open()
	}
	if onGroup || onPartition {
		s.focus(onPartition)
	}
	return s.showGroup()
}

// Close implements app.Screen.
func (s *Screen) Close() {
	s.survey.Close()
	s.fetch.Close()
}
