// Package profile is the screen that shows each type's fields, and how they have changed.
package profile

import (
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// typeRow is a type whose changed fields come first.
type typeRow struct {
	*kafkaops.TypeProfile
	fields             []*kafkaops.FieldProfile
	appeared, vanished int
}

// Screen is a list of types, and the chosen type's fields.
type Screen struct {
	env     *app.Env
	request kafkaops.TypesRequest
	task    *app.Task

	catalogue *kafkaops.Catalogue
	progress  kafkaops.Progress
	asOf      time.Time
	err       error

	types    *widget.Table[*typeRow, string]
	fields   *widget.Table[*kafkaops.FieldProfile, string]
	shown    *typeRow
	wanted   string // the type to go to once the scan finds it
	onFields bool
}

// New makes the screen.
func New(env *app.Env, opened app.OpenProfile) *Screen {
	s := &Screen{env: env, request: kafkaops.TypesRequest{Query: opened.Query}, task: env.NewTask(), wanted: opened.Type}
	s.types = widget.NewTable(env.Theme, func(row *typeRow) string { return row.Name }, s.typeColumns()...)
	s.fields = widget.NewTable(env.Theme, func(f *kafkaops.FieldProfile) string { return f.Path }, s.fieldColumns()...)
	s.types.Headless = true
	s.focus(false)
	return s
}

// Init reads every message in the range.
func (s *Screen) Init() tea.Cmd {
	request := s.request
	s.progress, s.asOf, s.err = kafkaops.Progress{}, time.Now(), nil
	return s.task.Start(func(ctx context.Context, post app.Post) app.Finish {
		request.Progress = app.Relay(post, func(p kafkaops.Progress) { s.progress = p })
		request.Watch = func(c *kafkaops.Catalogue) { post(s.snapshot(c)) }
		catalogue, err := s.env.Conn.Types(ctx, request)
		if catalogue == nil && errors.Is(err, context.Canceled) {
			catalogue = &kafkaops.Catalogue{Coverage: kafkaops.Coverage{Reason: "interrupted"}}
		}
		if catalogue != nil {
			post(s.snapshot(catalogue))
		}
		return keys.Run(func() {
			if catalogue == nil || !app.CutShort(err) {
				s.err = err
			}
		})
	})
}

// snapshot prepares a catalogue off the interface's goroutine, and returns the change that shows it.
func (s *Screen) snapshot(c *kafkaops.Catalogue) func() {
	rows := make([]*typeRow, len(c.Types))
	for i := range c.Types {
		rows[i] = newTypeRow(&c.Types[i])
	}
	return func() {
		s.catalogue, s.progress = c, c.Coverage.Progress
		if s.types.SetRows(rows); s.wanted != "" && s.types.Select(s.wanted) {
			s.wanted = ""
		}
		s.showType()
	}
}

func newTypeRow(profile *kafkaops.TypeProfile) *typeRow {
	row := &typeRow{TypeProfile: profile}
	var steady []*kafkaops.FieldProfile
	for i := range profile.Fields {
		field := &profile.Fields[i]
		switch {
		case field.Vanished:
			row.fields, row.vanished = append(row.fields, field), row.vanished+1
		case field.Appeared:
			row.fields, row.appeared = append(row.fields, field), row.appeared+1
		default:
			steady = append(steady, field)
		}
	}
	row.fields = append(row.fields, steady...)
	return row
}

func (s *Screen) showType() tea.Cmd {
	row, found := s.types.Current()
	if !found || s.shown == nil || row.Name != s.shown.Name || !s.onFields {
		s.fields.SetRows(nil)
	}
	if s.shown = row; found {
		s.fields.SetRows(row.fields)
	}
	return nil
}

func (s *Screen) focus(fields bool) {
	s.onFields, s.types.Idle, s.fields.Idle = fields, fields, !fields
}

// searchField finds the type's messages that have the field under the cursor, or that lack it.
func (s *Screen) searchField(negation string) func() tea.Cmd {
	return func() tea.Cmd {
		field, _ := s.fields.Current()
		return s.env.Go(app.OpenSearch{Topic: s.catalogue.Topic, Where: "type == " + filter.Quote(s.shown.Name) + " and " + negation + field.Path})
	}
}

func (s *Screen) copy() tea.Cmd {
	var items []app.Copyable
	if field, found := s.fields.Current(); found && s.onFields {
		items = append(items, app.CopyText("p", "path", field.Path))
	}
	command := app.TypesCommand(s.env.Conn, s.request, &s.catalogue.Coverage, format.Options{})
	return s.env.Copy(append(items, app.CopyText("t", "type", s.shown.Name), app.CopyCommand(command))...)
}

// Keys implements app.Screen.
func (s *Screen) Keys() keys.Table {
	typed, onField := s.shown != nil, s.onFields && s.fields.Len() > 0
	moved := func() tea.Cmd {
		s.wanted = ""
		return s.showType()
	}
	return slices.Concat(keys.Table{
		keys.Bind("esc", "stop", "Stop reading", keys.Run(s.task.Stop)).When(s.task.Running()).InFooter(),
		keys.Bind("enter right l tab", "fields", "Go to the type's fields", keys.Run(func() { s.focus(true) })).When(!s.onFields && s.fields.Len() > 0).InFooter(),
		keys.Bind("enter", "with it", "Search for this type's messages that have the field", s.searchField("")).When(onField).InFooter(),
		keys.Bind("n", "without it", "Search for this type's messages that lack the field", s.searchField("not ")).When(onField).InFooter(),
		keys.Bind("left h tab esc", "types", "Go back to the types", keys.Run(func() { s.focus(false) })).When(s.onFields).InFooter(),
		keys.Bind("o", "example", "Open the type's newest message", func() tea.Cmd {
			return s.env.Go(app.OpenMessage{Messages: []*decode.Message{s.shown.Example}})
		}).When(typed).InFooter(),
		keys.Bind("w", "wait", "Wait for the next message of this type", func() tea.Cmd { return s.env.Go(app.OpenWait{Type: s.shown.Name}) }).When(typed).InFooter(),
		keys.Bind("y", "copy", "Copy the path, the type's name, or this view as a command", s.copy).When(typed).InFooter(),
		keys.Bind("r", "reload", "Read again", s.Init),
	}, s.types.Keys().When(!s.onFields).Then(moved), s.fields.Keys().When(s.onFields))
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
		s.wanted = ""
		return s.showType()
	}
	hit, again := s.fields.Click(click.X, click.Y)
	if s.focus(s.onFields || hit); again {
		return s.searchField("")()
	}
	return nil
}

// Close implements app.Screen.
func (s *Screen) Close() { s.task.Close() }
