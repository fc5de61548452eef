package kruise

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
)

// spec has the fields of both v1alpha1 and v1beta1.
type spec struct {
	Replicas int32    `json:"replicas"`
	Template template `json:"template"`
	Topology struct {
		Subsets          []subset         `json:"subsets"`
		ScheduleStrategy scheduleStrategy `json:"scheduleStrategy"`
	} `json:"topology"`
	Selector             manifest.IgnoredField `json:"selector"`
	RevisionHistoryLimit manifest.IgnoredField `json:"revisionHistoryLimit"`
	UpdateStrategy       struct {
		Type         manifest.IgnoredField `json:"type"`
		ManualUpdate manifest.IgnoredField `json:"manualUpdate"`
	} `json:"updateStrategy"`
}

type template struct {
	StatefulSet         *workloadTemplate `json:"statefulSetTemplate"`
	AdvancedStatefulSet *workloadTemplate `json:"advancedStatefulSetTemplate"`
	CloneSet            *workloadTemplate `json:"cloneSetTemplate"`
	Deployment          *workloadTemplate `json:"deploymentTemplate"`
}

type workloadTemplate struct {
	Metadata manifest.IgnoredField `json:"metadata"`
	Spec     manifest.IgnoredField `json:"spec"`
}

var (
	statefulSet         = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	advancedStatefulSet = schema.GroupKind{Group: group, Kind: "StatefulSet"}
	cloneSet            = schema.GroupKind{Group: group, Kind: "CloneSet"}
	deployment          = schema.GroupKind{Group: "apps", Kind: "Deployment"}

	workloadKinds = []schema.GroupKind{statefulSet, advancedStatefulSet, cloneSet, deployment}
)

// childKinds returns the kind of workload that the template makes. With no template, it may be any of them.
func (t template) childKinds() []schema.GroupKind {
	switch {
	case t.StatefulSet != nil:
		return []schema.GroupKind{statefulSet}
	case t.AdvancedStatefulSet != nil:
		return []schema.GroupKind{advancedStatefulSet}
	case t.CloneSet != nil:
		return []schema.GroupKind{cloneSet}
	case t.Deployment != nil:
		return []schema.GroupKind{deployment}
	}
	return workloadKinds
}

type subset struct {
	Name             string                `json:"name"`
	Replicas         *structpb.Value       `json:"replicas"`
	MinReplicas      *structpb.Value       `json:"minReplicas"`
	MaxReplicas      *structpb.Value       `json:"maxReplicas"`
	NodeSelectorTerm manifest.IgnoredField `json:"nodeSelectorTerm"`
	Tolerations      manifest.IgnoredField `json:"tolerations"`
	Patch            manifest.IgnoredField `json:"patch"`

	// path is where the subset is in the manifest.
	path fieldpath.Path
}

func (s subset) isPinned() bool { return s.Replicas != nil }

func (s subset) hasMinOrMax() bool { return s.MinReplicas != nil || s.MaxReplicas != nil }

func (s subset) hasNoMax() bool { return s.MaxReplicas == nil }

type scheduleStrategy struct {
	Type     string `json:"type"`
	Adaptive struct {
		ReserveUnschedulablePods  bool                  `json:"reserveUnschedulablePods"`
		RescheduleCriticalSeconds manifest.IgnoredField `json:"rescheduleCriticalSeconds"`
		UnschedulableDuration     manifest.IgnoredField `json:"unschedulableDuration"`
		UnschedulableLastSeconds  manifest.IgnoredField `json:"unschedulableLastSeconds"`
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
