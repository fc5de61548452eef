package solver

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/split"
)

// fleet is a Problem in progress.
type fleet struct {
	*Problem
	ctx       context.Context
	clusters  []cluster
	workloads []*workload // in servingOrder
	// whole is the fleet's capacity of each resource, without what is unlimited. It is at least 1.
	whole        []float64
	canMoveAside bool
	// stopped is the sum of workload.stopped.
	stopped int64

	// searchSteps and rebalanceSteps are what is left of the limits on steps. A step looks at one cluster.
	searchSteps, rebalanceSteps int64
	searchStepsUsed             int64
	// outOfSteps says that a search ran out of steps, and unsettled that rebalancing did.
	outOfSteps, unsettled bool
	// outOfMoves says that the budget of moves has forbidden a move.
	outOfMoves bool
	// turn counts the turns of all searches.
	turn int64

	// changed has the workloads that the search under way has changed. It is nil if there is no search.
	changed []*workload
	targets []split.Target // reused by each split
}

type cluster struct {
	// free is negative only during a search.
	free Amounts
	// residents may also list slots that have become empty.
	residents []resident
	// offered caches what claims could get here. It is nil once the cluster changes.
	offered *offer
}

// resident is the replicas of one workload on one cluster.
type resident struct {
	*workload
	slot int
}

// The limits on steps are a fixed part, for small fleets, and parts that grow with the fleet.
// A slot is one cluster that one workload may use.
const (
	baseSearchSteps, searchStepsPerCluster, searchStepsPerSlot = 1_000_000, 50_000, 35
	baseRebalanceSteps, rebalanceStepsPerSlot                  = 200_000, 12
)

func newFleet(ctx context.Context, p *Problem) *fleet {
	f := &fleet{
		Problem: p, ctx: ctx, clusters: make([]cluster, len(p.Capacity)), whole: wholeOf(p),
		searchSteps:    baseSearchSteps + searchStepsPerCluster*int64(len(p.Capacity)),
		rebalanceSteps: baseRebalanceSteps,
		targets:        make([]split.Target, len(p.Capacity)),
	}
	for c := range f.clusters {
		f.clusters[c].free = slices.Clone(p.Capacity[c])
	}
	for i := range p.Workloads {
		if ctx.Err() != nil {
			break
		}
		w := f.newWorkload(i)
		f.workloads = append(f.workloads, w)
		f.searchSteps += searchStepsPerSlot * int64(len(w.at))
		f.rebalanceSteps += rebalanceStepsPerSlot * int64(len(w.at))
	}
	slices.SortFunc(f.workloads, servingOrder)
	return f
}

func wholeOf(p *Problem) []float64 {
	if len(p.Workloads) == 0 {
		return nil
	}
	whole := make([]float64, len(p.Workloads[0].Request))
	for r := range whole {
		for _, capacity := range p.Capacity {
			if capacity[r] != Unlimited {
				whole[r] += float64(capacity[r])
			}
		}
		whole[r] = max(1, whole[r])
	}
	return whole
}

func (f *fleet) newWorkload(index int) *workload {
	w := &workload{Workload: &f.Workloads[index], index: index}
	for r, amount := range w.Request {
		if amount > 0 {
			w.needs = append(w.needs, need{r, amount})
			w.worth = max(w.worth, float64(amount)/f.whole[r])
		}
	}
	slots := len(w.Clusters)
	w.at, w.home, w.listed = make([]int64, slots), make([]int64, slots), make([]bool, slots)
	w.ownMoves = NoBudget
	if w.Balanced.MaxMoves != nil {
		w.ownMoves = int64(*w.Balanced.MaxMoves)
	}
	targets := f.targetsOf(w)
	var room int64
	for slot := range targets {
		w.home[slot] = targets[slot].Current
		targets[slot].Capacity = min(targets[slot].Capacity, f.roomAlone(w, slot))
		room += targets[slot].Capacity
	}
	w.choice = float64(room) * w.worth
	w.limits = w.Balanced.Limits(split.Request{Total: w.Total, Key: w.Key, Targets: targets})
	if w.Balanced.Elastic {
		hasFloor := func(t split.Target) bool { return t.Min > 0 || t.Pin > 0 }
		hasMin := func(d split.Domain) bool { return d.Min > 0 }
		asksForFloors := slices.ContainsFunc(targets, hasFloor) || slices.ContainsFunc(w.Balanced.Domains, hasMin)
		w.floorsAreCeilings = asksForFloors && w.shortfallOf(w.at).floors == 0
	}
	if w.limits.Domains != nil {
		w.domainSums = make([]int64, len(w.limits.Domains))
	}
	return w
}

// targetsOf returns a workload's targets, which are valid until the next call.
func (f *fleet) targetsOf(w *workload) []split.Target {
	targets := f.targets[:len(w.Clusters)]
	w.Targets(targets)
	return targets
}

// roomAlone returns how many replicas a slot could hold in an empty fleet.
func (f *fleet) roomAlone(w *workload, slot int) int64 { return w.fit(f.Capacity[w.Clusters[slot]]) }

// roomNow returns how many replicas a slot can hold beside the other workloads.
func (f *fleet) roomNow(w *workload, slot int) int64 {
	return w.at[slot] + w.fit(f.clusters[w.Clusters[slot]].free)
}

// split returns the workload's own answer, if it has the current replicas and each slot has this room.
func (f *fleet) split(w *workload, current []int64, maxMoves int64, room func(*workload, int) int64) []int64 {
	targets := f.targetsOf(w)
	for slot := range targets {
		t := &targets[slot]
		t.Current = current[slot]
		if t.Weight == 0 {
			t.Current = max(t.Current, w.at[slot]) // a draining target may keep only its current replicas
		}
		t.Capacity = min(t.Capacity, room(w, slot))
	}
	balanced := w.Balanced
	balanced.MaxMoves = nil
	if maxMoves != NoBudget {
		balanced.MaxMoves = new(int32(maxMoves))
	}
	result, _ := split.Split(balanced, split.Request{Total: w.Total, Key: w.Key, Targets: targets}) // it cannot fail
	return result.Assigned
}

// set changes the replicas in a slot. A running replica that this stops counts against the budget of moves.
func (f *fleet) set(w *workload, slot int, n int64) {
	if n == w.at[slot] {
		return
	}
	if f.changed != nil && w.saved == nil {
		w.saved = new(w.placement)
		w.saved.at, w.saved.home = slices.Clone(w.at), slices.Clone(w.home)
		f.changed = append(f.changed, w)
	}
	c := &f.clusters[w.Clusters[slot]]
	w.take(c.free, n-w.at[slot])
	c.offered = nil
	if !w.listed[slot] {
		w.listed[slot] = true
		c.residents = append(c.residents, resident{w, slot})
	}
	f.stopped -= w.stopped()
	w.count(slot, n)
	f.stopped += w.stopped()
	w.settled = false
}

// setAll changes the replicas in every slot.
func (f *fleet) setAll(w *workload, at []int64) {
	for slot, n := range at {
		f.set(w, slot, n)
	}
}

// movesLeft returns how many more running replicas may stop for other workloads.
func (f *fleet) movesLeft() int64 { return f.MaxMoves - f.stopped }

// residentsOf lists the workloads that have replicas on a cluster.
func (f *fleet) residentsOf(c int) []resident {
	f.clusters[c].residents = slices.DeleteFunc(f.clusters[c].residents, func(r resident) bool {
		r.listed[r.slot] = r.at[r.slot] > 0
		return !r.listed[r.slot]
	})
	return f.clusters[c].residents
}

func (f *fleet) isShort() bool { return slices.ContainsFunc(f.workloads, (*workload).isShort) }
