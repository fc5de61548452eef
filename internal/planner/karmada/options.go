package karmada

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
)

const defaultScheduler = "default-scheduler"

// bindingOptions is the fields that Karmada copies from a policy to a binding, besides the placement.
type bindingOptions struct {
	SchedulerName      string `json:"schedulerName"`
	ConflictResolution string `json:"conflictResolution"`
	PreserveOnDeletion bool   `json:"preserveResourcesOnDeletion"`
	Suspension         struct {
		// Scheduling is set only on a binding.
		Scheduling  bool `json:"scheduling"`
		Dispatching bool `json:"dispatching"`
		OnClusters  struct {
			Names []string `json:"clusterNames"`
		} `json:"dispatchingOnClusters"`
	} `json:"suspension"`
	Failover struct {
		Application *struct{} `json:"application"`
	} `json:"failover"`
}

func (o *bindingOptions) setDefaults() {
	o.SchedulerName = cmp.Or(o.SchedulerName, defaultScheduler)
	o.ConflictResolution = cmp.Or(o.ConflictResolution, "Abort")
}

func (o *bindingOptions) suspendsDispatchingTo(cluster string) bool {
	return o.Suspension.Dispatching || slices.Contains(o.Suspension.OnClusters.Names, cluster)
}

// policyOptions is the fields of a policy that decide whether and when Karmada acts on it.
type policyOptions struct {
	bindingOptions
	Preemption         string   `json:"preemption"`
	Activation         string   `json:"activationPreference"`
	DependentOverrides []string `json:"dependentOverrides"`
	SchedulePriority   struct {
		Class string `json:"priorityClassName"`
	} `json:"schedulePriority"`
	Placement struct {
		WorkloadAffinity struct {
			Affinity     workloadGroup `json:"affinity"`
			AntiAffinity workloadGroup `json:"antiAffinity"`
		} `json:"workloadAffinity"`
	} `json:"placement"`
}

type workloadGroup struct {
	Label string `json:"groupByLabelKey"`
}

func readOptions(o *manifest.Object) policyOptions {
	var options policyOptions
	o.Decode(&options, "spec") // Karmada refuses a policy that cannot be decoded, and that is reported
	options.setDefaults()
	options.Preemption = cmp.Or(options.Preemption, "Never")
	return options
}

// isEditOf reports whether a policy's spec differs from that of its earlier version, once both have their defaults.
func (p *policy) isEditOf(earlier *policy) bool {
	sameSelector := func(a, b match.Selector) bool {
		a.Namespace = cmp.Or(a.Namespace, p.Namespace)
		b.Namespace = cmp.Or(b.Namespace, p.Namespace)
		return reflect.DeepEqual(a.ResourceSelector, b.ResourceSelector)
	}
	return p != earlier && (p.spec.Priority != earlier.spec.Priority ||
		p.spec.PropagateDeps != earlier.spec.PropagateDeps ||
		!slices.EqualFunc(p.selectors, earlier.selectors, sameSelector) ||
		!reflect.DeepEqual(p.options, earlier.options) ||
		!samePlacement(&p.spec.Placement, &earlier.spec.Placement))
}

// samePlacement compares a policy's placement with one that the hub has stored.
func samePlacement(wanted, stored *core.Placement) bool {
	return wanted.Equal(withoutOldTolerations(stored, wanted))
}

// withoutOldTolerations removes what Karmada before 1.15 appends to every policy, if that is all that the wanted
// tolerations lack. Such a hub appends them again, so a file without them changes nothing.
func withoutOldTolerations(stored, wanted *core.Placement) *core.Placement {
	own := len(wanted.Tolerations)
	if stored == nil || len(stored.Tolerations) <= own {
		return stored
	}
	keys := map[string]bool{}
	for i, t := range stored.Tolerations {
		switch {
		case isOldDefault(t):
			keys[t.Key] = true
		case i >= own:
			return stored
		}
	}
	if len(keys) < len(downTaints) {
		return stored
	}
	trimmed := *stored
	trimmed.Tolerations = stored.Tolerations[:own]
	return &trimmed
}

var downTaints = []string{"cluster.karmada.io/not-ready", "cluster.karmada.io/unreachable"}

// isOldDefault accepts any number of seconds, because the old webhook has flags for them.
func isOldDefault(t corev1.Toleration) bool {
	return slices.Contains(downTaints, t.Key) && t.Operator == corev1.TolerationOpExists &&
		t.Effect == corev1.TaintEffectNoExecute && t.TolerationSeconds != nil
}
