package kafkaops

import (
	"context"
	"math"
	"time"
)

// deadline is an operation's timeout. Unlike a context's, it can be paused
// while the operation waits for its user.
type deadline struct {
	ctx    context.Context // ends with the cause ErrDeadline
	cancel context.CancelCauseFunc
	timer  *time.Timer // nil with no timeout
	at     time.Time
}

func newDeadline(ctx context.Context, timeout time.Duration) *deadline {
	d := &deadline{at: time.Now().Add(timeout)}
	d.ctx, d.cancel = context.WithCancelCause(context.WithValue(ctx, deadlineKey{}, d))
	if timeout > 0 {
		d.timer = time.AfterFunc(timeout, func() { d.cancel(ErrDeadline) })
	}
	return d
}

func (d *deadline) remaining() time.Duration {
	if d.timer == nil {
		return math.MaxInt64
	}
	return time.Until(d.at)
}

type deadlineKey struct{}

// timeLeft is what remains of the deadline that ctx comes from.
func timeLeft(ctx context.Context) time.Duration {
	if d, has := ctx.Value(deadlineKey{}).(*deadline); has {
		return d.remaining()
	}
	return math.MaxInt64
}

// pausedFor runs task off the clock.
func (d *deadline) pausedFor(task func() error) error {
	if d.timer == nil || !d.timer.Stop() {
		return task()
	}
	left := d.remaining()
	defer func() {
		d.at = time.Now().Add(left)
		d.timer.Reset(left)
	}()
	return task()
}

func (d *deadline) stop() {
	if d.timer != nil {
		d.timer.Stop()
	}
	d.cancel(nil)
}

// throttle spaces out reports, and keeps costly ones to a small share of the time.
type throttle struct{ next time.Time }

const reportEvery = 50 * time.Millisecond

func (t *throttle) do(report func()) {
	started := time.Now()
	if started.Before(t.next) {
		return
	}
	report()
	t.next = started.Add(max(reportEvery, 10*time.Since(started)))
}
