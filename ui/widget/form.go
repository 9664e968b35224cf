package widget

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
)

// Field is a row of a Form: text, or one of a few Options. Keep the pointer,
// and read Value when the form is submitted.
type Field struct {
	Input
	Label   string
	Hint    string   // shown beneath the form while the field has the focus
	Options []string // makes it a choice; the first is the default
}

// With sets the field's value, for use where the field is declared.
func (f *Field) With(value string) *Field {
	f.SetValue(value)
	return f
}

func (f *Field) cycle(step int) {
	at := slices.Index(f.Options, f.Value()) + step + len(f.Options)
	f.SetValue(f.Options[at%len(f.Options)])
}

// Form is a column of fields that are checked while they are typed in.
//
// While it is Focused, the screen reports Typing, passes it the keys that no
// binding took, and binds esc to unfocus it. A tab should open unfocused, so
// that the digits go on switching tabs.
type Form struct {
	Focused bool

	theme  *themes.Theme
	fields []*Field
	at     int
	top    int
	area   Rect
}

// NewForm makes a form that is not yet focused.
func NewForm(theme *themes.Theme, fields ...*Field) *Form {
	for _, field := range fields {
		if len(field.Options) > 0 && field.Value() == "" {
			field.SetValue(field.Options[0])
		}
	}
	return &Form{theme: theme, fields: fields}
}

// Focus gives a field the keyboard.
func (f *Form) Focus(field *Field) { f.Focused, f.at = true, max(slices.Index(f.fields, field), 0) }

// Height is the number of lines that show every field, and the line of help.
func (f *Form) Height() int { return len(f.fields) + 2 }

// Valid checks every field. If one is wrong, it takes the focus.
func (f *Form) Valid() bool {
	for _, field := range f.fields {
		if field.Validate() != nil {
			field.suggestions = nil // they would hide the mistake
			f.Focus(field)
			return false
		}
	}
	return true
}

// Keys are the form's keys while it is focused. Enter calls submit, named
// by a verb such as "wait", once every field is valid.
func (f *Form) Keys(verb string, submit func() tea.Cmd) keys.Table {
	field := f.fields[f.at]
	choice := len(field.Options) > 0
	move := func(step int) func() tea.Cmd {
		return keys.Run(func() {
			field.suggestions = nil
			f.at = (f.at + step + len(f.fields)) % len(f.fields)
		})
	}
	enter := keys.Bind("enter", verb, "Submit the form", func() tea.Cmd {
		if !f.Valid() {
			return nil
		}
		return submit()
	})
	return slices.Concat(keys.Table{enter.InFooter()}, field.Keys(), keys.Table{
		keys.Bind("tab down", "next field", "Go to the next field", move(1)).InFooter(),
		keys.Bind("shift+tab up", "previous field", "Go to the previous field", move(-1)),
		keys.Bind("right space", "change", "Choose the next option", keys.Run(func() { field.cycle(1) })).When(choice).InFooter(),
		keys.Bind("left", "change", "Choose the previous option", keys.Run(func() { field.cycle(-1) })).When(choice),
	}).Common().When(f.Focused)
}

// Update takes typed keys, pastes and clicks.
func (f *Form) Update(msg tea.Msg) {
	if click, clicked := msg.(tea.MouseClickMsg); clicked {
		if at := f.top + click.Y - f.area.Y; f.area.Contains(click.X, click.Y) && at < len(f.fields) {
			f.Focus(f.fields[at])
		}
		return
	}
	if field := f.fields[f.at]; f.Focused && len(field.Options) == 0 && field.Update(msg) {
		for _, other := range f.fields {
			if other.problem != nil { // one field's check may depend on another
				other.recheck()
			}
		}
	}
}

// View draws the fields, and beneath them the help for the focused one.
func (f *Form) View(area Rect) []string {
	f.area, _ = area.CutTop(max(min(area.H-1, len(f.fields)), 1))
	f.top = clamp(clamp(f.top, f.at-f.area.H+1, f.at), 0, len(f.fields)-f.area.H)
	labelWidth := 0
	for _, field := range f.fields {
		labelWidth = max(labelWidth, Width(field.Label))
	}
	var lines []string
	for at := f.top; at < f.top+f.area.H; at++ {
		lines = append(lines, f.row(f.fields[at], f.Focused && at == f.at, labelWidth, area.W))
	}
	if area.H >= f.Height() {
		lines = append(lines, "")
	}
	if field := f.fields[f.at]; f.Focused {
		lines = append(lines, "  "+field.Assist(f.theme, area.W-3, field.Hint))
	}
	return Fill(area, lines)
}

func (f *Form) row(field *Field, focused bool, labelWidth, width int) string {
	pointer, label := "  ", f.theme.Field
	if focused {
		pointer, label = "▸ ", f.theme.Title
	}
	if field.problem != nil {
		pointer, label = "✗ ", f.theme.Danger
	}
	room := width - labelWidth - 5
	line := label.Paint(pointer+Pad(field.Label, labelWidth)) + "  "
	if len(field.Options) == 0 {
		return line + field.View(f.theme, room, focused)
	}
	return line + f.options(field, focused, room)
}

func (f *Form) options(field *Field, focused bool, room int) string {
	if !focused {
		return format.Fit(field.Value(), room)
	}
	var line strings.Builder
	for _, option := range field.Options {
		style := f.theme.Muted
		if option == field.Value() {
			style = f.theme.Badge
		}
		line.WriteString(style.Paint(" " + format.Safe(option) + " "))
	}
	if Width(line.String()) > room {
		return "‹ " + f.theme.Badge.Paint(" "+format.Fit(field.Value(), room-6)+" ") + " ›"
	}
	return line.String()
}
