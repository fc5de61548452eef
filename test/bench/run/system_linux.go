package main

import (
	"fmt"
	"syscall"
	"time"
	"unsafe"
)

// cpuTime reads a process's POSIX CPU clock, which counts all its threads in nanoseconds.
func cpuTime(pid int) (time.Duration, error) {
	const schedulerClock = 2
	var t syscall.Timespec
	clockID := uintptr(^pid<<3 | schedulerClock)
	_, _, errno := syscall.Syscall(syscall.SYS_CLOCK_GETTIME, clockID, uintptr(unsafe.Pointer(&t)), 0)
	if errno != 0 {
		return 0, fmt.Errorf("reading the CPU clock of process %d: %w", pid, errno)
	}
	return time.Duration(t.Nano()), nil
}

// sleepUntil avoids Go's timers, which can be a millisecond late. That is longer than a call takes.
func sleepUntil(t time.Time) {
	for wait := time.Until(t); wait > 0; wait = time.Until(t) {
		span := syscall.NsecToTimespec(int64(wait))
		_ = syscall.Nanosleep(&span, nil) // the loop resumes after a signal
	}
}
