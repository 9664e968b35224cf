package app

import (
	"slices"
	"strings"
)

// Join puts the parts of a status together, leaving out the empty ones.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}
