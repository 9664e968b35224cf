package message

import (
	"bytes"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"
	"github.com/tidwall/gjson"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget/outline"
)

// longestCondition is the longest value that is worth filtering on.
const longestCondition = 1 << 10

// Keys implements app.Screen.
func (s *Screen) Keys() keys.Table {
	doc, isDocument := s.pane.(*document)
	has := func(d side) bool { return slices.Contains(s.sides(), d) }
	matched := isDocument && len(s.search.lines) > 0
	folds := keys.Table{
		keys.Bind("space enter", "fold", "Fold or unfold", keys.Run(doc.toggleFold)).InFooter(),
		keys.Bind("left h", "fold", "Fold this value, or the one around it", keys.Run(doc.fold)),
		keys.Bind("right l", "unfold", "Unfold this value", keys.Run(doc.unfold)),
		keys.Bind("-", "fold all", "Fold everything", keys.Run(doc.foldAll)),
		keys.Bind("+", "unfold all", "Unfold everything", keys.Run(doc.unfoldAll)),
	}
	var movement keys.Table
	if s.pane != nil {
		movement = keys.Movement(s.pane)
	}
	return slices.Concat(keys.Table{
		keys.Bind("esc", "stop", "Stop fetching", keys.Run(s.fetch.Close)).When(s.fetch.Running()).InFooter(),
		keys.Bind("n", "next match", "Go to the next match", keys.Run(func() { s.search.goFrom(doc, doc.cursor+1, 0) })).When(matched).InFooter(),
		keys.Bind("N", "previous match", "Go to the previous match", keys.Run(func() { s.search.goFrom(doc, doc.cursor, -1) })).When(matched),
		keys.Bind("esc", "clear", "Stop showing the matches", s.clearSearch).When(s.search.text != "").InFooter(),
		keys.Bind("tab", "view", "Go to the next view: value, key, headers, schema, raw, hex", s.turn(1)).InFooter(),
		keys.Bind("shift+tab", "previous view", "Go to the previous view", s.turn(-1)),
		keys.Bind("]", "next", "Step to the next message in the list", s.step(1)).When(s.list.Cursor()+1 < s.list.Len()).InFooter(),
		keys.Bind("[", "previous", "Step to the previous message in the list", s.step(-1)).When(s.list.Cursor() > 0).InFooter(),
		keys.Bind("d", "diff", "Compare with the marked message", s.toggle(diffSide)).When(has(diffSide)).InFooter(),
		keys.Bind("/", "find", "Find text in this view", s.askSearch).When(isDocument).InFooter(),
		keys.Bind("f", "filter", "Search the topic for the field under the cursor", func() tea.Cmd {
			return s.env.Go(app.OpenSearch{Topic: s.message.Topic, Where: s.condition()})
		}).When(s.condition() != "").InFooter(),
		keys.Bind("y", "copy", "Copy the field, its path, the value, the key or a command", s.copy).InFooter(),
	}, folds.When(isDocument && doc.isJSON()), keys.Table{
		keys.Bind("m", "mark", "Mark this message, to compare others with", keys.Run(s.mark)).InFooter(),
		keys.Bind(">", "next in log", "Step to the next record in the partition, of any type", s.stepInLog(1)).InFooter(),
		keys.Bind("<", "previous in log", "Step to the previous record in the partition", s.stepInLog(-1)),
		keys.Bind("s", "schema", "Show the schema", s.toggle(schemaSide)).When(has(schemaSide)),
		keys.Bind("r", "raw", "Show the value as it is stored", s.toggle(rawSide)).When(has(rawSide)),
		keys.Bind("x", "hex", "Show the stored bytes in hex", s.toggle(hexSide)).When(has(hexSide)),
		keys.Bind("e", "export", "Export this message", func() tea.Cmd {
			return s.env.Export([]*decode.Message{s.message}, format.Options{})
		}).InFooter(),
	}, s.env.ResendKeys([]*decode.Message{s.message}, s.message), movement)
}

func (s *Screen) mark() {
	if s.side != diffSide {
		s.base = s.message
		s.env.Toast(app.Done, "Marked "+format.Place(s.message)+". Step to another message, and press d to compare.")
	}
}

// field returns the JSON document on view, if its paths are the value's.
func (s *Screen) field() (*document, bool) {
	doc, isDocument := s.pane.(*document)
	return doc, isDocument && s.side == valueSide && doc.isJSON()
}

// condition is an expression for messages that have what is under the cursor, or "".
func (s *Screen) condition() string {
	doc, isDocument := s.pane.(*document)
	if !isDocument {
		return ""
	}
	value, line := doc.Value(doc.cursor), doc.Lines[doc.Owner(doc.cursor)]
	switch {
	case s.side == keySide && !doc.isJSON() && len(doc.Data) <= longestCondition:
		return "key == " + filter.Quote(string(doc.Data))
	case len(value) > longestCondition || !doc.isJSON() || line.Parent < 0 && line.Kind == outline.Open:
		return ""
	case s.side == valueSide && s.message.Redacted && string(value) == decode.Mask: // filters see the real value
		return doc.Path(doc.cursor)
	case s.side == valueSide:
		return filter.FieldEquals(doc.Path(doc.cursor), value)
	case s.side == headersSide && !bytes.HasPrefix(value, []byte(`"0x`)):
		return filter.FieldEquals(filter.Header(gjson.ParseBytes(doc.Data[line.Start:line.From-1]).Str), value)
	}
	return ""
}

func (s *Screen) copy() tea.Cmd {
	var items []app.Copyable
	if doc, onField := s.field(); onField {
		value := doc.Value(doc.cursor)
		items = append(items, app.Copyable{Key: "f", Label: "field", Sample: format.Clip(value, 60), Text: func() string {
			if value[0] == '"' {
				return gjson.ParseBytes(value).Str
			}
			return string(value)
		}}, app.CopyText("p", "path", doc.Path(doc.cursor)))
	}
	if schema := schemaOf(s.message); schema != nil {
		items = append(items, app.Copyable{Key: "s", Label: "schema", Sample: schema.Name + " #" + strconv.Itoa(schema.ID), Text: func() string { return schema.Text }})
	}
	command := app.MessageCommand(s.env.Conn, s.message, s.env.Query(s.message.Topic), format.Options{})
	return s.env.Copy(slices.Concat(items, app.CopyMessage(s.message, format.Options{}), []app.Copyable{app.CopyCommand(command)})...)
}
