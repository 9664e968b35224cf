package jsontext

import (
	"math/big"
	"strconv"
	"strings"
)

// MaxDecimalBytes bounds a decimal, as printing one takes quadratic time.
const MaxDecimalBytes = 1024

// maxPlainScale is the most zeros worth spelling out.
const maxPlainScale = 400

// AppendDecimal appends unscaled / 10^scale exactly. unscaled is big-endian
// two's complement, of at most MaxDecimalBytes.
func AppendDecimal(dst, unscaled []byte, scale int) []byte {
	var buffer [24]byte
	digits := appendTwosComplement(buffer[:0], unscaled)
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	switch whole := len(digits) - scale; {
	case scale == 0:
		return append(dst, digits...)
	case scale < 0 || scale > maxPlainScale:
		return strconv.AppendInt(append(append(dst, digits...), 'e'), -int64(scale), 10)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	default:
		dst = append(dst, "0."...)
		for range -whole {
			dst = append(dst, '0')
		}
		return append(dst, digits...)
	}
}

func appendTwosComplement(dst, data []byte) []byte {
	var small int64
	if len(data) > 0 && data[0] >= 0x80 {
		small = -1
	}
	for len(data) > 8 && data[0] == byte(small) && int8(data[1])>>7 == int8(small) {
		data = data[1:] // a fixed size is padded with the sign
	}
	if len(data) > 8 {
		large := new(big.Int).SetBytes(data)
		if small < 0 {
			large.Sub(large, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
		return append(dst, large.String()...)
	}
	for _, c := range data {
		small = small<<8 | int64(c)
	}
	return strconv.AppendInt(dst, small, 10)
}

// Decimal is an exact number: Unscaled / 10^Scale.
type Decimal struct {
	Unscaled *big.Int
	Scale    int
}

// ParseDecimal reads a JSON number without rounding it.
func ParseDecimal(json []byte) (Decimal, error) {
	if !IsNumber(json) || len(json) > 3*MaxDecimalBytes {
		return Decimal{}, Mismatch("a number", json)
	}
	mantissa, exponentText, hasExponent := strings.Cut(strings.ToLower(string(json)), "e")
	exponent, err := strconv.ParseInt(exponentText, 10, 32)
	if hasExponent && err != nil {
		return Decimal{}, Mismatch("a smaller exponent", json)
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	unscaled, _ := new(big.Int).SetString(whole+fraction, 10)
	return Decimal{unscaled, len(fraction) - int(exponent)}, nil
}

// Rescale returns the same number with the given scale, if it has one.
func (d Decimal) Rescale(scale int) (Decimal, bool) {
	shift := max(scale-d.Scale, d.Scale-scale)
	if shift > 3*MaxDecimalBytes {
		return d, false
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(shift)), nil)
	if scale >= d.Scale {
		return Decimal{power.Mul(power, d.Unscaled), scale}, true
	}
	quotient, remainder := new(big.Int).QuoRem(d.Unscaled, power, new(big.Int))
	return Decimal{quotient, scale}, remainder.Sign() == 0
}

// Precision is the number of digits in Unscaled.
func (d Decimal) Precision() int { return len(strings.TrimPrefix(d.Unscaled.String(), "-")) }

// Bytes returns Unscaled in big-endian two's complement, padded to minSize.
func (d Decimal) Bytes(minSize int) []byte {
	magnitude := d.Unscaled
	if magnitude.Sign() < 0 {
		magnitude = new(big.Int).Not(magnitude)
	}
	data := magnitude.FillBytes(make([]byte, max(minSize, magnitude.BitLen()/8+1)))
	if d.Unscaled.Sign() < 0 {
		for i := range data {
			data[i] = ^data[i]
		}
	}
	return data
}
