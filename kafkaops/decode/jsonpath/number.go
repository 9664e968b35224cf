package jsonpath

import (
	"cmp"
	"strings"
)

// exponentLimit is where exponents stop being told apart.
const exponentLimit = 1e17

// Number is a decimal of any size, which compares exactly. It points into its
// text, so 1e999999999 costs no more than 1.
type Number struct {
	sign int
	// The value is 0.digits times ten to the exponent. The digits have no
	// zero at either end, and may have the text's decimal point among them.
	digits   string
	exponent int64
}

// ParseNumber reads a JSON number. It also accepts a plus sign and leading
// zeros, which headers and keys may have.
func ParseNumber(text string) (Number, bool) {
	sign, text := cutSign(text)
	whole := countDigits(text)
	end := whole
	if end < len(text) && text[end] == '.' {
		end += 1 + countDigits(text[end+1:])
	}
	exponent, ok := parseExponent(text[end:])
	if !ok || whole == 0 || text[end-1] == '.' {
		return Number{}, false
	}
	first := 0
	for first < end && (text[first] == '0' || text[first] == '.') {
		first++
	}
	if first == end {
		return Number{}, true
	}
	for text[end-1] == '0' || text[end-1] == '.' {
		end--
	}
	if first > whole {
		exponent++ // the point was skipped, and is no digit
	}
	return Number{sign: sign, digits: text[first:end], exponent: exponent + int64(whole-first)}, true
}

func cutSign(text string) (sign int, rest string) {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return -1, rest
	}
	return 1, strings.TrimPrefix(text, "+")
}

func countDigits(text string) (count int) {
	for count < len(text) && isDigit(text[count]) {
		count++
	}
	return count
}

func parseExponent(text string) (exponent int64, ok bool) {
	if text == "" {
		return 0, true
	}
	sign, digits := cutSign(text[1:])
	if text[0]|0x20 != 'e' || digits == "" || countDigits(digits) < len(digits) {
		return 0, false
	}
	for i := range len(digits) {
		exponent = min(exponent*10+int64(digits[i]-'0'), exponentLimit)
	}
	return int64(sign) * exponent, true
}

// Compare returns -1, 0 or 1 as n is less than, equal to or greater than other.
func (n Number) Compare(other Number) int {
	if n.sign != other.sign {
		return cmp.Compare(n.sign, other.sign)
	}
	if n.exponent != other.exponent {
		return n.sign * cmp.Compare(n.exponent, other.exponent)
	}
	a, b := n.digits, other.digits
	for a != "" && b != "" {
		a, b = strings.TrimPrefix(a, "."), strings.TrimPrefix(b, ".")
		if a[0] != b[0] {
			return n.sign * cmp.Compare(a[0], b[0])
		}
		a, b = a[1:], b[1:]
	}
	return n.sign * cmp.Compare(len(a), len(b))
}

// Digits returns the significant digits, which every spelling of the number
// holds in this order, with at most a decimal point among them.
func (n Number) Digits() string { return strings.Replace(n.digits, ".", "", 1) }
