package jsontext

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// malformed stands in for a position after bad input. As an unsigned number
// it is past every end, so one comparison covers both.
const malformed = -1

const eachByte = 0x0101010101010101

// plainRun skips printable ASCII other than quotes and backslashes, eight
// bytes at a time. It may stop early within the last seven bytes.
func plainRun(data []byte, at int) int {
	for ; at <= len(data)-8; at += 8 {
		word := binary.LittleEndian.Uint64(data[at : at+8])
		// Flipping bit 1 puts the quote right after the control characters.
		stops := ((word ^ 0x02*eachByte - 0x21*eachByte) | (word ^ '\\'*eachByte - eachByte)) & (0x80 * eachByte)
		if stops != 0 {
			return at + bits.TrailingZeros64(stops)>>3
		}
	}
	return at
}

// stringEnd returns the position after the closing quote, from inside a string.
func stringEnd(data []byte, at int) int {
	for uint(at) < uint(len(data)) {
		switch c := data[at]; {
		case c == '"':
			return at + 1
		case c == '\\':
			at = escapeEnd(data, at+1)
		case c < ' ':
			return malformed
		case c < utf8.RuneSelf:
			at = plainRun(data, at+1)
		default:
			_, size := utf8.DecodeRune(data[at:])
			if size == 1 {
				return malformed
			}
			at += size
		}
	}
	return malformed
}

func escapeEnd(data []byte, at int) int {
	if at >= len(data) {
		return malformed
	}
	switch data[at] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 1
	case 'u':
		if hexRune(data[at+1:]) >= 0 {
			return at + 5
		}
	}
	return malformed
}

// hexRune reads four hexadecimal digits, or returns a negative number.
func hexRune(data []byte) (r rune) {
	if len(data) < 4 {
		return -1
	}
	for _, c := range data[:4] {
		switch {
		case c-'0' <= 9:
			r = r<<4 | rune(c-'0')
		case c|0x20-'a' <= 5:
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return -1
		}
	}
	return r
}

func numberEnd(data []byte, at int) int {
	if data[at] == '-' {
		at++
	}
	end := digitsEnd(data, at)
	if end == at || end > at+1 && data[at] == '0' {
		return malformed
	}
	if end < len(data) && data[end] == '.' {
		at = end + 1
		if end = digitsEnd(data, at); end == at {
			return malformed
		}
	}
	if end < len(data) && data[end]|0x20 == 'e' {
		if at = end + 1; at < len(data) && (data[at] == '+' || data[at] == '-') {
			at++
		}
		if end = digitsEnd(data, at); end == at {
			return malformed
		}
	}
	return end
}

func digitsEnd(data []byte, at int) int {
	for uint(at) < uint(len(data)) && data[at]-'0' <= 9 {
		at++
	}
	return at
}

func wordEnd(data []byte, at int, word string) int {
	if end := at + len(word); end <= len(data) && string(data[at:end]) == word {
		return end
	}
	return malformed
}

func isSpace(c byte) bool {
	return c <= ' ' && uint64(1<<' '|1<<'\t'|1<<'\n'|1<<'\r')>>c&1 != 0
}

func spaceEnd(data []byte, at int) int {
	for at < len(data) && isSpace(data[at]) {
		at++
	}
	return at
}

// valueEnd returns the position after the valid value that starts at at.
func valueEnd(data []byte, at int) int {
	for depth := 0; ; {
		switch c := data[at]; c {
		case '"':
			at = stringEnd(data, plainRun(data, at+1))
		case '{', '[':
			depth++
			at++
		case '}', ']':
			depth--
			at++
		case 't', 'n':
			at += len("true")
		case 'f':
			at += len("false")
		default:
			if c-'0' <= 9 || c == '-' {
				at = numberEnd(data, at)
			} else {
				at++
			}
		}
		if depth == 0 {
			return at
		}
	}
}
