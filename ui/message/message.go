// Package message is the viewer: one message in full, and how it differs from another.
package message

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// indexedAtOnce is the size up to which indexing is quicker than a frame.
const indexedAtOnce = 32 << 10

// Screen shows one side of a message at a time: its value, key, bytes and so on.
type Screen struct {
	env                *app.Env
	opened             app.OpenMessage
	index, find, fetch *app.Task

	message *decode.Message
	list    *widget.Table[*decode.Message, widget.MessageID] // its neighbours where it was opened
	strayed bool                                             // the message came from the log, not from that list
	base    *decode.Message                                  // what Diff compares with

	side      side
	pane      pane // nil while it is being indexed
	width     int  // that the pane was made for
	search    search
	sideEdges []int
	sideRow   int
}

// New makes the viewer.
func New(env *app.Env, opened app.OpenMessage) *Screen {
	s := &Screen{env: env, opened: opened, list: newNeighbours(env.Theme, opened), index: env.NewTask(), find: env.NewTask(), fetch: env.NewTask(), message: &decode.Message{}}
	if opened.Index < len(opened.Messages) {
		s.message = opened.Messages[opened.Index]
	}
	for _, marked := range opened.Marked {
		if s.base == nil || !s.comparable() {
			s.base = marked
		}
	}
	if opened.Diff {
		s.side = diffSide
	}
	return s
}

// Init indexes the message.
func (s *Screen) Init() tea.Cmd { return s.show(s.side) }

func (s *Screen) comparable() bool {
	return s.base != nil && widget.IDOf(s.base) != widget.IDOf(s.message)
}

// show turns to a side of the message. Stepping through messages keeps the
// cursor on the same line, so that one field can be watched.
func (s *Screen) show(to side) tea.Cmd {
	if !slices.Contains(s.sides(), to) {
		to = valueSide
	}
	line := 0
	if doc, isDocument := s.pane.(*document); isDocument && to == s.side {
		line = doc.cursor
	}
	_, area := s.layout(s.env.Area())
	s.side, s.pane, s.width = to, nil, area.Inner().W
	s.find.Close()
	s.index.Close()
	theme, m, base, width := s.env.Theme, s.message, s.base, s.width
	adopt := func(p pane) tea.Cmd {
		s.pane = p
		if doc, isDocument := p.(*document); isDocument {
			doc.reveal(min(line, len(doc.Lines)-1))
		}
		return s.findAll(false)
	}
	if small(m) && (to != diffSide || small(base)) {
		return adopt(to.pane(theme, m, base, width))
	}
	return s.index.Start(func(context.Context, app.Post) app.Finish {
		p := to.pane(theme, m, base, width)
		return func() tea.Cmd { return adopt(p) }
	})
}

func small(m *decode.Message) bool { return m.Footprint() <= indexedAtOnce }

func (s *Screen) turn(step int) func() tea.Cmd {
	return func() tea.Cmd {
		sides := s.sides()
		return s.show(sides[(slices.Index(sides, s.side)+step+len(sides))%len(sides)])
	}
}

// toggle turns to a side, or from it back to the value.
func (s *Screen) toggle(to side) func() tea.Cmd {
	return func() tea.Cmd {
		if s.side == to {
			return s.show(valueSide)
		}
		return s.show(to)
	}
}

func (s *Screen) step(by int) func() tea.Cmd {
	return func() tea.Cmd {
		s.fetch.Close()
		s.list.Move(by)
		s.message, s.strayed = s.list.Rows()[s.list.Cursor()], false
		if s.opened.Moved != nil {
			s.opened.Moved(s.message)
		}
		return s.show(s.side)
	}
}

// stepInLog fetches the record before or after this one in its partition, whatever its type.
func (s *Screen) stepInLog(by int64) func() tea.Cmd {
	return func() tea.Cmd {
		m, options := s.message, s.env.Query(s.message.Topic).Decode
		end := map[bool]string{true: "This is the first message in its partition", false: "This is the last message in its partition"}[by < 0]
		if m.Offset+by < 0 {
			s.env.Toast(app.Partial, end)
			return nil
		}
		return s.fetch.Start(func(ctx context.Context, _ app.Post) app.Finish {
			next, err := s.env.Conn.NextMessage(ctx, m.Topic, m.Partition, m.Offset+by, by < 0, options)
			return func() tea.Cmd {
				switch {
				case err != nil:
					s.env.Toast(app.Failed, err.Error())
				case next == nil:
					s.env.Toast(app.Partial, end)
				default:
					s.message, s.strayed = next, true
					return s.show(s.side)
				}
				return nil
			}
		})
	}
}

// Typing implements app.Screen.
func (s *Screen) Typing() bool { return false }

// Update implements app.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if _, area := s.layout(s.env.Area()); area.Inner().W != s.width {
			return s.show(s.side)
		}
	case tea.MouseClickMsg:
		if at, _ := slices.BinarySearch(s.sideEdges, msg.X+1); msg.Y == s.sideRow && at > 0 && at < len(s.sideEdges) {
			return s.show(s.sides()[at-1])
		}
		if hit, _ := s.list.Click(msg.X, msg.Y); hit {
			return s.step(0)()
		}
		if doc, isDocument := s.pane.(*document); isDocument {
			doc.click(msg.X, msg.Y)
		}
	}
	return nil
}

// Close implements app.Screen.
func (s *Screen) Close() {
	s.index.Close()
	s.find.Close()
	s.fetch.Close()
}
