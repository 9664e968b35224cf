package uitest

import (
	"fmt"
	"image/color"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Screen is the text on the screen now.
func (s *Session) Screen() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.terminal.String()
}

// WaitUntil waits for a condition, and returns the screen that met it.
func (s *Session) WaitUntil(what string, met func(screen string) bool) string {
	s.t.Helper()
	poll := time.NewTicker(5 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(patience); ; <-poll.C {
		screen := s.Screen()
		if met(screen) {
			return screen
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("waited in vain for %s:\n%s", what, screen)
		}
	}
}

// WaitFor waits until the screen shows all the texts at once.
func (s *Session) WaitFor(texts ...string) string {
	s.t.Helper()
	return s.WaitUntil(fmt.Sprintf("%q", texts), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// WaitGone waits until the screen does not show the text.
func (s *Session) WaitGone(text string) string {
	s.t.Helper()
	return s.WaitUntil(fmt.Sprintf("%q to go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// WaitMatch waits until the screen matches a regular expression, and returns the match and its groups.
func (s *Session) WaitMatch(expression string) []string {
	s.t.Helper()
	pattern := regexp.MustCompile(expression)
	return pattern.FindStringSubmatch(s.WaitUntil(expression, pattern.MatchString))
}

// Copied waits for something to reach the clipboard, and takes it.
func (s *Session) Copied() (text string) {
	s.t.Helper()
	s.WaitUntil("a copy", func(string) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		text, s.clipboard = s.clipboard, ""
		return text != ""
	})
	return text
}

// Bells counts the times that the bell has rung.
func (s *Session) Bells() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bells
}

// Colours gives the text and background colours where the text shows, as
// #rrggbb, or "" for the terminal's own.
func (s *Session) Colours(text string) (foreground, background string) {
	s.t.Helper()
	x, y := s.find(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	style := s.terminal.CellAt(x, y).Style
	return hex(style.Fg), hex(style.Bg)
}

func hex(c color.Color) string {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// Restored reports whether the terminal is back on its ordinary screen, with its cursor.
func (s *Session) Restored() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.terminal.IsAltScreen() && !s.terminal.CursorHidden()
}
