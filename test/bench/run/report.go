package main

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/decision"
)

// report is what a run measured. What -only left out is empty.
type report struct {
	options
	contenders      []*contender
	code            []benchmark
	idleMB, startMS float64
}

func (r *report) print() {
	if len(r.contenders) > 0 {
		r.printServers()
	}
	if len(r.code) > 0 {
		fmt.Println("| in process | CPU µs |\n|---|--:|")
		for _, b := range r.code {
			fmt.Printf("| %s | %.1f |\n", b.name, median(b.cpu))
		}
		fmt.Println()
	}
	r.printTargets()
	fmt.Printf("\nHardware: %s, %d cores shared by load and server, %s of memory; %s/%s, %s.\n",
		procField("/proc/cpuinfo", "model name"), runtime.NumCPU(), procField("/proc/meminfo", "MemTotal"), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

func (c *contender) each(value func(round) float64) []float64 {
	values := make([]float64, len(c.rounds))
	for i, m := range c.rounds {
		values[i] = value(m)
	}
	return values
}

func (r *report) printServers() {
	fmt.Println("| request | contender | CPU µs per decision | mean | decisions/s | p50 µs | p99 µs |\n|---|---|--:|--:|--:|--:|--:|")
	for _, c := range r.contenders {
		// A median can hide a garbage collection that falls in few rounds; the mean cannot.
		var total round
		for _, m := range c.rounds {
			total.cpu, total.decisions = total.cpu+m.cpu, total.decisions+m.decisions
		}
		label, perSecond := c.label, median(c.each(func(m round) float64 { return m.perSecond }))
		if perSecond*c.interval(r.rate).Seconds() < float64(c.perCall) {
			label += " (cannot keep up, so its latencies are a backlog)"
		}
		fmt.Printf("| %s | %s | %.1f | %.1f | %.0f | %.0f | %.0f |\n", c.kind.Name, label, median(c.each(round.cpuEach)), total.cpuEach(), perSecond,
			median(c.each(func(m round) float64 { return m.p50 })), median(c.each(func(m round) float64 { return m.p99 })))
	}
	fmt.Printf("\nMedians of %d rounds, but for the mean. CPU and throughput are with %d calls in flight for %s. Latencies are of whole calls, at %d a second (batches at a fifth of that), from when each was due.\n\n",
		r.rounds, r.callers, r.time, r.rate)
}

func (r *report) printTargets() {
	cpu := map[string][]float64{}
	for _, c := range r.contenders {
		cpu[c.id()] = c.each(round.cpuEach)
	}
	for _, b := range r.code {
		cpu[b.name] = b.cpu
	}
	// compare pairs the two round by round. A limit of 0 is no target.
	compare := func(what, ours, theirs string, limit float64) {
		if cpu[ours] == nil || cpu[theirs] == nil {
			return
		}
		ratios := slices.Clone(cpu[ours])
		for i := range ratios {
			ratios[i] /= cpu[theirs][i]
		}
		target, result := "none", "for comparison"
		if limit > 0 {
			target, result = "at most "+ratio(limit), verdict(median(ratios) <= limit)
		}
		fmt.Printf("| %s | %s | %s | %s to %s | %s |\n", what, target, ratio(median(ratios)), ratio(slices.Min(ratios)), ratio(slices.Max(ratios)), result)
	}
	fmt.Println("| what | target | measured | range over rounds | result |\n|---|---|--:|--:|---|")
	for _, t := range []struct {
		what, ours, theirs string
		limit              float64
	}{
		{"gRPC against the floor", "grpc", "floor", 1.25},
		{"gRPC against the tuned floor", "grpc", "floor-tuned", 0},
		{"gRPC against OPA", "grpc", "opa", 1.0 / 8},
		{"REST against OPA", "rest", "opa", 1.0 / 4},
		{"batch of 100 against OPA", "batch", "opa", 1.0 / 50},
	} {
		for _, k := range decision.All {
			compare(k.Name+": "+t.what, k.Name+"/"+t.ours, k.Name+"/"+t.theirs, t.limit)
		}
	}
	compare("`staticWeight` against a heap", "StaticWeight/umpire", "StaticWeight/heap", 1.0/5)
	compare("rendering against decoding, patching and encoding", "Render/umpire", "Render/each", 1.0/5)
	for _, b := range r.code {
		if group, size := path.Split(b.name); strings.HasPrefix(group, "Scale/") {
			compare(fmt.Sprintf("%s: %s0 against %[2]s", path.Base(group), size), b.name+"0", b.name, 15)
		}
	}
	if r.idleMB > 0 {
		fmt.Printf("| idle server's resident memory | under 40 MB | %.1f MB | | %s |\n", r.idleMB, verdict(r.idleMB < 40))
	}
	if r.startMS > 0 {
		fmt.Printf("| `umpire split`, start to exit | under 50 ms | %.1f ms | | %s |\n", r.startMS, verdict(r.startMS < 50))
	}
}

func ratio(x float64) string {
	if x < 0.5 {
		return fmt.Sprintf("1/%.4g", float64(int(10/x+0.5))/10)
	}
	return fmt.Sprintf("%.3g×", x)
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}
