//go:build unix

// Package faults_test runs ktrawl against a cluster that is being broken, and
// compares what it printed with what the producer had acknowledged.
package faults_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

var (
	faultCount = flag.Int("faults", 0, "run the fault trial with so many faults")
	faultSeed  = flag.Uint64("faults.seed", 1, "the seed of the faults' order, targets and lengths")
)

const partitions = 6

func TestMain(m *testing.M) {
	if signal.Ignored(syscall.SIGHUP) { // ktrawl would inherit that from nohup
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	kafkatest.Main(m)
}

// trial is what the faults and the readers share.
type trial struct {
	*testing.T
	cluster *cluster
	busy    *ledger // written fast, and trimmed
	steady  *ledger // written slowly, and never trimmed
	probed  *ledger // written only for a wait to find

	mutex  sync.Mutex
	counts map[string]int
}

func TestFaults(t *testing.T) {
	if *faultCount == 0 {
		t.Skip("needs Java and some minutes: pass -faults=N")
	}
	t.Cleanup(func() { goleak.VerifyNone(t) })
	r := &trial{T: t, cluster: startCluster(t), counts: map[string]int{}}
	r.busy, r.steady, r.probed = newLedger(t, r.cluster), newLedger(t, r.cluster), newLedger(t, r.cluster)
	defer r.report()

	explorer := r.openExplorer()
	tail := r.follow("tail", r.busy.topic)
	batches, bookmark := r.newBatches(), r.newBookmark()
	storm, calm := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer calm()
	running.Go(func() { r.busy.write(storm, 20*time.Millisecond, 1<<30) })
	running.Go(func() { r.steady.write(storm, 125*time.Millisecond, exactlyShown) })
	kafkatest.Eventually(t, "some history", func() bool { return len(r.busy.acknowledged()) > 20 })
	history := r.follow("history", r.busy.topic, "--follow", "-n", "100000")

	for _, once := range []func(){batches.run, batches.run, bookmark.run, r.waitOnce, r.readWhole, r.exitsInTurn()} {
		running.Go(func() {
			for pause(storm, 500*time.Millisecond) {
				once()
			}
		})
	}
	r.injectFaults(*faultCount, *faultSeed)
	calm()
	running.Wait()

	running.Go(batches.finish)
	running.Go(bookmark.finish)
	running.Go(tail.finish)
	running.Go(history.finish)
	r.finishExplorer(explorer)
	running.Wait()
	r.expectSuccess("wait", r.waitOnce)
	r.expectSuccess("history, whole", r.readWhole)
	r.expectSuccess("search, whole", r.readWhole)
}

// expectSuccess fails a command that gives up even on a healthy cluster.
func (r *trial) expectSuccess(name string, once func()) {
	before := r.counts[name+": exit 0"]
	if once(); r.counts[name+": exit 0"] == before {
		r.Errorf("%s still fails after the faults", name)
	}
}

func (r *trial) count(what string, n int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.counts[what] += n
}

func (r *trial) report() {
	r.count("messages acknowledged", len(r.busy.acknowledged())+len(r.steady.acknowledged())+len(r.probed.acknowledged()))
	var table strings.Builder
	for _, what := range slices.Sorted(maps.Keys(r.counts)) {
		fmt.Fprintf(&table, "%7d  %s\n", r.counts[what], what)
	}
	r.Logf("seed %d\n%s", *faultSeed, &table)
}

// pause reports whether ctx outlasted the duration.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err() == nil
}

// within reports whether condition came true before the limit. Unlike
// kafkatest.Eventually, any goroutine may call it.
func within(limit time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(limit); !condition(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
