//go:build unix

package faults_test

import (
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

const (
	waitTimeout = 5 * time.Second
	// waitMargin is how near its deadline a wait may miss a message: the link's delay, on a loaded machine.
	waitMargin = time.Second
	// recovery is how long a reader may take to catch up once the faults are over.
	recovery = 90 * time.Second
)

// follower is a command that runs through the whole trial.
type follower struct{ *process }

func (r *trial) follow(args ...string) follower {
	p := r.start(args[0]+", following", args...)
	if !p.says("following") {
		r.Fatalf("%s did not start:\n%s", p.name, &p.stderr)
	}
	return follower{p}
}

func (f follower) finish() {
	expected := f.trial.busy.acknowledged()
	within(recovery, func() bool { return f.hasEnded() || len(newAccount().add(f.process, true).missing(expected)) == 0 })
	_ = f.command.Process.Signal(os.Interrupt) // if it has ended, its code tells
	if code := f.exit(); code != 130 {
		f.fail("ended by itself, with exit %d", code)
	}
	var next [partitions]int64
	for _, m := range f.messages() {
		if m.Offset < next[m.Partition] {
			f.fail("printed %+v out of order", m)
			break
		}
		next[m.Partition] = m.Offset + 1
	}
	newAccount().add(f.process, true).close(f.trial, f.name, f.trial.busy, expected)
}

// waitOnce produces a message as soon as a wait for it has begun.
func (r *trial) waitOnce() {
	key, started := len(r.probed.acknowledged()), time.Now()
	p := r.start("wait", "wait", r.probed.topic, "--key", strconv.Itoa(key), "--timeout", waitTimeout.String())
	if !p.says("waiting") {
		p.exit()
		return
	}
	done := make(chan time.Duration, 1)
	r.probed.produce(key, func() { done <- time.Since(started) })
	code, ackedAfter := p.exit(), <-done
	switch {
	case code == 0 && !slices.Equal(p.messages(), r.probed.acknowledged()[key:]):
		p.fail("wanted key %d, printed %s", key, &p.stdout)
	case code == 124 && ackedAfter < waitTimeout-waitMargin:
		p.fail("a false 124: key %d was acknowledged %s after the start", key, ackedAfter)
	}
}

// readWhole runs history and search to their ends. One that claims to be complete must be.
func (r *trial) readWhole() {
	for _, args := range [][]string{{"history", "-n", "100000"}, {"search", "-n", "0"}, {"search", "--oldest-first"}} {
		before := r.busy.acknowledged()
		p := r.start(args[0]+", whole", append(args, r.busy.topic, "--timeout", "60s")...)
		if p.exit() == 0 {
			newAccount().add(p, true).audit(r.busy, slices.DeleteFunc(before, r.busy.mayBeTrimmed), p.fail)
		}
	}
}

// groupRuns is one command run again and again with the same group.
type groupRuns struct {
	trial    *trial
	name     string
	topic    *ledger
	args     []string
	expected func() []message
	account  *account
}

func (r *trial) newBatches() *groupRuns {
	return r.newGroupRuns(r.busy, r.busy.acknowledged, "batch", "-n", "1000", "--timeout", "8s", "--session-timeout", "10s", "--heartbeat-interval", "1s")
}

func (r *trial) newBookmark() *groupRuns {
	marks := func() []message {
		return slices.DeleteFunc(r.steady.acknowledged(), func(m message) bool { return !m.isMark() })
	}
	return r.newGroupRuns(r.steady, marks, "wait", "--types", "mark", "--timeout", waitTimeout.String())
}

// newGroupRuns begins the group at the end of the topic, which is still empty.
func (r *trial) newGroupRuns(topic *ledger, expected func() []message, args ...string) *groupRuns {
	where := []string{topic.topic, "--group", kafkatest.Name(args[0])}
	kafkatest.Eventually(r.T, "the group's start positions", func() bool {
		p := r.start("setting a group up", append([]string{"wait"}, where...)...)
		saved := p.says("waiting")
		_ = p.command.Process.Signal(os.Interrupt) // it may have failed already
		<-p.ended
		return saved
	})
	return &groupRuns{r, args[0] + " --group", topic, append(args, where...), expected, newAccount()}
}

func (g *groupRuns) run() {
	due := g.account.missing(g.expected())
	p := g.trial.start(g.name, g.args...)
	code := p.exit()
	g.account.add(p, code == 0)
	if g.args[0] == "wait" && code == 124 && len(due) > 0 {
		p.fail("a false 124: %+v had come before it began", due[0])
	}
}

func (g *groupRuns) finish() {
	within(recovery, func() bool {
		if len(g.account.missing(g.expected())) == 0 {
			return true
		}
		g.run()
		return false
	})
	g.account.close(g.trial, g.name, g.topic, g.expected())
}
