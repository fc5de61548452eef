package karmada

import (
	"context"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
)

// surroundings is the objects, besides policies and clusters, that bear on what a resource runs.
type surroundings struct {
	*workloadReader
	dependencies *dependencies
	limits       *memberLimits
}

func (h *hub) loadSurroundings(resources []*resource, ds *dependencies) *surroundings {
	h.workloads.autoscalers.reportUnused(h.Fleet, resources)
	if len(resources) == 0 {
		return nil
	}
	return &surroundings{h.workloads, ds, loadMemberLimits(h.Fleet)}
}

// checkedResource adds to a resource's item the notes that depend on its surroundings, and on where it is placed.
type checkedResource struct {
	*resource
	around *surroundings
}

// Plan implements fleet.Unit.
func (r *checkedResource) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	items, err := r.resource.Plan(ctx, s)
	for _, item := range items {
		saved := savedIn(item)
		// A binding that no policy updates has the needs of an older version of the resource.
		if item.Workload != nil && r.workload != nil && saved.requirements == r.workload.requirements {
			r.countRealRequest(item.Workload)
		}
		if s.CountsOnly {
			continue
		}
		// These steps give the total and the needs, so they go before the steps that use them.
		log := &notes.Log{Explaining: s.Explain}
		r.around.autoscalers.report(r.template, saved, s, log)
		r.explainNeeds(log)
		item.Explanation = append(log.Explanation, item.Explanation...)
		log.Explanation = nil

		r.checkComponents(saved.placement, log)
		r.checkDependencies(item, log)
		if r.workload != nil {
			r.checkWritten(item, log)
			r.around.limits.check(r.template, item, s, log)
		}
		item.AddNotes(log)
	}
	return items, err
}

// countRealRequest makes the item's room follow what a pod takes, where that is more than Karmada's estimate.
func (r *checkedResource) countRealRequest(w *fleet.Workload) {
	if maps.Equal(r.workload.request, r.workload.Estimate) {
		return
	}
	w.Request = r.workload.request
	asScheduled := w.Available
	w.Available = func(cluster string) (int64, bool) {
		available, known := asScheduled(cluster)
		if known && available > 0 {
			available = max(0, w.RequestAt(cluster).Needs().Fit(w.Free(cluster), available))
		}
		return available, known
	}
}

func (r *checkedResource) explainNeeds(log *notes.Log) {
	w := r.workload
	if !log.Explaining || w == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(w.request)) {
		if w.request[name] > w.Estimate[name] {
			log.Explainf(needsUnderestimated, "", "Karmada schedules one replica by %s %s, but it takes %s.",
				capacity.Format(name, w.Estimate[name]), name, capacity.Format(name, w.request[name]))
		}
	}
}

// checkComponents warns only where the feature gate changes the answer: in a split, or in a choice among clusters.
func (r *checkedResource) checkComponents(placement *core.Placement, log *notes.Log) {
	custom := r.around.custom
	hasComponents := interpreterOf(r.Object).HasComponents || custom.find(r.Object, readsComponents) != nil
	if !hasComponents || custom.find(r.Object, readsReplicas) != nil { // a user's reader has its own warning
		return
	}
	if placement == nil || placement.Strategy() == core.Duplicated && len(placement.Spread) == 0 {
		return
	}
	byDefault := "it goes whole to each cluster, whatever room that has"
	if r.workload != nil {
		byDefault = "all its replicas count as alike"
	}
	log.Warnf(fleet.NotModelled, r.String(), "The plan assumes that the feature gate MultiplePodTemplatesScheduling is "+
		"off, so %s. With the gate, Karmada places a %s by its components.", byDefault, r.Kind)
}

func (r *checkedResource) checkDependencies(item *fleet.Item, log *notes.Log) {
	if r.Namespace == "" || !isFollowed(item) {
		return
	}
	if warning := r.around.custom.warning(r.Object, findsDependencies); warning != nil {
		log.Warn(warning)
	}
	if log.Explaining {
		r.around.dependencies.explainMissing(r.Object, log)
	}
}

// checkWritten warns if a cluster's share is less than the whole object that it gets.
func (r *checkedResource) checkWritten(item *fleet.Item, log *notes.Log) {
	w := r.workload
	if w.kind.WritesReplicas() || r.around.custom.find(r.Object, writesReplicas) != nil {
		return
	}
	var clusters []string
	for _, t := range item.GetTargets() {
		if t.GetReplicas() != w.Count {
			clusters = append(clusters, t.GetName())
		}
	}
	if len(clusters) > 0 {
		log.Warnf(replicasNotWritten, r.String(), "Karmada does not write a cluster's share into a %s, so all of its %s "+
			"run on each of %s. A spread constraint with maxGroups: 1 keeps it on one cluster.",
			r.Kind, prose.Count(w.Count, "replica"), prose.List(clusters))
	}
}
