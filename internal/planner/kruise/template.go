package kruise

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	statefulSet         = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	advancedStatefulSet = schema.GroupKind{Group: group, Kind: "StatefulSet"}
	cloneSet            = schema.GroupKind{Group: group, Kind: "CloneSet"}
	deployment          = schema.GroupKind{Group: "apps", Kind: "Deployment"}

	workloadKinds = []schema.GroupKind{statefulSet, advancedStatefulSet, cloneSet, deployment}

	templateField = field.NewPath("spec", "template")
)

type template struct {
	StatefulSet         *workloadTemplate[appsv1.StatefulSetSpec]  `json:"statefulSetTemplate"`
	AdvancedStatefulSet *workloadTemplate[advancedStatefulSetSpec] `json:"advancedStatefulSetTemplate"`
	CloneSet            *workloadTemplate[cloneSetSpec]            `json:"cloneSetTemplate"`
	Deployment          *workloadTemplate[appsv1.DeploymentSpec]   `json:"deploymentTemplate"`
}

type workloadTemplate[Spec any] struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     Spec              `json:"spec"`
}

// workload is what the four kinds of template have in common.
type workload struct {
	kind     schema.GroupKind
	version  string
	path     *field.Path
	metadata *metav1.ObjectMeta
	// spec is the whole spec, which has one of four types. The fields below it are its parts.
	spec     any
	replicas *int32
	selector *metav1.LabelSelector
	pods     *corev1.PodTemplateSpec
	claims   []corev1.PersistentVolumeClaim
	// hasPartition says that OpenKruise gives each subset's workload a partition.
	hasPartition bool
}

// workloads lists the templates that are set. A valid UnitedDeployment has one.
func (t template) workloads() []*workload {
	var all []*workload
	if w := t.StatefulSet; w != nil {
		all = append(all, &workload{
			kind: statefulSet, version: "v1", path: templateField.Child("statefulSetTemplate"), metadata: &w.Metadata,
			spec: &w.Spec, replicas: w.Spec.Replicas, selector: w.Spec.Selector, pods: &w.Spec.Template,
			claims: w.Spec.VolumeClaimTemplates, hasPartition: isRolling(w.Spec.UpdateStrategy.Type),
		})
	}
	if w := t.AdvancedStatefulSet; w != nil {
		all = append(all, &workload{
			kind: advancedStatefulSet, version: "v1beta1", path: templateField.Child("advancedStatefulSetTemplate"),
			metadata: &w.Metadata, spec: &w.Spec, replicas: w.Spec.Replicas, selector: w.Spec.Selector, pods: &w.Spec.Template,
			claims: w.Spec.VolumeClaimTemplates, hasPartition: isRolling(w.Spec.UpdateStrategy.Type),
		})
	}
	if w := t.CloneSet; w != nil {
		all = append(all, &workload{
			kind: cloneSet, version: "v1beta1", path: templateField.Child("cloneSetTemplate"), metadata: &w.Metadata,
			spec: &w.Spec, replicas: w.Spec.Replicas, selector: w.Spec.Selector, pods: &w.Spec.Template,
			claims: w.Spec.VolumeClaimTemplates, hasPartition: true,
		})
	}
	if w := t.Deployment; w != nil {
		all = append(all, &workload{
			kind: deployment, version: "v1", path: templateField.Child("deploymentTemplate"), metadata: &w.Metadata,
			spec: &w.Spec, replicas: w.Spec.Replicas, selector: w.Spec.Selector, pods: &w.Spec.Template,
		})
	}
	return all
}

// workload returns the first template that is set, or nil.
func (t template) workload() *workload {
	if all := t.workloads(); len(all) > 0 {
		return all[0]
	}
	return nil
}

// childKinds returns the kind of workload that the template makes. With no template, it may be any of them.
func (t template) childKinds() []schema.GroupKind {
	if w := t.workload(); w != nil {
		return []schema.GroupKind{w.kind}
	}
	return workloadKinds
}

func isRolling(strategy appsv1.StatefulSetUpdateStrategyType) bool {
	return strategy == "" || strategy == appsv1.RollingUpdateStatefulSetStrategyType
}

// The types below declare OpenKruise's own workloads. A field is a pointer where OpenKruise tells absent from empty.

type advancedStatefulSetSpec struct {
	Replicas                  *int32                         `json:"replicas,omitempty"`
	Selector                  *metav1.LabelSelector          `json:"selector"`
	Template                  corev1.PodTemplateSpec         `json:"template"`
	VolumeClaimTemplates      []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates,omitempty"`
	VolumeClaimUpdateStrategy struct {
		Type string `json:"type,omitempty"`
	} `json:"volumeClaimUpdateStrategy,omitzero"`
	ServiceName         string `json:"serviceName,omitempty"`
	PodManagementPolicy string `json:"podManagementPolicy,omitempty"`
	UpdateStrategy      struct {
		Type          appsv1.StatefulSetUpdateStrategyType `json:"type,omitempty"`
		RollingUpdate *struct {
			rollingUpdate
			Partition       *int32 `json:"partition,omitempty"`
			MinReadySeconds *int32 `json:"minReadySeconds,omitempty"`
			UnorderedUpdate *struct {
				PriorityStrategy *priorityStrategy `json:"priorityStrategy,omitempty"`
			} `json:"unorderedUpdate,omitempty"`
		} `json:"rollingUpdate,omitempty"`
	} `json:"updateStrategy,omitzero"`
	RevisionHistoryLimit *int32               `json:"revisionHistoryLimit,omitempty"`
	ReserveOrdinals      []intstr.IntOrString `json:"reserveOrdinals,omitempty"`
	Lifecycle            *lifecycle           `json:"lifecycle,omitempty"`
	ScaleStrategy        *struct {
		MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	} `json:"scaleStrategy,omitempty"`
	ClaimRetention *claimRetention             `json:"persistentVolumeClaimRetentionPolicy,omitempty"`
	Ordinals       *appsv1.StatefulSetOrdinals `json:"ordinals,omitempty"`
}

type claimRetention = appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy

type cloneSetSpec struct {
	Replicas             *int32                         `json:"replicas,omitempty"`
	Selector             *metav1.LabelSelector          `json:"selector"`
	Template             corev1.PodTemplateSpec         `json:"template"`
	VolumeClaimTemplates []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates,omitempty"`
	ScaleStrategy        struct {
		PodsToDelete           []string            `json:"podsToDelete,omitempty"`
		MaxUnavailable         *intstr.IntOrString `json:"maxUnavailable,omitempty"`
		EnablePVCReuse         bool                `json:"enablePVCReuse,omitempty"`
		ExcludePreparingDelete bool                `json:"excludePreparingDelete,omitempty"`
	} `json:"scaleStrategy,omitzero"`
	UpdateStrategy struct {
		Type          string `json:"type,omitempty"`
		RollingUpdate *struct {
			rollingUpdate
			Partition        *intstr.IntOrString `json:"partition,omitempty"`
			MaxSurge         *intstr.IntOrString `json:"maxSurge,omitempty"`
			PriorityStrategy *priorityStrategy   `json:"priorityStrategy,omitempty"`
			ScatterStrategy  []struct {
				Key   string `json:"key"`
				Value string `json:"value"`
			} `json:"scatterStrategy,omitempty"`
		} `json:"rollingUpdate,omitempty"`
	} `json:"updateStrategy,omitzero"`
	RevisionHistoryLimit    *int32     `json:"revisionHistoryLimit,omitempty"`
	MinReadySeconds         int32      `json:"minReadySeconds,omitempty"`
	Lifecycle               *lifecycle `json:"lifecycle,omitempty"`
	ProgressDeadlineSeconds *int32     `json:"progressDeadlineSeconds,omitempty"`
}

// rollingUpdate is the fields that both of OpenKruise's workloads have.
type rollingUpdate struct {
	MaxUnavailable        *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	PodUpdatePolicy       string              `json:"podUpdatePolicy,omitempty"`
	Paused                bool                `json:"paused,omitempty"`
	InPlaceUpdateStrategy *struct {
		GracePeriodSeconds  int32               `json:"gracePeriodSeconds,omitempty"`
		Parallelism         *intstr.IntOrString `json:"imagePreDownloadParallelism,omitempty"`
		TimeoutSeconds      *int32              `json:"imagePreDownloadTimeoutSeconds,omitempty"`
		MinUpdatedReadyPods *int32              `json:"imagePreDownloadMinUpdatedReadyPods,omitempty"`
	} `json:"inPlaceUpdateStrategy,omitempty"`
}

type priorityStrategy struct {
	OrderPriority []struct {
		OrderedKey string `json:"orderedKey"`
	} `json:"orderPriority,omitempty"`
	WeightPriority []struct {
		Weight        int32                `json:"weight"`
		MatchSelector metav1.LabelSelector `json:"matchSelector"`
	} `json:"weightPriority,omitempty"`
}

type lifecycle struct {
	PreDelete     *lifecycleHook `json:"preDelete,omitempty"`
	InPlaceUpdate *lifecycleHook `json:"inPlaceUpdate,omitempty"`
	PreNormal     *lifecycleHook `json:"preNormal,omitempty"`
}

type lifecycleHook struct {
	LabelsHandler     map[string]string `json:"labelsHandler,omitempty"`
	FinalizersHandler []string          `json:"finalizersHandler,omitempty"`
	MarkPodNotReady   bool              `json:"markPodNotReady,omitempty"`
}
