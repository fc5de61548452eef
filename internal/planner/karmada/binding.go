package karmada

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/fieldpath"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/scheduler"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// binding is a ResourceBinding or a ClusterResourceBinding of the manifests.
type binding struct {
	core.State
	demand
	ref            objectReference
	claim          manifest.Key
	propagatesDeps bool
	// hasPriority says that the hub has found the PriorityClass of the binding's policy.
	hasPriority bool
	// healthy says that every cluster reports the resource as healthy.
	healthy     bool
	scheduledAt *metav1.Time

	name    string
	created time.Time
	// record is nil unless umpire-scheduler has the binding, and has decided for it.
	record *scheduler.Record
	// reportsReady says that a cluster reports ready replicas.
	reportsReady bool
}

// demand is what Karmada writes into a binding from a resource and its policy. It stays when the policy is gone.
type demand struct {
	// placement has its defaults. It is nil if it is unknown.
	placement    *core.Placement
	replicas     int32
	requirements *core.Requirements
	options      *bindingOptions
	priority     int32
}

type objectReference struct {
	APIVersion      string `json:"apiVersion"`
	Kind            string `json:"kind"`
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	ResourceVersion string `json:"resourceVersion"`
}

func (r objectReference) key() manifest.Key {
	return manifest.KeyOf(r.APIVersion, r.Kind, r.Namespace, r.Name)
}

type bindingSpec struct {
	core.BindingSpec
	bindingOptions
	Resource      objectReference `json:"resource"`
	Placement     json.RawMessage `json:"placement"`
	PropagateDeps bool            `json:"propagateDeps"`
	Priority      *struct {
		Value int32 `json:"priority"`
	} `json:"schedulePriority"`
	Replicas     int32 `json:"replicas"`
	Requirements *struct {
		Request capacity.Quantities `json:"resourceRequest"`
	} `json:"replicaRequirements"`
}

type bindingStatus struct {
	core.BindingStatus
	ByCluster []clusterHealth `json:"aggregatedStatus"`
}

type clusterHealth struct {
	Health string          `json:"health"`
	Status json.RawMessage `json:"status"`
}

func (c clusterHealth) reportsReady() bool {
	var status struct {
		Ready *int32 `json:"readyReplicas"`
	}
	return json.Unmarshal(c.Status, &status) == nil && status.Ready != nil
}

// placesResource is false for the binding of a dependency, which only follows other bindings. The binding may be nil.
func (b *binding) placesResource() bool {
	return b != nil && (b.placement != nil || len(b.Clusters) > 0)
}

// resourceOf returns what a binding refers to. A field that cannot be read is empty.
func resourceOf(o *manifest.Object) objectReference {
	var ref objectReference
	o.Decode(&ref, "spec", "resource") // loadBindings reports the error
	ref.Namespace = cmp.Or(ref.Namespace, o.Namespace)
	return ref
}

func boundKind(o *manifest.Object) schema.GroupKind { return resourceOf(o).key().GroupKind() }

// loadBindings returns the bindings by the key of their resource.
func loadBindings(f *fleet.Fleet) map[manifest.Key]*binding {
	bindings := map[manifest.Key]*binding{}
	reader := bindingReader{fleet: f, placements: map[string]*core.Placement{}}
	for _, o := range manifest.OfKinds(f.Objects, bindingKind, clusterBindingKind) {
		b, err := reader.read(o)
		if err != nil {
			f.Errors = append(f.Errors, err)
			continue
		}
		key := b.ref.key()
		bindings[key] = b
		if f.Objects.Get(key) == nil {
			f.Warn(o.Notef(bindingUnused, fieldpath.New("spec", "resource"),
				"%s is not among the manifests, so it is not planned.", key))
		}
	}
	return bindings
}

type bindingReader struct {
	fleet *fleet.Fleet
	// placements is by their JSON, which many bindings share.
	placements map[string]*core.Placement
}

func (r bindingReader) read(o *manifest.Object) (*binding, *umpirev1.Note) {
	var spec bindingSpec
	var status bindingStatus
	if err := cmp.Or(o.Decode(&spec, "spec"), o.Decode(&status, "status")); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(spec.Clusters, func(t core.TargetCluster) bool { return t.Name == "" || t.Replicas < 0 }) {
		return nil, o.Invalidf(fieldpath.New("spec", "clusters"),
			"each entry needs a name, and replicas that are not negative.")
	}
	if spec.Replicas < 0 {
		return nil, o.Invalidf(fieldpath.New("spec", "replicas"), "must not be negative.")
	}
	placement, valid := r.placement(string(spec.Placement))
	if !valid {
		return nil, o.Invalidf(core.PlacementPath, "a field of it has the wrong type.")
	}
	applied, valid := r.placement(o.Meta.Annotations[core.AppliedPlacementKey])
	if !valid {
		r.fleet.Warn(o.Invalidf(fieldpath.New("metadata", "annotations"),
			"the applied placement is not valid JSON, so it counts as changed."))
	}

	mayBeUnhealthy := func(c clusterHealth) bool { return c.Health != "Healthy" }
	b := &binding{
		State:  core.NewState(spec.BindingSpec, status.BindingStatus, applied),
		demand: spec.demand(cmp.Or(placement, applied)),
		ref:    spec.Resource, claim: claimedBy(o).Key, propagatesDeps: spec.PropagateDeps,
		hasPriority: spec.Priority != nil, scheduledAt: status.ScheduledAt,
		healthy: len(status.ByCluster) > 0 && !slices.ContainsFunc(status.ByCluster, mayBeUnhealthy),
		name:    o.Name, created: o.Meta.CreationTimestamp.Time,
	}
	if b.options.SchedulerName == umpireScheduler {
		b.record = scheduler.ReadRecord(o.Meta.Annotations[scheduler.RecordKey])
		b.reportsReady = slices.ContainsFunc(status.ByCluster, clusterHealth.reportsReady)
	}
	if b.record != nil {
		// The status says that a request is answered only when its moves are done.
		b.Fresh = spec.TriggeredAt != nil && spec.TriggeredAt.After(b.record.Inputs.Trigger)
	}
	b.ref.Namespace = cmp.Or(b.ref.Namespace, o.Namespace)
	return b, nil
}

// placement returns nil for an empty text.
func (r bindingReader) placement(text string) (placement *core.Placement, valid bool) {
	if known := r.placements[text]; known != nil || text == "" {
		return known, true
	}
	if json.Unmarshal([]byte(text), &placement) != nil {
		return nil, false
	}
	if placement != nil {
		r.placements[text] = placement.WithDefaults()
	}
	return r.placements[text], true
}

func (s *bindingSpec) demand(placement *core.Placement) demand {
	d := demand{placement: placement, replicas: s.Replicas, options: new(s.bindingOptions)}
	d.options.setDefaults()
	if s.Priority != nil {
		d.priority = s.Priority.Value
	}
	if s.Requirements != nil {
		d.requirements = &core.Requirements{Request: s.Requirements.Request.Minus()}
	}
	if s.Replicas > 0 {
		return d
	}
	// A binding that is written by hand may have its replicas only in its clusters.
	var total int64
	for _, t := range s.Clusters {
		total += int64(t.Replicas)
		d.replicas = max(d.replicas, t.Replicas)
	}
	if placement == nil || placement.Strategy() != core.Duplicated {
		d.replicas = int32(min(total, math.MaxInt32))
	}
	return d
}
