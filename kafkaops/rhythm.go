package kafkaops

import "time"

// Rhythm is how many messages were read, and the times of the first and the
// last, in epoch milliseconds. They are 0 while no message had a timestamp.
type Rhythm struct{ Count, First, Last int64 }

// Add counts a message.
func (r *Rhythm) Add(timestamp int64) { r.merge(Rhythm{1, timestamp, timestamp}) }

func (r *Rhythm) merge(more Rhythm) {
	r.Count += more.Count
	if more.Last <= 0 {
		return
	}
	if r.Last == 0 || more.First < r.First {
		r.First = more.First
	}
	r.Last = max(r.Last, more.Last)
}

// Quiet reports whether a steady rhythm has stopped: messages came for a good
// while, and the silence since is far longer than their usual gap.
func (r Rhythm) Quiet(now time.Time) bool {
	silence := now.UnixMilli() - r.Last
	return r.Count >= 20 && silence > 30_000 && r.Last-r.First > silence/10 && r.surprising(silence)
}

// surprising reports whether a pause this long is too long to be chance.
func (r Rhythm) surprising(pause int64) bool {
	return r.Count >= 5 && r.Last > 0 && pause > 0 && pause/15 >= (r.Last-r.First)/(r.Count-1)
}
