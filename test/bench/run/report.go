package main

import (
	"fmt"
	"math"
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
		procField("/proc/cpuinfo", "model name"), runtime.NumCPU(), procField("/proc/meminfo", "MemTotal"),
		runtime.GOOS, runtime.GOARCH, runtime.Version())
}

func (c *contender) each(value func(round) float64) []float64 {
	values := make([]float64, len(c.rounds))
	for i, m := range c.rounds {
		values[i] = value(m)
	}
	return values
}

func (r *report) printServers() {
	fmt.Println("| request | contender | CPU µs per decision | mean | decisions/s | p50 µs | p99 µs |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|")
	for _, c := range r.contenders {
		// The median can hide a garbage collection that happens in few rounds. The mean shows it.
		var total round
		for _, m := range c.rounds {
			total.cpu += m.cpu
			total.decisions += m.decisions
		}
		cpu := median(c.each(round.cpuPerDecision))
		perSecond := median(c.each(func(m round) float64 { return m.perSecond }))
		p50 := median(c.each(func(m round) float64 { return m.p50 }))
		p99 := median(c.each(func(m round) float64 { return m.p99 }))
		label := c.label
		if perSecond*c.interval(r.rate).Seconds() < float64(c.decisionsPerCall) {
			label += " (cannot keep up, so its latencies are a backlog)"
		}
		fmt.Printf("| %s | %s | %.1f | %.1f | %.0f | %.0f | %.0f |\n",
			c.kind.Name, label, cpu, total.cpuPerDecision(), perSecond, p50, p99)
	}
	fmt.Printf("\nEach figure except the mean is a median of %d rounds. ", r.rounds)
	fmt.Printf("CPU and throughput are measured with %d calls in flight for %s. ", r.callers, r.time)
	fmt.Printf("Latencies are of whole calls, at %d calls per second, or a fifth of that for batches. ", r.rate)
	fmt.Print("They count from when each call should have started.\n\n")
}

// cpuByName holds the CPU time of each contender and benchmark, in each round.
type cpuByName map[string][]float64

// compare prints the ratio of two CPU times, taken round by round. A limit of 0 means that there is no target.
func (cpu cpuByName) compare(what, ours, theirs string, limit float64) {
	if cpu[ours] == nil || cpu[theirs] == nil {
		return
	}
	ratios := slices.Clone(cpu[ours])
	for i := range ratios {
		ratios[i] /= cpu[theirs][i]
	}
	target := "none"
	result := "for comparison"
	if limit > 0 {
		target = "at most " + ratio(limit)
		result = metOrMissed(median(ratios) <= limit)
	}
	fmt.Printf("| %s | %s | %s | %s to %s | %s |\n",
		what, target, ratio(median(ratios)), ratio(slices.Min(ratios)), ratio(slices.Max(ratios)), result)
}

func (r *report) printTargets() {
	cpu := cpuByName{}
	for _, c := range r.contenders {
		cpu[c.id()] = c.each(round.cpuPerDecision)
	}
	for _, b := range r.code {
		cpu[b.name] = b.cpu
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
			cpu.compare(k.Name+": "+t.what, k.Name+"/"+t.ours, k.Name+"/"+t.theirs, t.limit)
		}
	}
	cpu.compare("`staticWeight` against a heap", "StaticWeight/umpire", "StaticWeight/heap", 1.0/5)
	for _, fleet := range []string{"weights", "capacities"} {
		group := "Preference/" + fleet
		cpu.compare("`preference` against `staticWeight`, with "+fleet, group+"/preference", group+"/staticWeight", 1.3)
	}
	cpu.compare("rendering against decoding, patching and encoding", "Render/umpire", "Render/each", 1.0/5)
	for _, b := range r.code {
		if group, size := path.Split(b.name); strings.HasPrefix(group, "Scale/") {
			// Compare each size with the size that is 10 times larger.
			cpu.compare(fmt.Sprintf("%s: %s0 against %[2]s", path.Base(group), size), b.name+"0", b.name, 15)
		}
	}
	if r.idleMB > 0 {
		fmt.Printf("| idle server's resident memory | under 40 MB | %.1f MB | | %s |\n",
			r.idleMB, metOrMissed(r.idleMB < 40))
	}
	if r.startMS > 0 {
		fmt.Printf("| `umpire split`, start to exit | under 50 ms | %.1f ms | | %s |\n",
			r.startMS, metOrMissed(r.startMS < 50))
	}
}

// ratio writes a small ratio as a fraction, such as 1/12.5.
func ratio(x float64) string {
	if x < 0.5 {
		return fmt.Sprintf("1/%.4g", math.Round(10/x)/10)
	}
	return fmt.Sprintf("%.3g×", x)
}

func metOrMissed(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}
