package filter

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
)

// SyntaxError is a mistake at one place in a path or an expression.
type SyntaxError struct {
	Flag   string // --path or --where
	Text   string
	Offset int // in bytes
	Reason string
}

// Column counts characters from 1.
func (e *SyntaxError) Column() int { return utf8.RuneCountInString(e.Text[:e.Offset]) + 1 }

// Error is three lines: the reason, the text around the mistake, and a caret under it.
func (e *SyntaxError) Error() string {
	const shownBefore, shownAfter = 50, 24
	before, after := []rune(printable(e.Text[:e.Offset])), []rune(printable(e.Text[e.Offset:]))
	if len(before) > shownBefore {
		before = append([]rune("…"), before[len(before)-shownBefore:]...)
	}
	if room := shownBefore + shownAfter - len(before); len(after) > room {
		after = append(after[:room], '…')
	}
	return fmt.Sprintf("%s, column %d: %s\n  %s%s\n  %s^", e.Flag, e.Column(), printable(e.Reason),
		string(before), string(after), strings.Repeat(" ", displaywidth.String(string(before))))
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

// pointAt gives a path's own error a caret.
func pointAt(flag string, err error) *SyntaxError {
	bad, ok := errors.AsType[*jsonpath.SyntaxError](err)
	if !ok {
		return &SyntaxError{Flag: flag, Reason: err.Error()}
	}
	return &SyntaxError{Flag: flag, Text: bad.Path, Offset: bad.Offset, Reason: "bad JSONPath: " + bad.Reason}
}

func mistake(expression string, offset int, format string, args ...any) *SyntaxError {
	return &SyntaxError{Flag: "--where", Text: expression, Offset: offset, Reason: fmt.Sprintf(format, args...)}
}
