package hub

import (
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
)

// patchMetadata makes the API server refuse a merge patch if the binding has changed.
type patchMetadata struct {
	ResourceVersion string            `json:"resourceVersion"`
	Annotations     map[string]string `json:"annotations,omitempty"`
}

// SpecPatch returns a merge patch of this version of the binding.
func (b *Binding) SpecPatch(change *scheduler.SpecPatch) []byte {
	var patch struct {
		Metadata patchMetadata `json:"metadata"`
		Spec     struct {
			// Clusters is null if there are none. That removes the field, as Karmada does.
			Clusters []target `json:"clusters"`
		} `json:"spec"`
	}
	patch.Metadata = patchMetadata{b.ResourceVersion, map[string]string{}}
	if change.Applied != "" {
		patch.Metadata.Annotations[karmada.AppliedPlacementKey] = change.Applied
	}
	if change.Record != "" {
		patch.Metadata.Annotations[scheduler.RecordKey] = change.Record
	}
	// An entry that does not change keeps its components.
	components := map[karmada.TargetCluster]json.RawMessage{}
	for _, t := range b.targets {
		components[karmada.TargetCluster{Name: t.Name, Replicas: t.Replicas}] = t.Components
	}
	for _, t := range change.Clusters {
		patch.Spec.Clusters = append(patch.Spec.Clusters, target{t.Name, t.Replicas, components[t]})
	}
	return encode(patch)
}

// StatusPatch returns a merge patch of the status of this version of the binding.
func (b *Binding) StatusPatch(change *scheduler.StatusPatch, now time.Time) []byte {
	type completion struct {
		ObservedGeneration int64       `json:"schedulerObservedGeneration"`
		ScheduledAt        metav1.Time `json:"lastScheduledTime"`
		// Term is null if there is none, which removes an earlier one.
		Term *string `json:"schedulerObservingAffinityName"`
	}
	var patch struct {
		Metadata patchMetadata `json:"metadata"`
		Status   struct {
			Conditions []json.RawMessage `json:"conditions"`
			*completion
		} `json:"status"`
	}
	patch.Metadata.ResourceVersion = b.ResourceVersion
	scheduled := condition{
		Type: scheduledCondition, Status: metav1.ConditionFalse, Reason: change.Reason, Message: change.Message,
		LastTransitionTime: now.UTC().Format(time.RFC3339),
	}
	if change.Reason == scheduler.Success {
		scheduled.Status = metav1.ConditionTrue
	}
	if scheduled.Status == b.scheduled.Status && b.scheduled.LastTransitionTime != "" {
		scheduled.LastTransitionTime = b.scheduled.LastTransitionTime
	}
	patch.Status.Conditions = slices.Concat([]json.RawMessage{encode(scheduled)}, b.otherConditions)
	if change.Complete {
		patch.Status.completion = &completion{b.Generation, metav1.NewTime(change.ScheduledAt), nil}
		if change.Term != "" {
			patch.Status.Term = &change.Term
		}
	}
	return encode(patch)
}

func encode(patch any) []byte {
	text, _ := json.Marshal(patch) // it has only plain values, and JSON that was decoded before
	return text
}
