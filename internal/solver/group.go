package solver

import (
	"cmp"
	"strings"
)

// group is replicas of one workload on one cluster that have the same right to stay there.
type group struct {
	resident
	replicas int64
	isNew    bool
	role     role
}

// role is what replicas are for. A lower one leaves a cluster first.
type role int

const (
	surplus role = iota
	ordinary
	floor
)

// appendGroups divides the new and the running replicas that a resident may lose into groups.
func appendGroups(groups []group, r resident, newReplicas, running int64) []group {
	aboveFloor := max(0, r.at[r.slot]-r.limits.Targets[r.slot].Floor)
	spare := min(aboveFloor, max(0, r.sum-r.Total))
	for role, n := range [...]int64{surplus: spare, ordinary: aboveFloor - spare, floor: r.at[r.slot] - aboveFloor} {
		fromNew := min(n, newReplicas)
		fromRunning := min(n-fromNew, running)
		newReplicas -= fromNew
		running -= fromRunning
		groups = appendGroup(groups, r, fromNew, true, role)
		groups = appendGroup(groups, r, fromRunning, false, role)
	}
	return groups
}

func appendGroup(groups []group, r resident, replicas int64, isNew bool, index int) []group {
	if replicas == 0 {
		return groups
	}
	return append(groups, group{r, replicas, isNew, role(index)})
}

// keepingOrder puts first the replicas that leave a cluster last.
func keepingOrder(a, b group) int {
	return cmp.Or(
		trueFirst(a.Immovable && !a.isNew, b.Immovable && !b.isNew),
		trueFirst(!a.isNew, !b.isNew),
		cmp.Compare(b.Priority, a.Priority),
		cmp.Compare(b.role, a.role),
		cmp.Compare(b.worth, a.worth),
		strings.Compare(a.Name, b.Name),
	)
}

// fewestStopsOrder keeps the smallest running replicas first, so that few of them stop.
func fewestStopsOrder(a, b group) int {
	return cmp.Or(trueFirst(!a.isNew, !b.isNew), cmp.Compare(a.worth, b.worth), keepingOrder(a, b))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// keepWhatFits takes room for the groups in order, and returns the replicas that get none.
func keepWhatFits(groups []group, room Amounts) []group {
	var rest []group
	for _, g := range groups {
		kept := min(g.replicas, g.fit(room))
		g.take(room, kept)
		if kept < g.replicas {
			g.replicas -= kept
			rest = append(rest, g)
		}
	}
	return rest
}
