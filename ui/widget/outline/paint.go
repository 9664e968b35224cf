package outline

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
)

// Painter colours lines.
type Painter struct {
	Theme *themes.Theme
	Found *regexp.Regexp // text to highlight, if any
}

// Line paints one line, which may come out wider than the width. A folded
// container shows as much of its content as there is room for.
func (p Painter) Line(o *Outline, at, width int, folded bool) string {
	line := o.Lines[at]
	if line.Kind == Text {
		return p.text(themes.Style{}, o.Data[line.From:line.To], width)
	}
	painted := strings.Repeat(" ", indent(line.Depth))
	if line.Start < line.From {
		painted += p.text(p.Theme.Field, o.Data[line.Start:line.From-1], width) + p.Theme.Muted.Paint(": ")
	}
	value := o.Data[line.From:line.To]
	switch {
	case line.Kind == Open && folded:
		painted += p.folded(o, line, width-indent(line.Depth)-int(line.From-line.Start)-2)
	case line.Kind == Open:
		return painted + p.Theme.Muted.Paint(string(value[:1]))
	case folded && int(line.Last) > at:
		return painted + p.text(p.Theme.String, value, width) + p.Theme.Muted.Paint("…")
	default:
		painted += p.text(p.styleOf(o.Data[o.Lines[o.Owner(at)].From], line.Kind), value, width)
	}
	if isLast := line.Kind != More && line.Kind != Scalar || int(o.Lines[o.Owner(at)].Last) == at; isLast && int(line.To) < len(o.Data) && o.Data[line.To] == ',' {
		painted += p.Theme.Muted.Paint(",")
	}
	return painted
}

func (p Painter) folded(o *Outline, line Line, room int) string {
	painted, whole := p.Inline(o.Data[line.From:line.To], room)
	if last := o.Lines[line.Last]; !whole && last.Kind == Close && last.To == line.To {
		count := " " + strconv.Itoa(int(last.Index)) + string(o.Data[last.From])
		painted, _ = p.Inline(o.Data[line.From:line.To], room-len(count))
		painted += p.Theme.Muted.Paint(count)
	}
	return painted
}

// Inline paints JSON on one line, and reports whether all of it fitted.
func (p Painter) Inline(data []byte, room int) (painted string, whole bool) {
	var line strings.Builder
	visible := data[:min(len(data), max(room, 0)*4)]
	for at := 0; at < len(visible); {
		end := tokenEnd(visible, at)
		token, style := format.Safe(string(visible[at:end])), p.styleOf(visible[at], Scalar)
		switch {
		case end < len(visible) && visible[end] == ':':
			style = p.Theme.Field
		case token == "," || token == ":":
			token += " "
		}
		if format.Width(token) >= room && (end < len(data) || format.Width(token) > room) {
			return line.String() + style.Paint(format.Fit(token+"…", max(room, 1))), false
		}
		line.WriteString(style.Paint(token))
		at, room = end, room-format.Width(token)
	}
	if len(visible) < len(data) {
		return line.String() + p.Theme.Muted.Paint("…"), false
	}
	return line.String(), true
}

func (p Painter) styleOf(first byte, kind Kind) themes.Style {
	switch {
	case kind == Close || strings.IndexByte("{}[],:", first) >= 0:
		return p.Theme.Muted
	case first == '"':
		return p.Theme.String
	case first == 't' || first == 'f' || first == 'n':
		return p.Theme.Literal
	}
	return p.Theme.Number
}

func (p Painter) text(style themes.Style, data []byte, width int) string {
	safe := format.Fit(format.Clip(data, width), width)
	if p.Found == nil {
		return style.Paint(safe)
	}
	painted, from := "", 0
	for _, match := range p.Found.FindAllStringIndex(safe, -1) {
		painted += style.Paint(safe[from:match[0]]) + p.Theme.Match.Paint(safe[match[0]:match[1]])
		from = match[1]
	}
	return painted + style.Paint(safe[from:])
}
