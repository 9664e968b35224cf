// Package format writes messages as JSON, CSV and text that is safe on a terminal.
package format

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

const ellipsis = "…"

// BytesPerCell is more than the longest joined emoji takes for each of its cells.
const BytesPerCell = 32

// longestQualifiedName bounds the work of FitName.
const longestQualifiedName = 256

// Safe returns text as one line that a terminal only draws: control
// characters, bidi overrides and invalid UTF-8 are escaped.
func Safe(text string) string {
	if strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || jsontext.Control(r) }) < 0 {
		return text
	}
	return string(appendSafe(make([]byte, 0, len(text)+16), text))
}

// SafeLines is Safe for text whose line breaks are meant.
func SafeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, "\n")
}

func appendSafe[T string | []byte](dst []byte, text T) []byte {
	copied := 0
	for at := 0; at < len(text); {
		b := text[at]
		if b-0x20 < 0x7f-0x20 {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(string(text[at:min(at+utf8.UTFMax, len(text))]))
		if r == utf8.RuneError && size == 1 {
			dst, copied = jsontext.AppendStrayByte(append(dst, text[copied:at]...), b), at+size
		} else if jsontext.Control(r) {
			dst, copied = jsontext.AppendControl(append(dst, text[copied:at]...), r), at+size
		}
		at += size
	}
	return append(dst, text[copied:]...)
}

// Fit returns text made Safe and at most width cells wide, ending in … if it
// was cut. Its work is bounded by width.
func Fit(text string, width int) string {
	if width <= 0 {
		return ""
	}
	if head := prefix(text, width*BytesPerCell); len(head) < len(text) {
		text = head + ellipsis
	}
	return displaywidth.TruncateString(Safe(text), width, ellipsis)
}

// FitName is Fit for a qualified name, such as shop.OrderPaid: it gives up the
// qualifier first, since that is what such names have in common.
func FitName(name string, width int) string {
	for rest, found := name, len(name) <= longestQualifiedName; found && Width(Safe(name)) > width; {
		if _, rest, found = strings.Cut(rest, "."); found && rest != "" {
			name = ellipsis + rest
		}
	}
	return Fit(name, width)
}

// Clip is as much of the bytes as could show in the width, so that a huge
// payload is never copied to draw its start.
func Clip(data []byte, width int) string {
	return string(data[:min(len(data), (max(width, 0)+1)*BytesPerCell)])
}

// Width is the number of terminal cells that Safe text takes.
func Width(text string) int { return displaywidth.String(text) }

// prefix returns at most limit bytes of text, and does not split a character.
func prefix[T string | []byte](text T, limit int) T {
	if len(text) <= limit {
		return text
	}
	end := limit
	for end > 0 && end > limit-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Count writes a number of things: "1 record", "1.2M records".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return units.FormatCount(int64(n)) + " " + noun
}

// Percent writes a share as 41%, never rounded to all or nothing.
func Percent(share float64) string {
	switch {
	case 0 < share && share < 0.01:
		return "<1%"
	case 0.99 < share && share < 1:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
