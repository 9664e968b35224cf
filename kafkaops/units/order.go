package units

import "time"

// Earlier is min for times.
func Earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// Later is max for times.
func Later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
