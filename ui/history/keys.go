package history

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Keys implements app.Screen.
func (s *Screen) Keys() keys.Table {
	typed, listed := s.shown != nil, s.list.Len() > 0
	following, busy := "follow", s.scan.Running() || s.tail.Running()
	if s.follow {
		following = "unfollow"
	}
	listKeys := s.env.ListKeys(s.list, s.command).When(s.onMessages)
	return slices.Concat(keys.Table{
		keys.Bind("m", "read more", "Read further back after a pause", keys.Run(s.readOn)).When(s.paused).InFooter(),
		keys.Bind("enter right l tab", "messages", "Go to the type's messages", keys.Run(func() { s.focus(true) })).When(!s.onMessages && listed).InFooter(),
	}, listKeys[:1], keys.Table{
		keys.Bind("esc", "stop", "Stop reading", keys.Run(s.stop)).When(s.scan.Running() && (!s.paused || !s.onMessages)).InFooter(),
		keys.Bind("left h tab esc", "types", "Go back to the types", keys.Run(func() { s.focus(false) })).When(s.onMessages).InFooter(),
		keys.Bind("esc", "stop", "Stop following", keys.Run(s.stop)).When(busy),
		keys.Bind("/", "filter", "Filter by text or by an expression", s.editFilter).InFooter(),
		keys.Bind("x", "clear filter", "Clear the filter, the types and the time range", s.clearNarrowing).When(s.settings.narrowing() != "").InFooter(),
		keys.Bind("f", following, "Follow new messages, with no gap, or stop following", s.toggleFollow).When(s.request.Until.IsZero()).InFooter(),
		keys.Bind("w", "wait", "Wait for the next message of this type", func() tea.Cmd { return s.env.Go(app.OpenWait{Type: s.typeName()}) }).When(typed).InFooter(),
		keys.Bind("p", "profile", "Show this type's fields, and how they have changed", s.openProfile).When(typed).InFooter(),
		keys.Bind("!", "emit", "In the demo, emit a message of this type", s.emit).When(typed && s.env.IsDemo()).InFooter(),
		keys.Bind("y", "copy", "Copy the type's name, or this view as a command", s.copyTypes).When(!s.onMessages && s.coverage != nil).InFooter(),
		keys.Bind("g home", "newest", "Go to the newest message, and stay with it as more arrive", keys.Run(func() {
			s.list.Move(-keys.Far)
			s.list.Stick = widget.Top
		})).When(s.onMessages),
	}, listKeys[1:], keys.Table{
		keys.Bind("s", "settings", "Set the types, count, time range, encoding and timeout", s.editSettings).InFooter(),
		keys.Bind("c", "columns", "Choose this type's columns", s.chooseColumns).When(listed && s.list.Format.Decoded()).InFooter(),
		keys.Bind("+", "more rows", "Keep ten times as many messages of each type", s.scalePerType(10, 1)).When(s.settings.perType < maxPerType).InFooter(),
		keys.Bind("-", "fewer rows", "Keep a tenth as many", s.scalePerType(1, 10)).When(s.settings.perType > 1),
		keys.Bind("e", "export", "Export the marked messages, or those of every type", func() tea.Cmd {
			if marked := s.list.Marked(); len(marked) > 0 {
				return s.env.Export(marked, s.list.Format)
			}
			return s.env.Export(s.census.all(), s.list.Format)
		}).When(!s.onMessages && s.census.kept > 0).InFooter(),
		keys.Bind("r", "reload", "Read again from the end of the topic", s.read).InFooter(),
	}, s.types.Keys().When(!s.onMessages)).Then(s.showType)
}

func (s *Screen) typeName() string {
	if s.shown == nil {
		return s.wanted
	}
	return s.shown.name
}

func (s *Screen) openProfile() tea.Cmd {
	query := s.request.Query
	query.Filter.Types = nil
	return s.env.Go(app.OpenProfile{Query: query, Type: s.shown.name})
}

func (s *Screen) copyTypes() tea.Cmd {
	items := []app.Copyable{app.CopyCommand(s.command())}
	if s.shown != nil {
		items = append(items, app.CopyText("t", "type", s.shown.name))
	}
	return s.env.Copy(items...)
}

// command gives what has the focus: every type, or one with as many rows as it has now.
func (s *Screen) command() string {
	request := s.request
	if s.onMessages {
		request.Filter.Types, request.Max = []string{s.shown.name}, min(s.list.Len(), maxPerType)
	}
	return app.HistoryCommand(s.env.Conn, request, s.coverage, s.list.Format)
}
