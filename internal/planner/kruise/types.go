package kruise

import (
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
)

// spec has the fields of the CRD. They are the same in v1alpha1 and v1beta1.
type spec struct {
	Replicas int32                 `json:"replicas"`
	Selector *metav1.LabelSelector `json:"selector"`
	Template template              `json:"template"`
	Topology struct {
		Subsets          []subset         `json:"subsets"`
		ScheduleStrategy scheduleStrategy `json:"scheduleStrategy"`
	} `json:"topology"`
	RevisionHistoryLimit int32 `json:"revisionHistoryLimit"`
	UpdateStrategy       struct {
		Type         string `json:"type"`
		ManualUpdate struct {
			Partitions map[string]int32 `json:"partitions"`
		} `json:"manualUpdate"`
	} `json:"updateStrategy"`
}

type subset struct {
	Name             string                  `json:"name"`
	Replicas         *structpb.Value         `json:"replicas"`
	MinReplicas      *structpb.Value         `json:"minReplicas"`
	MaxReplicas      *structpb.Value         `json:"maxReplicas"`
	NodeSelectorTerm corev1.NodeSelectorTerm `json:"nodeSelectorTerm"`
	Tolerations      []corev1.Toleration     `json:"tolerations"`
	// Patch is a strategic merge patch of the pod template.
	Patch *json.RawMessage `json:"patch"`

	// path is where the subset is in the manifest.
	path fieldpath.Path
}

func (s subset) isPinned() bool { return s.Replicas != nil }

func (s subset) hasMinOrMax() bool { return s.MinReplicas != nil || s.MaxReplicas != nil }

func (s subset) hasNoMax() bool { return s.MaxReplicas == nil }

type scheduleStrategy struct {
	Type     string `json:"type"`
	Adaptive struct {
		ReserveUnschedulablePods  bool  `json:"reserveUnschedulablePods"`
		RescheduleCriticalSeconds int32 `json:"rescheduleCriticalSeconds"`
		UnschedulableDuration     int32 `json:"unschedulableDuration"`
	} `json:"adaptive"`
}

func (s scheduleStrategy) isAdaptive() bool { return s.Type == "Adaptive" }

func (s scheduleStrategy) reservesPods() bool {
	return s.isAdaptive() && s.Adaptive.ReserveUnschedulablePods
}

type status struct {
	SubsetStatuses []subsetStatus   `json:"subsetStatuses"`
	SubsetReplicas map[string]int32 `json:"subsetReplicas"`
}

type subsetStatus struct {
	Name          string               `json:"name"`
	Replicas      *int32               `json:"replicas"`
	ReadyReplicas int32                `json:"readyReplicas"`
	ReservedPods  int32                `json:"reservedPods"`
	Conditions    []manifest.Condition `json:"conditions"`
}

func (s subsetStatus) isUnschedulable() bool {
	return slices.Contains(s.Conditions, manifest.Condition{Type: "Schedulable", Status: "False"})
}
