package filter

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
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
		if r, size := jsontext.Unescape(text); size > 0 {
			dst, text = utf8.AppendRune(dst, r), text[size:]
		} else {
			b, size := extraEscape(text)
			dst, text = append(dst, b), text[size:]
		}
	}
}

// extraEscape reads the \' or \xFF that text starts with, or else its backslash alone.
func extraEscape(text []byte) (b byte, size int) {
	if bytes.HasPrefix(text, []byte(`\'`)) {
		return '\'', 2
	}
	if len(text) >= 4 && text[1] == 'x' {
		if code, err := strconv.ParseUint(string(text[2:4]), 16, 8); err == nil {
			return byte(code), 4
		}
	}
	return '\\', 1
}
