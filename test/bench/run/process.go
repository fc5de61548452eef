package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
)

// measureProcess finds the memory of an idle server and how long a command takes from start to exit.
func (run *runner) measureProcess(ctx context.Context, r *report) error {
	if run.only.MatchString("process/idle") {
		p, err := run.server(ctx, umpire)
		if err != nil {
			return err
		}
		time.Sleep(time.Second)
		var kib float64
		resident := procField(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid), "VmRSS")
		if _, err := fmt.Sscan(resident, &kib); err != nil {
			return fmt.Errorf("reading the idle server's memory: %w", err)
		}
		r.idleMB = kib * 1024 / 1e6
	}
	if run.only.MatchString("process/start") {
		if err := run.build(ctx); err != nil {
			return err
		}
		times := make([]float64, 21)
		for i := range times {
			start := time.Now()
			if _, err := output(ctx, run.binary, "split", "-f", "examples/split.yaml"); err != nil {
				return err
			}
			times[i] = micros(time.Since(start)) / 1000
		}
		r.startMS = median(times)
	}
	return nil
}

// procField reads a "name: value" line of a file under /proc.
func procField(file, name string) string {
	text, _ := os.ReadFile(file) // a missing file has no such line
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return "unknown"
}
