package kruise

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/manifest"
)

// spec has the fields of both v1alpha1 and v1beta1.
type spec struct {
	Replicas *int32   `json:"replicas"`
	Template template `json:"template"`
	Topology struct {
		Subsets          []subset `json:"subsets"`
		ScheduleStrategy schedule `json:"scheduleStrategy"`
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

type workloadKind struct{ group, kind string }

var (
	statefulSet         = workloadKind{"apps", "StatefulSet"}
	advancedStatefulSet = workloadKind{group, "StatefulSet"}
	cloneSet            = workloadKind{group, "CloneSet"}
	deployment          = workloadKind{"apps", "Deployment"}
)

// makes reports whether children are of this kind. With no template, any kind may be.
func (t template) makes(k workloadKind) bool {
	switch {
	case t.StatefulSet != nil:
		return k == statefulSet
	case t.AdvancedStatefulSet != nil:
		return k == advancedStatefulSet
	case t.CloneSet != nil:
		return k == cloneSet
	case t.Deployment != nil:
		return k == deployment
	}
	return true
}

type subset struct {
	Name             string                `json:"name"`
	Replicas         *structpb.Value       `json:"replicas"`
	MinReplicas      *structpb.Value       `json:"minReplicas"`
	MaxReplicas      *structpb.Value       `json:"maxReplicas"`
	NodeSelectorTerm manifest.IgnoredField `json:"nodeSelectorTerm"`
	Tolerations      manifest.IgnoredField `json:"tolerations"`
	Patch            manifest.IgnoredField `json:"patch"`
}

type schedule struct {
	Type     string `json:"type"`
	Adaptive struct {
		ReserveUnschedulablePods  bool                  `json:"reserveUnschedulablePods"`
		RescheduleCriticalSeconds manifest.IgnoredField `json:"rescheduleCriticalSeconds"`
		UnschedulableDuration     manifest.IgnoredField `json:"unschedulableDuration"`
		UnschedulableLastSeconds  manifest.IgnoredField `json:"unschedulableLastSeconds"`
	} `json:"adaptive"`
}

func (s schedule) adaptive() bool { return s.Type == "Adaptive" }

func (s schedule) reserves() bool { return s.adaptive() && s.Adaptive.ReserveUnschedulablePods }

type status struct {
	SubsetStatuses []subsetStatus   `json:"subsetStatuses"`
	SubsetReplicas map[string]int32 `json:"subsetReplicas"`
}

type subsetStatus struct {
	Name          string      `json:"name"`
	Replicas      *int32      `json:"replicas"`
	ReadyReplicas int32       `json:"readyReplicas"`
	ReservedPods  int32       `json:"reservedPods"`
	Conditions    []condition `json:"conditions"`
}

type condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

func (s subsetStatus) unschedulable() bool {
	return slices.Contains(s.Conditions, condition{"Schedulable", "False"})
}
