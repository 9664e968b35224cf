package jsontext

import (
	"bytes"
	"encoding/binary"
)

// A topic's messages mostly differ only in their strings, numbers and booleans.
// What lies between those is a skeleton. Once one message has passed Scan, any
// other with the same skeleton and sound scalars is valid too, has its members
// at known places and has the same shape, which is far quicker to confirm.

const (
	mostBones    = 2048
	mostSiblings = 12
	longestBone  = 256
	// Skeletons are judged after each trial of so many values. If they fit
	// under half, they are forgotten and not tried for a rest.
	trialLength = 1024
	restLength  = 64 * trialLength
)

// bone is the text up to the next scalar. Bones form a tree, in which each way
// from the root to an ending is one skeleton.
type bone struct {
	text         string    // includes the quotes of the strings on either side
	then         byte      // the kind of scalar that follows, as Scan names it, or ending
	words, masks [2]uint64 // the start of text, to compare without a call
	members      []memberAt
	next         *bone
	sibling      *bone // what to try if this one does not fit
	shape        uint64
	hasShape     bool
	spaced       bool
}

const ending = 0

// memberAt is a member whose value begins so far into a bone.
type memberAt struct {
	member Member
	offset int
}

type skeletons struct {
	root         *bone
	bones        int
	tried, unfit int
	resting      int
}

// ScanAlike is Scan for a stream of values that tend to resemble each other.
func (s *Scanner) ScanAlike(data []byte) bool {
	known := &s.skeletons
	if known.resting > 0 {
		known.resting--
		return s.Scan(data)
	}
	if known.tried++; known.tried == trialLength {
		known.judge()
	}
	if s.fit(data) {
		return true
	}
	known.unfit++
	valid := s.Scan(data)
	if valid {
		s.learn(data)
	}
	return valid
}

func (k *skeletons) judge() {
	if k.unfit > trialLength/2 {
		*k = skeletons{resting: restLength}
	}
	k.tried, k.unfit = 0, 0
}

// fit does the work of Scan if the value has a known skeleton.
func (s *Scanner) fit(data []byte) bool {
	s.data, s.starts = data, [memberCount]int{}
	for b, at := s.skeletons.root, 0; b != nil; {
		end := at + len(b.text)
		var differs bool
		if len(b.text) <= 16 && at+16 <= len(data) {
			head := (*[16]byte)(data[at:])
			differs = (binary.LittleEndian.Uint64(head[:])^b.words[0])&b.masks[0]|(binary.LittleEndian.Uint64(head[8:])^b.words[1])&b.masks[1] != 0
		} else {
			differs = end > len(data) || string(data[at:end]) != b.text
		}
		if differs || b.then != '"' && kindAt(data, end) != b.then {
			b = b.sibling
			continue
		}
		for _, m := range b.members {
			s.starts[m.member] = at + m.offset
		}
		switch b.then {
		case '"':
			if at = plainRun(data, end); uint(at) >= uint(len(data)) || data[at] != '"' {
				at = stringEnd(data, at) - 1
			}
		case '0':
			at = numberEnd(data, end)
		case 't':
			at = bareEnd(data, end)
		default:
			s.spaced, s.shape.sum = b.spaced, b.shape
			return b.hasShape || !s.Shaping
		}
		if at < 0 {
			return false
		}
		b = b.next
	}
	return false
}

// kindAt tells a number, a boolean and the end from all else.
func kindAt(data []byte, at int) byte {
	switch {
	case uint(at) >= uint(len(data)):
		return ending
	case data[at]-'0' <= 9 || data[at] == '-':
		return '0'
	case data[at] == 't' || data[at] == 'f':
		return 't'
	}
	return '?'
}

// bareEnd returns the position after a number or a boolean.
func bareEnd(data []byte, at int) int {
	switch data[at] {
	case 't':
		return wordEnd(data, at, "true")
	case 'f':
		return wordEnd(data, at, "false")
	}
	return numberEnd(data, at)
}

// learn adds the skeleton of the value that Scan has just accepted, as far as the bounds allow.
func (s *Scanner) learn(data []byte) {
	link := &s.skeletons.root
	for at := 0; ; {
		end, then, after := nextScalar(data, at)
		siblings := 0
		for ; *link != nil && ((*link).then != then || (*link).text != string(data[at:end])); siblings++ {
			link = &(*link).sibling
		}
		if *link == nil {
			if siblings == mostSiblings || s.skeletons.bones == mostBones || end-at > longestBone {
				return
			}
			*link = s.newBone(data, at, end, then)
		}
		if b := *link; then == ending {
			b.spaced, b.shape, b.hasShape = s.spaced, s.shape.sum, s.Shaping
			return
		}
		link, at = &(*link).next, after
	}
}

func (s *Scanner) newBone(data []byte, from, to int, then byte) *bone {
	s.skeletons.bones++
	b := &bone{text: string(data[from:to]), then: then}
	for i := range min(len(b.text), 16) {
		b.words[i/8] |= uint64(b.text[i]) << (i % 8 * 8)
		b.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	for member, start := range s.starts {
		if from < start && start <= to {
			b.members = append(b.members, memberAt{Member(member), start - from})
		}
	}
	return b
}

// nextScalar finds, in valid JSON, the content of the first string value, number
// or boolean after the bone that begins at a position.
func nextScalar(data []byte, at int) (start int, kind byte, end int) {
	if at > 0 && at < len(data) && data[at] == '"' { // it closes the last string
		at++
	}
	for at < len(data) {
		if kind := kindAt(data, at); kind != '?' {
			return at, kind, bareEnd(data, at)
		}
		if data[at] != '"' {
			at++
			continue
		}
		after := stringEnd(data, at+1)
		if !bytes.HasPrefix(data[spaceEnd(data, after):], []byte(":")) {
			return at + 1, '"', after - 1
		}
		at = after
	}
	return at, ending, at
}
