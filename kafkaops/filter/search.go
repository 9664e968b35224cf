package filter

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
)

const (
	sampleSize = 2048
	maxNeedle  = 32 // a longer text is no rarer than its first bytes
	// A byte that a sample holds more often than this is too common to jump between.
	commonCount = sampleSize / 128
	eachByte    = 0x0101010101010101
)

// search reports whether a batch may hold the text. bytes.Contains is fast
// only while the first byte is rare, so this jumps between occurrences of
// whichever byte is rarest in the batch.
func search(batch, text []byte) bool {
	if len(batch) < 2*sampleSize {
		return bytes.Contains(batch, text)
	}
	if bytes.Contains(batch[:sampleSize/4], text) { // field names and common types end here
		return true
	}
	needle := text[:min(len(text), maxNeedle)]
	anchor, count := rarest(needle, batch[len(batch)/2:][:sampleSize])
	if count > commonCount {
		return searchWords(batch, needle)
	}
	last := len(needle) - 1
	for start := range positions(batch[anchor:len(batch)-last+anchor], needle[anchor]) {
		if batch[start] == needle[0] && batch[start+last] == needle[last] && bytes.HasPrefix(batch[start:], needle) {
			return true
		}
	}
	return false
}

// searchWords tests eight positions at a time for the needle's first, middle and last bytes.
func searchWords(batch, needle []byte) bool {
	middle, last := len(needle)/2, len(needle)-1
	a, b, c := eachByte*uint64(needle[0]), eachByte*uint64(needle[middle]), eachByte*uint64(needle[last])
	at := 0
	for ; at+last+16 <= len(batch); at += 16 {
		firsts, middles, lasts := (*[16]byte)(batch[at:]), (*[16]byte)(batch[at+middle:]), (*[16]byte)(batch[at+last:])
		low := (word(firsts[:8]) ^ a) | (word(middles[:8]) ^ b) | (word(lasts[:8]) ^ c)
		high := (word(firsts[8:]) ^ a) | (word(middles[8:]) ^ b) | (word(lasts[8:]) ^ c)
		hasZeroByte := ((low-eachByte)&^low|(high-eachByte)&^high)&(0x80*eachByte) != 0
		if hasZeroByte && bytes.Contains(batch[at:at+last+16], needle) {
			return true
		}
	}
	return bytes.Contains(batch[at:], needle)
}

func word(data []byte) uint64 { return binary.LittleEndian.Uint64(data) }

func rarest(needle, sample []byte) (index, fewest int) {
	fewest = math.MaxInt
	for i := 0; i < len(needle) && fewest > 0; i++ {
		if count := bytes.Count(sample, needle[i:i+1]); count < fewest {
			index, fewest = i, count
		}
	}
	return index, fewest
}

func positions(data []byte, wanted byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			skipped := bytes.IndexByte(data[at:], wanted)
			if at += skipped; skipped < 0 || !yield(at) {
				return
			}
		}
	}
}
