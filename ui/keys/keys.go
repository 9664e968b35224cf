// Package keys is the one record of what a key does. A screen returns its
// Table afresh whenever asked, and that same table feeds dispatch, the
// footer, the help and the manual:
//
//	keys.Bind("f", "follow", "Show messages as they arrive", s.follow).When(s.loaded).InFooter()
//
// List every binding always, and switch it off with When, so that the manual
// is whole. Of two bindings for one key, the first that is on wins.
package keys

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// Binding ties keys to an action.
type Binding struct {
	Keys   []string // as tea.KeyPressMsg.String spells them
	Short  string   // a word or two, for the footer
	About  string   // a sentence without its full stop, for the help and the manual
	Do     func() tea.Cmd
	Off    bool // it does not work just now
	Footer bool
	Common bool // the same on every screen, so documented once
}

// Bind makes a binding. Several keys are separated by spaces: "down j".
func Bind(keys, short, about string, do func() tea.Cmd) Binding {
	return Binding{Keys: strings.Fields(keys), Short: short, About: about, Do: do}
}

// Run adapts an action that needs no command.
func Run(action func()) func() tea.Cmd {
	return func() tea.Cmd {
		action()
		return nil
	}
}

// When switches the binding off unless the condition holds.
func (b Binding) When(condition bool) Binding {
	b.Off = b.Off || !condition
	return b
}

// InFooter shows the binding in the footer while it is on. The footer keeps
// the table's order, and leaves out what does not fit.
func (b Binding) InFooter() Binding {
	b.Footer = true
	return b
}

// Labels are the keys as people read them.
func (b Binding) Labels() []string {
	arrows := map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}
	labels := slices.Clone(b.Keys)
	for i, key := range labels {
		if arrow, found := arrows[key]; found {
			labels[i] = arrow
		}
	}
	return labels
}

// Table is a list of bindings. Join tables with slices.Concat.
type Table []Binding

// When switches every binding off unless the condition holds.
func (t Table) When(condition bool) Table {
	return t.each(func(b *Binding) { *b = b.When(condition) })
}

// Common marks every binding as one that the manual lists once for all screens.
func (t Table) Common() Table { return t.each(func(b *Binding) { b.Common = true }) }

// Then makes every binding call after once its own action is done.
func (t Table) Then(after func() tea.Cmd) Table {
	return t.each(func(b *Binding) {
		do := b.Do
		b.Do = func() tea.Cmd { return tea.Batch(do(), after()) }
	})
}

func (t Table) each(change func(*Binding)) Table {
	changed := slices.Clone(t)
	for i := range changed {
		change(&changed[i])
	}
	return changed
}

// Find returns the binding that a key triggers now.
func (t Table) Find(key string) (Binding, bool) {
	for _, binding := range t {
		if !binding.Off && slices.Contains(binding.Keys, key) {
			return binding, true
		}
	}
	return Binding{}, false
}

// Working returns the bindings that are on, each with only the keys that an
// earlier one has not taken.
func (t Table) Working() Table {
	var working Table
	taken := map[string]bool{}
	for _, binding := range t {
		if binding.Off {
			continue
		}
		binding.Keys = slices.DeleteFunc(slices.Clone(binding.Keys), func(key string) bool { return taken[key] })
		for _, key := range binding.Keys {
			taken[key] = true
		}
		if len(binding.Keys) > 0 {
			working = append(working, binding)
		}
	}
	return working
}

// Mover is something with a cursor that moves up and down.
type Mover interface {
	Move(rows int) // as far as it can
	PageSize() int
}

// Far is more rows than anything holds: a move by it reaches the end.
const Far = 1 << 30

// Movement is the keys that move every list and document.
func Movement(m Mover) Table {
	by := func(rows int) func() tea.Cmd { return Run(func() { m.Move(rows) }) }
	page := max(m.PageSize(), 2)
	return Table{
		Bind("up k", "up", "Move up", by(-1)),
		Bind("down j", "down", "Move down", by(1)),
		Bind("ctrl+u", "half page up", "Move up half a page", by(-page/2)),
		Bind("ctrl+d", "half page down", "Move down half a page", by(page/2)),
		Bind("pgup", "page up", "Move up a page", by(-page)),
		Bind("pgdown", "page down", "Move down a page", by(page)),
		Bind("g home", "top", "Go to the top", by(-Far)),
		Bind("G end", "bottom", "Go to the bottom", by(Far)),
	}.Common()
}

// MovementWhileTyping is Movement without the keys that a line of text needs.
func MovementWhileTyping(m Mover) Table {
	return Movement(m).each(func(b *Binding) {
		b.Keys = slices.DeleteFunc(b.Keys, func(key string) bool {
			return !slices.Contains([]string{"up", "down", "pgup", "pgdown"}, key)
		})
	})
}
