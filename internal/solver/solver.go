// Package solver places the replicas of many workloads in the room that they share.
// docs/schedule.md has its guarantees.
//
// Only split.Balanced knows what one workload wants. The solver decides how much room each workload is shown:
//
//  1. If every workload's own answer fits beside the others, that is the answer.
//  2. Otherwise it starts from the running replicas that the clusters can hold (start.go).
//  3. It serves the priorities from the highest down. Each workload is split in the room that is left,
//     the most constrained first. If replicas are still missing, a search makes room for them (search.go).
//  4. It splits each workload again in the room that the others leave, until none changes (settle.go).
//     A workload that is still short takes what lower priorities must give up (claim.go).
//  5. If replicas are still missing, it makes sure that the answer stays the same when it is fed back (steady.go).
//
// The search is a heuristic, and only improves the quality: its result is checked, and dropped unless it is better.
// The guarantees come from step 4, which ends only when all of them hold.
//
// Replicas move in groups, so the cost does not grow with their number. Work is counted in steps and never in time,
// and floats only rank the moves of the search. So a problem always gets the same answer.
package solver

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
)

// Solve places the workloads. It fails only if the context ends.
func Solve(ctx context.Context, p Problem) (Result, error) {
	f := newFleet(ctx, &p)
	asAlone := f.place()
	if !asAlone {
		f.makeSteady()
	}
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	return f.result(), nil
}

// place runs steps 1 to 4, and reports whether the first was enough.
func (f *fleet) place() (asAlone bool) {
	if f.placeAsAlone() {
		return true
	}
	f.keepRunning()
	for peers := range byPriority(f.workloads) {
		f.serve(peers)
	}
	f.rebalance()
	return false
}

// servingOrder puts first the highest priority, then the least room to choose from, then the largest replicas.
func servingOrder(a, b *workload) int {
	return cmp.Or(
		cmp.Compare(b.Priority, a.Priority),
		cmp.Compare(a.choice, b.choice),
		cmp.Compare(b.worth, a.worth),
		strings.Compare(a.Name, b.Name),
	)
}

// byPriority yields each run of workloads that have the same priority.
func byPriority(workloads []*workload) iter.Seq[[]*workload] {
	return func(yield func([]*workload) bool) {
		for rest := workloads; len(rest) > 0; {
			n := slices.IndexFunc(rest, func(w *workload) bool { return w.Priority != rest[0].Priority })
			if n < 0 {
				n = len(rest)
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// serve places the missing replicas of one priority. No workload rebalances yet, since that could take their room.
func (f *fleet) serve(peers []*workload) {
	for _, w := range peers {
		f.meetFloors(w)
	}
	for _, w := range peers {
		f.grow(w)
	}
	f.improve(peers)
	f.settle(peers, f.grow)
}
