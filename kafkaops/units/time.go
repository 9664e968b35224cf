package units

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseTime reads "now", a duration ago (15m, "2h ago"), RFC 3339, a date with
// or without a time, a time of day, or 13 digits of epoch milliseconds. What
// names no zone is in the zone of now. A time of day is its latest occurrence
// that is not after now.
func ParseTime(text string, now time.Time) (time.Time, error) {
	clean := strings.ToUpper(strings.Join(strings.Fields(text), " "))
	if clean == "NOW" {
		return now, nil
	}
	// Nine digits of seconds ago would be over three years: more likely an epoch time in another unit.
	if number, err := strconv.ParseUint(clean, 10, 63); err == nil && len(clean) >= 9 {
		if len(clean) != 13 {
			return time.Time{}, fmt.Errorf("%q is not a time: an epoch time must be in milliseconds, which is 13 digits", text)
		}
		return time.UnixMilli(int64(number)).In(now.Location()), nil
	}
	if ago, err := ParseDuration(strings.TrimPrefix(strings.TrimSuffix(clean, "AGO"), "-")); err == nil {
		return now.Add(-ago), nil
	}
	if moment, ok := parseDate(clean, now.Location()); ok {
		return moment, nil
	}
	if clock, ok := parseClock("", clean, now.Location()); ok {
		return latestOccurrence(clock, now), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write 15m (ago), 14:05, 2026-03-01 14:05, RFC 3339, or epoch milliseconds", text)
}

func parseDate(text string, zone *time.Location) (time.Time, bool) {
	if moment, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return moment, true
	}
	if moment, ok := parseClock(time.DateOnly+"T", text, zone); ok {
		return moment, true
	}
	return parseClock(time.DateOnly+" ", text, zone)
}

// parseClock reads a time of day, with an optional zone, after the given layout.
func parseClock(dateLayout, text string, zone *time.Location) (time.Time, bool) {
	text = strings.Replace(text, "UTC", "Z", 1)
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, offset := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", "Z07"} {
			if moment, err := time.ParseInLocation(dateLayout+clock+offset, text, zone); err == nil {
				return moment, true
			}
		}
	}
	return time.Time{}, false
}

func latestOccurrence(clock, now time.Time) time.Time {
	year, month, today := now.In(clock.Location()).Date()
	for date := today; ; date-- {
		moment := time.Date(year, month, date, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), clock.Location())
		if !moment.After(now) {
			return moment
		}
	}
}
