package widget

import (
	"slices"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
)

// Input is one line of text, checked and completed while it is typed.
// Set the fields that are wanted; the zero value is ready to use.
type Input struct {
	Placeholder string
	Secret      bool
	Check       func(text string) error // must be quick, and do no I/O
	Words       func() []string         // what the word at the cursor can complete to
	History     func() []string         // earlier entries, oldest first

	editor      *textinput.Model
	problem     error
	suggestions []string
	chosen      int
	recalled    int    // how far back in History, or 0
	draft       string // what was typed before going back
}

func (in *Input) edit() *textinput.Model {
	if in.editor == nil {
		editor := textinput.New()
		editor.SetVirtualCursor(false)
		editor.KeyMap.Paste.SetEnabled(false) // it would run a program; the terminal's own paste works
		editor.Focus()
		in.editor = &editor
	}
	return in.editor
}

// Value is the text, without the spaces around it unless it is a secret.
func (in *Input) Value() string {
	if in.Secret {
		return in.edit().Value()
	}
	return strings.TrimSpace(in.edit().Value())
}

// SetValue replaces the text, and puts the cursor at its end.
func (in *Input) SetValue(text string) {
	in.edit().SetValue(text)
	in.editor.CursorEnd()
	in.suggestions = nil
	in.recheck()
}

// Validate runs Check again, and returns what is wrong with the text.
func (in *Input) Validate() error {
	in.recheck()
	return in.problem
}

func (in *Input) recheck() {
	if in.Check != nil {
		in.problem = in.Check(in.Value())
	}
}

// Update takes a typed key or a paste, and reports whether the text changed.
func (in *Input) Update(msg tea.Msg) bool {
	before := in.edit().Value()
	*in.editor, _ = in.editor.Update(msg)
	if in.editor.Value() == before {
		in.suggestions = nil
		return false
	}
	in.recalled = 0
	in.recheck()
	in.suggest()
	return true
}

// Keys are those for completion and history. Put them before a screen's own.
func (in *Input) Keys() keys.Table {
	offered := len(in.suggestions) > 0
	return keys.Table{
		keys.Bind("tab", "complete", "Complete the word", keys.Run(in.complete)).When(offered).InFooter(),
		keys.Bind("ctrl+n", "next", "Choose the next completion", keys.Run(func() { in.choose(1) })).When(len(in.suggestions) > 1).InFooter(),
		keys.Bind("ctrl+p", "previous", "Choose the previous completion", keys.Run(func() { in.choose(-1) })).When(offered),
		keys.Bind("up", "history", "Recall an earlier entry", keys.Run(func() { in.recall(1) })).When(in.History != nil && len(in.History()) > 0).InFooter(),
		keys.Bind("down", "later", "Recall a later entry", keys.Run(func() { in.recall(-1) })).When(in.recalled > 0),
	}.Common()
}

// word returns the text before the word at the cursor, the word, and the rest.
func (in *Input) word() (before, word, after string) {
	text := []rune(in.edit().Value())
	head := string(text[:in.editor.Position()])
	start := strings.LastIndexAny(head, " (),=<>!~") + 1
	return head[:start], head[start:], string(text[in.editor.Position():])
}

// suggest offers the words that start with the one typed, then those that hold it.
func (in *Input) suggest() {
	in.suggestions, in.chosen = nil, 0
	_, word, _ := in.word()
	if in.Words == nil || word == "" {
		return
	}
	words := in.Words()
	if slices.Contains(words, word) && !strings.HasSuffix(word, ".") && !strings.HasSuffix(word, ":") {
		return // it is whole already
	}
	var inside []string
	lower := strings.ToLower(word)
	for _, candidate := range words {
		switch at := strings.Index(strings.ToLower(candidate), lower); {
		case candidate == word:
		case at == 0:
			in.suggestions = append(in.suggestions, candidate)
		case at > 0:
			inside = append(inside, candidate)
		}
	}
	in.suggestions = append(in.suggestions, inside...)
}

func (in *Input) choose(step int) {
	in.chosen = (in.chosen + step + len(in.suggestions)) % len(in.suggestions)
}

func (in *Input) complete() {
	before, _, after := in.word()
	head := before + in.suggestions[in.chosen]
	in.SetValue(head + after)
	in.editor.SetCursor(utf8.RuneCountInString(head))
}

func (in *Input) recall(step int) {
	history := in.History()
	if in.recalled == 0 {
		in.draft = in.Value()
	}
	if in.recalled = clamp(in.recalled+step, 0, len(history)); in.recalled == 0 {
		in.SetValue(in.draft)
		return
	}
	in.SetValue(history[len(history)-in.recalled])
}

// View draws the line, scrolled so that the cursor shows.
func (in *Input) View(theme *themes.Theme, width int, focused bool) string {
	text, at := []rune(in.edit().Value()), in.editor.Position()
	if in.Secret {
		text = []rune(strings.Repeat("•", len(text)))
	}
	if !focused {
		if len(text) == 0 {
			return Pad(theme.Muted.Paint(format.Fit(in.Placeholder, width)), width)
		}
		return Pad(format.Fit(string(text), width), width)
	}
	if len(text) == 0 {
		return Pad(theme.Cursor.Paint(" ")+theme.Muted.Paint(format.Fit(in.Placeholder, width-1)), width)
	}
	start := max(at-width, 0)
	for start < at && Width(format.Safe(string(text[start:at]))) > width-2 {
		start++
	}
	text = append(text, ' ')
	rest := string(text[at+1 : max(len(text)-1, at+1)])
	return Pad(format.Safe(string(text[start:at]))+theme.Cursor.Paint(format.Safe(string(text[at])))+format.Fit(rest, width), width)
}

// Assist is one painted line for beneath the input: completions, or else the
// mistake, or else the plain hint.
func (in *Input) Assist(theme *themes.Theme, width int, hint string) string {
	if len(in.suggestions) > 0 {
		words := []string{theme.Badge.Paint(" " + format.Fit(in.suggestions[in.chosen], width-2) + " ")}
		for _, word := range in.suggestions[in.chosen+1 : min(in.chosen+12, len(in.suggestions))] {
			words = append(words, theme.Muted.Paint(format.Fit(word, width)))
		}
		return Pad(strings.Join(words, "  "), width)
	}
	if in.problem != nil {
		firstLine, _, _ := strings.Cut(in.problem.Error(), "\n")
		return Pad(theme.Danger.Paint("✗ "+format.Fit(firstLine, width-2)), width)
	}
	return Pad(theme.Muted.Paint(format.Fit(hint, width)), width)
}
