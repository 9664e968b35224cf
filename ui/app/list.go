package app

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// ListKeys are the keys of every message list: move, mark, open, compare,
// copy, export and resend. command gives the view as a command line.
func (e *Env) ListKeys(list *widget.MessageList, command func() string) keys.Table {
	current, found := list.Current()
	marked := list.Marked()
	open := keys.Table{
		keys.Bind("enter", "open", "Open the message", func() tea.Cmd { return e.Open(list) }).InFooter(),
		keys.Bind("d", "diff", "Compare the two marked messages, or this one with the marked one", func() tea.Cmd {
			if len(marked) > 1 {
				return e.Go(OpenMessage{Messages: marked, Index: len(marked) - 1, Marked: marked, Diff: true})
			}
			return e.Go(OpenMessage{Messages: list.Rows(), Index: list.Cursor(), Marked: marked, Diff: true})
		}).When(len(marked) > 0).InFooter(),
		keys.Bind("y", "copy", "Copy the value, the key, or this view as a command", func() tea.Cmd {
			return e.Copy(append(CopyMessage(current, list.Format), CopyCommand(command()))...)
		}).InFooter(),
		keys.Bind("e", "export", "Export the marked messages, or all of them", func() tea.Cmd {
			if len(marked) > 0 {
				return e.Export(marked, list.Format)
			}
			return e.Export(list.Rows(), list.Format)
		}).InFooter(),
	}
	return slices.Concat(open.Common().When(found), e.ResendKeys(list.Chosen(), current), list.Keys())
}

// ResendKeys are the keys that send the chosen messages again, or the current one after editing.
func (e *Env) ResendKeys(chosen []*decode.Message, current *decode.Message) keys.Table {
	return keys.Table{
		keys.Bind("R", "resend", "Resend the marked messages, or this one, to a topic", func() tea.Cmd {
			return e.Go(Resend{Messages: chosen})
		}),
		keys.Bind("E", "edit", "Edit this message in $EDITOR and send it", func() tea.Cmd {
			return e.Go(Resend{Messages: []*decode.Message{current}, Edit: true})
		}),
	}.Common().When(current != nil)
}

// Open opens the viewer on a list's current message. The list's cursor follows the viewer.
func (e *Env) Open(list *widget.MessageList) tea.Cmd {
	return e.Go(OpenMessage{Messages: list.Rows(), Index: list.Cursor(), Marked: list.Marked(), Moved: func(m *decode.Message) {
		list.Stick = widget.Loose
		list.Select(widget.IDOf(m))
	}})
}

// ClickList passes a click to a list: the first selects a row, the second opens it.
func (e *Env) ClickList(list *widget.MessageList, click tea.MouseClickMsg) tea.Cmd {
	if _, again := list.Click(click.X, click.Y); again {
		return e.Open(list)
	}
	return nil
}

// Deliver makes an operation's Output.Deliver out of a function that changes a screen.
func Deliver(ctx context.Context, post Post, apply func([]*decode.Message)) func(kafkaops.Delivery) error {
	return func(d kafkaops.Delivery) error {
		postMessages(ctx, post, d.Messages, apply)
		return nil
	}
}

// postMessages hands streamed messages to apply on the interface's goroutine,
// a frame's worth at a time. It waits after a heavy part, so that a flood
// slows the reader down instead of piling up in memory.
func postMessages(ctx context.Context, post Post, messages []*decode.Message, apply func([]*decode.Message)) {
	const partRows, heavyBytes = 4000, 256 << 10
	for part := range slices.Chunk(messages, partRows) {
		applied := make(chan struct{})
		post(func() {
			apply(part)
			close(applied)
		})
		var weight int64
		for _, m := range part {
			weight += m.Footprint()
		}
		if weight >= heavyBytes {
			select {
			case <-applied:
			case <-ctx.Done():
			}
		}
	}
}

// Emit makes the demo produce a message of a type. Env.Conn.Demo must not be nil.
func (e *Env) Emit(topic, messageType string) tea.Cmd {
	return e.Background(func(ctx context.Context) Finish {
		err := e.Conn.Demo.Emit(ctx, topic, messageType)
		return keys.Run(func() {
			if err != nil {
				e.Toast(Failed, err.Error())
				return
			}
			e.Toast(Done, "Emitted one "+messageType)
		})
	})
}

// IsDemo reports whether the connection is to the private demo, where Emit works.
func (e *Env) IsDemo() bool { return e.Conn != nil && e.Conn.Demo != nil }
