package history

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// columnsDialog ticks a type's fields on and off. The table behind it changes at once.
type columnsDialog struct {
	s        *Screen
	typeName string
	table    *widget.Table[format.Column, string]
	samples  map[string]string
}

func (s *Screen) chooseColumns() tea.Cmd {
	d := &columnsDialog{s: s, typeName: s.shown.name, samples: map[string]string{}}
	theme := s.env.Theme
	d.table = widget.NewTable(theme, func(c format.Column) string { return c.Path },
		widget.Column[format.Column]{Min: 12, Max: 40, Cell: func(c format.Column) string { return " " + c.Title }},
		widget.Column[format.Column]{Min: 4, Grow: true, Cell: d.sample, Style: func(format.Column) themes.Style { return theme.Muted }})
	d.table.Headless = true
	s.types.Stick = widget.Loose
	offered := format.Columns(s.list.Rows())
	if whole := format.NewColumn("$"); !slices.ContainsFunc(offered, func(c format.Column) bool { return c.Path == whole.Path }) {
		offered = append(offered, whole)
	}
	d.table.SetRows(offered)
	d.markShown()
	return s.env.Show(d)
}

func (d *columnsDialog) sample(c format.Column) string {
	if _, known := d.samples[c.Path]; !known && d.s.list.Len() > 0 {
		d.samples[c.Path] = widget.FieldCell(c, d.s.list.Rows()[0])
	}
	return d.samples[c.Path]
}

func (d *columnsDialog) markShown() {
	d.table.ClearMarks()
	for _, field := range d.s.list.VisibleFields() {
		d.table.SetMark(field, true)
	}
}

func (d *columnsDialog) use(fields []format.Column) {
	d.s.fields[d.typeName] = fields
	d.s.list.SetFields(fields)
}

func (d *columnsDialog) toggle() {
	d.table.ToggleMark()
	d.use(append([]format.Column{}, d.table.Marked()...))
}

func (d *columnsDialog) Keys() keys.Table {
	return append(keys.Table{
		keys.Bind("space", "show or hide", "Show or hide the field", keys.Run(d.toggle)).InFooter(),
		keys.Bind("u", "none", "Hide every field", keys.Run(func() {
			d.table.ClearMarks()
			d.use([]format.Column{})
		})).InFooter(),
		keys.Bind("a", "automatic", "Let the messages decide", keys.Run(func() {
			d.use(nil)
			d.s.env.Dismiss()
		})).InFooter(),
		keys.Bind("enter esc c", "done", "Close the list", keys.Run(d.s.env.Dismiss)).InFooter(),
	}, d.table.Keys()...)
}

func (d *columnsDialog) Typing() bool   { return false }
func (d *columnsDialog) Previews() bool { return true }

func (d *columnsDialog) Update(msg tea.Msg) tea.Cmd {
	if click, clicked := msg.(tea.MouseClickMsg); clicked {
		if hit, _ := d.table.Click(click.X, click.Y); hit {
			d.toggle()
		}
	}
	return nil
}

func (d *columnsDialog) Size(room widget.Rect) (int, int) {
	return 48, min(d.table.Len()+2, room.H-2)
}

func (d *columnsDialog) View(area widget.Rect) []string {
	panel := widget.Panel{Title: "Columns", Detail: d.typeName, Corner: "◆ shown", Focused: true}
	return panel.Draw(d.s.env.Theme, area, d.table.View(area.Inner()))
}
