package jsontext

import (
	"fmt"
	"slices"
	"testing"
)

// checkAlike scans the values in turn, and holds each outcome to that of a fresh Scan.
func checkAlike(t *testing.T, alike *Scanner, values ...[]byte) {
	for _, data := range values {
		plain := Scanner{Shaping: alike.Shaping}
		valid := plain.Scan(data)
		if alike.ScanAlike(data) != valid {
			t.Fatalf("after %q, %q should be valid: %v", values[0], data, valid)
		}
		if valid && (alike.starts != plain.starts || alike.Compact() != plain.Compact() || alike.Shaping && alike.Shape() != plain.Shape()) {
			t.Fatalf("after %q, %q has other members, spaces or shape", values[0], data)
		}
	}
}

func TestSkeletonsAgreeWithScanOnEveryEdit(t *testing.T) {
	for _, sample := range samples {
		original := []byte(sample)
		for at := range original {
			alike := &Scanner{Shaping: at%2 == 0}
			checkAlike(t, alike, original, original[:at], slices.Delete(slices.Clone(original), at, at+1))
			for _, c := range []byte("\"\\{}[],: \n09-.eEtfnx\x00\x7f\xc3") {
				checkAlike(t, alike, original, slices.Replace(slices.Clone(original), at, at+1, c), slices.Insert(slices.Clone(original), at, c))
			}
		}
	}
}

func FuzzScanAlike(f *testing.F) {
	for i, sample := range samples {
		f.Add([]byte(sample), []byte(samples[(i+1)%len(samples)]), []byte(sample))
	}
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		alike := &Scanner{}
		checkAlike(t, alike, a, b, c)
		alike.Shaping = true
		checkAlike(t, alike, a, b, c, a, b, c)
	})
}

func TestSkeletonsAreUsedOnlyWhileTheyFit(t *testing.T) {
	var s Scanner
	s.ScanAlike([]byte(`{"type":"a","n":1,"in":{"ok":true,"none":null}}`))
	if !s.fit([]byte(`{"type":"b\"é","n":-2.5e3,"in":{"ok":false,"none":null}}`)) || string(s.Value(Type)) != `"b\"é"` {
		t.Error("a value with other scalars does not fit")
	}
	for i := range trialLength {
		checkAlike(t, &s, fmt.Appendf(nil, `{"id-%d":1}`, i))
	}
	if s.skeletons.resting == 0 || s.skeletons.bones > 2 {
		t.Errorf("with names that never repeat, there are still %d bones in use", s.skeletons.bones)
	}
}
