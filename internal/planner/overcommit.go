package planner

import (
	"fmt"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// ledgerOf adds up what the workloads will take beyond what they run now.
// A scheduler that places each one against the same free room cannot see that sum.
func ledgerOf(entries []entry) *capacity.Ledger {
	ledger := &capacity.Ledger{}
	for _, e := range entries {
		if e.Workload != nil {
			takeNewReplicas(ledger, e.Item, e.Workload.Running)
		}
	}
	return ledger
}

// takeNewReplicas gives nothing back for replicas that stop, since a new pod must fit before an old one is gone.
func takeNewReplicas(ledger *capacity.Ledger, item *fleet.Item, running map[string]int32) {
	if item.Workload == nil || item.Workload.Free == nil {
		return
	}
	name := item.Key().String()
	for _, t := range item.GetTargets() {
		started := int64(t.GetReplicas() - running[t.GetName()])
		if started <= 0 {
			continue
		}
		if free := item.Workload.Free(t.GetName()); free != nil {
			ledger.Take(t.GetName(), free, name, item.Workload.Request, started)
		}
	}
}

func overcommitWarnings(ledger *capacity.Ledger) []*umpirev1.Note {
	var warnings []*umpirev1.Note
	for _, over := range ledger.Overcommitted() {
		if len(over.Workloads) == 1 {
			continue // that workload has a warning of its own
		}
		var needs []string
		for _, s := range over.Shortages {
			needs = append(needs, fmt.Sprintf("%s %s where %s are free",
				capacity.Format(s.Resource, s.Needed), s.Resource, capacity.Format(s.Resource, s.Free)))
		}
		warnings = append(warnings, notes.Newf(doNotFitTogether, over.Cluster,
			"%s do not fit on %s together: they need %s.", prose.List(over.Workloads), over.Cluster, prose.List(needs)))
	}
	return warnings
}
