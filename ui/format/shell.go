package format

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

const plainInShell = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@="

// ShellWord quotes text as one word for a POSIX shell. No byte of the result
// controls a terminal, except for a line break, which only itself can stand for.
func ShellWord(text string) string {
	if text != "" && text[0] != '=' && strings.Trim(text, plainInShell) == "" {
		return text
	}
	var word strings.Builder
	word.WriteByte('\'')
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\'':
			word.WriteString(`'\''`)
		case r != '\n' && jsontext.Control(r), r == utf8.RuneError && size == 1:
			word.WriteString(`'"$(printf '`)
			for _, b := range []byte(text[:size]) {
				fmt.Fprintf(&word, `\%03o`, b)
			}
			word.WriteString(`')"'`)
		default:
			word.WriteString(text[:size])
		}
		text = text[size:]
	}
	return word.String() + "'"
}
