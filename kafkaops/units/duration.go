// Package units reads and writes durations, times, sizes and counts as
// people type them. Nothing here reads the clock.
package units

import (
	"fmt"
	"math/big"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseDuration reads 30s, 1h30m, 1.5d, "2 days" or a bare number of seconds.
func ParseDuration(text string) (time.Duration, error) {
	malformed := fmt.Errorf("%q is not a duration: write 30s, 15m, 2d, or a number of seconds", text)
	rest := strings.ToLower(strings.TrimSpace(text))
	total := new(big.Rat)
	for first := true; first || rest != ""; first = false {
		amount, unit, after := cutQuantity(rest)
		if first && unit == "" && after == "" {
			unit = "s"
		}
		scale := durationUnit(unit)
		if amount == nil || scale == 0 {
			return 0, malformed
		}
		total.Add(total, amount.Mul(amount, big.NewRat(int64(scale), 1)))
		rest = after
	}
	nanoseconds, ok := roundUp(total)
	if !ok {
		return 0, fmt.Errorf("%q is too long: a duration can be at most 292 years", text)
	}
	return time.Duration(nanoseconds), nil
}

func durationUnit(name string) time.Duration {
	switch name {
	case "ns":
		return time.Nanosecond
	case "us", "µs":
		return time.Microsecond
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "week", "weeks":
		return 7 * day
	}
	return 0
}

// cutQuantity splits "1.5 h 3m" into 1.5, "h" and "3m". The amount is nil
// when the text does not start with one.
func cutQuantity(text string) (amount *big.Rat, unit, rest string) {
	const numeric = "0123456789."
	rest = strings.TrimLeft(text, numeric)
	amount, _ = new(big.Rat).SetString(text[:len(text)-len(rest)])
	end := strings.IndexAny(rest, numeric)
	if end < 0 {
		end = len(rest)
	}
	return amount, strings.TrimSpace(rest[:end]), rest[end:]
}

// roundUp keeps a tiny amount from becoming 0, which means "no limit".
func roundUp(amount *big.Rat) (whole int64, fits bool) {
	quotient, remainder := new(big.Int).QuoRem(amount.Num(), amount.Denom(), new(big.Int))
	quotient.Add(quotient, big.NewInt(int64(remainder.Sign())))
	return quotient.Int64(), quotient.IsInt64()
}

// FormatDuration writes a duration for reading, in at most two units: 41ms,
// 1.5s, 4m12s, 3h, 2d5h. It drops what is finer.
func FormatDuration(d time.Duration) string {
	sign := ""
	if d < 0 {
		sign, d = "-", d.Abs()
	}
	switch {
	case d == 0:
		return "0s"
	case d < time.Millisecond:
		return sign + d.Truncate(time.Microsecond).String()
	case d < time.Second:
		return sign + d.Truncate(time.Millisecond).String()
	case d < 10*time.Second:
		return sign + d.Truncate(100*time.Millisecond).String()
	case d < time.Minute:
		return sign + d.Truncate(time.Second).String()
	case d < time.Hour:
		return sign + twoUnits(d, time.Minute, "m", time.Second, "s")
	case d < day:
		return sign + twoUnits(d, time.Hour, "h", time.Minute, "m")
	}
	return sign + twoUnits(d, day, "d", time.Hour, "h")
}

func twoUnits(d, large time.Duration, largeName string, small time.Duration, smallName string) string {
	text := fmt.Sprintf("%d%s", d/large, largeName)
	if rest := d % large / small; rest > 0 {
		text += fmt.Sprintf("%d%s", rest, smallName)
	}
	return text
}
