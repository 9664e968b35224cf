package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzReadLines(f *testing.F) {
	for _, seed := range []string{"a\r\n\r\nb\rc\n\n \nd", "\r\r\n\na\r", "a\r\n", strings.Repeat("long line\r\n", 30_000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = "first\n" + text // so that it has no byte order mark
		var want []string
		for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
			if strings.TrimSpace(line) != "" {
				want = append(want, fmt.Sprint(i+1, " ", line, nil))
			}
		}
		for _, from := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			var got []string
			for line, err := range readLines(from) {
				got = append(got, fmt.Sprint(line.number, " ", string(line.text), err))
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%.200q has the lines %.200q", text, got)
			}
		}
	})
}
