package widget

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/spinner"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format"
)

// FrameInterval is how often the explorer redraws while a screen is busy.
const FrameInterval = 100 * time.Millisecond

// Spinner is the frame to show now. It keeps no state: the clock turns it.
func Spinner() string {
	frames := spinner.MiniDot.Frames
	return frames[time.Now().UnixNano()/int64(FrameInterval)%int64(len(frames))]
}

// Bar is a painted progress bar, full at a fraction of 1.
func Bar(theme *themes.Theme, fill themes.Style, fraction float64, width int) string {
	width = max(width, 0)
	full := clamp(int(fraction*float64(width)), 0, width)
	if fraction > 0 {
		full = clamp(full, min(1, width), width)
	}
	return fill.Paint(strings.Repeat("━", full)) + theme.Border.Paint(strings.Repeat("╌", width-full))
}

// Countdown is the time left until a deadline, as 0:27 or 1:05:00.
func Countdown(deadline time.Time) string {
	seconds := int(max(time.Until(deadline)+time.Second-1, 0) / time.Second)
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// Sparkline draws counts in the width. Only a count of zero is the lowest bar.
func Sparkline(counts []int64, width int) string {
	var line strings.Builder
	bars := []rune("▁▂▃▄▅▆") // taller ones would merge with the row above
	for _, level := range levels(counts, width, len(bars)-1) {
		line.WriteRune(bars[level])
	}
	return line.String()
}

// Chart draws counts as bars, a space apart, that fill the width and height.
func Chart(counts []int64, width, height int) []string {
	eighths := []rune(" ▁▂▃▄▅▆▇█")
	heights := levels(counts, (width+1)/2, height*8-1)
	lines := make([]string, max(height, 0))
	for row := range lines {
		var line strings.Builder
		for _, level := range heights {
			line.WriteRune(eighths[clamp(level+1-(height-1-row)*8, 0, 8)])
			line.WriteByte(' ')
		}
		lines[row] = strings.TrimSuffix(line.String(), " ")
	}
	return lines
}

// levels resamples counts to the width, and scales them from 0 to top.
func levels(counts []int64, width, top int) []int {
	scaled := make([]int, max(width, 0))
	if len(counts) == 0 || width <= 0 {
		return scaled
	}
	means := make([]float64, width)
	for i := range means {
		from := i * len(counts) / width
		part := counts[from:max((i+1)*len(counts)/width, from+1)]
		for _, count := range part {
			means[i] += float64(count) / float64(len(part))
		}
	}
	peak := slices.Max(means)
	for i, mean := range means {
		if mean > 0 {
			scaled[i] = 1 + int(mean/peak*float64(top-1)+0.5)
		}
	}
	return scaled
}

// Age is how long ago a timestamp was, in its largest unit: "4m".
func Age(ms int64) string { return strings.TrimSuffix(format.Ago(ms, time.Now()), " ago") }
