package karmada

import (
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var federatedQuotaKind = fleet.Kind{Group: policyGroup, Kind: "FederatedResourceQuota", Unmodelled: true}

// actsOnWorkloads reports whether an object changes what workloads run on the clusters that it is sent to.
func actsOnWorkloads(o *manifest.Object) bool {
	kinds := []string{"ResourceQuota", "LimitRange", "HorizontalPodAutoscaler.autoscaling"}
	return slices.Contains(kinds, o.GroupKind().String())
}

// memberLimits is the objects that can make a cluster run something else than Karmada sends it.
type memberLimits struct {
	// byNamespace has the quotas and LimitRanges, and autoscalers the HorizontalPodAutoscalers by their target.
	byNamespace map[string][]limit
	autoscalers map[manifest.Key][]*autoscaler
}

// limit warns if it can affect a workload's item.
type limit interface {
	check(w *workload, item *fleet.Item, s *fleet.Scenario, log *notes.Log)
}

func loadMemberLimits(f *fleet.Fleet) *memberLimits {
	ml := &memberLimits{map[string][]limit{}, map[manifest.Key][]*autoscaler{}}
	add := func(o *manifest.Object, l limit, err *umpirev1.Note) {
		if err != nil {
			f.Errors = append(f.Errors, err)
			return
		}
		ml.byNamespace[o.Namespace] = append(ml.byNamespace[o.Namespace], l)
	}
	for _, o := range manifest.OfKinds(f.Objects, federatedQuotaKind) {
		q := &federatedQuota{Object: o}
		add(o, q, o.Decode(&q.spec, "spec"))
	}
	for _, o := range f.Objects.Of("", "ResourceQuota") {
		q := &quota{Object: o}
		add(o, q, o.Decode(&q.hard, "spec", "hard"))
	}
	for _, o := range f.Objects.Of("", "LimitRange") {
		r := &limitRange{Object: o}
		add(o, r, o.Decode(&r.limits, "spec", "limits"))
	}
	for _, o := range f.Objects.Of("autoscaling", "HorizontalPodAutoscaler") {
		a, err := readAutoscaler(o)
		if err != nil {
			f.Errors = append(f.Errors, err)
			continue
		}
		ml.autoscalers[a.target()] = append(ml.autoscalers[a.target()], a)
	}
	return ml
}

func (ml *memberLimits) check(tm *template, item *fleet.Item, s *fleet.Scenario, log *notes.Log) {
	for _, l := range ml.byNamespace[tm.Namespace] {
		l.check(tm.workload, item, s, log)
	}
	for _, a := range ml.autoscalers[tm.Key] {
		a.checkMembers(item, s, log)
	}
}

// runningOn lists the targets that run some replicas, of those that pass a test.
func runningOn(item *fleet.Item, test func(*umpirev1.PlanTarget) bool) []string {
	var names []string
	for _, t := range item.GetTargets() {
		if fleet.EffectiveReplicas(t) > 0 && test(t) {
			names = append(names, t.GetName())
		}
	}
	return names
}

// receives makes a test for the clusters that an object is sent to.
func receives(o *manifest.Object, s *fleet.Scenario) func(*umpirev1.PlanTarget) bool {
	var clusters []string
	if item := s.Planned[itemKey(o.Key)]; item != nil {
		clusters = sets.Of(clustersOf(item, s))
	}
	return func(t *umpirev1.PlanTarget) bool { return sets.Has(clusters, t.GetName()) }
}

// hardLimits is the limits of a quota. The plan reads only their names.
type hardLimits map[string]manifest.IgnoredField

// apply reports whether a cluster's quota counts a workload's pods. A quota on CPU or memory also refuses
// a pod that requests none.
func (hard hardLimits) apply(w *workload) bool {
	for name := range hard {
		resource := quotaResource(name)
		if slices.Contains([]string{capacity.Pods, capacity.CPU, "memory"}, resource) || w.request[resource] > 0 {
			return true
		}
	}
	return false
}

func quotaResource(name string) string {
	for _, prefix := range []string{"requests.", "limits.", "count/"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}

func warnAboutQuota(source *manifest.Object, item *fleet.Item, clusters []string, log *notes.Log) {
	if len(clusters) > 0 {
		log.Warnf(fleet.NotModelled, item.Key().String(),
			"%s limits its namespace on %s. The plan does not count quotas, so some pods may not start.",
			source.Key, prose.List(clusters))
	}
}

type quota struct {
	*manifest.Object
	hard hardLimits
}

func (q *quota) check(w *workload, item *fleet.Item, s *fleet.Scenario, log *notes.Log) {
	if q.hard.apply(w) {
		warnAboutQuota(q.Object, item, runningOn(item, receives(q.Object, s)), log)
	}
}

type federatedQuota struct {
	*manifest.Object
	spec struct {
		Overall     hardLimits `json:"overall"`
		Assignments []struct {
			Cluster string     `json:"clusterName"`
			Hard    hardLimits `json:"hard"`
		} `json:"staticAssignments"`
	}
}

// check follows Karmada: each assignment becomes a ResourceQuota on its cluster, and the overall limits
// count only under a feature gate.
func (q *federatedQuota) check(w *workload, item *fleet.Item, _ *fleet.Scenario, log *notes.Log) {
	limited := map[string]bool{}
	for _, a := range q.spec.Assignments {
		limited[a.Cluster] = a.Hard.apply(w)
	}
	clusters := runningOn(item, func(t *umpirev1.PlanTarget) bool { return limited[t.GetName()] })
	warnAboutQuota(q.Object, item, clusters, log)

	isRequested := func(name string) bool { return w.Estimate[name] > 0 }
	runs := func(t *umpirev1.PlanTarget) bool { return t.GetReplicas() > 0 }
	if len(clusters) == 0 && slices.ContainsFunc(slices.Collect(maps.Keys(q.spec.Overall)), isRequested) &&
		slices.ContainsFunc(item.GetTargets(), runs) {
		log.Warnf(fleet.NotModelled, item.Key().String(), "%s limits its namespace. The plan does not count quotas. "+
			"With the feature gate FederatedQuotaEnforcement, Karmada does not schedule what exceeds one.", q.Key)
	}
}

type limitRange struct {
	*manifest.Object
	limits []struct {
		Type           string     `json:"type"`
		Max            hardLimits `json:"max"`
		Min            hardLimits `json:"min"`
		Default        hardLimits `json:"default"`
		DefaultRequest hardLimits `json:"defaultRequest"`
	}
}

// check looks for a request that the LimitRange fills in. Its max and min are defaults too, if it gives no others.
func (r *limitRange) check(w *workload, item *fleet.Item, s *fleet.Scenario, log *notes.Log) {
	var filled []string
	for _, l := range r.limits {
		if l.Type != "Container" {
			continue
		}
		for _, list := range []hardLimits{l.Max, l.Min, l.Default, l.DefaultRequest} {
			filled = slices.AppendSeq(filled, maps.Keys(list))
		}
	}
	filled = slices.DeleteFunc(sets.Of(filled), func(name string) bool { return !w.LeavesOut(name) })
	if len(filled) == 0 {
		return
	}
	applies := receives(r.Object, s)
	if item.GetKind() == "Pod" { // the hub's own API server fills it in
		applies = func(*umpirev1.PlanTarget) bool { return true }
	}
	if clusters := runningOn(item, applies); len(clusters) > 0 {
		log.Warnf(fleet.NotModelled, item.Key().String(), "%s gives its containers a request for %s on %s, "+
			"which the plan does not count.", r.Key, prose.List(filled), prose.List(clusters))
	}
}

// checkMembers warns where a HorizontalPodAutoscaler does not allow the share that Karmada sends.
func (a *autoscaler) checkMembers(item *fleet.Item, s *fleet.Scenario, log *notes.Log) {
	hasAutoscaler := receives(a.Object, s)
	clusters := runningOn(item, func(t *umpirev1.PlanTarget) bool {
		return hasAutoscaler(t) && a.bound(fleet.EffectiveReplicas(t)) != fleet.EffectiveReplicas(t)
	})
	if len(clusters) > 0 {
		log.Warnf(autoscaled, item.Key().String(),
			"%s allows %d to %d replicas on each cluster, so it changes what runs on %s.",
			a.Key, a.spec.Min, a.spec.Max, prose.List(clusters))
	}
}
