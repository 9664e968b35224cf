package filter

import (
	"bytes"
	"iter"
	"math"
	"unicode/utf8"
)

// evidence is something to look for in the raw bytes of a record batch.
type evidence interface{ foundIn(batch []byte) bool }

type (
	allFound  []evidence
	anyFound  []evidence
	verbatim  []byte // these bytes
	escapable []byte // this text, of which JSON may have escaped any character
	numeral   []byte // these digits, perhaps around a decimal point: 125, 1.25e2
)

func (all allFound) foundIn(batch []byte) bool {
	for _, e := range all {
		if !e.foundIn(batch) {
			return false
		}
	}
	return true
}

func (options anyFound) foundIn(batch []byte) bool {
	for _, e := range options {
		if e.foundIn(batch) {
			return true
		}
	}
	return false
}

const (
	sampleSize = 2048
	maxNeedle  = 48 // a longer text is no rarer than its first bytes
)

// bytes.Contains is fast only while the needle's first byte is rare, so this
// jumps between occurrences of whichever byte is rarest in the batch.
func (text verbatim) foundIn(batch []byte) bool {
	if len(batch) < 2*sampleSize {
		return bytes.Contains(batch, text)
	}
	if bytes.Contains(batch[:sampleSize/4], text) { // field names and common types end here
		return true
	}
	needle := text[:min(len(text), maxNeedle)]
	anchor := rarest(needle, batch[len(batch)/2:][:sampleSize])
	last := len(needle) - 1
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

// Most backslashes in a batch are lengths, or escapes of other characters.
// Only an escape of one of the text's own characters could hide it.
func (text escapable) foundIn(batch []byte) bool {
	if verbatim(text).foundIn(batch) {
		return true
	}
	for at := range positions(batch, '\\') {
		if r, size := escapeAt(batch[at:]); size > 0 && text.couldHold(r) {
			return true
		}
	}
	return false
}

// Text that is not UTF-8 may be a part of any character.
func (text escapable) couldHold(r rune) bool {
	if r < utf8.RuneSelf {
		return bytes.IndexByte(text, byte(r)) >= 0
	}
	return bytes.ContainsRune(text, r) || !utf8.Valid(text)
}

func (digits numeral) foundIn(batch []byte) bool {
	if verbatim(digits).foundIn(batch) {
		return true
	}
	for at := range positions(batch, '.') {
		before, after := batch[:at], batch[at+1:]
		if len(after) == 0 {
			break
		}
		for split := 1; split < len(digits); split++ {
			if digits[split] == after[0] && bytes.HasSuffix(before, digits[:split]) && bytes.HasPrefix(after, digits[split:]) {
				return true
			}
		}
	}
	return false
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
