package karmada

import (
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// size is what a cluster really runs of a workload. Karmada's scheduler does not see it.
type size struct {
	replicas int32
	// request is nil if it is the template's.
	request capacity.Amounts
}

// sizeKey is all that makes the sizes of one template differ.
type sizeKey struct {
	overriders  *override.Variant
	replicas    int32
	completions string
}

// delivery is the part of a target's result that counts depend on.
type delivery struct {
	err *umpirev1.Note
	// size is nil if it is as scheduled, or unknown.
	size *size
	// isUnreadable says that the size is unknown, and that no other warning says why.
	isUnreadable bool
}

type deliveryKey struct {
	cluster  string
	replicas int32
	claimed  bool
}

func (tm *template) mayResize() bool {
	return tm.workload != nil && tm.selection != nil && tm.selection.MayResize()
}

// sendsAllReplicas reports whether each cluster gets the template's own count, whatever its share is.
func (r *targetRenderer) sendsAllReplicas() bool { return r.workload != nil && r.writeReplicas == nil }

// deliveryTo renders a target only if it has not done so before.
func (r *targetRenderer) deliveryTo(t *umpirev1.PlanTarget) delivery {
	if r.selection == nil {
		return r.deliveryOf(override.Result{}, t)
	}
	key := deliveryKey{cluster: t.GetName(), claimed: r.claimed}
	if r.mayResize() {
		key.replicas = t.GetReplicas()
	}
	d, found := r.deliveries[key]
	if found {
		return d
	}
	d = r.deliveryOf(r.render(t, false), t)
	if r.mayResize() && r.workload.Completions != nil {
		return d // a Job's share of its completions depends on the other targets too
	}
	if r.deliveries == nil {
		r.deliveries = map[deliveryKey]delivery{}
	}
	r.deliveries[key] = d
	return d
}

func (r *targetRenderer) deliveryOf(result override.Result, t *umpirev1.PlanTarget) delivery {
	d := delivery{err: r.overrides.errorOf(result)}
	switch w := r.workload; {
	case d.err != nil || w == nil:
	case result.Resized != nil:
		d.size = r.sizeOf(result, t)
		d.isUnreadable = d.size == nil && !result.BreaksType
	case r.sendsAllReplicas():
		d.size = &size{replicas: w.Limit(w.Count)}
	}
	return d
}

// sizeOf reads each distinct result once. It returns nil if the object cannot be read.
func (r *targetRenderer) sizeOf(result override.Result, t *umpirev1.PlanTarget) *size {
	key := sizeKey{overriders: result.Resized, replicas: t.GetReplicas()}
	if completions := result.Stored.Get("spec", "completions"); completions != nil {
		key.completions = completions.String()
	}
	if known, found := r.sizes[key]; found {
		return known
	}
	var read *size
	if replicas, request, ok := r.workload.reread(result.Stored); ok {
		read = &size{replicas: replicas}
		if !maps.Equal(request, r.workload.request) {
			read.request = capacity.Amounts{}
			read.request.Add(request)
		}
	}
	if r.sizes == nil {
		r.sizes = map[sizeKey]*size{}
	}
	r.sizes[key] = read
	return read
}

func (r *targetRenderer) setSize(item *fleet.Item, t *umpirev1.PlanTarget, runs *size, log *notes.Log) {
	if runs == nil {
		return
	}
	if runs.replicas != t.GetReplicas() {
		t.EffectiveReplicas = new(runs.replicas)
		if log.Explaining {
			r.explainReplicas(t, log)
		}
	}
	if runs.request != nil && item.Workload != nil {
		setRequest(item.Workload, t.GetName(), runs.request)
		log.Explainf(runsOtherSize, t.GetName(), "Overrides change what each replica requests on %s. "+
			"Karmada schedules by the request before overrides.", t.GetName())
	}
}

func (r *targetRenderer) explainReplicas(t *umpirev1.PlanTarget, log *notes.Log) {
	cause := "overrides change the count"
	if r.sendsAllReplicas() && t.GetEffectiveReplicas() == r.workload.Limit(r.workload.Count) {
		cause = "Karmada does not write a cluster's share into a " + r.Kind
	}
	log.Explainf(runsOtherSize, t.GetName(), "%s runs %s and not %d, because %s.",
		t.GetName(), prose.Count(int(t.GetEffectiveReplicas()), "replica"), t.GetReplicas(), cause)
}

func setRequest(w *fleet.Workload, cluster string, request capacity.Amounts) {
	if w.RequestOn == nil {
		w.RequestOn = map[string]capacity.Amounts{}
	}
	w.RequestOn[cluster] = request
}

// setCurrentSizes corrects the item's current state, which a binding gives as it was scheduled.
// It also makes the item's room follow the real sizes.
func (tm *template) setCurrentSizes(item *fleet.Item, s *fleet.Scenario) {
	if tm.workload == nil {
		return
	}
	// The first plan's overrides are those that are in force now.
	var earlier []*umpirev1.PlanTarget
	if prior := s.Prior[item.Key()]; prior != nil {
		earlier = prior.Current
	}
	isResized := func(t *umpirev1.PlanTarget) bool { return t.EffectiveReplicas != nil }
	sendsAll := item.Workload != nil && !tm.workload.isScalable()
	if !tm.mayResize() && !sendsAll && !slices.ContainsFunc(earlier, isResized) {
		return
	}
	w := tm.ownWorkload(item)
	r := tm.newRenderer(item, tm.currentWriter())
	for _, t := range item.Current {
		runs := r.deliveryTo(t).size
		if runs != nil && runs.request != nil {
			setRequest(w, t.GetName(), runs.request)
		}
		i, found := slices.BinarySearchFunc(earlier, t.GetName(), func(e *umpirev1.PlanTarget, name string) int {
			return strings.Compare(e.GetName(), name)
		})
		if found && earlier[i].GetReplicas() == t.GetReplicas() {
			t.EffectiveReplicas = earlier[i].EffectiveReplicas
		} else if runs != nil && runs.replicas != t.GetReplicas() {
			t.EffectiveReplicas = new(runs.replicas)
		}
		if isResized(t) {
			w.Running[t.GetName()] = t.GetEffectiveReplicas()
		}
	}
}

// currentWriter writes the replicas that a binding has now. It is nil if Karmada writes none into the kind.
func (tm *template) currentWriter() replicaWriter {
	if !tm.workload.isScalable() {
		return nil
	}
	return func(d *jsontree.Draft, t *umpirev1.PlanTarget) { tm.workload.kind.Write(d, t.GetReplicas()) }
}

// ownWorkload gives the item a Workload whose Running may be changed, and whose room follows RequestOn and Running.
// Karmada sees no workload in a template with no replicas, but an override may give it some.
func (tm *template) ownWorkload(item *fleet.Item) *fleet.Workload {
	if item.Workload == nil {
		item.Workload = &fleet.Workload{Request: tm.workload.request, Free: tm.clusters.free}
	}
	w := item.Workload
	scheduled, asScheduled := w.Running, w.Available
	w.Running = map[string]int32{}
	maps.Copy(w.Running, scheduled)
	w.Available = func(name string) (int64, bool) {
		if asScheduled != nil && w.RequestOn[name] == nil && w.Running[name] == scheduled[name] {
			return asScheduled(name)
		}
		c := tm.clusters.Find(name)
		if c == nil || c.Free == nil {
			return 0, false
		}
		needs := w.RequestAt(name).Needs()
		most := needs.Fit(c.Allocatable, c.Allocatable[capacity.Pods])
		return min(max(0, needs.Fit(c.Free, c.Free[capacity.Pods])), most-int64(w.Running[name])), true
	}
	return w
}
