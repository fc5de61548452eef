package fleettest

import (
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// numbers checks that the counts and quantities of the reply follow from its placement.
func (j *Judge) numbers() {
	for i := range j.Workloads {
		j.workloadNumbers(i)
	}
	j.require(len(j.Reply.GetClusters()) == len(j.capacity), "the reply has another number of clusters")
	for c, cluster := range j.Reply.GetClusters() {
		j.require(cluster.GetName() == j.name(c), "the clusters are not in request order")
		used, free := amounts{}, amounts{}
		for name, amount := range j.taken[c] {
			if amount.Sign() > 0 && (name != pods || j.limits(c, pods)) {
				used[name] = amount
			}
		}
		free.add(j.capacity[c], 1)
		for name := range free {
			free[name].Sub(free[name], used.get(name))
		}
		j.require(used.spelt(cluster.GetUsed()), "%s uses %v, want thousandths %v", j.name(c), cluster.GetUsed(), used)
		j.require(free.spelt(cluster.GetFree()), "%s has %v free, want thousandths %v", j.name(c), cluster.GetFree(), free)
	}
}

// spelt reports whether some quantities say exactly these amounts.
func (a amounts) spelt(quantities map[string]string) bool {
	for name, text := range quantities {
		if a[name] == nil || a[name].Cmp(thousandths(text)) != 0 {
			return false
		}
	}
	return len(a) == len(quantities)
}

// assignments returns the targets that the reply must list for a workload.
func (j *Judge) assignments(i int) []*umpirev1.Assignment {
	w := j.Workloads[i]
	names := slices.AppendSeq(slices.Collect(maps.Keys(w.fields)), maps.Keys(j.index))
	slices.Sort(names)
	var result []*umpirev1.Assignment
	for _, name := range slices.Compact(names) {
		var count int32
		c, known := j.index[name]
		if known {
			count = int32(j.Placed[i][c])
		}
		current := w.fields[name].GetCurrent()
		j.meet("cluster gone", !known && current > 0)
		if count > 0 || current > 0 {
			result = append(result, &umpirev1.Assignment{Name: name, Replicas: count, Delta: count - current})
		}
	}
	return result
}

func (j *Judge) workloadNumbers(i int) {
	w, got := j.Workloads[i], j.Reply.GetWorkloads()[i]
	sum := Sum(j.Placed[i])
	want := &umpirev1.ScheduledWorkload{
		Name:     w.GetName(),
		Targets:  j.assignments(i),
		Unplaced: int32(max(0, w.total()-sum)),
		Surplus:  int32(max(0, sum-w.total())),
		// The placement gives only bounds for these three.
		Preempted:  got.GetPreempted(),
		MovedAside: got.GetMovedAside(),
		WaitsFor:   slices.Compact(slices.Sorted(slices.Values(got.GetWaitsFor()))),
	}
	var gains, losses int64
	for _, target := range want.GetTargets() {
		gains += int64(max(0, target.GetDelta()))
		losses += int64(max(0, -target.GetDelta()))
	}
	want.Moves = int32(min(gains, losses, math.MaxInt32))
	if w.GetBalanced().GetSurvive() != nil {
		want.Survivors = new(int32(min(j.survivors(w, j.Placed[i]), math.MaxInt32)))
	}
	if slices.Equal(j.Placed[i], j.own[i].placed) {
		want.WaitsFor = nil
	}
	j.require(proto.Equal(got, want), "got {%v}, want {%v}", got, want)

	preempted, aside := int64(got.GetPreempted()), int64(got.GetMovedAside())
	j.require(0 <= preempted && preempted <= max(0, losses-gains), "more are preempted than get no place: {%v}", got)
	j.require(0 <= aside && aside <= int64(got.GetMoves()), "more are moved aside than move: {%v}", got)
	j.require(aside+preempted <= Lost(w.Running, j.Placed[i]), "a replica that had to leave is counted: {%v}", got)
	j.require(got.GetSurplus() == 0 || want.Survivors != nil, "a surplus without survive: {%v}", got)
	j.meet("unplaced", got.GetUnplaced() > 0)
	j.meet("surplus", got.GetSurplus() > 0)
	j.meet("moves", got.GetMoves() > 0)
	j.meet("preempted", preempted > 0)
	j.meet("moved aside", aside > 0)
}
