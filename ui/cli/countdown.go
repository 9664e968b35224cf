package cli

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
)

// countdown is the progress of a wait for new messages. It has a clock of its
// own, because an idle topic gives the operation nothing to report.
type countdown struct {
	status  *status
	timeout time.Duration // 0 is none
	wanted  int64         // a batch's size, or 0
	done    atomic.Int64  // messages collected, or else examined
}

// start shows the countdown until the progress line is stopped.
func (c *countdown) start() {
	began := time.Now()
	var draw func()
	draw = func() {
		elapsed, done := time.Since(began), c.done.Load()
		text, clock := "examined "+format.Count(done, "record"), units.FormatDuration(elapsed.Truncate(time.Second))
		if c.wanted > 0 {
			text = fmt.Sprintf("%d/%d", done, c.wanted)
		}
		if c.timeout > 0 {
			clock = units.FormatDuration(max(c.timeout-elapsed, 0).Round(time.Second)) + " left"
		}
		if c.status.progress(elapsed, done, c.wanted, text, clock) {
			time.AfterFunc(progressDelay, draw)
		}
	}
	draw()
}
