package kruise

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// This file has Kubernetes' own rules for pods. Kubernetes does not publish them as a library.

func checkNodeTerm(path *field.Path, term corev1.NodeSelectorTerm) field.ErrorList {
	var errs field.ErrorList
	for i, r := range term.MatchExpressions {
		at := path.Child("matchExpressions").Index(i)
		errs = append(errs, metavalidation.ValidateLabelName(r.Key, at.Child("key"))...)
		errs = append(errs, checkNodeOperator(at, r)...)
	}
	for i, r := range term.MatchFields {
		at := path.Child("matchFields").Index(i)
		errs = append(errs, checkRequiredChoice(at.Child("key"), r.Key, metav1.ObjectNameField)...)
		errs = append(errs, checkRequiredChoice(at.Child("operator"), r.Operator, "In", "NotIn")...)
		if len(r.Values) != 1 || len(validation.IsDNS1123Subdomain(r.Values[0])) > 0 {
			errs = append(errs, refuse(at.Child("values"), "must be the name of one node")...)
		}
	}
	return errs
}

func checkNodeOperator(path *field.Path, r corev1.NodeSelectorRequirement) field.ErrorList {
	var fits bool
	var rule string
	switch r.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		fits, rule = len(r.Values) > 0, "needs at least one value"
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		fits, rule = len(r.Values) == 0, "must be empty"
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		fits, rule = len(r.Values) == 1, "needs exactly one value"
	default:
		return checkRequiredChoice(path.Child("operator"), r.Operator, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
	}
	if fits {
		return nil
	}
	return refuse(path.Child("values"), rule+" with the operator "+string(r.Operator))
}

func checkToleration(path *field.Path, t corev1.Toleration) field.ErrorList {
	errs := slices.Concat(
		checkChoice(path.Child("operator"), t.Operator, "Equal", "Exists"),
		checkChoice(path.Child("effect"), t.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute"),
	)
	exists := t.Operator == corev1.TolerationOpExists
	if t.Key != "" {
		errs = append(errs, metavalidation.ValidateLabelName(t.Key, path.Child("key"))...)
	} else if !exists {
		errs = append(errs, refuse(path.Child("operator"), "must be Exists if there is no key")...)
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		errs = append(errs, refuse(path.Child("effect"), "must be NoExecute if tolerationSeconds is set")...)
	}
	if exists && t.Value != "" {
		errs = append(errs, refuse(path.Child("value"), "must be empty with the operator Exists")...)
	} else if len(validation.IsValidLabelValue(t.Value)) > 0 {
		errs = append(errs, field.Invalid(path.Child("value"), t.Value, "must be a valid label value"))
	}
	return errs
}

func checkPodMetadata(path *field.Path, pods *corev1.PodTemplateSpec, selector *metav1.LabelSelector) field.ErrorList {
	return slices.Concat(checkSelected(path.Child("labels"), pods.Labels, selector), checkMetadata(path, &pods.ObjectMeta))
}

func checkMetadata(path *field.Path, metadata *metav1.ObjectMeta) field.ErrorList {
	return sorted(slices.Concat(
		metavalidation.ValidateLabels(metadata.Labels, path.Child("labels")),
		apivalidation.ValidateAnnotations(metadata.Annotations, path.Child("annotations")),
	))
}

func checkPodsKeepRunning(path *field.Path, pod *corev1.PodSpec) field.ErrorList {
	errs := checkChoice(path.Child("restartPolicy"), pod.RestartPolicy, "Always")
	if pod.ActiveDeadlineSeconds != nil {
		errs = append(errs, refuse(path.Child("activeDeadlineSeconds"), "must not be set in a workload")...)
	}
	return errs
}

// checkContainers finds the common mistakes in a pod's containers. Each claim gives the pod one more volume.
func checkContainers(path *field.Path, pod *corev1.PodSpec, claims []corev1.PersistentVolumeClaim) field.ErrorList {
	if len(pod.Containers) == 0 {
		return refuse(path.Child("containers"), "needs at least one container")
	}
	volumes := map[string]bool{}
	for _, volume := range pod.Volumes {
		volumes[volume.Name] = true
	}
	for _, claim := range claims {
		volumes[claim.Name] = true
	}
	var errs field.ErrorList
	names := map[string]bool{}
	checkList := func(list string, containers []corev1.Container) {
		for i, c := range containers {
			at := path.Child(list).Index(i)
			if names[c.Name] {
				errs = append(errs, field.Invalid(at.Child("name"), c.Name, "is the name of another container"))
			}
			names[c.Name] = true
			errs = append(errs, checkContainer(at, &c, volumes)...)
		}
	}
	checkList("containers", pod.Containers)
	checkList("initContainers", pod.InitContainers)
	return errs
}

func checkContainer(path *field.Path, c *corev1.Container, volumes map[string]bool) field.ErrorList {
	errs := slices.Concat(
		checkDNSLabel(path.Child("name"), c.Name),
		checkChoice(path.Child("imagePullPolicy"), c.ImagePullPolicy, "Always", "IfNotPresent", "Never"),
	)
	if c.Image == "" {
		errs = append(errs, refuse(path.Child("image"), "is required")...)
	}
	for i, port := range c.Ports {
		at := path.Child("ports").Index(i)
		errs = append(errs, checkChoice(at.Child("protocol"), port.Protocol, "TCP", "UDP", "SCTP")...)
		if len(validation.IsValidPortNum(int(port.ContainerPort))) > 0 {
			errs = append(errs, refuse(at.Child("containerPort"), "must be from 1 to 65535")...)
		}
		if problems := validation.IsValidPortName(port.Name); port.Name != "" && len(problems) > 0 {
			errs = append(errs, field.Invalid(at.Child("name"), port.Name, problems[0]))
		}
	}
	for i, mount := range c.VolumeMounts {
		if !volumes[mount.Name] {
			errs = append(errs, field.Invalid(path.Child("volumeMounts").Index(i).Child("name"), mount.Name, "is not a volume"))
		}
	}
	var overLimit field.ErrorList
	for name, request := range c.Resources.Requests {
		if limit, limited := c.Resources.Limits[name]; limited && request.Cmp(limit) > 0 {
			overLimit = append(overLimit, field.Invalid(path.Child("resources", "requests"), name, "is above its limit"))
		}
	}
	return append(errs, sorted(overLimit)...)
}
