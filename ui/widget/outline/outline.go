// Package outline indexes a payload as lines, so that any window of it can be
// drawn, folded and searched without reading the rest again.
package outline

import (
	"bytes"
	"iter"
	"slices"
	"sort"
	"strconv"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/ui/format"
)

// Kind says what a line holds.
type Kind uint8

// The kinds of line.
const (
	Scalar Kind = iota // a number, a literal, an empty container, or the start of a string
	Open
	Close
	More // the next piece of a long string
	Text
)

// Line is one line, as positions in the outline's Data.
type Line struct {
	Start    int32 // of the member's name, or equal to From
	From, To int32 // the value; for Open, the whole container
	Parent   int32 // the enclosing Open; for Close and More, the line they finish; or -1
	Last     int32 // the value's last line
	Index    int32 // the place in the parent; for Close, the number of children
	Depth    int16
	Kind     Kind
}

// Outline is a payload as lines no wider than a given width.
type Outline struct {
	Data  []byte
	Lines []Line
}

const (
	indentWidth = 2
	maxIndent   = 16 // levels; deeper ones would leave no room for the text
	minPiece    = 16 // cells
)

// OfText breaks any bytes at line ends and at the width.
func OfText(data []byte, width int) *Outline {
	o := &Outline{Data: data}
	for at := 0; at < len(data); {
		end := len(data)
		if newline := bytes.IndexByte(data[at:], '\n'); newline >= 0 {
			end = at + newline
		}
		for first := true; first || at < end; first = false {
			to := pieceEnd(data, at, end, width)
			o.add(Line{Kind: Text, Parent: -1}, at, at, to)
			at = to
		}
		at++
	}
	return o
}

// OfJSON indexes JSON that has no space between its tokens. It may be cut short.
func OfJSON(data []byte, width int) *Outline {
	o := &Outline{Data: readable(data)}
	data = o.Data
	next := Line{Parent: -1}
	for at := 0; at < len(data); {
		switch {
		case data[at] == ',':
			at++
		case (data[at] == '}' || data[at] == ']') && next.Parent >= 0:
			next, at = o.close(next, at), at+1
		default:
			next, at = o.value(next, at, width)
		}
	}
	for ; next.Parent >= 0; next.Parent = o.Lines[next.Parent].Parent {
		o.Lines[next.Parent].To, o.Lines[next.Parent].Last = int32(len(data)), int32(len(o.Lines)-1)
	}
	return o
}

func (o *Outline) add(line Line, start, from, to int) int32 {
	line.Start, line.From, line.To, line.Last = int32(start), int32(from), int32(to), int32(len(o.Lines))
	o.Lines = append(o.Lines, line)
	return line.Last
}

// value adds the member or element at start, and returns where the next goes.
func (o *Outline) value(line Line, start, width int) (Line, int) {
	data, from := o.Data, start
	end := tokenEnd(data, from)
	if end+1 < len(data) && data[end] == ':' {
		from = end + 1
		end = tokenEnd(data, from)
	}
	if opens := data[from] == '{' || data[from] == '['; opens && end < len(data) && data[end] == data[from]+2 {
		end++ // {} and [] take one line
	} else if opens {
		line.Kind = Open
		return Line{Parent: o.add(line, start, from, end), Depth: line.Depth + 1}, end
	}
	room := width - indent(line.Depth) - 1
	to := pieceEnd(data, from, end, room-(from-start)-1)
	first := o.add(line, start, from, to)
	for at := to; at < end; at = to {
		to = pieceEnd(data, at, end, room-indentWidth)
		last := o.add(Line{Kind: More, Parent: first, Depth: line.Depth + 1}, at, at, to)
		o.Lines[first].Last = last
	}
	line.Index++
	return line, end
}

func (o *Outline) close(inside Line, at int) Line {
	last := o.add(Line{Kind: Close, Parent: inside.Parent, Depth: inside.Depth - 1, Index: inside.Index}, at, at, at+1)
	open := &o.Lines[inside.Parent]
	open.To, open.Last = int32(at+1), last
	return Line{Parent: open.Parent, Depth: open.Depth, Index: open.Index + 1}
}

func indent(depth int16) int { return int(min(depth, maxIndent)) * indentWidth }

func tokenEnd(data []byte, at int) int {
	switch data[at] {
	case '{', '}', '[', ']', ',', ':':
		return at + 1
	case '"':
		for at++; at < len(data) && data[at] != '"'; at++ {
			if data[at] == '\\' {
				at++
			}
		}
		return min(at+1, len(data))
	}
	if length := bytes.IndexAny(data[at:], ",]}"); length >= 0 {
		return at + length
	}
	return len(data)
}

// pieceEnd is where a piece of data[at:end] ends if it is to fit the width once made safe.
func pieceEnd(data []byte, at, end, width int) int {
	room := max(width, minPiece)
	for limit := at + room*format.BytesPerCell; at < end && at < limit; {
		cells, size := 1, 1
		if data[at] < ' ' || data[at] > '~' {
			_, size = utf8.DecodeRune(data[at:end])
			cells = format.Width(format.Safe(string(data[at : at+size])))
		}
		if room -= cells; room < 0 {
			break
		}
		at += size
	}
	return at
}

// readable spells out \u escapes beyond ASCII, which some producers use for every accent.
func readable(data []byte) []byte {
	if !bytes.Contains(data, []byte(`\u`)) {
		return data
	}
	plain := make([]byte, 0, len(data))
	for len(data) > 0 {
		r, size := jsontext.Unescape(data)
		if size = max(size, 1); r >= 0xA0 && r != utf8.RuneError {
			plain = utf8.AppendRune(plain, r)
		} else {
			plain = append(plain, data[:size]...)
		}
		data = data[size:]
	}
	return plain
}

// Owner is the line on which the value that a line belongs to starts.
func (o *Outline) Owner(at int) int {
	if line := o.Lines[at]; line.Kind == Close || line.Kind == More {
		return int(line.Parent)
	}
	return at
}

// Value is the whole JSON of the value that a line belongs to.
func (o *Outline) Value(at int) []byte {
	line := o.Lines[o.Owner(at)]
	return o.Data[line.From:max(line.To, o.Lines[line.Last].To)]
}

// Path is the JSONPath of the value that a line belongs to.
func (o *Outline) Path(at int) string {
	var steps []Line
	for line := o.Lines[o.Owner(at)]; line.Parent >= 0; line = o.Lines[line.Parent] {
		steps = append(steps, line)
	}
	path := "$"
	for _, step := range slices.Backward(steps) {
		if step.Start == step.From {
			path += "[" + strconv.Itoa(int(step.Index)) + "]"
		} else {
			path = jsonpath.Child(path, gjson.ParseBytes(o.Data[step.Start:step.From-1]).Str)
		}
	}
	return path
}

// Leaves yields the path and the JSON of each value that holds no other.
func (o *Outline) Leaves() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for at, line := range o.Lines {
			if line.Kind == Scalar && !yield(o.Path(at), o.Value(at)) {
				return
			}
		}
	}
}

// LineAt is the line that holds a byte of Data.
func (o *Outline) LineAt(position int) int {
	return max(sort.Search(len(o.Lines), func(i int) bool { return int(o.Lines[i].Start) > position })-1, 0)
}
