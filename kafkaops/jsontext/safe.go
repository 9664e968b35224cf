package jsontext

import (
	"encoding/binary"
	"strconv"
	"unicode/utf8"
)

// What this file appends is also safe to print on a terminal.

const hexDigits = "0123456789abcdef"

// Control reports whether a terminal would act on r instead of drawing it:
// control characters, line separators and the marks that reorder text.
func Control(r rune) bool {
	return r < 0x20 || 0x7f <= r && r <= 0x9f || r == 0x61c || r == 0x200e || r == 0x200f ||
		0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// AppendControl appends the JSON escape for a rune for which Control holds.
func AppendControl(dst []byte, r rune) []byte {
	switch r {
	case '\n':
		return append(dst, `\n`...)
	case '\r':
		return append(dst, `\r`...)
	case '\t':
		return append(dst, `\t`...)
	}
	return append(dst, '\\', 'u', hexDigits[r>>12&15], hexDigits[r>>8&15], hexDigits[r>>4&15], hexDigits[r&15])
}

// AppendStrayByte spells a byte that is no character, as \xff.
func AppendStrayByte(dst []byte, b byte) []byte {
	return append(dst, '\\', 'x', hexDigits[b>>4], hexDigits[b&15])
}

// AppendSafeString appends text as a JSON string. A byte that is not UTF-8 is
// spelled out as AppendStrayByte does.
func AppendSafeString[T string | []byte](dst []byte, text T) []byte {
	dst = append(dst, '"')
	for at := 0; at < len(text); at++ {
		b := text[at]
		if b-0x20 < 0x7f-0x20 {
			if b == '"' || b == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, b)
			continue
		}
		r, size := utf8.DecodeRuneInString(string(text[at:min(at+utf8.UTFMax, len(text))]))
		switch {
		case r == utf8.RuneError && size == 1:
			dst = AppendStrayByte(append(dst, '\\'), b)
		case Control(r):
			dst = AppendControl(dst, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
		at += size - 1
	}
	return append(dst, '"')
}

// AppendSafeValue appends valid one-line JSON, escaping the controls that JSON
// lets a string hold raw.
func AppendSafeValue(dst, json []byte) []byte {
	copied := 0
	for at := plainPrefix(json); at < len(json); at += plainPrefix(json[at:]) {
		r, size := utf8.DecodeRune(json[at:])
		if size == 1 || Control(r) {
			dst, copied = AppendControl(append(dst, json[copied:at]...), r), at+size
		}
		at += size
	}
	return append(dst, json[copied:]...)
}

// plainPrefix counts the leading bytes below DEL.
func plainPrefix(data []byte) int {
	rest := data
	for len(rest) >= 16 && plainWords(rest) {
		rest = rest[16:]
	}
	if len(rest) < 16 && len(data) >= 16 && plainWords(data[len(data)-16:]) {
		return len(data)
	}
	for len(rest) > 0 && rest[0] < 0x7f {
		rest = rest[1:]
	}
	return len(data) - len(rest)
}

// plainWords reports whether the first 16 bytes are all below DEL.
func plainWords(data []byte) bool {
	a, b := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:])
	return (a|(a+eachByte)|b|(b+eachByte))&(0x80*eachByte) == 0
}

// AppendQuotedInt appends a 64-bit integer as a string, which no JSON reader rounds.
func AppendQuotedInt(dst []byte, n int64) []byte {
	return append(strconv.AppendInt(append(dst, '"'), n, 10), '"')
}
