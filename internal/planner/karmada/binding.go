package karmada

import (
	"cmp"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// binding is where a resource is scheduled, and on what terms.
type binding struct {
	shares   []share
	applied  *placement // nil if it is not recorded
	observed string     // the term of clusterAffinities in use
	fresh    bool
	evicted  []string
}

type share struct {
	Name     string `json:"name"`
	Replicas int32  `json:"replicas"`
}

// counts maps each bound cluster to its replicas.
func (b *binding) counts() map[string]int32 {
	if b == nil {
		return nil
	}
	counts := make(map[string]int32, len(b.shares))
	for _, s := range b.shares {
		counts[s.Name] = s.Replicas
	}
	return counts
}

// loadBindings maps each resource to its binding.
func loadBindings(f *fleet.Fleet) map[manifest.Key]*binding {
	bindings := map[manifest.Key]*binding{}
	placements := map[string]*placement{} // many bindings record the same
	for _, o := range append(f.Objects.Of(workGroup, "ResourceBinding"), f.Objects.Of(workGroup, "ClusterResourceBinding")...) {
		var spec struct {
			Resource struct {
				APIVersion string `json:"apiVersion"`
				Kind       string `json:"kind"`
				Namespace  string `json:"namespace"`
				Name       string `json:"name"`
			} `json:"resource"`
			Clusters  []share      `json:"clusters"`
			Triggered *metav1.Time `json:"rescheduleTriggeredAt"`
			Evictions []struct {
				From string `json:"fromCluster"`
			} `json:"gracefulEvictionTasks"`
		}
		var status struct {
			Scheduled *metav1.Time `json:"lastScheduledTime"`
			Observed  string       `json:"schedulerObservingAffinityName"`
		}
		problem := cmp.Or(o.Decode(&spec, "spec"), o.Decode(&status, "status"))
		for _, s := range spec.Clusters {
			if problem == nil && (s.Name == "" || s.Replicas < 0) {
				problem = o.Notef("INVALID_FIELD", fieldpath.New("spec", "clusters"), "each entry needs a name, and replicas that are not negative.")
			}
		}
		if problem != nil {
			f.Errors = append(f.Errors, problem)
			continue
		}
		b := &binding{shares: spec.Clusters, observed: status.Observed, fresh: status.Scheduled.Before(spec.Triggered)}
		for _, task := range spec.Evictions {
			b.evicted = append(b.evicted, task.From)
		}
		if text := o.Meta.Annotations["policy.karmada.io/applied-placement"]; text != "" {
			if b.applied = placements[text]; b.applied == nil && json.Unmarshal([]byte(text), &b.applied) != nil {
				b.applied = nil
				f.Warn(o.Notef("INVALID_FIELD", fieldpath.New("metadata", "annotations"), "the applied placement is not valid JSON, so it counts as changed."))
			}
			placements[text] = b.applied
		}
		ref := spec.Resource
		key := manifest.KeyOf(ref.APIVersion, ref.Kind, cmp.Or(ref.Namespace, o.Namespace), ref.Name)
		if bindings[key] = b; f.Objects.Get(key) == nil {
			f.Warn(o.Notef("BINDING_UNUSED", fieldpath.New("spec", "resource"), "%s is not among the manifests, so it is not planned.", key))
		}
	}
	return bindings
}
