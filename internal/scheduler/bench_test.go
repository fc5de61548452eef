//go:build linux

package scheduler_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
	"github.com/umpire/umpire/internal/testkit"
)

// BenchmarkDecide measures one pass over 5,000 bindings of 50 sizes on 200 clusters in 5 regions. They ask for about
// 80% of the room, or 160% if the hub is overfull. The peak memory is the process's, so run one case at a time.
func BenchmarkDecide(b *testing.B) {
	for _, policy := range []struct{ name, annotation string }{
		{"karmada", ""},
		{"annotation", "{}"},
		{"survive", "{domainLabel: area, balanced: {survive: {minAvailable: 70%}}}"},
	} {
		for _, room := range []string{"roomy", "overfull"} {
			b.Run(policy.name+"/"+room, func(b *testing.B) { benchmarkHub(b, policy.annotation, room == "overfull") })
		}
	}
}

func benchmarkHub(b *testing.B, annotation string, isOverfull bool) {
	hub := largeHub(annotation, isOverfull)
	b.Run("waiting", func(b *testing.B) {
		plan := benchmarkPass(b, hub)
		short := 0
		for _, write := range plan.Writes {
			if write.Status.Reason != scheduler.Success {
				short++
			}
		}
		if len(plan.Writes) != len(hub.Bindings) || (short > 0) != isOverfull {
			b.Fatalf("%d writes, of which %d are no success", len(plan.Writes), short)
		}
	})
	b.Run("idle", func(b *testing.B) {
		const maxMinutes = 10
		for minutes := 0; len(hub.Pass().Writes) > 0 && minutes < maxMinutes; minutes++ {
			for range time.Minute / hubmodel.Tick {
				hub.Advance()
			}
		}
		plan := benchmarkPass(b, hub)
		if len(plan.Writes) > 0 {
			b.Fatalf("%d writes at rest, such as %+v", len(plan.Writes), plan.Writes[0].Spec)
		}
	})
}

func largeHub(annotation string, isOverfull bool) *hubmodel.Hub {
	hub := hubmodel.New()
	for i := range 200 {
		cpus := int64(150 + i%7*10)
		if isOverfull {
			cpus /= 2
		}
		hub.AddMember(fmt.Sprint("cluster-", i), cpus).SetLabel("area", fmt.Sprint("area-", i%5))
	}
	for i := range 5000 {
		binding := hub.AddDeployment(fmt.Sprint("shop/web-", i), int32(1+i%19), hubmodel.Dynamic()).Annotate(annotation)
		binding.Requirements.Request[capacity.CPU] = int64(100 + i%50*20)
	}
	return hub
}

func benchmarkPass(b *testing.B, hub *hubmodel.Hub) (plan scheduler.Plan) {
	world := hub.World()
	b.ReportAllocs()
	var before, after syscall.Rusage
	testkit.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	for b.Loop() {
		plan = hub.Decide(world)
	}
	testkit.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	testkit.Must(b, plan.Err)
	cpu := time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
	b.ReportMetric(float64(after.Maxrss)/1024, "peak-MiB") // Linux counts in KiB
	return plan
}
