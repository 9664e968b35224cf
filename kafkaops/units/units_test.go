package units

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30s": 30 * time.Second, "30": 30 * time.Second, "0": 0, "010": 10 * time.Second, "0.5": 500 * time.Millisecond,
		" 15M\r\n": 15 * time.Minute, "2d": 48 * time.Hour, "1.5 Days": 36 * time.Hour, "1h 30m": 90 * time.Minute,
		"250ms": 250 * time.Millisecond, "1w": 168 * time.Hour, "0.1ns": 1, "7us": 7000,
	} {
		if got, err := ParseDuration(text); err != nil || got != want {
			t.Errorf("%q = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "s", "-5s", "1h30", "1 2", "5x", "1..2s", "1e3", "999999d"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q = %v", text, got)
		}
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "512": 512, "512 B": 512, "2GiB": 2 << 30, " 2 gib ": 2 << 30, "1.5MB": 1_500_000, "64k": 64 << 10, "1Mi": 1 << 20,
	} {
		if got, err := ParseSize(text); err != nil || got != want {
			t.Errorf("%q = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "MiB", "-1", "1x", "1kx", "1k2", "9999999PiB"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("%q = %v", text, got)
		}
	}
}

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 1, 0, 30, 0, 0, time.FixedZone("", 2*3600))
	for text, want := range map[string]string{
		"Now":                          "2026-02-28T22:30:00Z",
		"15m":                          "2026-02-28T22:15:00Z",
		"-15m":                         "2026-02-28T22:15:00Z",
		"2 hours ago":                  "2026-02-28T20:30:00Z",
		"60":                           "2026-02-28T22:29:00Z",
		"1640995200123":                "2022-01-01T00:00:00.123Z",
		"2026-01-05t10:00:00.5z":       "2026-01-05T10:00:00.5Z",
		"2026-01-05T10:00:00-05:00":    "2026-01-05T15:00:00Z",
		" 2026-01-05   14:05 ":         "2026-01-05T12:05:00Z",
		"2026-01-05 14:05:06 UTC":      "2026-01-05T14:05:06Z",
		"2026-01-05 14:05:06.25 +0100": "2026-01-05T13:05:06.25Z",
		"2026-01-05":                   "2026-01-04T22:00:00Z",
		"0:30":                         "2026-02-28T22:30:00Z",
		"14:05":                        "2026-02-28T12:05:00Z",
		"23:00Z":                       "2026-02-27T23:00:00Z",
	} {
		if got, err := ParseTime(text, now); err != nil || got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q = %v, %v", text, got.UTC(), err)
		}
	}
	for text, want := range map[string]string{"": "not a time", "25:00": "not a time", "2026-02-30": "not a time", "1640995200": "13 digits"} {
		if _, err := ParseTime(text, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{FormatSize(212), "212 B"}, {FormatSize(1536), "1.5 KiB"}, {FormatSize(1<<20 - 1), "1 MiB"},
		{FormatSize(256 << 20), "256 MiB"}, {FormatSize(math.MaxInt64), "8 EiB"},
		{FormatCount(0), "0"}, {FormatCount(999), "999"}, {FormatCount(1050), "1,050"}, {FormatCount(12_345), "12k"},
		{FormatCount(999_999), "1M"}, {FormatCount(1_240_000), "1.2M"},
		{FormatDuration(0), "0s"}, {FormatDuration(1500), "1µs"}, {FormatDuration(41_700_000), "41ms"},
		{FormatDuration(1570 * time.Millisecond), "1.5s"}, {FormatDuration(-30 * time.Second), "-30s"},
		{FormatDuration(252 * time.Second), "4m12s"}, {FormatDuration(3 * time.Hour), "3h"}, {FormatDuration(53 * time.Hour), "2d5h"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"1h30m", "2.5GiB", "14:05", "2026-03-01 14:05Z"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseTime(text, time.Unix(1e9, 0))
		if size, _ := ParseSize(text); size < 0 {
			t.Errorf("size %d", size)
		}
		d, _ := ParseDuration(text)
		if again, err := ParseDuration(FormatDuration(d)); err != nil || again > d {
			t.Errorf("%v came back as %v, %v", d, again, err)
		}
	})
}
