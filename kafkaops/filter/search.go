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
	// A byte that comes less often than this in a sample is worth jumping to.
	rareCount = 12
)

// search reports whether a batch may hold the text. bytes.Contains is fast
// only while the first byte is rare, so this looks for the rarest ones.
func search(batch, text []byte) bool {
	if len(batch) < 2*sampleSize || len(text) < 2 {
		return bytes.Contains(batch, text)
	}
	if bytes.Contains(batch[:sampleSize/4], text) { // field names and common types end here
		return true
	}
	needle := text[:min(len(text), maxNeedle)]
	first, second, count := twoRarest(needle, batch[len(batch)/2:][:sampleSize])
	if count >= rareCount {
		return searchByPair(batch, needle, first, second)
	}
	for start := range positions(batch[first:len(batch)-len(needle)+1+first], needle[first]) {
		if batch[start+second] == needle[second] && bytes.HasPrefix(batch[start:], needle) {
			return true
		}
	}
	return false
}

// twoRarest returns two places in the needle, and how often the byte at the first is in the sample.
func twoRarest(needle, sample []byte) (first, second, fewest int) {
	fewest, nextFewest := math.MaxInt, math.MaxInt
	for i := range needle {
		if count := bytes.Count(sample, needle[i:i+1]); count < fewest {
			first, second, fewest, nextFewest = i, first, count, fewest
		} else if count < nextFewest {
			second, nextFewest = i, count
		}
	}
	return first, second, fewest
}

// searchByPair tests 32 starting places at a time for two of the needle's
// bytes, since a pair is rare even where no single byte is.
func searchByPair(batch, needle []byte, first, second int) bool {
	const stride, lowBits, highBits = 32, 0x0101010101010101, 0x8080808080808080
	wantFirst, wantSecond := uint64(needle[first])*lowBits, uint64(needle[second])*lowBits
	start := 0
	for ; start+stride+len(needle) <= len(batch); start += stride {
		a, b := (*[stride]byte)(batch[start+first:]), (*[stride]byte)(batch[start+second:])
		zeroBytes := func(i int) uint64 {
			differences := (binary.LittleEndian.Uint64(a[i:]) ^ wantFirst) | (binary.LittleEndian.Uint64(b[i:]) ^ wantSecond)
			return (differences - lowBits) &^ differences
		}
		if (zeroBytes(0)|zeroBytes(8)|zeroBytes(16)|zeroBytes(24))&highBits != 0 && bytes.Contains(batch[start:start+stride+len(needle)], needle) {
			return true
		}
	}
	return bytes.Contains(batch[start:], needle)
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
