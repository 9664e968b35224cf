package scan

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// roomForOthers is how many goroutines can run beside the workers after GiveWay: one reads keys, one draws.
const roomForOthers = 2

var (
	giveWay   sync.Once
	givingWay atomic.Bool
)

// GiveWay makes every later scan in the process leave the rest of it first in
// line for a core. Otherwise a goroutine that wakes waits behind the workers,
// in Go's scheduler and then in the kernel's.
func GiveWay() {
	giveWay.Do(func() {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + roomForOthers)
		givingWay.Store(true)
	})
}

// onEachCore starts the workers.
func onEachCore(group *sync.WaitGroup, work func()) {
	cores, yielding := runtime.GOMAXPROCS(0), givingWay.Load()
	if yielding {
		cores = max(1, cores-roomForOthers)
	}
	for range cores {
		group.Go(func() {
			if yielding {
				lowerPriority()
			}
			work()
		})
	}
}
