package message

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
	"github.com/ktrawl/ktrawl/ui/widget/outline"
)

// mostCompared bounds the memory that a comparison takes.
const mostCompared = 200_000

const cellWidth = 200

// change is one field in two messages. A nil side does not have it.
type change struct {
	name          string
	before, after []byte
	sign          string
}

func (c change) judge() string {
	switch {
	case c.before == nil:
		return "+"
	case c.after == nil:
		return "-"
	case !bytes.Equal(c.before, c.after):
		return "~"
	}
	return " "
}

// diff compares two messages field by field, so the order of fields does not
// count. The differences come first, and then what is the same.
type diff struct {
	*widget.Table[change, string]
	summary string
}

func newDiff(theme *themes.Theme, base, m *decode.Message) *diff {
	changes, whole := compare(base, m)
	var differing, same []change
	counts := map[string]int{}
	for _, c := range changes {
		c.sign = c.judge()
		if counts[c.sign]++; c.sign == " " {
			same = append(same, c)
		} else {
			differing = append(differing, c)
		}
	}
	d := &diff{summary: app.Join(fmt.Sprintf("%d changed, %d added, %d removed", counts["~"], counts["+"], counts["-"]), fmt.Sprintf("%d the same", len(same)))}
	if !whole {
		d.summary = app.Join(fmt.Sprintf("Only the first %d fields are compared", mostCompared), d.summary)
	}
	style := func(tone *themes.Style) func(change) themes.Style {
		return func(c change) themes.Style {
			if c.sign == " " {
				return theme.Muted
			}
			return *tone
		}
	}
	d.Table = widget.NewTable(theme, func(c change) string { return c.name },
		widget.Column[change]{Cell: func(c change) string { return c.sign }, Style: style(&theme.Warning)},
		widget.Column[change]{Title: "FIELD", Min: 14, Cell: func(c change) string { return c.name }, Style: style(&theme.Field)},
		widget.Column[change]{Title: format.Place(base) + " (marked)", Min: 10, Grow: true, Style: style(&theme.Danger),
			Cell: func(c change) string { return format.Clip(c.before, cellWidth) }},
		widget.Column[change]{Title: format.Place(m) + " (this)", Min: 10, Grow: true, Style: style(&theme.Success),
			Cell: func(c change) string { return format.Clip(c.after, cellWidth) }})
	for i, c := range differing {
		differing[i].before, differing[i].after = trimCommon(c.before, c.after)
	}
	d.SetRows(append(differing, same...))
	return d
}

// trimCommon leaves out a long shared start, which would hide the difference.
func trimCommon(a, b []byte) ([]byte, []byte) {
	const longest, context = 32, 12
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared <= longest {
		return a, b
	}
	from := shared - context
	for from > 0 && !utf8.RuneStart(a[from]) {
		from--
	}
	return append([]byte("…"), a[from:]...), append([]byte("…"), b[from:]...)
}

func compare(base, m *decode.Message) (changes []change, whole bool) {
	places := map[string]int{}
	whole = eachField(m, func(name string, value []byte) {
		places[name], changes = len(changes), append(changes, change{name: name, after: value})
	})
	return changes, eachField(base, func(name string, value []byte) {
		if at, found := places[name]; found {
			changes[at].before = value
		} else {
			changes = append(changes, change{name: name, before: value})
		}
	}) && whole
}

// eachField visits what can differ between messages, under names that are
// unique within one. It reports whether it got to the end.
func eachField(m *decode.Message, visit func(name string, value []byte)) bool {
	seen := map[string]int{}
	add := func(name string, value []byte) bool {
		if seen[name]++; seen[name] > 1 {
			name += " #" + strconv.Itoa(seen[name])
		}
		if value == nil {
			value = []byte{} // nil would mean that it is absent
		}
		visit(name, value)
		return len(seen) < mostCompared
	}
	add("type", []byte(m.Type))
	if m.DecodedKey.Kind != decode.Null {
		add("key", m.DecodedKey.Data)
	}
	if value := m.DecodedValue; value.Kind == decode.JSON {
		for path, leaf := range outline.OfJSON(value.Data, len(value.Data)+2*documentMargin).Leaves() {
			if !add(path, leaf) {
				return false
			}
		}
	} else if value.Kind != decode.Null {
		add("value", value.Data)
	}
	for name, value := range m.Headers.All() {
		if value == nil {
			value = []byte("(null)")
		}
		add("header."+string(name), value)
	}
	return true
}
