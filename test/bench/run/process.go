package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// measureProcess finds the memory of an idle server and how long a command takes from start to exit.
func (l *lab) measureProcess(ctx context.Context, r *report) error {
	if l.only.MatchString("process/idle") {
		p, err := l.server(ctx, umpire)
		if err != nil {
			return err
		}
		time.Sleep(time.Second)
		var kib float64
		if _, err := fmt.Sscan(procField(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid), "VmRSS"), &kib); err != nil {
			return fmt.Errorf("reading the idle server's memory: %w", err)
		}
		r.idleMB = kib * 1024 / 1e6
	}
	if l.only.MatchString("process/start") {
		if err := l.build(ctx); err != nil {
			return err
		}
		times := make([]float64, 21)
		for i := range times {
			start := time.Now()
			if _, err := output(ctx, l.binary, "split", "-f", "examples/split.yaml"); err != nil {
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

// benchmark is a Go benchmark's CPU time for one operation in each round, in microseconds.
type benchmark struct {
	name string
	cpu  []float64
}

var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s.*\s(\S+) cpu-ns/op`)

// measureCode runs the Go benchmarks of test/bench once in each round.
func (l *lab) measureCode(ctx context.Context, r *report) error {
	var names []string
	for _, name := range []string{"StaticWeight", "Render", "Scale"} {
		if l.only.MatchString("code/" + name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	binary := filepath.Join(l.dir, "bench.test")
	if _, err := output(ctx, "go", "test", "-c", "-o", binary, "./test/bench"); err != nil {
		return err
	}
	for i := range l.rounds {
		l.logf("round %d: code", i+1)
		out, err := output(ctx, binary, "-test.run=^$", "-test.bench=^Benchmark("+strings.Join(names, "|")+")$", "-test.benchtime="+(l.time/7).String())
		if err != nil {
			return err
		}
		for n, line := range benchmarkLine.FindAllStringSubmatch(out, -1) {
			ns, err := strconv.ParseFloat(line[2], 64)
			if err != nil {
				return err
			}
			if i == 0 {
				r.code = append(r.code, benchmark{name: line[1]})
			}
			r.code[n].cpu = append(r.code[n].cpu, ns/1000)
		}
	}
	return nil
}
