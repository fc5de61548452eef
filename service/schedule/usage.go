package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/solver"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxNamed is how many workloads a sentence names as holders, or as those that need room.
const maxNamed = 3

// usage is what the workloads take of one cluster.
type usage struct {
	// before and after have an amount for each resource: of the current replicas, and of the answer.
	before, after []wideSum
	residents     []resident
	// holders has the text of describeHolders for each resource, and gainers that of describeGainers.
	// Both are written when they are first needed, because many notes repeat them.
	holders map[int]string
	gainers string
}

// resident is a workload that has replicas on a cluster in the answer.
type resident struct {
	*solver.Workload
	replicas, gain int64
}

// addUpUsage sets j.usage.
func (j *job) addUpUsage() {
	j.usage = make([]usage, len(j.clusters))
	for c := range j.usage {
		j.usage[c] = usage{before: make([]wideSum, len(j.resources)), after: make([]wideSum, len(j.resources))}
	}
	for i := range j.workloads {
		w, solved := &j.workloads[i], &j.problem.Workloads[i]
		for t := range w.allTargets {
			if t.cluster != noCluster {
				addReplicas(j.usage[t.cluster].before, t.fields.Current, solved.Request)
			}
		}
		targets := j.targetsOf(w)
		for slot, replicas := range j.result.Workloads[i].Replicas {
			if replicas > 0 {
				u := &j.usage[w.clusters[slot]]
				addReplicas(u.after, replicas, solved.Request)
				u.residents = append(u.residents, resident{solved, replicas, replicas - targets[slot].Current})
			}
		}
	}
}

func addReplicas(sums []wideSum, replicas int64, request solver.Amounts) {
	for r, each := range request {
		sums[r].add(replicas, each)
	}
}

// isOver reports whether an amount of a resource is more than a cluster has.
func (j *job) isOver(c, r int, amount wideSum) bool {
	room := j.problem.Capacity[c][r]
	return room != solver.Unlimited && amount.isAbove(room)
}

func (j *job) clusterReply(c int) *umpirev1.ScheduledCluster {
	used := j.usage[c].after
	reply := &umpirev1.ScheduledCluster{
		Name: j.clusters[c].GetName(), Used: map[string]string{}, Free: map[string]string{},
	}
	for i, r := range j.resources {
		isCounted := r.name != capacity.Pods || j.problem.Capacity[c][i] != solver.Unlimited
		if isCounted && used[i].isAbove(0) {
			reply.Used[r.name] = r.describe(used[i])
		}
	}
	for _, q := range j.clusters[c].capacity {
		r := j.resourceNamed[q.name]
		if r == nil {
			reply.Free[q.name] = q.minus(wideSum{}, 0)
		} else {
			reply.Free[q.name] = q.minus(used[r.index], r.decimals)
		}
	}
	return reply
}

// warnIfOverCapacity warns if the current replicas do not fit in a cluster. It names the first resource that is short.
func (j *job) warnIfOverCapacity(c int) {
	name := j.clusters[c].GetName()
	for i, r := range j.resources {
		taken := j.usage[c].before[i]
		if j.isOver(c, i, taken) {
			j.log.warnf(codeOverCapacity, name, "%s is over its capacity: its current replicas take %s %s, but it has %s.",
				prose.Clip(name), r.describe(taken), prose.Clip(r.name), r.describe(times(1, j.problem.Capacity[c][i])))
			return
		}
	}
}

// describeHolders names the workloads that take the most of a resource that a cluster has a limit on.
func (j *job) describeHolders(c, r int) string {
	u := &j.usage[c]
	text, found := u.holders[r]
	if found {
		return text
	}
	held := func(x resident) int64 { return x.replicas * x.Request[r] } // it fits in the cluster, so in an int64
	holders := slices.DeleteFunc(slices.Clone(u.residents), func(x resident) bool { return held(x) == 0 })
	slices.SortFunc(holders, func(a, b resident) int {
		return cmp.Or(cmp.Compare(held(b), held(a)), cmp.Compare(a.Name, b.Name))
	})
	text = describeFirst(holders, func(x resident) string { return j.resources[r].describe(times(1, held(x))) })
	if u.holders == nil {
		u.holders = map[int]string{}
	}
	u.holders[r] = text
	return text
}

// describeGainers names the workloads that gain replicas on a cluster, the highest priority first.
func (j *job) describeGainers(c int) string {
	u := &j.usage[c]
	if u.gainers != "" {
		return u.gainers
	}
	gainers := slices.DeleteFunc(slices.Clone(u.residents), func(x resident) bool { return x.gain <= 0 })
	slices.SortFunc(gainers, func(a, b resident) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(b.gain, a.gain), cmp.Compare(a.Name, b.Name))
	})
	u.gainers = describeFirst(gainers, func(x resident) string { return fmt.Sprintf("+%d", x.gain) })
	return u.gainers
}

// describeFirst writes "web (6), ledger (2), cache (1) and 4 more".
func describeFirst(residents []resident, amount func(resident) string) string {
	if len(residents) == 0 {
		return "other workloads"
	}
	var parts []string
	for _, x := range residents[:min(len(residents), maxNamed)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", prose.Clip(x.Name), amount(x)))
	}
	if len(residents) > maxNamed {
		parts = append(parts, fmt.Sprintf("%d more", len(residents)-maxNamed))
	}
	return prose.List(parts)
}
