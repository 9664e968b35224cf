package table_test

import (
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

func render(page table.Page) string {
	columns := []table.Column{{Title: "NAME"}, {Title: "N", Right: true}, {Title: "EMPTY", Sparse: true}, {Title: "NOTE", Optional: 1}}
	return string(page.Append(nil, columns, [][]table.Cell{
		{table.Text("日本語の名前はとても長いことがあります"), table.Text("7"), nil, table.Text("👨‍👩‍👧 e\u0301")},
		{append(table.Styled(table.Good, "a="), table.Text("\x1b[2J")...), table.Text("1200"), nil, nil},
	}))
}

func TestLayout(t *testing.T) {
	for width, want := range map[int]string{
		0:  "NAME                                       N  NOTE\n日本語の名前はとても長いことがあります     7  👨‍👩‍👧 e\u0301\na=\\u001b[2J                             1200\n",
		30: "NAME                   N  NOTE\n日本語の名前はと…      7  👨‍👩‍👧 e\u0301\na=\\u001b[2J         1200\n",
		14: "NAME         N\n日本語…      7\na=\\u001…  1200\n",
	} {
		if got := render(table.Page{Width: width}); got != want {
			t.Errorf("width %d:\n%s\nwant:\n%s", width, got, want)
		}
	}
}

func TestNoLineIsWiderThanThePage(t *testing.T) {
	for width := 4; width < 60; width++ {
		for line := range strings.SplitSeq(render(table.Page{Width: width}), "\n") {
			if format.Width(line) > width {
				t.Errorf("%q is wider than %d", line, width)
			}
		}
	}
}

func TestColorIsOptional(t *testing.T) {
	if !strings.Contains(render(table.Page{Color: true}), "\x1b[32ma=\x1b[0m") || strings.Contains(render(table.Page{}), "\x1b") {
		t.Error("colour does not follow Page.Color")
	}
}
