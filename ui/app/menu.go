package app

import (
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Choice is a row of a Menu.
type Choice struct {
	Key           string // picks it at once, in a menu that has no Filter
	Label, Detail string // plain
	Pick          func() tea.Cmd
}

// Menu is a list to pick from.
type Menu struct {
	Title   string
	Choices []Choice
	Filter  bool         // typing narrows the list
	Start   int          // the choice that the cursor starts on
	Moved   func(at int) // optional: hears where the cursor is
	Cancel  func()       // optional
}

type menuDialog struct {
	Menu
	env   *Env
	input widget.Input
	table *widget.Table[int, int] // of indexes into Choices
}

// Choose shows a menu.
func (e *Env) Choose(menu Menu) tea.Cmd {
	d := &menuDialog{Menu: menu, env: e, input: widget.Input{Placeholder: "type to narrow the list"}}
	columns := []widget.Column[int]{
		{Cell: func(i int) string { return menu.Choices[i].Key }, Style: func(int) themes.Style { return e.Theme.Title }},
		{Cell: func(i int) string { return menu.Choices[i].Label }, Min: 24},
		{Cell: func(i int) string { return menu.Choices[i].Detail }, Style: func(int) themes.Style { return e.Theme.Muted }, Min: 1, Grow: true},
	}
	if !slices.ContainsFunc(menu.Choices, func(c Choice) bool { return c.Key != "" }) {
		columns = columns[1:]
	}
	d.table = widget.NewTable(e.Theme, func(i int) int { return i }, columns...)
	d.table.Headless = true
	d.narrow()
	d.table.Select(menu.Start)
	return e.Show(d)
}

// Narrow returns the indexes of the names that match a fuzzy pattern, the best first.
func Narrow(pattern string, count int, name func(int) string) []int {
	indexes := make([]int, 0, count)
	if pattern == "" {
		for i := range count {
			indexes = append(indexes, i)
		}
		return indexes
	}
	matches := fuzzy.FindFromNoSort(pattern, names{count, name})
	// The library can score orders.dlq above orders for "ord", so prefixes go first, the shortest first.
	for i, match := range matches {
		if len(match.Str) >= len(pattern) && strings.EqualFold(match.Str[:len(pattern)], pattern) {
			matches[i].Score = math.MaxInt32/2 - len(match.Str)
		}
	}
	slices.SortFunc(matches, func(a, b fuzzy.Match) int {
		if a.Score != b.Score {
			return b.Score - a.Score
		}
		return a.Index - b.Index
	})
	for _, match := range matches {
		indexes = append(indexes, match.Index)
	}
	return indexes
}

type names struct {
	count int
	name  func(int) string
}

func (n names) Len() int            { return n.count }
func (n names) String(i int) string { return n.name(i) }

func (d *menuDialog) narrow() {
	d.table.SetRows(Narrow(d.input.Value(), len(d.Choices), func(i int) string { return d.Choices[i].Label }))
	d.table.Move(-keys.Far)
}

func (d *menuDialog) pick(at int) tea.Cmd {
	d.env.Dismiss()
	return d.Choices[at].Pick()
}

// Move and PageSize make the menu a keys.Mover.
func (d *menuDialog) Move(rows int) {
	d.table.Move(rows)
	if at, found := d.table.Current(); found && d.Moved != nil {
		d.Moved(at)
	}
}

func (d *menuDialog) PageSize() int { return d.table.PageSize() }

func (d *menuDialog) Keys() keys.Table {
	current, found := d.table.Current()
	table := keys.Table{
		keys.Bind("enter", "choose", "Choose this one", func() tea.Cmd { return d.pick(current) }).When(found).InFooter(),
		keys.Bind("esc", "cancel", "Close the menu", keys.Run(func() {
			d.env.Dismiss()
			d.Cancel()
		})).When(d.Cancel != nil).InFooter(),
	}
	if d.Filter {
		return append(table, keys.MovementWhileTyping(d)...)
	}
	for at, choice := range d.Choices {
		table = append(table, keys.Bind(choice.Key, choice.Label, choice.Label, func() tea.Cmd { return d.pick(at) }))
	}
	return append(table, keys.Movement(d)...)
}

func (d *menuDialog) Typing() bool { return d.Filter }

func (d *menuDialog) Update(msg tea.Msg) tea.Cmd {
	if click, clicked := msg.(tea.MouseClickMsg); clicked {
		if hit, _ := d.table.Click(click.X, click.Y); hit {
			return d.pick(d.table.Rows()[d.table.Cursor()])
		}
	} else if d.input.Update(msg) {
		d.narrow()
	}
	return nil
}

func (d *menuDialog) Size(widget.Rect) (int, int) {
	if d.Moved != nil { // narrow, to show what it changes
		return 52, min(len(d.Choices), 14) + 2
	}
	if d.Filter {
		return 64, min(len(d.Choices), 12) + 4
	}
	return 64, min(len(d.Choices), 14) + 2
}

func (d *menuDialog) View(area widget.Rect) []string {
	theme, list := d.env.Theme, area.Inner()
	var lines []string
	if d.Filter {
		lines = []string{theme.Title.Paint(" › ") + d.input.View(theme, list.W-4, true), ""}
		_, list = list.CutTop(len(lines))
	}
	if d.table.Len() == 0 {
		lines = append(lines, widget.Empty(theme, list, "Nothing matches")...)
	}
	return widget.Panel{Title: d.Title, Focused: true}.Draw(theme, area, append(lines, d.table.View(list)...))
}

func (d *menuDialog) Previews() bool { return d.Moved != nil }
