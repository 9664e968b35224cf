package filter

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// jsonContains looks in JSON both as it is written and with its escapes
// resolved, so that é is found where a producer wrote \u00e9.
func jsonContains(json, text []byte) bool {
	if bytes.Contains(json, text) {
		return true
	}
	if bytes.IndexByte(json, '\\') < 0 {
		return false
	}
	var spare [1024]byte
	return bytes.Contains(appendUnescaped(spare[:0], json), text)
}

// appendUnescaped resolves JSON's escapes, and the \' and \xFF that strings in
// an expression may also have. Any other backslash stays, as patterns need.
func appendUnescaped(dst, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '\\')
		if at < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:at]...), text[at:]
		if r, size := escapeAt(text); size > 0 {
			dst, text = utf8.AppendRune(dst, r), text[size:]
		} else if b, ok := hexAfter(text, `\x`, 2); ok {
			dst, text = append(dst, byte(b)), text[4:]
		} else {
			dst, text = append(dst, '\\'), text[1:]
		}
	}
}

// escapeAt reads the escape that text starts with. Its size is 0 if there is none.
func escapeAt(text []byte) (r rune, size int) {
	const letters, meanings = `"'\/bfnrt`, "\"'\\/\b\f\n\r\t"
	if len(text) > 1 {
		if i := strings.IndexByte(letters, text[1]); i >= 0 {
			return rune(meanings[i]), 2
		}
	}
	first, ok := hexAfter(text, `\u`, 4)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(first) {
		return first, 6
	}
	second, _ := hexAfter(text[6:], `\u`, 4)
	if r = utf16.DecodeRune(first, second); r != utf8.RuneError {
		return r, 12
	}
	return r, 6
}

func hexAfter(text []byte, prefix string, digits int) (rune, bool) {
	if len(text) < len(prefix)+digits || string(text[:len(prefix)]) != prefix {
		return 0, false
	}
	var code [2]byte
	_, err := hex.Decode(code[2-digits/2:], text[len(prefix):len(prefix)+digits])
	return rune(code[0])<<8 | rune(code[1]), err == nil
}
