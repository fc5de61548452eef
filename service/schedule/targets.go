package schedule

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// noCluster is the cluster of a target whose name is not in the request's clusters.
const noCluster = -1

// target is one entry of a workload's or a target set's targets.
type target struct {
	// fields lacks the pin, min and max, which are in amounts because they depend on a workload's total.
	fields  split.Target
	amounts bounds.Target
	// cluster is an index into job.clusters, or noCluster.
	cluster int
	source  *umpirev1.WorkloadTarget
	// owner is the path of its workload or set, and index is its place in that one's list.
	owner fieldpath.Path
	index int
	isOwn bool
	// inherited is the entry of the target set that it overrides, or nil.
	inherited *target
}

// compareTargets orders targets by cluster. Those that name no cluster come first, by name.
func compareTargets(a, b *target) int {
	if a.cluster != b.cluster {
		return cmp.Compare(a.cluster, b.cluster)
	}
	return cmp.Compare(a.fields.Name, b.fields.Name)
}

func (t *target) path(field string) fieldpath.Path {
	return t.owner.Field("targets").Index(t.index).Field(field)
}

// readTargets reads a list, and sorts it by compareTargets. A field that is absent comes from the target
// of the same name in set.
func (j *job) readTargets(owner fieldpath.Path, sources []*umpirev1.WorkloadTarget, set []*target) []*target {
	if len(sources) == 0 {
		return nil
	}
	refusal.UniqueNames(&j.bad, owner.Field("targets"), "name", sources, (*umpirev1.WorkloadTarget).GetName)
	all := make([]target, len(sources)) // one allocation for all
	targets := make([]*target, len(sources))
	for i, source := range sources {
		t := &all[i]
		name := source.GetName()
		*t = target{fields: split.NewTarget(name), cluster: j.clusterIndex(name), source: source, owner: owner, index: i}
		at, found := slices.BinarySearchFunc(set, t, compareTargets)
		if found {
			t.inherited = set[at]
			t.fields, t.amounts = set[at].fields, set[at].amounts
		}
		if source != nil {
			targetReader{&j.bad, t}.read()
		}
		targets[i] = t
	}
	slices.SortStableFunc(targets, compareTargets)
	return targets
}

// targetReader copies the fields that a target's source sets.
type targetReader struct {
	bad *refusal.Fields
	*target
}

func (r targetReader) read() {
	readCount(r, "current", r.source.Current, &r.fields.Current)
	readCount(r, "weight", r.source.Weight, &r.fields.Weight)
	readCount(r, "capacity", r.source.Capacity, &r.fields.Capacity)
	readCount(r, "limit", r.source.Limit, &r.fields.Limit)
	readCount(r, "tier", r.source.Tier, &r.fields.Tier)
	r.readAmount(bounds.FieldPin, r.source.GetReplicas(), &r.amounts.Pin)
	r.readAmount(bounds.FieldMin, r.source.GetMin(), &r.amounts.Min)
	r.readAmount(bounds.FieldMax, r.source.GetMax(), &r.amounts.Max)
	r.fields.Domain = cmp.Or(r.source.GetDomain(), r.fields.Domain)
}

func readCount[From, To int32 | int64](r targetReader, field string, value *From, result *To) {
	switch {
	case value == nil:
	case *value < 0:
		r.bad.Addf(r.path(field), bounds.IsNegative, *value)
	default:
		*result = To(*value)
	}
}

func (r targetReader) readAmount(field string, value *structpb.Value, result *bounds.Amount) {
	if !bounds.IsSet(value) {
		return
	}
	var err error
	*result, err = bounds.ReadAmount(value)
	if err != nil {
		r.bad.Addf(r.path(field), "%v", err)
	}
}

// sets reports whether the target itself sets a pin, a min or a max, and does not inherit it.
func (t *target) sets(field string) bool {
	switch field {
	case bounds.FieldPin:
		return bounds.IsSet(t.source.GetReplicas())
	case bounds.FieldMin:
		return bounds.IsSet(t.source.GetMin())
	default:
		return bounds.IsSet(t.source.GetMax())
	}
}

// allTargets yields the workload's own targets, and those of its set that they do not override, in order.
func (w *workload) allTargets(yield func(*target) bool) {
	own, shared := w.own, w.set
	for len(own)+len(shared) > 0 {
		var next *target
		if len(own) == 0 || len(shared) > 0 && compareTargets(shared[0], own[0]) < 0 {
			next, shared = shared[0], shared[1:]
		} else {
			next, own = own[0], own[1:]
		}
		if len(shared) > 0 && next.inherited == shared[0] {
			shared = shared[1:]
		}
		if !yield(next) {
			return
		}
	}
}

// resolve gives a target's fields for this workload's total.
func (w *workload) resolve(t *target, result *split.Target) {
	*result = t.fields
	w.scale.Resolve(t.amounts, result)
	if result.Domain == "" && t.cluster != noCluster {
		result.Domain = w.defaults[t.cluster].Domain
	}
}

// fillTargets sets one target for each cluster that the workload may use. The solver calls it often.
func (w *workload) fillTargets(targets []split.Target) {
	if len(w.clusters) == len(w.defaults) {
		copy(targets, w.defaults)
	} else {
		for slot, c := range w.clusters {
			targets[slot] = w.defaults[c]
		}
	}
	slot := 0
	for t := range w.allTargets {
		for slot < len(w.clusters) && w.clusters[slot] < t.cluster {
			slot++
		}
		if slot < len(w.clusters) && w.clusters[slot] == t.cluster {
			w.resolve(t, &targets[slot])
		}
	}
}

// mayUse reports whether the target names a cluster that the workload may use.
func (w *workload) mayUse(t *target) bool {
	_, found := slices.BinarySearch(w.clusters, t.cluster)
	return found
}
