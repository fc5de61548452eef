package hub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/scheduler"
)

// DefaultScheduler is the name of Karmada's own scheduler.
const DefaultScheduler = "default-scheduler"

const scheduledCondition = "Scheduled"

// Binding is one version of either kind of binding.
type Binding struct {
	Header
	*bindingBody
}

type bindingBody struct {
	// value has neither Ours nor Policy.
	value scheduler.Binding
	// schedulerName is empty if no scheduler may schedule it now.
	schedulerName string
	claims        []claim
	targets       []target
	// otherConditions are kept as they came, so that a patch loses none of their fields.
	otherConditions []json.RawMessage
	scheduled       condition
}

// target is an entry of spec.clusters. Karmada leaves out a count of 0.
type target struct {
	Name       string          `json:"name"`
	Replicas   int32           `json:"replicas,omitempty"`
	Components json.RawMessage `json:"components,omitempty"`
}

type condition struct {
	Type               string                 `json:"type"`
	Status             metav1.ConditionStatus `json:"status"`
	Reason             scheduler.Reason       `json:"reason"`
	Message            string                 `json:"message"`
	LastTransitionTime string                 `json:"lastTransitionTime"`
}

type bindingSpec struct {
	Resource struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		UID        string `json:"uid"`
	} `json:"resource"`
	SchedulerName string            `json:"schedulerName"`
	Replicas      int32             `json:"replicas"`
	Requirements  json.RawMessage   `json:"replicaRequirements"`
	Components    []json.RawMessage `json:"components"`
	Placement     json.RawMessage   `json:"placement"`
	Clusters      json.RawMessage   `json:"clusters"`
	TriggeredAt   json.RawMessage   `json:"rescheduleTriggeredAt"`
	Evictions     []struct {
		FromCluster string `json:"fromCluster"`
	} `json:"gracefulEvictionTasks"`
	Suspension struct {
		Scheduling  bool `json:"scheduling"`
		Dispatching bool `json:"dispatching"`
		OnClusters  struct {
			Names []string `json:"clusterNames"`
		} `json:"dispatchingOnClusters"`
	} `json:"suspension"`
	Priority struct {
		Value int32 `json:"priority"`
	} `json:"schedulePriority"`
}

type bindingStatus struct {
	ObservedGeneration int64             `json:"schedulerObservedGeneration"`
	Term               string            `json:"schedulerObservingAffinityName"`
	ScheduledAt        json.RawMessage   `json:"lastScheduledTime"`
	Conditions         []json.RawMessage `json:"conditions"`
	Reports            []struct {
		Cluster string          `json:"clusterName"`
		Applied bool            `json:"applied"`
		Status  json.RawMessage `json:"status"`
	} `json:"aggregatedStatus"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *Binding) UnmarshalJSON(text []byte) error {
	d, err := readDocument(text)
	if err != nil {
		return err
	}
	*b = Binding{d.Header, &bindingBody{claims: readClaims(&d.Header)}}
	b.value = scheduler.Binding{
		Key: b.Key(), Generation: b.Generation, Created: b.CreationTimestamp.UTC(),
		Applied: b.Annotations[karmada.AppliedPlacementKey],
		Record:  scheduler.ReadRecord(b.Annotations[scheduler.RecordKey]),
	}
	var r fieldReader
	b.readSpec(&r, d.Spec)
	b.readStatus(&r, d.Status)
	b.value.Unsupported = cmp.Or(r.problem, b.value.Unsupported)
	return nil
}

// Value returns the binding as the scheduler of that name sees it, but without its Policy.
// It shares its slices and maps.
func (b *Binding) Value(schedulerName string) scheduler.Binding {
	value := b.value
	value.Ours = b.schedulerName == schedulerName
	return value
}

// Object returns a copy as an object of its own kind, and the Binding inside that. A client may decode into it.
func (b *Binding) Object() (client.Object, *Binding) {
	if b.Namespace == "" {
		o := &ClusterResourceBinding{*b}
		return o, &o.Binding
	}
	o := &ResourceBinding{*b}
	return o, &o.Binding
}

func (b *Binding) readSpec(r *fieldReader, text json.RawMessage) {
	var spec bindingSpec
	r.read("spec", text, &spec)
	if isPresent(spec.Placement) && b.DeletionTimestamp == nil && !spec.Suspension.Scheduling {
		b.schedulerName = cmp.Or(spec.SchedulerName, DefaultScheduler)
	}
	v := &b.value
	v.API = karmada.API{APIVersion: spec.Resource.APIVersion, Kind: spec.Resource.Kind}
	v.UID = spec.Resource.UID
	v.Priority = spec.Priority.Value
	v.Placement = spec.Placement
	v.TriggeredAt = readTime(r, "spec.rescheduleTriggeredAt", spec.TriggeredAt)
	v.DispatchSuspended = spec.Suspension.Dispatching || len(spec.Suspension.OnClusters.Names) > 0
	v.Requirements = readRequirements(r, spec.Requirements)
	v.Replicas = max(0, spec.Replicas)
	if spec.Replicas < 0 {
		r.fail("spec.replicas", "it is negative")
	}
	// With components, Karmada leaves spec.replicas out. It would then look like a resource that has no pods.
	if len(spec.Components) > 1 || len(spec.Components) == 1 && spec.Replicas == 0 {
		v.Unsupported = "Its replicas are in spec.components, which this scheduler cannot place. Use " +
			DefaultScheduler + " for it."
	}
	for _, task := range spec.Evictions {
		v.EvictedFrom = append(v.EvictedFrom, task.FromCluster)
	}
	b.targets = readTargets(r, spec.Clusters)
	for _, t := range b.targets {
		v.Clusters = append(v.Clusters, karmada.TargetCluster{Name: t.Name, Replicas: t.Replicas})
	}
}

// readTargets returns nothing if any entry is bad, so that no patch is made from a part of the list.
func readTargets(r *fieldReader, text json.RawMessage) []target {
	var targets []target
	if !r.read("spec.clusters", text, &targets) {
		return nil
	}
	seen := make(map[string]bool, len(targets))
	for i, t := range targets {
		if t.Replicas < 0 {
			r.fail(fmt.Sprintf("spec.clusters[%d].replicas", i), "it is negative")
			return nil
		}
		if seen[t.Name] {
			r.fail(fmt.Sprintf("spec.clusters[%d].name", i), prose.Quote(t.Name)+" is listed twice")
			return nil
		}
		seen[t.Name] = true
	}
	return targets
}

func readRequirements(r *fieldReader, text json.RawMessage) *karmada.Requirements {
	if !isPresent(text) {
		return nil
	}
	var requirements struct {
		Request capacity.Quantities `json:"resourceRequest"`
	}
	r.read("spec.replicaRequirements", text, &requirements)
	request := requirements.Request.Minus()
	for name, amount := range request {
		if amount < 0 {
			r.fail("spec.replicaRequirements.resourceRequest", "an amount is negative")
			delete(request, name)
		}
	}
	return &karmada.Requirements{Request: request}
}

func readTime(r *fieldReader, path string, text json.RawMessage) time.Time {
	var t metav1.Time
	r.read(path, text, &t)
	return t.UTC()
}

func (b *Binding) readStatus(r *fieldReader, text json.RawMessage) {
	var status bindingStatus
	r.read("status", text, &status)
	for i, text := range status.Conditions {
		var c condition
		r.read(fmt.Sprintf("status.conditions[%d]", i), text, &c)
		if c.Type == scheduledCondition {
			b.scheduled = c
		} else {
			b.otherConditions = append(b.otherConditions, text)
		}
	}
	b.value.Status = scheduler.Status{
		Reason: b.scheduled.Reason, Message: b.scheduled.Message,
		ObservedGeneration: status.ObservedGeneration, Term: status.Term,
		ScheduledAt: readTime(r, "status.lastScheduledTime", status.ScheduledAt),
	}
	b.value.Reports = make(map[string]scheduler.Report, len(status.Reports))
	for _, item := range status.Reports {
		var counts struct {
			Replicas json.RawMessage `json:"replicas"`
			Ready    json.RawMessage `json:"readyReplicas"`
		}
		_ = json.Unmarshal(item.Status, &counts) // a member's status may have any shape
		b.value.Reports[item.Cluster] = scheduler.Report{
			Applied: item.Applied, Replicas: readCount(counts.Replicas), Ready: readCount(counts.Ready),
		}
	}
}

// readCount returns nil for anything but a count.
func readCount(text json.RawMessage) *int32 {
	var n int32
	if !isPresent(text) || json.Unmarshal(text, &n) != nil || n < 0 {
		return nil
	}
	return &n
}
