// Package jsontext reads and writes JSON as bytes, without building values.
package jsontext

// MaxDepth is the deepest nesting that counts as JSON.
const MaxDepth = 1000

// Scanner checks a value and notes what the type rule needs, in one pass that
// does not allocate. Its results hold until the next Scan.
type Scanner struct {
	// Shaping makes Scan work out Shape as well.
	Shaping bool

	data   []byte
	spaced bool
	starts [memberCount]int // where each member's value begins; 0 when absent
	closer [MaxDepth + 1]byte
	shape  shaper
	name   []byte

	skeletons skeletons
}

// Compact reports whether the value had no space between its tokens.
func (s *Scanner) Compact() bool { return !s.spaced }

// Shape is equal for values with the same field names, nesting and kinds.
func (s *Scanner) Shape() uint64 { return s.shape.result() }

// Scan reports whether data is exactly one JSON value in valid UTF-8.
//
// Every record of every scan passes through here, so this is one state machine
// that keeps its position in a register and tries the compact case first.
//
//nolint:gocognit // splitting it costs a call for each token
func (s *Scanner) Scan(data []byte) bool {
	s.data, s.spaced, s.starts = data, false, [memberCount]int{}
	if s.Shaping {
		s.shape.reset()
	}
	var (
		at, depth, start int
		kind             byte
	)

value:
	if uint(at) >= uint(len(data)) {
		return false
	}
	kind = data[at]
	if kind == '"' {
		if at = plainRun(data, at+1); uint(at) < uint(len(data)) && data[at] == '"' {
			at++
		} else {
			at = stringEnd(data, at)
		}
		goto scalar
	}
	if kind-'0' <= 9 || kind == '-' {
		at, kind = numberEnd(data, at), '0'
		goto scalar
	}
	switch kind {
	case '{', '[':
		goto open
	case 't':
		at = wordEnd(data, at, "true")
	case 'f':
		at, kind = wordEnd(data, at, "false"), 't'
	case 'n':
		at = wordEnd(data, at, "null")
	default:
		at = s.skipSpace(data, at)
		goto value
	}

scalar:
	if s.Shaping {
		s.shape.add(uint64(kind))
	}

next:
	if uint(at) >= uint(len(data)) {
		return at == len(data) && depth == 0
	}
	if data[at] != ',' || depth == 0 {
		goto closing
	}
	at++
	if s.closer[depth] == ']' {
		goto value
	}

name:
	if uint(at) >= uint(len(data)) {
		return false
	}
	if data[at] != '"' {
		at = s.skipSpace(data, at)
		goto name
	}
	start = at + 1
	at = plainRun(data, start)
	if uint(at+1) >= uint(len(data)) || data[at] != '"' || data[at+1] != ':' {
		at = s.unusualName(data, start, depth)
		goto value
	}
	if depth == 1 && mayBeMember(data[start], at-start) {
		s.note(data[start:at], at+2)
	}
	if s.Shaping {
		s.shape.name(data[start:at])
	}
	at += 2
	goto value

open:
	if depth++; depth > MaxDepth {
		return false
	}
	s.closer[depth] = kind + 2 // } and ] are both two after their openers
	if s.Shaping {
		s.shape.open(kind)
	}
	if at++; at < len(data) && data[at] <= ' ' {
		at = s.skipSpace(data, at)
	}
	if uint(at) >= uint(len(data)) {
		return false
	}
	if data[at] != s.closer[depth] {
		if s.closer[depth] == '}' {
			goto name
		}
		goto value
	}

closing:
	if depth == 0 || data[at] != s.closer[depth] {
		at = s.skipSpace(data, at)
		goto next
	}
	if s.Shaping {
		s.shape.close()
	}
	at++
	depth--
	goto next
}

// skipSpace passes one or more spaces; anything else there is malformed.
func (s *Scanner) skipSpace(data []byte, at int) int {
	end := spaceEnd(data, at)
	if end == at {
		return malformed
	}
	s.spaced = true
	return end
}

// unusualName reads a member name with escapes, other scripts or a space before
// its colon, and returns where the value starts.
func (s *Scanner) unusualName(data []byte, start, depth int) int {
	end := stringEnd(data, start)
	if end == malformed {
		return malformed
	}
	colon := spaceEnd(data, end)
	if colon == len(data) || data[colon] != ':' {
		return malformed
	}
	s.spaced = s.spaced || colon > end
	name := Unquote(&s.name, data[start-1:end])
	if depth == 1 {
		s.note(name, colon+1)
	}
	if s.Shaping {
		s.shape.name(name)
	}
	return colon + 1
}
