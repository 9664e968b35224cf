package jsontext

import (
	"math"
	"math/big"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAppendDecimal(t *testing.T) {
	for _, c := range []struct {
		unscaled string
		scale    int
		want     string
	}{
		{"\xfb\x2e", 2, "-12.34"}, {"", 2, "0.00"}, {"\x05", 3, "0.005"}, {"\xfb", 1, "-0.5"}, {"\x07", -2, "7e2"}, {"\x07", 1e9, "7e-1000000000"},
		{"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xfb\x2e", 0, "-1234"}, {"\x00\xff\xff\xff\xff\xff\xff\xff\xff", 0, "18446744073709551615"},
	} {
		if got := AppendDecimal(nil, []byte(c.unscaled), c.scale); string(got) != c.want {
			t.Errorf("%x at scale %d: %s, want %s", c.unscaled, c.scale, got, c.want)
		}
	}
}

func TestDecimalReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unscaled := new(big.Int).SetBytes(rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(t, "magnitude"))
		if rapid.Bool().Draw(t, "negative") {
			unscaled.Neg(unscaled)
		}
		want := Decimal{unscaled, rapid.IntRange(-5, 500).Draw(t, "scale")}
		text := AppendDecimal(nil, want.Bytes(rapid.IntRange(0, 24).Draw(t, "size")), want.Scale)
		if got, err := ParseDecimal(text); err != nil || got.Scale != want.Scale || got.Unscaled.Cmp(unscaled) != 0 {
			t.Fatalf("%v printed as %s: %v", want, text, err)
		}
	})
}

func TestAppendTimeAgreesWithStandard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := time.Unix(rapid.Int64Range(-62167219200, 253402300799).Draw(t, "seconds"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos"))
		text, _ := Text(AppendTime(nil, want.Unix(), want.Nanosecond(), "Z"))
		if got, err := time.Parse(time.RFC3339, text); err != nil || !got.Equal(want) {
			t.Fatalf("%v printed as %s", want, text)
		}
	})
}

func TestFloats(t *testing.T) {
	for want, value := range map[string]float64{
		"0.1": 0.1, "1e+21": 1e21, "1e-07": 1e-7, "100": 100, `"NaN"`: math.NaN(), `"Infinity"`: math.Inf(1), `"-Infinity"`: math.Inf(-1),
	} {
		back, err := ParseFloat([]byte(want), 64)
		if got := AppendFloat(nil, value, 64); string(got) != want || err != nil || math.Float64bits(back) != math.Float64bits(value) {
			t.Errorf("%v printed as %s, read as %v, %v", value, got, back, err)
		}
	}
}

func TestParseInt(t *testing.T) {
	for text, want := range map[string]int64{"-5": -5, "1.0": 1, "12e2": 1200, "9007199254740993": 9007199254740993} {
		if got, err := ParseInt([]byte(text), 64); err != nil || got != want {
			t.Errorf("%s: %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"1.5", `"1"`, "9223372036854775808", "1e999999999", "1e99999999999", "null"} {
		if got, err := ParseInt([]byte(text), 64); err == nil {
			t.Errorf("%s was read as %d", text, got)
		}
	}
}
