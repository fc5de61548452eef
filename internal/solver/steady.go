package solver

import (
	"slices"

	"github.com/umpire/umpire/internal/split"
)

// makeSteady solves the problem again at most maxRounds times, and only while the searches are within maxRoundSteps.
const maxRounds, maxRoundSteps = 8, 16_000_000

// makeSteady solves the problem that the caller will send next, in which this answer is what runs. A search that
// starts elsewhere can find a little more room by chance. So it takes over each better answer, until there is none.
func (f *fleet) makeSteady() {
	steps := maxRoundSteps - f.searchStepsUsed // so a large fleet gets fewer rounds, or none
	for range maxRounds {
		if f.unsettled || f.ctx.Err() != nil || !f.isShort() {
			return
		}
		if steps < 0 {
			break
		}
		next := newFleet(f.ctx, f.fedBack())
		next.place()
		if f.ctx.Err() != nil || !slices.ContainsFunc(next.workloads, next.hasChanged) {
			f.outOfSteps = next.outOfSteps
			return
		}
		if !f.takeOver(next) {
			break
		}
		f.rebalance()
		steps -= next.searchStepsUsed
	}
	f.outOfSteps = true
}

func (f *fleet) hasChanged(w *workload) bool {
	return !slices.EqualFunc(f.targetsOf(w), w.at, func(t split.Target, n int64) bool { return t.Current == n })
}

// fedBack returns the problem with this answer as its current replicas, and with what is left of its budgets.
func (f *fleet) fedBack() *Problem {
	p := *f.Problem
	p.Workloads = slices.Clone(p.Workloads)
	if p.MaxMoves != NoBudget {
		p.MaxMoves = f.movesLeft()
	}
	for _, w := range f.workloads {
		next := &p.Workloads[w.index]
		next.Targets = func(targets []split.Target) {
			w.Targets(targets)
			for slot := range targets {
				targets[slot].Current = w.at[slot]
			}
		}
		if w.ownMoves != NoBudget {
			next.Balanced.MaxMoves = new(int32(0))
		}
	}
	return &p
}

// takeOver changes the answer to that of another fleet, if that is allowed. It reports whether it did.
func (f *fleet) takeOver(next *fleet) bool {
	answers := make([][]int64, len(f.workloads))
	preempted := make([]int64, len(f.workloads))
	for _, w := range next.workloads {
		answers[w.index], preempted[w.index] = w.at, w.preempted()
	}
	f.begin()
	f.replace(f.workloads, func(w *workload) []int64 { return answers[w.index] })
	// What was a workload's own choice in the other fleet would count as done to it in this one.
	isWronged := func(w *workload) bool {
		return w.Immovable && w.stopped() > 0 || w.preempted() > w.saved.preempted()+preempted[w.index]
	}
	return f.keepIf(f.movesLeft() >= 0 && !slices.ContainsFunc(f.changed, isWronged))
}
