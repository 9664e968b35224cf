package format

import (
	"strconv"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// Absent stands in a table for a value that does not exist.
const Absent = "-"

const instantLayout = "2006-01-02T15:04:05.000Z07:00"

// Time shows a record's timestamp in the zone of now, with the date when it is not today.
func Time(ms int64, now time.Time) string {
	if ms == record.NoTimestamp {
		return Absent
	}
	return clock(time.UnixMilli(ms), now, "15:04:05.000")
}

// Moment shows a time to the second with its zone, and with the date when it is not today.
func Moment(t, now time.Time) string { return clock(t, now, "15:04:05 MST") }

// Instant shows a time as RFC 3339 in UTC, to the millisecond.
func Instant(t time.Time) string { return t.UTC().Format(instantLayout) }

// Zone names the zone that Time uses.
func Zone(now time.Time) string { return now.Format("MST") }

func clock(t, now time.Time, layout string) string {
	t = t.In(now.Location())
	if t.Year() != now.Year() || t.YearDay() != now.YearDay() {
		layout = "2006-01-02 " + layout
	}
	return t.Format(layout)
}

// Ago shows how old a timestamp is in its largest unit: "3h ago", or "in 2m" for the future.
func Ago(ms int64, now time.Time) string {
	if ms == record.NoTimestamp {
		return Absent
	}
	seconds := now.UnixMilli()/1000 - ms/1000
	if seconds < -1 {
		return "in " + largestUnit(-seconds)
	}
	return largestUnit(max(seconds, 0)) + " ago"
}

func largestUnit(seconds int64) string {
	const minute, hour, day, year = 60, 3600, 86400, 365 * 86400
	switch {
	case seconds < minute:
		return strconv.FormatInt(seconds, 10) + "s"
	case seconds < hour:
		return strconv.FormatInt(seconds/minute, 10) + "m"
	case seconds < 2*day:
		return strconv.FormatInt(seconds/hour, 10) + "h"
	case seconds < 2*year:
		return strconv.FormatInt(seconds/day, 10) + "d"
	}
	return strconv.FormatInt(seconds/year, 10) + "y"
}
