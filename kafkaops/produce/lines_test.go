package produce

import "testing"

func TestLinesAreMerged(t *testing.T) {
	if lines, err := ParseLines("20-, 8,3 ,7 - 9,10,25"); err != nil || lines.String() != "3,7-10,20-" {
		t.Errorf("got %v, %v", lines, err)
	}
	for _, wrong := range []string{"", "0", "-3", "5-4", "1,,2", "1-2-3", "x"} {
		if lines, err := ParseLines(wrong); err == nil {
			t.Errorf("%q was read as %v", wrong, lines)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add("3,7-9,20-", "1-7,9,30-40")
	f.Add("5-,2", "1-")
	f.Fuzz(func(t *testing.T, first, second string) {
		a, _ := ParseLines(first)
		b, _ := ParseLines(second)
		both, _ := ParseLines(a.Within(b).String())
		for line := range 100 {
			if both.Has(line) != (a.Has(line) && b.Has(line)) {
				t.Fatalf("%v within %v is %v", a, b, both)
			}
		}
	})
}
