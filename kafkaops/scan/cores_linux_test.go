package scan

import (
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestWorkersThatGiveWayAreAsManyAndAloneInBeingNice(t *testing.T) {
	priority := func() int {
		inverse, _ := syscall.Getpriority(syscall.PRIO_PROCESS, syscall.Gettid())
		return inverse
	}
	cores, usual := runtime.GOMAXPROCS(0), priority()
	if givingWay.Load() { // the test is being repeated
		cores -= roomForOthers
	}
	GiveWay()
	var group sync.WaitGroup
	var nice atomic.Int32
	onEachCore(&group, func() {
		if priority() == max(usual-niceness, 1) {
			nice.Add(1)
		}
	})
	if group.Wait(); int(nice.Load()) != cores || priority() != usual {
		t.Errorf("%d workers on %d cores were nice, and the caller's priority went from %d to %d", nice.Load(), cores, usual, priority())
	}
}
