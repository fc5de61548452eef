//go:build unix

package bench_test

import (
	"syscall"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

// measure also reports CPU time. That includes the garbage collector, and leaves out waiting on a busy machine.
func measure[Reply any](b *testing.B, decide func() (Reply, error)) {
	b.Helper()
	cpu := func() int64 {
		var usage syscall.Rusage
		testkit.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	b.ReportAllocs()
	before := cpu()
	for b.Loop() {
		if _, err := decide(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(cpu()-before)/float64(b.N), "cpu-ns/op")
}
