package app

import (
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// Join puts the parts of a status together, leaving out the empty ones.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// Count is a number with its noun: "1 message", "12k messages".
func Count[N int | int64](count N, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return units.FormatCount(int64(count)) + " " + noun
}
