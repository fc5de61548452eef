package planner

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// usage is what workloads take on each cluster.
type usage map[string]capacity.Amounts

func (u usage) add(w *fleet.Workload, cluster string, replicas int32) {
	if u[cluster] == nil {
		u[cluster] = capacity.Amounts{}
	}
	u[cluster].AddReplicas(w.RequestAt(cluster), int64(max(0, replicas)))
}

// addRunning adds the replicas that the clusters' own reports include.
func (u usage) addRunning(item *fleet.Item) {
	for cluster, replicas := range item.Workload.Running {
		u.add(item.Workload, cluster, replicas)
	}
}

// addPlanned adds the item's result. An item that has no result of its own stays as it was in the earlier plan, or now.
func (u usage) addPlanned(item, earlier *fleet.Item) {
	hasResult := item.HasResult() && item.Workload != nil
	switch {
	case item.RemovedOnError || item.HasResult() && len(item.GetTargets()) == 0:
	case hasResult:
		for _, t := range item.GetTargets() {
			u.add(item.Workload, t.GetName(), fleet.EffectiveReplicas(t))
		}
	case earlier != nil:
		u.addPlanned(earlier, nil)
	case item.Workload != nil:
		u.addRunning(item)
	}
}

// clusterUse says how full each cluster is. The first plan is nil if there is only one.
func clusterUse(names []string, first, final *pass) []*umpirev1.ClusterUse {
	running, before, after := usage{}, usage{}, usage{}
	for _, e := range final.entries {
		if e.isOnClusters() {
			after.addPlanned(e.Item, final.scenario.Prior[e.Key()])
		}
	}
	if first == nil {
		first, before = final, running
	}
	for _, e := range first.entries {
		if e.isOnClusters() && e.Workload != nil {
			running.addRunning(e.Item)
		}
		if e.isOnClusters() && first != final {
			before.addPlanned(e.Item, nil)
		}
	}

	clustersBefore, clustersAfter := clustersByName(first.fleet), clustersByName(final.fleet)
	var uses []*umpirev1.ClusterUse
	for _, name := range sets.Of(slices.Concat(names, final.scenario.Deleted)) {
		c, remains := clustersAfter[name]
		if !remains {
			c = clustersBefore[name]
		}
		usedBefore := withUnplanned(before[name], clustersBefore[name], running[name])
		usedAfter := withUnplanned(after[name], c, running[name])
		if final.scenario.Removed(name) {
			usedAfter = nil
		}
		uses = append(uses, &umpirev1.ClusterUse{Cluster: name, Resources: resourceUse(c.Allocatable, usedBefore, usedAfter)})
	}
	return uses
}

func clustersByName(f *fleet.Fleet) map[string]fleet.Cluster {
	byName := map[string]fleet.Cluster{}
	for _, c := range f.Clusters {
		if _, seen := byName[c.Name]; !seen || c.Allocatable != nil { // two systems may describe one cluster
			byName[c.Name] = c
		}
	}
	return byName
}

// withUnplanned adds what a cluster reports as used by pods that are not in the plan.
func withUnplanned(planned capacity.Amounts, c fleet.Cluster, running capacity.Amounts) capacity.Amounts {
	used := capacity.Amounts{}
	for resource, total := range c.Allocatable {
		used[resource] = max(0, total-c.Free[resource]-min(running[resource], capacity.MaxAmount))
	}
	used.Add(planned)
	return used
}

func resourceUse(allocatable, before, after capacity.Amounts) []*umpirev1.ResourceUse {
	names := []string{capacity.Pods}
	for _, amounts := range []capacity.Amounts{allocatable, before, after} {
		names = slices.AppendSeq(names, maps.Keys(amounts))
	}
	var uses []*umpirev1.ResourceUse
	for _, name := range sets.Of(names) {
		use := &umpirev1.ResourceUse{Resource: name, Before: before[name], After: after[name]}
		// A cluster lacks any other resource that it does not list. But every cluster has pods.
		if total, listed := allocatable[name]; listed || allocatable != nil && name != capacity.Pods {
			use.Allocatable = &total
		}
		uses = append(uses, use)
	}
	return uses
}
