package jsontext

import "testing"

func TestUnescape(t *testing.T) {
	for _, c := range []struct {
		text string
		want rune
		size int
		lone bool
	}{
		{`\n1`, '\n', 2, false}, {`\\ud800`, '\\', 2, false}, {`\u00E9\u00e9`, 'é', 6, false},
		{`\ud83d\ude00`, '😀', 12, false}, {`\uFFFD`, '\ufffd', 6, false},
		{`\ud83d`, '\ufffd', 6, true}, {`\ud83d\u0041`, '\ufffd', 6, true}, {`\ude00\ud8`, '\ufffd', 6, true},
		{``, 0, 0, false}, {`\`, 0, 0, false}, {`an`, 0, 0, false}, {`\q`, 0, 0, false}, {`\u12`, 0, 0, false},
	} {
		if got, size := Unescape([]byte(c.text)); got != c.want || size != c.size {
			t.Errorf("%s: %q in %d bytes", c.text, got, size)
		}
		if HasLoneSurrogate([]byte(c.text)) != c.lone {
			t.Errorf("%s: a lone surrogate is not %v", c.text, c.lone)
		}
	}
}
