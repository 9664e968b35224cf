package app

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	// queueLength changes may wait for the interface; after that the work waits.
	queueLength = 32
	// batchPause lets changes gather, so that a flood costs few frames.
	batchPause = 30 * time.Millisecond
)

// Post hands a change from running work to the interface's goroutine, where
// changes are applied in order, in batches, whichever tab is open. It never
// drops one: when the interface is behind, it blocks.
type Post func(change func())

// Finish is applied on the interface's goroutine after the last change. It may be nil.
type Finish func() tea.Cmd

// Work runs on a goroutine of its own, and touches its screen only through
// post and its result. A resource that must outlive an operation, such as a
// batch awaiting its commit, stays in the Work: post it, wait for a channel
// or the context, and release it with defer.
type Work func(ctx context.Context, post Post) Finish

// Relay makes an operation's callback out of a function that changes a screen.
func Relay[T any](post Post, apply func(T)) func(T) {
	return func(value T) { post(func() { apply(value) }) }
}

// Task runs one Work at a time.
type Task struct {
	env     *Env
	current *run
}

type run struct {
	cancel    context.CancelFunc
	changes   chan func()
	returned  chan struct{} // closed when the work has returned
	abandoned chan struct{} // closed when nobody wants the changes
	finish    Finish
}

// NewTask makes an idle task.
func (e *Env) NewTask() *Task { return &Task{env: e} }

// Start runs the work in place of any before it, which is cancelled and never heard of again.
func (t *Task) Start(work Work) tea.Cmd {
	t.Close()
	ctx, cancel := context.WithCancel(t.env.ctx)
	r := &run{cancel: cancel, changes: make(chan func(), queueLength), returned: make(chan struct{}), abandoned: make(chan struct{})}
	t.current = r
	post := func(change func()) {
		select {
		case r.changes <- change:
		case <-r.returned:
		case <-r.abandoned:
		case <-t.env.ctx.Done():
		}
	}
	t.env.running.Go(func() {
		defer close(r.returned)
		defer cancel()
		r.finish = work(ctx, post)
	})
	return t.listen(r, 0)
}

// Running is true from Start until just before the Finish is applied.
func (t *Task) Running() bool { return t.current != nil }

// Stop cancels the work's context. Its remaining changes and its Finish still arrive.
func (t *Task) Stop() {
	if t.current != nil {
		t.current.cancel()
	}
}

// Close cancels the work and discards whatever it has yet to say. The task can be started again.
func (t *Task) Close() {
	if r := t.current; r != nil {
		t.current = nil
		r.cancel()
		close(r.abandoned)
	}
}

// Event is a message that the root applies on the interface's goroutine. A
// command of a screen's own, such as tea.ExecProcess, answers with one.
type Event func() tea.Cmd

// listen waits for the next batch of changes. The batch is tagged with its
// run, so that a late one from an older run is ignored.
func (t *Task) listen(r *run, pause time.Duration) tea.Cmd {
	return func() tea.Msg {
		time.Sleep(pause)
		changes, ended := r.take()
		return Event(func() tea.Cmd {
			for _, change := range changes {
				if t.current == r {
					change()
				}
			}
			switch {
			case t.current != r:
				return nil
			case !ended && len(changes) >= queueLength:
				return t.listen(r, 0)
			case !ended:
				return t.listen(r, batchPause)
			}
			if t.current = nil; r.finish == nil {
				return nil
			}
			return r.finish()
		})
	}
}

// take blocks for one change, and adds those already waiting.
func (r *run) take() (changes []func(), ended bool) {
	select {
	case change := <-r.changes:
		changes = append(changes, change)
	case <-r.returned:
		ended = true
	}
	for range len(r.changes) {
		changes = append(changes, <-r.changes)
	}
	return changes, ended
}

// Background runs one job that outlives its screen, such as writing a file.
func (e *Env) Background(job func(ctx context.Context) Finish) tea.Cmd {
	return e.NewTask().Start(func(ctx context.Context, _ Post) Finish { return job(ctx) })
}
