package filter

import (
	"bytes"
	"iter"
	"math"
)

const (
	sampleSize = 2048
	maxNeedle  = 32 // a longer text is no rarer than its first bytes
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
	anchor, last := rarest(needle, batch[len(batch)/2:][:sampleSize]), len(needle)-1
	for start := range positions(batch[anchor:len(batch)-last+anchor], needle[anchor]) {
		if batch[start] == needle[0] && batch[start+last] == needle[last] && bytes.HasPrefix(batch[start:], needle) {
			return true
		}
	}
	return false
}

func rarest(needle, sample []byte) (index int) {
	fewest := math.MaxInt
	for i := 0; i < len(needle) && fewest > 0; i++ {
		if count := bytes.Count(sample, needle[i:i+1]); count < fewest {
			index, fewest = i, count
		}
	}
	return index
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
