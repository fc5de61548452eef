package scheduler_test

import (
	"fmt"
	"testing"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
)

// BenchmarkDecide measures one pass over 5,000 bindings of 50 sizes on 200 clusters in 5 regions.
// They ask for about 85% of the room.
func BenchmarkDecide(b *testing.B) {
	for _, policy := range []struct{ name, annotation string }{
		{"karmada", ""},
		{"annotation", "{}"},
		{"survive", "{domainLabel: area, balanced: {survive: {minAvailable: 70%}}}"},
	} {
		hub := largeHub(policy.annotation)
		b.Run(policy.name+"/waiting", func(b *testing.B) { benchmarkPass(b, hub, len(hub.Bindings)) })
		b.Run(policy.name+"/written", func(b *testing.B) {
			hub.Pass()
			benchmarkPass(b, hub, 0)
		})
	}
}

func largeHub(annotation string) *hubmodel.Hub {
	hub := hubmodel.New()
	for i := range 200 {
		hub.AddMember(fmt.Sprint("cluster-", i), int64(150+i%7*10)).SetLabel("area", fmt.Sprint("area-", i%5))
	}
	for i := range 5000 {
		binding := hub.AddDeployment(fmt.Sprint("shop/web-", i), int32(1+i%19), hubmodel.Dynamic()).Annotate(annotation)
		binding.Requirements = &karmada.Requirements{Request: capacity.Amounts{capacity.CPU: int64(100 + i%50*20)}}
	}
	return hub
}

func benchmarkPass(b *testing.B, hub *hubmodel.Hub, wantWrites int) {
	world := hub.World()
	b.ReportAllocs()
	for b.Loop() {
		plan := hub.Decide(world)
		if len(plan.Writes) != wantWrites || plan.Reasons[scheduler.Success] != len(hub.Bindings) {
			b.Fatalf("%d writes, want %d; the reasons are %v", len(plan.Writes), wantWrites, plan.Reasons)
		}
	}
}
