package jsontext

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

// Unescape reads the JSON escape that text, which may be anything, starts with.
// Its size is 0 if there is none. Half of a surrogate pair is U+FFFD.
func Unescape(text []byte) (r rune, size int) {
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	switch text[1] {
	case '"', '\\', '/':
		return rune(text[1]), 2
	case 'b':
		return '\b', 2
	case 'f':
		return '\f', 2
	case 'n':
		return '\n', 2
	case 'r':
		return '\r', 2
	case 't':
		return '\t', 2
	case 'u':
		return unescapeCode(text[2:])
	}
	return 0, 0
}

// unescapeCode reads what follows a \u.
func unescapeCode(digits []byte) (r rune, size int) {
	const single = len(`\u0000`)
	switch r = hexRune(digits); {
	case r < 0:
		return 0, 0
	case !utf16.IsSurrogate(r):
		return r, single
	}
	if low, follows := bytes.CutPrefix(digits[4:], []byte(`\u`)); follows {
		if pair := utf16.DecodeRune(r, hexRune(low)); pair != utf8.RuneError {
			return pair, 2 * single
		}
	}
	return utf8.RuneError, single
}

// HasLoneSurrogate finds the escapes that a JSON reader silently turns into U+FFFD.
func HasLoneSurrogate(json []byte) bool {
	for at := 0; at < len(json); {
		r, size := Unescape(json[at:])
		if r == utf8.RuneError && hexRune(json[at+2:]) != utf8.RuneError {
			return true
		}
		at += max(size, 1)
	}
	return false
}
