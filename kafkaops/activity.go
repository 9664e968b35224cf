package kafkaops

const (
	// activityBars is about the most bars that an activity is drawn with.
	activityBars = 64
	// earliestPlausible is in 2001. Timestamps written in seconds, or by a clock that was never set, are older.
	earliestPlausible = 1_000_000_000_000
)

// activity counts one type's messages by time. A bucket is 2^shift ms wide.
type activity struct {
	shift  uint8
	counts map[int64]int64
}

// timeline is the span that all activities share. Its buckets double in
// width whenever the span outgrows them.
type timeline struct {
	span  Rhythm
	shift uint8
	// horizon leaves out far-future clocks, which would squeeze all else into one bar.
	horizon int64
}

func (t *timeline) count(a *activity, timestamps []int64) {
	for _, timestamp := range timestamps {
		if earliestPlausible <= timestamp && timestamp <= t.horizon {
			t.span.Add(timestamp)
		}
	}
	for t.span.Last>>t.shift-t.span.First>>t.shift >= activityBars {
		t.shift++
	}
	t.align(a)
	// Neighbours mostly share a bucket, so the map is touched once for each run of them.
	for i := 0; i < len(timestamps); {
		first, bucket := i, timestamps[i]>>t.shift
		for i < len(timestamps) && timestamps[i]>>t.shift == bucket {
			i++
		}
		if bucket >= t.span.First>>t.shift && bucket <= t.span.Last>>t.shift {
			a.counts[bucket] += int64(i - first)
		}
	}
}

func (t *timeline) align(a *activity) {
	if a.counts != nil && a.shift == t.shift {
		return
	}
	wider := map[int64]int64{}
	for bucket, count := range a.counts {
		wider[bucket>>(t.shift-a.shift)] += count
	}
	a.shift, a.counts = t.shift, wider
}

// bars gives the activity over the whole timeline, oldest first.
func (t *timeline) bars(a *activity) []int64 {
	t.align(a)
	first := t.span.First >> t.shift
	bars := make([]int64, t.span.Last>>t.shift-first+1)
	for bucket, count := range a.counts {
		if at := bucket - first; at >= 0 && at < int64(len(bars)) {
			bars[at] = count
		}
	}
	return bars
}
