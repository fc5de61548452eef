package schedule_test

import (
	"testing"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/servicetest"
	"github.com/umpire/umpire/service/schedule/internal/fleettest"
)

// Each fleet has an answer that places every total and preempts nothing, if running replicas are moved aside.
func TestMovingAsideComesBeforeWaitingAndPreempting(t *testing.T) {
	const clusters = `"clusters": [{"name": "eu", "capacity": {"cpu": 8}}, {"name": "us", "capacity": {"cpu": 12}}], `
	const free = `{"name": "free", "replicas": 8, "request": {"cpu": 1}, "balanced": {"maxMoves": 0},
		"targets": [{"name": "eu", "current": 6}, {"name": "us", "current": 2}]}`
	const inEurope = `"request": {"cpu": 1}, "clusterAffinity": {"clusterNames": ["eu"]}`
	for name, fleet := range map[string]string{
		"beside a surplus that cannot fit": `"workloads": [` + free + `,
			{"name": "pinned", "replicas": 4, ` + inEurope + `},
			{"name": "ha", "replicas": 8, "request": {"cpu": 1}, "balanced": {"survive": {"minAvailable": "70%"}},
			 "targets": [{"name": "eu", "current": 2}, {"name": "us", "current": 2}]}]`,
		"with a budget that preemption would use up": `"preempt": true, "maxMoves": 4, "workloads": [` + free + `,
			{"name": "small", "replicas": 8, "request": {"cpu": "250m"}, "priority": -1,
			 "clusterAffinity": {"clusterNames": ["eu"]}, "targets": [{"name": "eu", "current": 8}]},
			{"name": "urgent", "replicas": 4, "priority": 1, ` + inEurope + `}]`,
	} {
		t.Run(name, func(t *testing.T) {
			judge := fleettest.Schedule(t, servicetest.Parse(t, &umpirev1.ScheduleFleetRequest{}, clusters+fleet))
			judge.Check(fleettest.Guarantees...)
			for _, w := range judge.Reply.GetWorkloads() {
				if w.GetUnplaced() > 0 {
					t.Errorf("%s lacks %d replicas: %v", w.GetName(), w.GetUnplaced(), judge.Placed)
				}
			}
		})
	}
}
