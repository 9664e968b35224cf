package jsontext

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// rememberedElements bounds the search for an array element's shape among
// those before it. Beyond it, arrays of different lengths differ in shape.
const rememberedElements = 16

// shaper hashes names, nesting and kinds as a Scanner meets them. The order of
// an object's members does not count, nor how often an array repeats a shape.
type shaper struct {
	container
	outer    []container
	elements []uint64 // the distinct element shapes of each open array
}

type container struct {
	sum, member  uint64
	array        bool
	firstElement int
}

func (s *shaper) reset() {
	s.container, s.outer, s.elements = container{}, s.outer[:0], s.elements[:0]
}

func (s *shaper) result() uint64 { return s.sum }

func (s *shaper) open(bracket byte) {
	s.outer = append(s.outer, s.container)
	s.container = container{sum: uint64(bracket), array: bracket == '[', firstElement: len(s.elements)}
}

func (s *shaper) close() {
	inner, last := s.container, len(s.outer)-1
	s.container, s.outer, s.elements = s.outer[last], s.outer[:last], s.elements[:inner.firstElement]
	s.add(inner.sum)
}

func (s *shaper) name(name []byte) {
	hash := uint64(len(name))
	for ; len(name) > 8; name = name[8:] {
		hash = mix(hash, binary.LittleEndian.Uint64(name))
	}
	var tail uint64
	switch size := len(name); {
	case size >= 4:
		tail = uint64(binary.LittleEndian.Uint32(name)) | uint64(binary.LittleEndian.Uint32(name[size-4:]))<<32
	case size > 0:
		tail = uint64(name[0]) | uint64(name[size/2])<<8 | uint64(name[size-1])<<16
	}
	s.member = mix(hash, tail)
}

func (s *shaper) add(value uint64) {
	if s.array {
		seen := s.elements[s.firstElement:]
		if slices.Contains(seen, value) {
			return
		}
		if len(seen) < rememberedElements {
			s.elements = append(s.elements, value)
		}
	}
	s.sum += mix(s.member, value)
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0xa0761d6478bd642f, b^0xe7037ed1a0b428db)
	return high ^ low
}
