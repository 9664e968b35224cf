package scan

import (
	"runtime"
	"syscall"
)

// niceness is that of nice(1). At 5, the slowest keys still miss a frame.
const niceness = 10

// lowerPriority keeps the goroutine on its thread, so that the thread ends with it.
func lowerPriority() {
	runtime.LockOSThread()
	thread := syscall.Gettid()
	if inverse, err := syscall.Getpriority(syscall.PRIO_PROCESS, thread); err == nil { // the kernel gives 20 less the niceness
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, thread, 20-inverse+niceness) // it only makes the screen smoother
	}
}
