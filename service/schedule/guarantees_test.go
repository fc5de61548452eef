package schedule_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/servicetest"
	"github.com/umpire/umpire/service/schedule/internal/fleettest"
)

// evenRoll draws bit by bit, because rapid's ranges favour small numbers, which give mostly empty workloads.
func evenRoll(t *rapid.T, n int) int {
	const bits = 5
	value := 0
	for range bits {
		value *= 2
		if rapid.Bool().Draw(t, "bit") {
			value++
		}
	}
	return value * n >> bits
}

func checkGuarantees(t *testing.T, replicaUnit, memoryUnit int64, guarantees ...fleettest.Guarantee) {
	rapid.Check(t, func(t *rapid.T) {
		// One generator for all rolls keeps the draws out of a failure's log.
		req := rapid.Custom(func(t *rapid.T) *umpirev1.ScheduleFleetRequest {
			roll := func(n int) int { return evenRoll(t, n) }
			return fleettest.Generator{Roll: roll, ReplicaUnit: replicaUnit, MemoryUnit: memoryUnit}.Request()
		})
		fleettest.Schedule(t, req.Draw(t, "request")).Check(guarantees...)
	})
}

func TestGuarantees(t *testing.T) {
	for _, guarantee := range fleettest.Guarantees {
		t.Run(guarantee.Name, func(t *testing.T) { checkGuarantees(t, 1, 1<<30, guarantee) })
	}
}

// A guarantee holds for nothing if no generated fleet puts it to the test.
func TestGuaranteesMeetTheirPremises(t *testing.T) {
	const fleets, least = 1000, 3
	generator := fleettest.Generator{Roll: rand.New(rand.NewPCG(1, 1)).IntN, ReplicaUnit: 1, MemoryUnit: 1 << 30}
	var requests []*umpirev1.ScheduleFleetRequest
	for range fleets {
		requests = append(requests, generator.Request())
	}
	for _, guarantee := range fleettest.Guarantees {
		t.Run(guarantee.Name, func(t *testing.T) {
			met := map[string]int{}
			for _, req := range requests {
				judge := fleettest.Schedule(t, req)
				judge.Check(guarantee)
				for premise := range judge.Met {
					met[premise]++
				}
			}
			t.Logf("of %d fleets: %v", fleets, met)
			for _, premise := range guarantee.Premises {
				if met[premise] < least {
					t.Errorf("only %d fleets have %q, want at least %d", met[premise], premise, least)
				}
			}
		})
	}
}

func TestGuaranteesWithHugeCounts(t *testing.T) {
	t.Run("replicas", func(t *testing.T) { checkGuarantees(t, 1<<28, 1<<27, fleettest.Guarantees...) })
	t.Run("quantities", func(t *testing.T) { checkGuarantees(t, 1, 1<<56+1, fleettest.Guarantees...) })
	t.Run("both", func(t *testing.T) { checkGuarantees(t, 1<<28, 1<<56+1, fleettest.Guarantees...) })
}

// Each workload fills the cluster that the other prefers. To swap them one replica at a time would take 2^31 steps.
func TestGuaranteesWhenFullClustersSwap(t *testing.T) {
	const total = math.MaxInt32 - 1
	const fleet = `"clusters": [{"name": "a", "capacity": {"cpu": %[2]d}}, {"name": "b", "capacity": {"cpu": %[1]d}}],
		"workloads": [
			{"name": "x", "replicas": %[1]d, "request": {"cpu": 1}, "targets": [{"name": "a", "current": %[1]d, %[3]s}]},
			{"name": "y", "replicas": %[1]d, "request": {"cpu": 1}, "targets": [{"name": "b", "current": %[1]d, %[3]s}]}
			%[4]s]`
	// With a third workload the own answers do not fit together, so the search has to make the swap.
	others := map[string]string{
		"alone":           "",
		"beside one more": `, {"name": "z", "replicas": 1, "request": {"cpu": 2}, "priority": -1}`,
	}
	for _, reason := range []string{`"tier": 1`, `"weight": 0`, `"max": 5`} {
		for name, other := range others {
			t.Run(reason+" "+name, func(t *testing.T) {
				req := servicetest.Parse(t, &umpirev1.ScheduleFleetRequest{}, fmt.Sprintf(fleet, total, total+1, reason, other))
				fleettest.Schedule(t, req).Check(fleettest.Guarantees...)
			})
		}
	}
}
