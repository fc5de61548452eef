package interpreter

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/podrequest"
)

const memory = "memory"

// Pod is what one replica needs.
type Pod struct {
	// Estimate is what Karmada schedules by.
	Estimate capacity.Amounts
	// Request is what the pod takes on its cluster. Unlike Estimate, it counts sidecars and the pod's own resources.
	Request capacity.Amounts
	// HasRequirements says that Karmada sees a request, or a limit on the nodes that the pod can run on.
	HasRequirements bool

	containers []capacity.Amounts
}

// LeavesOut reports whether some container gives no amount of a resource, so that a LimitRange can give it one.
func (p *Pod) LeavesOut(resource string) bool {
	return slices.ContainsFunc(p.containers, func(request capacity.Amounts) bool {
		_, given := request[resource]
		return !given
	})
}

type podSpec struct {
	Containers     []container         `json:"containers"`
	InitContainers []container         `json:"initContainers"`
	Overhead       capacity.Quantities `json:"overhead"`
	Resources      resources           `json:"resources"`
	nodeTerms
}

type nodeTerms struct {
	NodeSelector map[string]string `json:"nodeSelector"`
	Tolerations  []json.RawMessage `json:"tolerations"`
	Affinity     struct {
		Node struct {
			Required *struct{} `json:"requiredDuringSchedulingIgnoredDuringExecution"`
		} `json:"nodeAffinity"`
	} `json:"affinity"`
}

func (t *nodeTerms) isSet() bool {
	return len(t.NodeSelector)+len(t.Tolerations) > 0 || t.Affinity.Node.Required != nil
}

type container struct {
	Resources     resources                      `json:"resources"`
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy"`
}

type resources struct {
	Requests capacity.Quantities `json:"requests"`
	Limits   capacity.Quantities `json:"limits"`
}

// summary estimates the sum of the containers or the largest init container, whichever is more, plus the overhead.
func (p *podSpec) summary() Pod {
	pod := Pod{Estimate: capacity.Amounts{}, Request: p.request()}
	for _, c := range p.Containers {
		request := amounts(c.Resources.Limits, c.Resources.Requests)
		pod.containers = append(pod.containers, request)
		add(pod.Estimate, request)
	}
	for _, c := range p.InitContainers {
		request := amounts(c.Resources.Limits, c.Resources.Requests)
		pod.containers = append(pod.containers, request)
		raise(pod.Estimate, request)
	}
	add(pod.Estimate, amounts(p.Overhead))
	pod.HasRequirements = len(pod.Estimate.Needs()) > 0 || p.isSet()
	return pod
}

// request is what Kubernetes counts for the pod.
func (p *podSpec) request() capacity.Amounts {
	spec := &corev1.PodSpec{
		Containers: coreContainers(p.Containers), InitContainers: coreContainers(p.InitContainers),
		Overhead: coreList(p.Overhead), Resources: new(p.Resources.core()),
	}
	request := capacity.Amounts{}
	for name, q := range podrequest.Of(spec) {
		request[string(name)] = capacity.Quantity{Quantity: q}.Amount(string(name))
	}
	return request
}

func coreContainers(containers []container) []corev1.Container {
	converted := make([]corev1.Container, len(containers))
	for i, c := range containers {
		converted[i] = corev1.Container{Resources: c.Resources.core(), RestartPolicy: c.RestartPolicy}
	}
	return converted
}

func (r resources) core() corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Requests: coreList(r.Requests), Limits: coreList(r.Limits)}
}

// coreList rounds each quantity as the estimate does, so that the two differ only where the rules do.
func coreList(quantities capacity.Quantities) corev1.ResourceList {
	if len(quantities) == 0 {
		return nil
	}
	list := corev1.ResourceList{}
	for name, amount := range amounts(quantities) {
		if name == capacity.CPU {
			list[corev1.ResourceCPU] = *resource.NewMilliQuantity(amount, resource.DecimalSI)
		} else {
			list[corev1.ResourceName(name)] = *resource.NewQuantity(amount, resource.DecimalSI)
		}
	}
	return list
}

// amounts merges lists, of which the later one wins.
func amounts(lists ...capacity.Quantities) capacity.Amounts {
	merged := capacity.Amounts{}
	for _, list := range lists {
		for name, q := range list {
			if isResource(name) {
				merged[name] = max(0, q.Amount(name))
			}
		}
	}
	return merged
}

// isResource reports false for a name that Karmada ignores, such as a bare "gpu".
func isResource(name string) bool {
	return slices.Contains([]string{capacity.CPU, memory, capacity.Pods, "ephemeral-storage"}, name) ||
		strings.HasPrefix(name, "hugepages-") || strings.HasPrefix(name, "attachable-volumes-") ||
		strings.Contains(name, "/") && !strings.HasPrefix(name, "requests.")
}

func add(total, more capacity.Amounts) {
	for name, amount := range more {
		total[name] = min(capacity.MaxAmount, total[name]+amount)
	}
}

func raise(total, floor capacity.Amounts) {
	for name, amount := range floor {
		total[name] = max(total[name], amount)
	}
}
