package filter

import (
	"bytes"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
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

func (text verbatim) foundIn(batch []byte) bool { return search(batch, text) }

// Most backslashes in a batch are lengths, or escapes of other characters.
// Only an escape of one of the text's own characters could hide it.
func (text escapable) foundIn(batch []byte) bool {
	if search(batch, text) {
		return true
	}
	for at := range positions(batch, '\\') {
		if r, size := jsontext.Unescape(batch[at:]); size > 0 && text.couldHold(r) {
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
	if search(batch, digits) {
		return true
	}
	for at := range positions(batch, '.') {
		before, after := batch[:at], batch[at+1:]
		if len(before) == 0 || len(after) == 0 {
			continue
		}
		for split := 1; split < len(digits); split++ {
			if digits[split-1] == before[at-1] && digits[split] == after[0] &&
				bytes.HasSuffix(before, digits[:split]) && bytes.HasPrefix(after, digits[split:]) {
				return true
			}
		}
	}
	return false
}
