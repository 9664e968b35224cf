package jsontext

import (
	"encoding/base64"
	"encoding/hex"
	"math"
	"strconv"
	"unicode/utf8"
)

// AppendString appends text as a JSON string. A byte that is not UTF-8 becomes U+FFFD.
func AppendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	start := 0
	for at := plainRun(text, 0); at < len(text); {
		c, size := text[at], 1
		if c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			at++
			continue
		}
		if c >= utf8.RuneSelf {
			_, size = utf8.DecodeRune(text[at:])
		}
		if size == 1 {
			dst = appendEscape(append(dst, text[start:at]...), c)
			start = at + 1
		}
		at = plainRun(text, at+size)
	}
	return append(append(dst, text[start:]...), '"')
}

func appendEscape(dst []byte, c byte) []byte {
	switch {
	case c == '"' || c == '\\':
		return append(dst, '\\', c)
	case c < ' ':
		return AppendControl(dst, rune(c))
	}
	return utf8.AppendRune(dst, utf8.RuneError)
}

// Quote returns text as a JSON string.
func Quote(text string) string { return string(AppendString(nil, []byte(text))) }

// AppendBase64 appends bytes as a JSON string in standard base64.
func AppendBase64(dst, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"')
}

// AppendUUID appends 16 bytes as a JSON string in the usual five groups.
func AppendUUID(dst, id []byte) []byte {
	separator := byte('"')
	for _, group := range [...][]byte{id[:4], id[4:6], id[6:8], id[8:10], id[10:16]} {
		dst, separator = hex.AppendEncode(append(dst, separator), group), '-'
	}
	return append(dst, '"')
}

// AppendFloat appends the shortest number that reads back as the same float of
// that many bits. JSON has no NaN or infinity, so those become strings.
func AppendFloat(dst []byte, value float64, bits int) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return append(dst, `"NaN"`...)
	case math.IsInf(value, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(value, -1):
		return append(dst, `"-Infinity"`...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, value, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, value, 'f', -1, bits)
}

// Close ends an object or array whose every item was followed by a comma.
func Close(dst []byte, bracket byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst[last] = bracket
		return dst
	}
	return append(dst, bracket)
}
