package kube

import (
	"google.golang.org/protobuf/types/known/structpb"
	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/podrequest"
)

// PodRequest returns what one pod of a template takes, for a workload's Request.
//
// It counts as the Kubernetes scheduler does: containers, init containers, sidecars, the pod's own resources and
// its overhead. A limit stands in for an absent request, as it does when the API server stores a Pod.
// It cannot see what admission adds later, such as a LimitRange's defaults or an injected sidecar.
func PodRequest(template *corev1.PodTemplateSpec) map[string]*structpb.Value {
	return Quantities(podrequest.Of(&template.Spec))
}

// Quantities converts a list of resources, for a cluster's Capacity. A cluster whose list is empty is unbounded.
func Quantities(resources corev1.ResourceList) map[string]*structpb.Value {
	values := make(map[string]*structpb.Value, len(resources))
	for name, quantity := range resources {
		values[string(name)] = structpb.NewStringValue(quantity.String())
	}
	return values
}
