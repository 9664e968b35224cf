//go:build unix

package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

const (
	drainPartitions = 12
	perPartition    = 50
	// The command's output is the delivery. Its pauses give a kill time to land before it, and between it and the commit.
	slowCommand = "sleep 0.2; cat; sleep 0.2"
)

// drain is three workers that each run one batch after another on the same group.
type drain struct {
	*scene
	workers    [3]*run
	deliveries map[string]int
	command    []string
}

func newDrain(t *testing.T, command ...string) *drain {
	d := &drain{scene: newScene(t, drainPartitions), deliveries: map[string]int{}, command: command}
	for id := range drainPartitions {
		d.put(int32(id), numbers(id*perPartition, (id+1)*perPartition))
	}
	return d
}

// keepBusy replaces the runs that have ended.
func (d *drain) keepBusy() {
	for i, worker := range d.workers {
		if worker != nil && worker.over() {
			if worker.code() != 124 { // a join that outlasted the timeout
				worker.exits(0)
			}
			d.retire(i)
		}
		if d.workers[i] == nil {
			d.workers[i] = d.start(nextBatch+shortSession+" -n 70 --from-beginning --timeout 8", d.command...)
		}
	}
}

// retire kills a worker's run if it is still going, and counts what it delivered.
func (d *drain) retire(worker int) {
	d.workers[worker].kill()
	for line := range strings.Lines(d.workers[worker].stdout()) {
		d.deliveries[line]++
	}
	d.workers[worker] = nil
}

// finish drains the topic, and checks that each message came at least once and at most so many times.
func (d *drain) finish(most int) {
	ends := slices.Repeat([]int64{perPartition}, drainPartitions)
	kafkatest.Eventually(d.t, "the group reaches the end", func() bool {
		d.keepBusy()
		return slices.Equal(d.committed(), ends)
	})
	for i := range d.workers {
		d.retire(i)
	}
	repeats := 0
	for n := range drainPartitions * perPartition {
		times := d.deliveries[fmt.Sprintln(n)]
		if repeats += times - 1; times < 1 || times > most {
			d.t.Fatalf("message %d was delivered %d times", n, times)
		}
	}
	d.t.Logf("%d messages were repeated", repeats)
	d.witnessCommitted(ends...)
}

func TestThreeWorkersDeliverEachMessageOnce(t *testing.T) { newDrain(t).finish(1) }

func TestKilledWorkersLoseNothing(t *testing.T) {
	const kills = 3 // each costs the group a session timeout
	d, random := newDrain(t, "--", "sh", "-c", slowCommand), rand.New(rand.NewPCG(*seed, 0))
	for range kills {
		victim, delay := random.IntN(len(d.workers)), time.Duration(random.IntN(450))*time.Millisecond
		kafkatest.Eventually(t, "the victim has joined", func() bool {
			d.keepBusy()
			return strings.Contains(d.workers[victim].stderr(), "collecting")
		})
		<-time.After(delay)
		d.retire(victim)
	}
	d.finish(kills + 1)
}
