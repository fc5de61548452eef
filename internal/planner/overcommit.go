package planner

import (
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// ledgerOf adds up what the workloads will take beyond what they run now.
// A scheduler that places each one against the same free room cannot see that sum.
// It gives nothing back for replicas that stop, since a new pod must fit before an old one is gone.
func ledgerOf(p *pass) *capacity.Ledger {
	ledger := &capacity.Ledger{}
	for _, e := range p.entries {
		w := e.Workload
		if w == nil {
			continue
		}
		name, prior := e.Key().String(), p.scenario.Prior[e.Key()]
		for _, t := range e.GetTargets() {
			cluster, replicas := t.GetName(), fleet.EffectiveReplicas(t)
			kept := min(replicas, w.Running[cluster])
			if replicas > kept {
				take(ledger, name, w, cluster, replicas-kept)
			}
			if extra := growth(w, prior, cluster); kept > 0 && extra != nil && hasKnownRoom(w, cluster) {
				ledger.Grow(cluster, w.Free(cluster), name, extra, int64(kept))
			}
		}
	}
	return ledger
}

// growth is how much more a replica requests than it did in the first plan, or nil.
func growth(w *fleet.Workload, prior *fleet.Item, cluster string) capacity.Amounts {
	if prior == nil || prior.Workload == nil || w.Running[cluster] == 0 {
		return nil
	}
	return w.RequestAt(cluster).Above(prior.Workload.RequestAt(cluster))
}

func hasKnownRoom(w *fleet.Workload, cluster string) bool {
	return w.Free != nil && w.Free(cluster) != nil
}

// take records replicas that start on a cluster. It reports false if the cluster's room is unknown.
func take(ledger *capacity.Ledger, name string, w *fleet.Workload, cluster string, replicas int32) bool {
	if !hasKnownRoom(w, cluster) {
		return false
	}
	ledger.Take(cluster, w.Free(cluster), name, w.RequestAt(cluster), int64(replicas))
	return true
}

// overfullTarget is a cluster that gets more of one workload's replicas than fit there.
type overfullTarget struct {
	cluster        string
	replicas, room int64
}

func overfullTargets(item *fleet.Item) []overfullTarget {
	if item.Workload.Available == nil {
		return nil
	}
	var overfull []overfullTarget
	for _, t := range item.GetTargets() {
		replicas := int64(fleet.EffectiveReplicas(t))
		running := int64(item.Workload.Running[t.GetName()])
		available, known := item.Workload.Available(t.GetName())
		if room := running + available; known && replicas > room {
			overfull = append(overfull, overfullTarget{t.GetName(), replicas, room})
		}
	}
	return overfull
}

// roomWarnings finds the replicas that would not run: on a cluster that is too full, or that is not ready.
func roomWarnings(p *pass, ledger *capacity.Ledger) []*umpirev1.Note {
	var warnings []*umpirev1.Note
	warned := map[string]bool{}
	advice := " If they run there already, add the objects that show that, such as their bindings."
	for _, e := range p.entries {
		if e.CurrentKnown {
			advice = ""
		}
		if slices.ContainsFunc(e.GetWarnings(), fleet.NoRoom.Is) {
			warned[e.Key().String()] = true
		}
	}
	for _, over := range ledger.Overcommitted() {
		switch {
		case len(over.Workloads) > 1:
			warnings = append(warnings, notes.Newf(doNotFitTogether, over.Cluster,
				"%s do not fit on %s together: they need %s.%s",
				prose.List(over.Workloads), over.Cluster, describeShortages(over), advice))
		case !warned[over.Workloads[0]]:
			warnings = append(warnings, notes.Newf(fleet.NoRoom, over.Cluster,
				"%s does not fit on %s: it needs %s.", over.Workloads[0], over.Cluster, describeShortages(over)))
		}
	}
	return append(warnings, notReadyWarnings(p)...)
}

func describeShortages(over capacity.Overcommit) string {
	var needs []string
	for _, s := range over.Shortages {
		needs = append(needs, fmt.Sprintf("%s %s where %s are free",
			capacity.Format(s.Resource, s.Needed), s.Resource, capacity.Format(s.Resource, s.Free)))
	}
	return prose.List(needs)
}

func notReadyClusters(f *fleet.Fleet) map[string]bool {
	notReady := map[string]bool{}
	for _, c := range f.Clusters {
		if c.NotReady {
			notReady[c.Name] = true
		}
	}
	return notReady
}

func notReadyWarnings(p *pass) []*umpirev1.Note {
	notReady := notReadyClusters(p.fleet)
	if len(notReady) == 0 {
		return nil
	}
	replicas := map[string]int64{}
	for _, e := range p.entries {
		for _, t := range e.GetTargets() {
			if n := fleet.EffectiveReplicas(t); n > 0 && notReady[t.GetName()] {
				replicas[t.GetName()] += int64(n)
			}
		}
	}
	var warnings []*umpirev1.Note
	for _, cluster := range slices.Sorted(maps.Keys(replicas)) {
		warnings = append(warnings, notes.Newf(onClusterNotReady, cluster,
			"%s is not ready, so the %s that the plan shows there may not run.",
			cluster, prose.Count(replicas[cluster], "replica")))
	}
	return warnings
}
