package capacity

import (
	"maps"
	"slices"
)

// Ledger adds up what workloads take of the free resources of clusters. The zero value is ready to use.
type Ledger struct {
	clusters map[string]*usage
	// parent holds what was taken before this ledger was branched from it.
	parent *Ledger
}

// usage is one cluster's entry.
type usage struct {
	free, taken Amounts
	workloads   []string
}

// Branch returns a ledger for trying something. It starts from what l has taken, and does not change l.
// A branch cannot be branched again.
func (l *Ledger) Branch() *Ledger { return &Ledger{parent: l} }

// Take records that a workload starts replicas on a cluster. Each one takes its request, and a pod.
// Free is what the cluster had before any workload of this ledger.
func (l *Ledger) Take(cluster string, free Amounts, workload string, request Amounts, replicas int64) {
	l.entry(cluster, free, workload).AddReplicas(request, replicas)
}

// Grow records that each of a workload's running replicas takes more than it does now.
func (l *Ledger) Grow(cluster string, free Amounts, workload string, extra Amounts, replicas int64) {
	taken := l.entry(cluster, free, workload)
	for resource, amount := range extra {
		taken.addTimes(resource, replicas, amount)
	}
}

// entry returns what is taken on a cluster, and lists the workload there.
func (l *Ledger) entry(cluster string, free Amounts, workload string) Amounts {
	if l.clusters == nil {
		l.clusters = map[string]*usage{}
	}
	u := l.clusters[cluster]
	if u == nil {
		u = &usage{free: free, taken: Amounts{}}
		maps.Copy(u.taken, l.inherited(cluster).taken)
		l.clusters[cluster] = u
	}
	if n := len(u.workloads); n == 0 || u.workloads[n-1] != workload {
		u.workloads = append(u.workloads, workload)
	}
	return u.taken
}

func (l *Ledger) inherited(cluster string) usage {
	if l.parent == nil || l.parent.clusters[cluster] == nil {
		return usage{}
	}
	return *l.parent.clusters[cluster]
}

// Overcommit is a cluster that cannot hold all that was taken from it.
type Overcommit struct {
	Cluster string
	// Workloads is those that start replicas there, in the order taken. A branch lists only its own.
	Workloads []string
	// Shortages is sorted by resource.
	Shortages []Shortage
}

// Shortage is a resource of which more is needed than is free.
type Shortage struct {
	Resource     string
	Needed, Free int64
}

// Affects reports whether a replica with this request needs a resource that is short.
func (o Overcommit) Affects(request Amounts) bool {
	return slices.ContainsFunc(o.Shortages, func(s Shortage) bool { return s.Resource == Pods || request[s.Resource] > 0 })
}

// Overcommitted lists such clusters by name. A branch also lists those of its parent.
func (l *Ledger) Overcommitted() []Overcommit {
	all := map[string]*usage{}
	if l.parent != nil {
		for cluster, u := range l.parent.clusters {
			all[cluster] = &usage{free: u.free, taken: u.taken}
		}
	}
	maps.Copy(all, l.clusters)
	var found []Overcommit
	for _, cluster := range slices.Sorted(maps.Keys(all)) {
		u := all[cluster]
		var shortages []Shortage
		for _, resource := range slices.Sorted(maps.Keys(u.taken)) {
			if free := max(0, u.free[resource]); u.taken[resource] > free {
				shortages = append(shortages, Shortage{resource, u.taken[resource], free})
			}
		}
		if len(shortages) > 0 {
			found = append(found, Overcommit{cluster, u.workloads, shortages})
		}
	}
	return found
}
