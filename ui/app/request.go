package app

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/group"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// FormKeys are the keys of a form that is part of a screen: those for filling
// it in while it has the focus, and otherwise the one that gives it the focus.
func FormKeys(form *widget.Form, verb string, submit func() tea.Cmd) keys.Table {
	return append(form.Keys(verb, func() tea.Cmd {
		form.Focused = false
		return submit()
	}), keys.Table{
		keys.Bind("esc", "leave form", "Leave the form", keys.Run(func() { form.Focused = false })).When(form.Focused).InFooter(),
	}.Common()...)
}

const moveGroup, peekAtGroup = "move", "peek"

// GroupFields are the two rows of a form that choose a consumer group.
type GroupFields struct{ Name, Mode *widget.Field }

// GroupFields makes the rows. On a read-only profile a group can only be peeked at.
func (e *Env) GroupFields(hint string) GroupFields {
	fields := GroupFields{
		Name: &widget.Field{Label: "Group", Hint: hint, Input: widget.Input{Placeholder: "none"}},
		Mode: &widget.Field{Label: "Group use", Hint: "peek reads from the group's offsets, and never moves them", Options: []string{moveGroup, peekAtGroup}},
	}
	if e.Conn != nil && e.Conn.ReadOnly() {
		fields.Mode.Hint, fields.Mode.Options = "the profile is read-only, so a group is never moved", []string{peekAtGroup}
	}
	return fields
}

// Options is what the rows say.
func (f GroupFields) Options() kafkaops.GroupOptions {
	name := f.Name.Value()
	return kafkaops.GroupOptions{Name: name, NoCommit: name != "" && f.Mode.Value() == peekAtGroup}
}

// Moves reports whether a request with these options may commit.
func Moves(options kafkaops.GroupOptions) bool { return options.Name != "" && !options.NoCommit }

// InFormWords rewords an error that names a flag for which GroupFields have a row.
func InFormWords(err error) error {
	if foreign, is := errors.AsType[*group.ForeignError](err); is {
		return errors.New("group " + foreign.Group + " belongs to another application, so it was left alone: " +
			"use a group of your own, or set Group use to peek to read from its offsets")
	}
	return err
}

// EmitKey is the demo's key for producing a message: of the wanted type, or else of any that was seen.
func (e *Env) EmitKey(topic string, wanted ...string) keys.Binding {
	types := slices.Concat(wanted, e.Fields.Of(topic).Types)
	return keys.Bind("!", "emit", "In the demo, emit a message of this type", func() tea.Cmd {
		return e.Emit(topic, types[0])
	}).When(e.IsDemo() && len(types) > 0).InFooter()
}
