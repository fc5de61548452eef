package main

import (
	"context"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// benchmark is a Go benchmark's CPU time for one operation in each round, in microseconds.
type benchmark struct {
	name string
	cpu  []float64
}

var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s.*\s(\S+) cpu-ns/op`)

// measureCode runs the Go benchmarks of test/bench once in each round.
func (run *runner) measureCode(ctx context.Context, r *report) error {
	var names []string
	for _, name := range []string{"StaticWeight", "Preference", "Render", "Scale"} {
		if run.only.MatchString("code/" + name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	binary := filepath.Join(run.dir, "bench.test")
	if _, err := output(ctx, "go", "test", "-c", "-o", binary, "./test/bench"); err != nil {
		return err
	}
	for i := range run.rounds {
		run.logf("round %d: code", i+1)
		out, err := output(ctx, binary, "-test.run=^$",
			"-test.bench=^Benchmark("+strings.Join(names, "|")+")$",
			"-test.benchtime="+(run.time/7).String())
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
