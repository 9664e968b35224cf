package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/group"
	"github.com/ktrawl/ktrawl/ui/format"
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

// CutShort reports whether an error leaves a result that is good as far as it goes.
func CutShort(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, kafkaops.ErrDeadline) || errors.Is(err, kafkaops.ErrIncomplete)
}

// Onward is the offsets from which a new request goes on where an earlier one
// stopped, given the next offset of each partition. It is nil if the earlier one
// never learnt where a partition starts.
func Onward(read kafkaops.Coverage, next func(kafkaops.PartitionCoverage) int64) (offsets []kafkaops.OffsetRange) {
	if slices.ContainsFunc(read.Partitions, func(p kafkaops.PartitionCoverage) bool { return p.Problem != "" && p.To == 0 }) {
		return nil
	}
	for _, p := range read.Partitions {
		offsets = append(offsets, kafkaops.OffsetRange{Partition: p.Partition, From: next(p), To: kafkaops.Unbounded})
	}
	return offsets
}

// Remarks are a coverage's notes, and how many messages could not be decoded.
func Remarks(coverage kafkaops.Coverage) string {
	remarks := slices.Clone(coverage.Notes)
	if coverage.Undecodable > 0 {
		remarks = append(remarks, Count(coverage.Undecodable, "undecodable message"))
	}
	return Join(remarks...)
}

// EmitKey is the demo's key for producing a message: of the wanted type, or else of any that was seen.
func (e *Env) EmitKey(topic string, wanted ...string) keys.Binding {
	types := slices.Concat(wanted, e.Fields.Of(topic).Types)
	return keys.Bind("!", "emit", "In the demo, emit a message of this type", func() tea.Cmd {
		return e.Emit(topic, types[0])
	}).When(e.IsDemo() && len(types) > 0).InFooter()
}

// Spanned is the offsets that messages span, for a command that is to return just them.
func Spanned(messages []*decode.Message) *kafkaops.Coverage {
	read := &kafkaops.Coverage{Progress: kafkaops.Progress{Matched: int64(len(messages))}}
	places := map[widget.MessageID]int{}
	for _, m := range messages {
		partition := widget.MessageID{Topic: m.Topic, Partition: m.Partition}
		if _, seen := places[partition]; !seen {
			places[partition] = len(read.Partitions)
			read.Partitions = append(read.Partitions, kafkaops.PartitionCoverage{Topic: m.Topic, Partition: m.Partition, From: m.Offset})
		}
		span := &read.Partitions[places[partition]]
		span.From, span.To = min(span.From, m.Offset), max(span.To, m.Offset+1)
	}
	slices.SortFunc(read.Partitions, func(a, b kafkaops.PartitionCoverage) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	return read
}

// Reach says how far back an answer can be trusted.
func Reach(coverage kafkaops.Coverage) string {
	switch {
	case coverage.Complete:
		return "complete"
	case coverage.CompleteSince.IsZero():
		return "incomplete"
	}
	return "complete only since " + format.Moment(coverage.CompleteSince, time.Now())
}
