package uitest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Press presses keys, named as in bindings: "enter", "j", "ctrl+d", "alt+2".
func (s *Session) Press(keys ...string) {
	s.t.Helper()
	named := map[string]string{
		"enter": "\r", "tab": "\t", "shift+tab": "\x1b[Z", "space": " ", "backspace": "\x7f",
		"esc": "\x1b[27u", // a bare ESC would join the next key as alt
		"up":  "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
		"home": "\x1b[H", "end": "\x1b[F", "pgup": "\x1b[5~", "pgdown": "\x1b[6~",
	}
	for _, key := range keys {
		switch {
		case named[key] != "":
			s.Type(named[key])
		case strings.HasPrefix(key, "ctrl+"):
			s.Type(string(key[len(key)-1] & 0x1f))
		case strings.HasPrefix(key, "alt+"):
			s.Type(fmt.Sprintf("\x1b[%d;3u", key[len(key)-1]))
		case utf8.RuneCountInString(key) == 1:
			s.Type(key)
		default:
			s.t.Fatalf("no key is called %q", key)
		}
	}
}

// Type types text.
func (s *Session) Type(text string) {
	s.t.Helper()
	_, err := s.input.WriteString(text)
	s.must(err)
}

// Replace types text in place of what the focused line holds.
func (s *Session) Replace(text string) {
	s.t.Helper()
	s.Press("ctrl+e", "ctrl+u")
	s.Type(text)
}

// Paste pastes text as a terminal does.
func (s *Session) Paste(text string) { s.Type("\x1b[200~" + text + "\x1b[201~") }

// Click clicks the first place that shows the text, once one does.
func (s *Session) Click(text string) {
	s.t.Helper()
	x, y := s.find(text)
	s.Type(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<0;%[1]d;%[2]dm", x+1, y+1))
}

// Wheel turns the mouse wheel by one notch.
func (s *Session) Wheel(down bool) {
	s.Type(map[bool]string{false: "\x1b[<64;10;5M", true: "\x1b[<65;10;5M"}[down])
}

func (s *Session) find(text string) (x, y int) {
	s.t.Helper()
	before, _, _ := strings.Cut(s.WaitFor(text), text)
	return ansi.StringWidth(before[strings.LastIndexByte(before, '\n')+1:]), strings.Count(before, "\n")
}
