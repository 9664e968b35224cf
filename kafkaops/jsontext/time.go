package jsontext

import "time"

// SecondsPerDay is the length of a day in Unix time.
const SecondsPerDay = 86400

// Printable reports whether a Unix time falls in the years 0000 to 9999, which
// are all that RFC 3339 can spell.
func Printable(seconds int64) bool { return seconds >= -62167219200 && seconds <= 253402300799 }

// AppendDate appends the UTC date of a Printable time, as 2006-01-02.
func AppendDate(dst []byte, seconds int64) []byte {
	year, month, day := time.Unix(seconds, 0).UTC().Date()
	dst = appendPair(appendPair(dst, year/100), year%100)
	return appendPair(append(appendPair(append(dst, '-'), int(month)), '-'), day)
}

// AppendClock appends the UTC time of day, as 15:04:05 and any fraction.
func AppendClock(dst []byte, seconds int64, nanos int) []byte {
	second := int((seconds%SecondsPerDay + SecondsPerDay) % SecondsPerDay)
	dst = append(appendPair(dst, second/3600), ':')
	dst = append(appendPair(dst, second/60%60), ':')
	return AppendFraction(appendPair(dst, second%60), nanos)
}

// AppendTime appends a Printable time as a JSON string, ending in zone.
func AppendTime(dst []byte, seconds int64, nanos int, zone string) []byte {
	dst = append(AppendDate(append(dst, '"'), seconds), 'T')
	return append(append(AppendClock(dst, seconds, nanos), zone...), '"')
}

// AppendFraction appends part of a second in 0, 3, 6 or 9 digits.
func AppendFraction(dst []byte, nanos int) []byte {
	if nanos != 0 {
		dst = append(dst, '.')
	}
	for ; nanos != 0; nanos = nanos % 1e6 * 1e3 {
		group := nanos / 1e6
		dst = appendPair(append(dst, byte('0'+group/100)), group%100)
	}
	return dst
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }
