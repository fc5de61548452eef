package karmada

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/fieldpath"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
)

type rebalancerSpec struct {
	Workloads []struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Namespace  string `json:"namespace"`
		Name       string `json:"name"`
	} `json:"workloads"`
	TTL manifest.IgnoredField `json:"ttlSecondsAfterFinished"`
}

type rebalancerStatus struct {
	Workloads []struct {
		Workload objectReference `json:"workload"`
		Result   string          `json:"result"`
	} `json:"observedWorkloads"`
	FinishTime *metav1.Time `json:"finishTime"`
}

// loadRebalancers returns, for each resource, the WorkloadRebalancers that have still to ask for its reschedule.
func loadRebalancers(f *fleet.Fleet, bindings map[manifest.Key]*binding) map[manifest.Key][]*manifest.Object {
	pending := map[manifest.Key][]*manifest.Object{}
	for _, o := range manifest.OfKinds(f.Objects, rebalancerKind) {
		var spec rebalancerSpec
		var status rebalancerStatus
		if err := cmp.Or(o.Decode(&spec, "spec"), o.Decode(&status, "status")); err != nil {
			f.Errors = append(f.Errors, err)
			continue
		}
		f.Warn(o.UnknownFields(spec)...)
		done := map[manifest.Key]bool{}
		for _, observed := range status.Workloads {
			done[observed.Workload.key()] = observed.Result != ""
		}
		for i, w := range spec.Workloads {
			key := manifest.KeyOf(w.APIVersion, w.Kind, w.Namespace, w.Name)
			// The request has the time of the rebalancer's creation, even for a workload that is added later.
			b := bindings[key]
			isTooOld := status.FinishTime != nil && (b == nil || !b.scheduledAt.Before(&o.Meta.CreationTimestamp))
			switch {
			case done[key] || isTooOld:
			case f.Objects.Get(key) == nil:
				f.Warn(o.Notef(rebalancerUnused, fieldpath.New("spec", "workloads").Index(i),
					"%s is not among the manifests, so its reschedule is not planned.", key))
			default:
				pending[key] = append(pending[key], o)
			}
		}
	}
	return pending
}

// requestFreshSchedule applies each request for a reschedule that the first plan has not applied.
func (c *cycle) requestFreshSchedule() {
	fresh := c.before.Fresh
	if earlier := c.before.source; earlier != nil && c.binding != nil && c.binding.Fresh {
		fresh = fresh || earlier.binding == nil || !earlier.binding.Fresh
	}
	c.next.rebalancers = c.hub.rebalancers[c.Key]
	for _, o := range c.next.rebalancers {
		if !slices.ContainsFunc(c.before.rebalancers, func(done *manifest.Object) bool { return done.Key == o.Key }) {
			fresh = true
			c.log.Explainf(rebalanced, o.Name, "%s asks for a fresh schedule, which ignores where it runs now.", o.Key)
		}
	}
	c.request.Fresh, c.next.Fresh = fresh, fresh
}

// warnAboutSecondPass warns of a race in Karmada's scheduler. It can see its own result before it sees that
// the request is handled, and then makes another fresh schedule, in which the moved replicas count as room.
func (c *cycle) warnAboutSecondPass(first *core.Result) {
	if !c.request.Fresh || !c.before.bound || c.scenario.CountsOnly {
		return
	}
	again := *c.request
	again.Clusters, again.Running = first.Clusters, nil
	second, err := c.scheduler.Schedule(&again, &notes.Log{})
	if err == nil && !sameTargets(first.Clusters, second.Clusters) {
		c.log.Warnf(scheduledTwice, c.String(), "Karmada sometimes makes a fresh schedule twice. That would give %s.",
			formatTargets(second.Clusters))
	}
}
