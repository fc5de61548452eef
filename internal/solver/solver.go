// Package solver places the replicas of many workloads in the room that they share.
package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/umpire/umpire/internal/split"
)

// Solve places the workloads one after another. It fails only if the context ends.
func Solve(ctx context.Context, p Problem) (Result, error) {
	free := make([]Amounts, len(p.Capacity))
	for c := range free {
		free[c] = slices.Clone(p.Capacity[c])
	}
	order := make([]int, len(p.Workloads))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &p.Workloads[i], &p.Workloads[j]
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Name, b.Name))
	})
	result := Result{Workloads: make([]Placement, len(order))}
	for _, i := range order {
		w := &p.Workloads[i]
		targets := make([]split.Target, len(w.Clusters))
		w.Targets(targets)
		for slot, c := range w.Clusters {
			for r, need := range w.Request {
				if need > 0 && free[c][r] != Unlimited {
					targets[slot].Capacity = min(targets[slot].Capacity, free[c][r]/need)
				}
			}
		}
		answer, _ := split.Split(w.Balanced, split.Request{Total: w.Total, Key: w.Key, Targets: targets})
		for slot, c := range w.Clusters {
			for r, need := range w.Request {
				if free[c][r] != Unlimited {
					free[c][r] -= need * answer.Assigned[slot]
				}
			}
		}
		result.Workloads[i].Replicas = answer.Assigned
	}
	return result, ctx.Err()
}
