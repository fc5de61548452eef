package hubmodel

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
)

// The kinds that every member serves. A Deployment reports its ready replicas, a Worker has replicas but reports no
// count, and a ConfigMap has none.
var (
	Deployment = karmada.API{APIVersion: "apps/v1", Kind: "Deployment"}
	Worker     = karmada.API{APIVersion: "example.com/v1", Kind: "Worker"}
	ConfigMap  = karmada.API{APIVersion: "v1", Kind: "ConfigMap"}
)

// GracePeriod is how long a graceful eviction lasts at most.
const GracePeriod = 10 * time.Minute

// Binding is a binding and its policy. Change its spec with the methods, so that its generation follows.
// Its Record and EvictedFrom are set only in a World.
type Binding struct {
	scheduler.Binding
	// RecordText is the annotation scheduler.RecordKey.
	RecordText string

	hub *Hub
	// evictions has the start of each graceful eviction task, by cluster.
	evictions map[string]time.Time
}

// AddDeployment adds a binding of ours whose replicas take one CPU each. Its policy has no annotation.
func (h *Hub) AddDeployment(key string, replicas int32, placement Placement) *Binding {
	return h.Add(key, Deployment, replicas, placement)
}

// Add is AddDeployment for any kind.
func (h *Hub) Add(key string, api karmada.API, replicas int32, placement Placement) *Binding {
	b := &Binding{hub: h, evictions: map[string]time.Time{}, Binding: scheduler.Binding{
		Key: key, UID: key, Created: h.Now, Ours: true, API: api, Replicas: replicas,
		Policy: scheduler.Policy{ID: key, Found: true}, Reports: map[string]scheduler.Report{},
	}}
	if api != ConfigMap {
		b.Requirements = &karmada.Requirements{Request: capacity.Amounts{cpu: 1000}}
	}
	h.Bindings = append(h.Bindings, b)
	return b.SetPlacement(placement)
}

// Edit changes the spec.
func (b *Binding) Edit(change func(*scheduler.Binding)) *Binding {
	change(&b.Binding)
	b.specChanged()
	return b
}

func (b *Binding) specChanged() {
	b.Generation++
	b.hub.isChanged = true
	for _, m := range b.hub.Members {
		m.syncWork(b)
	}
}

// Scale sets the total.
func (b *Binding) Scale(replicas int32) *Binding {
	return b.Edit(func(spec *scheduler.Binding) { spec.Replicas = replicas })
}

// SetPlacement edits the policy's placement.
func (b *Binding) SetPlacement(placement Placement) *Binding {
	text, _ := json.Marshal(new(karmada.Placement(placement)).WithDefaults()) // it has only plain values
	return b.Edit(func(spec *scheduler.Binding) { spec.Placement = text })
}

// Annotate sets the policy's annotation umpire/split, or removes it if the text is empty.
func (b *Binding) Annotate(text string) *Binding {
	b.Policy.Split = nil
	if text != "" {
		b.Policy.Split = &text
	}
	b.hub.isChanged = true
	return b
}

// DeletePolicy leaves the binding as an orphan.
func (b *Binding) DeletePolicy() {
	b.Policy = scheduler.Policy{}
	b.hub.isChanged = true
}

// DeleteRecord removes the annotation scheduler.RecordKey.
func (b *Binding) DeleteRecord() {
	b.RecordText = ""
	b.hub.isChanged = true
}

// Rebalance does what a WorkloadRebalancer does.
func (b *Binding) Rebalance() {
	b.Edit(func(spec *scheduler.Binding) { spec.TriggeredAt = b.hub.Now })
}

// SuspendDispatch holds back, or releases, all changes to its Works. A Work that is deleted still goes.
func (b *Binding) SuspendDispatch(suspended bool) {
	b.Edit(func(spec *scheduler.Binding) { spec.DispatchSuspended = suspended })
}

// PlaceAsOther gives the binding to another scheduler, which puts it on these clusters.
func (b *Binding) PlaceAsOther(replicas map[string]int32) *Binding {
	b.Ours, b.Applied, b.Clusters = false, string(b.Placement), nil
	for _, name := range slices.Sorted(maps.Keys(replicas)) {
		b.Clusters = append(b.Clusters, karmada.TargetCluster{Name: name, Replicas: replicas[name]})
	}
	b.specChanged()
	b.Status = scheduler.Status{Reason: scheduler.Success, ObservedGeneration: b.Generation, ScheduledAt: b.hub.Now}
	return b
}

// TakeOver gives the binding to our scheduler, under a new policy.
func (b *Binding) TakeOver() *Binding {
	b.Policy.ID, b.Policy.Found = fmt.Sprint(b.Key, "-", b.Generation), true
	return b.Edit(func(spec *scheduler.Binding) { spec.Ours = true })
}

// Evict does what the taint manager does: it takes a cluster off the list, but keeps its Work for now.
func (b *Binding) Evict(cluster string) {
	if !b.Lists(cluster) || b.Applied == "" {
		return
	}
	b.Clusters = slices.DeleteFunc(b.Clusters, func(t karmada.TargetCluster) bool { return t.Name == cluster })
	b.evictions[cluster] = b.hub.Now
	b.specChanged()
}

// IsEvicting reports whether it has a graceful eviction task.
func (b *Binding) IsEvicting() bool { return len(b.evictions) > 0 }

// IsEvictedFrom reports whether it has a graceful eviction task for a cluster.
func (b *Binding) IsEvictedFrom(cluster string) bool { return !b.evictions[cluster].IsZero() }

// endEvictions follows Karmada, which counts no replicas and takes the last health that was reported.
func (b *Binding) endEvictions() {
	if !b.IsEvicting() {
		return
	}
	isUnhealthy := func(t karmada.TargetCluster) bool {
		m := b.hub.Member(t.Name)
		return m == nil || m.works[b.Key] == nil || !m.works[b.Key].report.value.isHealthy()
	}
	isDone := b.Status.ObservedGeneration == b.Generation && !slices.ContainsFunc(b.Clusters, isUnhealthy)
	before := len(b.evictions)
	maps.DeleteFunc(b.evictions, func(_ string, start time.Time) bool {
		return isDone || b.hub.Now.Sub(start) >= GracePeriod
	})
	if len(b.evictions) < before {
		b.specChanged()
	}
}

// Deschedule does what the descheduler does: it takes back the replicas on a cluster that are not ready.
// It returns false if there are none, or if the descheduler would not look at this binding.
func (b *Binding) Deschedule(cluster string) bool {
	var applied karmada.Placement
	if b.API != Deployment || json.Unmarshal([]byte(b.Applied), &applied) != nil {
		return false
	}
	strategy := applied.WithDefaults().Strategy()
	if strategy != karmada.DynamicWeight && strategy != karmada.Aggregated {
		return false
	}
	ready := max(b.ReportedReady(cluster), b.Ready(cluster))
	for i, target := range b.Clusters {
		if target.Name == cluster && target.Replicas > ready {
			b.Clusters[i].Replicas = ready
			b.specChanged()
			return true
		}
	}
	return false
}

func (b *Binding) patchSpec(patch *scheduler.SpecPatch) {
	if patch.Applied != "" {
		b.Applied = patch.Applied
	}
	if patch.Record != "" {
		b.RecordText = patch.Record
	}
	if !slices.Equal(b.Clusters, patch.Clusters) {
		b.Clusters = slices.Clone(patch.Clusters)
		b.specChanged()
	}
}

func (b *Binding) patchStatus(patch *scheduler.StatusPatch) {
	b.Status.Reason, b.Status.Message = patch.Reason, patch.Message
	if patch.Complete {
		b.Status.ObservedGeneration, b.Status.ScheduledAt, b.Status.Term = b.Generation, patch.ScheduledAt, patch.Term
	}
}

// Counts returns spec.clusters by name.
func (b *Binding) Counts() map[string]int32 { return karmada.ReplicasByCluster(b.Clusters) }

// Lists reports whether spec.clusters has a cluster.
func (b *Binding) Lists(cluster string) bool {
	return slices.ContainsFunc(b.Clusters, func(t karmada.TargetCluster) bool { return t.Name == cluster })
}

// ReportedReady is the ready count that the hub has for a cluster.
func (b *Binding) ReportedReady(cluster string) int32 {
	ready := b.Reports[cluster].Ready
	if ready == nil {
		return 0
	}
	return *ready
}

// Ready counts the pods on a cluster that are truly ready, and that no change on its way there will stop.
func (b *Binding) Ready(cluster string) int32 {
	m := b.hub.Member(cluster)
	if m == nil || m.works[b.Key] == nil {
		return 0
	}
	return m.works[b.Key].staying()
}

// String writes spec.clusters as "east=2 west=1".
func (b *Binding) String() string { return Format(b.Clusters) }

// Format writes clusters as "east=2 west=1", sorted by name.
func Format(clusters []karmada.TargetCluster) string {
	var parts []string
	for _, target := range clusters {
		parts = append(parts, fmt.Sprintf("%s=%d", target.Name, target.Replicas))
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}
