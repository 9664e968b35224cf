package widget

import (
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
)

// The usual limits of a MessageList.
const (
	DefaultMaxRows  = 100_000
	DefaultMaxBytes = 128 << 20
)

// MessageID is a message's identity.
type MessageID struct {
	Topic     string
	Partition int32
	Offset    int64
}

// IDOf returns a message's identity.
func IDOf(m *decode.Message) MessageID { return MessageID{m.Topic, m.Partition, m.Offset} }

// MessageList is a table of messages over a preview of the current one.
// Its columns come from the messages' own fields while they are of one type.
// Past its limits it drops the oldest rows, and counts them.
// app.Env.ListKeys gives it the keys to open, copy, export and resend.
type MessageList struct {
	*Table[*decode.Message, MessageID]
	NewestFirst bool // the oldest rows are at the bottom
	ShowTopic   bool
	Format      format.Options // an encoding replaces the field columns with the encoded value
	MaxRows     int
	MaxBytes    int64
	Dropped     int64

	bytes   int64
	fields  []format.Column // chosen by the user, or nil
	layout  layout
	cells   cellCache
	flipped bool // the user has reversed whether there is a preview
}

// NewMessageList makes an empty list with the usual limits.
func NewMessageList(theme *themes.Theme) *MessageList {
	return &MessageList{Table: NewTable[*decode.Message](theme, IDOf), MaxRows: DefaultMaxRows, MaxBytes: DefaultMaxBytes}
}

// Reset empties the list for a new run.
func (l *MessageList) Reset() {
	l.Show(nil)
	l.ClearMarks()
	l.Dropped = 0
}

// Place returns what puts the cursor and the marks back, after a new run that finds the same rows and more.
func (l *MessageList) Place() (restore func()) {
	current, found := l.Current()
	marked := slices.Clone(l.Marked())
	return func() {
		for _, m := range marked {
			l.SetMark(m, true)
		}
		if found {
			l.Seek(IDOf(current))
		}
	}
}

// Show replaces the rows with a slice that the caller bounds, and chooses
// columns anew. SetRows does the same but keeps the columns.
func (l *MessageList) Show(messages []*decode.Message) {
	l.bytes, l.layout, l.cells, l.sought = 0, layout{}, cellCache{}, nil
	l.SetRows(messages)
}

// Append adds rows at the bottom.
func (l *MessageList) Append(messages ...*decode.Message) {
	l.keep(append(l.Rows(), messages...), messages)
}

// Prepend adds rows at the top, so that the last one given comes first.
func (l *MessageList) Prepend(messages ...*decode.Message) {
	rows := slices.Concat(messages, l.Rows())
	slices.Reverse(rows[:len(messages)])
	l.keep(rows, messages)
}

func (l *MessageList) keep(rows, added []*decode.Message) {
	for _, m := range added {
		l.bytes += m.Footprint()
	}
	all := len(rows)
	for len(rows) > 1 && (len(rows) > l.MaxRows || l.bytes > l.MaxBytes) {
		if last := len(rows) - 1; l.NewestFirst {
			l.bytes, rows = l.bytes-rows[last].Footprint(), rows[:last]
		} else {
			l.bytes, rows = l.bytes-rows[0].Footprint(), rows[1:]
		}
	}
	if len(rows) < all {
		l.Dropped += int64(all - len(rows))
		rows = slices.Clone(rows) // or the array would keep the dropped ones alive
	}
	l.SetRows(rows)
}

// Chosen returns the marked messages, or else the current one.
func (l *MessageList) Chosen() []*decode.Message {
	if m, found := l.Current(); found && len(l.Marked()) == 0 {
		return []*decode.Message{m}
	}
	return l.Marked()
}

// Keys are the keys that move, mark and hide the preview.
func (l *MessageList) Keys() keys.Table {
	return append(l.Table.Keys(), keys.Table{
		keys.Bind("space", "mark", "Mark the message, to compare, export or resend it", keys.Run(func() {
			l.ToggleMark()
			l.Move(1)
		})).When(l.Len() > 0),
		keys.Bind("u", "unmark", "Unmark every message", keys.Run(l.ClearMarks)).When(len(l.Marked()) > 0),
		keys.Bind("v", "preview", "Hide or show the preview", keys.Run(func() { l.flipped = !l.flipped })).When(l.Len() > 0),
	}.Common()...)
}
