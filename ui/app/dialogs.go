package app

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const dialogWidth = 76

// Prompt asks for one line.
type Prompt struct {
	widget.Input
	Title, Hint string
	Value       string // what it starts with
	Submit      func(text string) tea.Cmd
	Cancel      func() // optional
}

type promptDialog struct {
	*Prompt
	env *Env
}

// Ask shows a prompt. Enter submits it once Check passes.
func (e *Env) Ask(prompt Prompt) tea.Cmd {
	if prompt.Value != "" {
		prompt.SetValue(prompt.Value)
	}
	return e.Show(promptDialog{&prompt, e})
}

func (d promptDialog) Keys() keys.Table {
	return slices.Concat(keys.Table{
		keys.Bind("enter", "ok", "Accept the text", func() tea.Cmd {
			text := d.Input.Value()
			if d.Validate() != nil {
				d.SetValue(text) // puts the completions away, so that the mistake shows
				return nil
			}
			d.env.Dismiss()
			return d.Submit(text)
		}).InFooter(),
		keys.Bind("esc", "cancel", "Close the prompt", keys.Run(func() {
			d.env.Dismiss()
			d.Cancel()
		})).When(d.Cancel != nil).InFooter(),
	}, d.Input.Keys())
}

func (d promptDialog) Typing() bool { return true }

func (d promptDialog) Update(msg tea.Msg) tea.Cmd {
	d.Input.Update(msg)
	return nil
}

func (d promptDialog) Size(room widget.Rect) (int, int) { return max(dialogWidth, room.W*3/5), 4 }

func (d promptDialog) View(area widget.Rect) []string {
	theme, width := d.env.Theme, area.W-6
	return widget.Panel{Title: d.Title, Focused: true}.Draw(theme, area, []string{
		theme.Title.Paint(" › ") + d.Input.View(theme, width, true),
		"   " + d.Assist(theme, width, d.Hint),
	})
}

type formDialog struct {
	*widget.Form
	env         *Env
	title, verb string
	submit      func() tea.Cmd
}

// Edit shows fields in a dialog. Enter, named by the verb, submits them once all are valid.
func (e *Env) Edit(title, verb string, submit func() tea.Cmd, fields ...*widget.Field) tea.Cmd {
	form := widget.NewForm(e.Theme, fields...)
	form.Focused = true
	return e.Show(formDialog{form, e, title, verb, submit})
}

func (d formDialog) Keys() keys.Table {
	return d.Form.Keys(d.verb, func() tea.Cmd {
		d.env.Dismiss()
		return d.submit()
	})
}

func (d formDialog) Typing() bool { return true }

func (d formDialog) Update(msg tea.Msg) tea.Cmd {
	d.Form.Update(msg)
	return nil
}

func (d formDialog) Size(widget.Rect) (int, int) { return dialogWidth, d.Height() + 2 }

func (d formDialog) View(area widget.Rect) []string {
	return widget.Panel{Title: d.title, Focused: true}.Draw(d.env.Theme, area, d.Form.View(area.Inner()))
}

type confirmDialog struct {
	env             *Env
	title, question string
	yes             func() tea.Cmd
	no              func()
}

// Confirm asks a plain question. Only y agrees: enter, n and esc do not.
func (e *Env) Confirm(title, question string, yes func() tea.Cmd) tea.Cmd {
	return e.ConfirmOr(title, question, yes, func() {})
}

// ConfirmOr is Confirm with something to do after a refusal.
func (e *Env) ConfirmOr(title, question string, yes func() tea.Cmd, no func()) tea.Cmd {
	return e.Show(confirmDialog{e, title, question, yes, no})
}

func (d confirmDialog) Keys() keys.Table {
	return keys.Table{
		keys.Bind("y Y", "yes", "Go ahead", func() tea.Cmd {
			d.env.Dismiss()
			return d.yes()
		}).InFooter(),
		keys.Bind("n N enter esc", "no", "Do nothing", keys.Run(func() {
			d.env.Dismiss()
			d.no()
		})).InFooter(),
	}
}

func (d confirmDialog) Typing() bool           { return false }
func (d confirmDialog) Update(tea.Msg) tea.Cmd { return nil }

func (d confirmDialog) Size(room widget.Rect) (int, int) {
	width := min(64, room.W)
	return width, len(widget.Wrap(d.question, width-6)) + 5
}

func (d confirmDialog) View(area widget.Rect) []string {
	theme := d.env.Theme
	lines := []string{""}
	for _, line := range widget.Wrap(d.question, area.W-6) {
		lines = append(lines, "  "+line)
	}
	lines = append(lines, "", "  "+theme.Badge.Paint(" n No ")+"  "+theme.Title.Paint("y")+" Yes")
	return widget.Panel{Title: d.title, Tone: theme.Warning}.Draw(theme, area, lines)
}

// Previewer is a Dialog that may change the screen behind it, which is then not dimmed.
type Previewer interface{ Previews() bool }
