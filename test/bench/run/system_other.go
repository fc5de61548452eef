//go:build !linux

package main

import (
	"errors"
	"time"
)

func cpuTime(int) (time.Duration, error) {
	return 0, errors.New("the benchmark needs Linux, to read another process's CPU time")
}

func sleepUntil(t time.Time) { time.Sleep(time.Until(t)) }
