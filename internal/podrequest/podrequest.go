// Package podrequest says what a pod takes of a cluster, as the Kubernetes scheduler counts it.
package podrequest

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"
)

// Of returns the request of a pod that is made from spec. It does not change spec.
//
// The scheduler reads a stored Pod. The API server fills in a Pod's absent requests from its limits,
// but it does not do that for a template. So Of does that first.
func Of(spec *corev1.PodSpec) corev1.ResourceList {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Containers: withDefaults(spec.Containers), InitContainers: withDefaults(spec.InitContainers), Overhead: spec.Overhead,
	}}
	if spec.Resources != nil {
		requests := requestsOf(*spec.Resources)
		// Where containers request a resource, they decide the pod's request, and its limit does not.
		// Huge pages are the exception, because they cannot be overcommitted.
		for name := range resource.AggregateContainerRequests(pod, resource.PodResourcesOptions{}) {
			_, isGiven := spec.Resources.Requests[name]
			if !isGiven && !strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
				delete(requests, name)
			}
		}
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: requests}
	}
	return resource.PodRequests(pod, resource.PodResourcesOptions{})
}

// withDefaults copies what the scheduler reads of each container.
func withDefaults(containers []corev1.Container) []corev1.Container {
	copies := make([]corev1.Container, len(containers))
	for i := range containers {
		copies[i].RestartPolicy = containers[i].RestartPolicy
		copies[i].Resources.Requests = requestsOf(containers[i].Resources)
	}
	return copies
}

// requestsOf lets a limit stand in for an absent request. The copy is deep, because adding can change a quantity.
func requestsOf(r corev1.ResourceRequirements) corev1.ResourceList {
	requests := corev1.ResourceList{}
	maps.Copy(requests, r.Limits)
	maps.Copy(requests, r.Requests)
	return requests.DeepCopy()
}
