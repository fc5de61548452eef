package kruise

import (
	"cmp"
	"path"
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// setStatefulSetDefaults writes what OpenKruise's webhook writes. It leaves the other kinds of template as they are.
// Without these, a file would always differ from the live object that was made from it.
func setStatefulSetDefaults(spec *appsv1.StatefulSetSpec) {
	for i := range spec.VolumeClaimTemplates {
		claim := &spec.VolumeClaimTemplates[i]
		setDefault(&claim.Status.Phase, corev1.ClaimPending)
		roundUp(claim.Spec.Resources.Limits, claim.Spec.Resources.Requests, claim.Status.Capacity)
	}
	pod := &spec.Template.Spec
	setDefault(&pod.DNSPolicy, corev1.DNSClusterFirst)
	setDefault(&pod.RestartPolicy, corev1.RestartPolicyAlways)
	setDefault(&pod.SecurityContext, &corev1.PodSecurityContext{})
	setDefault(&pod.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	setDefault(&pod.SchedulerName, corev1.DefaultSchedulerName)
	roundUp(pod.Overhead)
	for i := range pod.Volumes {
		setVolumeDefaults(&pod.Volumes[i].VolumeSource)
	}
	for i, c := range pod.InitContainers {
		setContainerDefaults(&pod.InitContainers[i], pullPolicyFor(c.Image))
	}
	for i := range pod.Containers {
		setContainerDefaults(&pod.Containers[i], corev1.PullAlways) // unlike Kubernetes, whatever the tag is
	}
}

func setDefault[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func pullPolicyFor(image string) corev1.PullPolicy {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(path.Base(name), ":")
	if tag == "latest" || !hasTag && !hasDigest {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func setContainerDefaults(c *corev1.Container, pullPolicy corev1.PullPolicy) {
	setDefault(&c.ImagePullPolicy, pullPolicy)
	setDefault(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	setDefault(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	roundUp(c.Resources.Limits, c.Resources.Requests)
	for i := range c.Ports {
		setDefault(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, variable := range c.Env {
		if variable.ValueFrom != nil {
			setFieldRefDefaults(variable.ValueFrom.FieldRef)
		}
	}
	for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		if probe != nil {
			setDefault(&probe.TimeoutSeconds, 1)
			setDefault(&probe.PeriodSeconds, 10)
			setDefault(&probe.SuccessThreshold, 1)
			setDefault(&probe.FailureThreshold, 3)
			setHTTPDefaults(probe.HTTPGet)
		}
	}
	if c.Lifecycle == nil {
		return
	}
	for _, handler := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
		if handler != nil {
			setHTTPDefaults(handler.HTTPGet)
		}
	}
}

func setHTTPDefaults(get *corev1.HTTPGetAction) {
	if get != nil {
		setDefault(&get.Path, "/")
		setDefault(&get.Scheme, corev1.URISchemeHTTP)
	}
}

func setFieldRefDefaults(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		setDefault(&ref.APIVersion, "v1")
	}
}

func setVolumeDefaults(v *corev1.VolumeSource) {
	var files []corev1.DownwardAPIVolumeFile
	switch {
	case reflect.ValueOf(*v).IsZero():
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	case v.HostPath != nil:
		setDefault(&v.HostPath.Type, new(corev1.HostPathUnset))
	case v.Secret != nil:
		setDefault(&v.Secret.DefaultMode, new(corev1.SecretVolumeSourceDefaultMode))
	case v.ConfigMap != nil:
		setDefault(&v.ConfigMap.DefaultMode, new(corev1.ConfigMapVolumeSourceDefaultMode))
	case v.DownwardAPI != nil:
		setDefault(&v.DownwardAPI.DefaultMode, new(corev1.DownwardAPIVolumeSourceDefaultMode))
		files = v.DownwardAPI.Items
	case v.Projected != nil:
		setDefault(&v.Projected.DefaultMode, new(corev1.ProjectedVolumeSourceDefaultMode))
		for _, source := range v.Projected.Sources {
			if source.DownwardAPI != nil {
				files = append(files, source.DownwardAPI.Items...)
			}
			if source.ServiceAccountToken != nil {
				setDefault(&source.ServiceAccountToken.ExpirationSeconds, new(int64(3600)))
			}
		}
	}
	for _, file := range files {
		setFieldRefDefaults(file.FieldRef)
	}
}

func roundUp(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, quantity := range list {
			quantity.RoundUp(resource.Milli)
			list[name] = quantity
		}
	}
}
