package kruise

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/umpire/umpire/internal/fieldpath"
)

var (
	selectorField = field.NewPath("spec", "selector")
	subsetsField  = field.NewPath("spec", "topology", "subsets")
)

// admit lists what the CRD and the webhook refuse in any scenario. validate checks the subsets' amounts.
func (u *unit) admit() field.ErrorList {
	o := u.object
	metadata := metav1.ObjectMeta{
		Name: o.Name, Namespace: o.Namespace, Labels: o.Meta.Labels, Annotations: o.Meta.Annotations,
	}
	errs := apivalidation.ValidateObjectMeta(&metadata, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	return slices.Concat(sorted(errs), u.admitSubsets(), u.admitTemplate())
}

func (u *unit) admitSubsets() field.ErrorList {
	var errs field.ErrorList
	names := map[string]bool{}
	for i, sub := range u.spec.Topology.Subsets {
		path := subsetsField.Index(i)
		names[sub.Name] = true
		errs = append(errs, checkDNSLabel(path.Child("name"), sub.Name)...)
		errs = append(errs, checkNodeTerm(path.Child("nodeSelectorTerm"), sub.NodeSelectorTerm)...)
		for j, toleration := range sub.Tolerations {
			errs = append(errs, checkToleration(path.Child("tolerations").Index(j), toleration)...)
		}
	}
	path := field.NewPath("spec", "updateStrategy")
	var partitions field.ErrorList
	for name := range u.spec.UpdateStrategy.ManualUpdate.Partitions {
		if !names[name] {
			partitions = append(partitions, field.Invalid(path.Child("manualUpdate", "partitions"), name, "is not a subset"))
		}
	}
	return slices.Concat(errs, checkChoice(path.Child("type"), u.spec.UpdateStrategy.Type, "Manual"), sorted(partitions))
}

// admitTemplate only warns about a manifest that leaves out the workload, because people write those to try a split.
func (u *unit) admitTemplate() field.ErrorList {
	w := u.workload
	switch {
	case len(u.spec.Template.workloads()) > 1:
		return refuse(templateField, "must have only one kind of workload")
	case u.spec.Selector == nil && (w == nil || !w.hasPods() && len(w.metadata.Labels) == 0):
		u.loadLog.Warn(u.object.Notef(incomplete, fieldpath.New("spec"),
			"it has no selector and no pod template, so OpenKruise would refuse it; only the split is planned."))
		return nil
	case u.spec.Selector == nil:
		return refuse(selectorField, "is required")
	case w == nil:
		return refuse(templateField,
			"needs one of statefulSetTemplate, advancedStatefulSetTemplate, cloneSetTemplate and deploymentTemplate")
	}
	var options metavalidation.LabelSelectorValidationOptions
	errs := metavalidation.ValidateLabelSelector(u.spec.Selector, options, selectorField)
	if len(errs) > 0 {
		return sorted(errs)
	}
	if len(u.spec.Selector.MatchLabels)+len(u.spec.Selector.MatchExpressions) == 0 {
		return refuse(selectorField, "must not be empty")
	}
	if !w.hasPods() {
		u.loadLog.Warn(u.object.Notef(incomplete, pathOf(w.path.Child("spec")),
			"it has no pod template, so OpenKruise would run no pods; only the split is planned."))
	}
	return slices.Concat(u.admitWorkload(), u.admitPods())
}

func (w *workload) hasPods() bool {
	return len(w.pods.Labels)+len(w.pods.Spec.Containers) > 0
}

func (u *unit) admitWorkload() field.ErrorList {
	w := u.workload
	path := w.path.Child("spec")
	var errs field.ErrorList
	if w.kind.Group == group && w.hasPods() && w.selector == nil {
		errs = refuse(path.Child("selector"), "is required, although spec.selector replaces it")
	}
	if w.kind == cloneSet {
		return errs // the webhook does not check a CloneSet
	}
	errs = append(errs, checkSelected(w.path.Child("metadata", "labels"), w.metadata.Labels, u.spec.Selector)...)
	if w.replicas != nil {
		errs = append(errs, refuse(path.Child("replicas"), "must not be set, because each subset gets its own number")...)
	}
	if u.spec.Template.setsPartition() {
		errs = append(errs, refuse(path.Child("updateStrategy", "rollingUpdate", "partition"),
			"must not be set; use spec.updateStrategy.manualUpdate.partitions")...)
	}
	if set := u.spec.Template.StatefulSet; set != nil {
		errs = append(errs, checkStatefulSet(path, &set.Spec)...)
	}
	return errs
}

// setsPartition is false if the strategy's type is left out, because the webhook then allows a partition.
func (t template) setsPartition() bool {
	const rolling = appsv1.RollingUpdateStatefulSetStrategyType
	if t.StatefulSet != nil {
		strategy := t.StatefulSet.Spec.UpdateStrategy
		return strategy.Type == rolling && strategy.RollingUpdate != nil && strategy.RollingUpdate.Partition != nil
	}
	if t.AdvancedStatefulSet != nil {
		strategy := t.AdvancedStatefulSet.Spec.UpdateStrategy
		return strategy.Type == rolling && strategy.RollingUpdate != nil && strategy.RollingUpdate.Partition != nil
	}
	return false
}

// admitPods checks as much of the pod template as the webhook does for its kind. checkSubsetWorkloads checks the rest.
func (u *unit) admitPods() field.ErrorList {
	w := u.workload
	if !w.hasPods() || w.kind == cloneSet {
		return nil
	}
	path := w.path.Child("spec", "template")
	errs := checkPodMetadata(path.Child("metadata"), w.pods, u.spec.Selector)
	if w.kind != advancedStatefulSet {
		errs = append(errs, checkPodsKeepRunning(path.Child("spec"), &w.pods.Spec)...)
	}
	if w.kind == deployment {
		errs = append(errs, checkContainers(path.Child("spec"), &w.pods.Spec, nil)...)
	}
	return errs
}

func checkStatefulSet(path *field.Path, spec *appsv1.StatefulSetSpec) field.ErrorList {
	strategy := path.Child("updateStrategy")
	errs := slices.Concat(
		checkChoice(path.Child("podManagementPolicy"), spec.PodManagementPolicy, "OrderedReady", "Parallel"),
		checkChoice(strategy.Child("type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete"),
		apivalidation.ValidateNonnegativeField(int64(spec.MinReadySeconds), path.Child("minReadySeconds")),
	)
	if spec.Ordinals != nil && spec.Ordinals.Start < 0 {
		errs = append(errs, refuse(path.Child("ordinals", "start"), "must not be negative")...)
	}
	if policy := spec.PersistentVolumeClaimRetentionPolicy; policy != nil {
		at := path.Child("persistentVolumeClaimRetentionPolicy")
		errs = append(errs, checkRequiredChoice(at.Child("whenDeleted"), policy.WhenDeleted, "Retain", "Delete")...)
		errs = append(errs, checkRequiredChoice(at.Child("whenScaled"), policy.WhenScaled, "Retain", "Delete")...)
	}
	switch rolling := spec.UpdateStrategy.RollingUpdate; {
	case rolling == nil:
	case !isRolling(spec.UpdateStrategy.Type):
		errs = append(errs, refuse(strategy.Child("rollingUpdate"), "is allowed only with the type RollingUpdate")...)
	case rolling.MaxUnavailable != nil && !isPositiveShare(rolling.MaxUnavailable):
		errs = append(errs, refuse(strategy.Child("rollingUpdate", "maxUnavailable"),
			"must be a number above 0, or a percentage from 1% to 100%")...)
	}
	return errs
}

func isPositiveShare(share *intstr.IntOrString) bool {
	if share.Type == intstr.Int {
		return share.IntVal > 0
	}
	percent, _ := intstr.GetScaledValueFromIntOrPercent(share, 100, true) // it is 0 after an error
	return len(validation.IsValidPercent(share.StrVal)) == 0 && percent > 0 && percent <= 100
}

func checkSelected(path *field.Path, set labels.Set, selector *metav1.LabelSelector) field.ErrorList {
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || !compiled.Matches(set) {
		return refuse(path, "must match spec.selector")
	}
	return nil
}
