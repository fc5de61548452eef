package interpreter

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/capacity"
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
	Resources     resources `json:"resources"`
	RestartPolicy string    `json:"restartPolicy"`
}

type resources struct {
	Requests capacity.Quantities `json:"requests"`
	Limits   capacity.Quantities `json:"limits"`
}

// summary estimates the sum of the containers or the largest init container, whichever is more, plus the overhead.
func (p *podSpec) summary() Pod {
	pod := Pod{Estimate: capacity.Amounts{}, Request: capacity.Amounts{}}
	for _, c := range p.Containers {
		request := amounts(c.Resources.Limits, c.Resources.Requests)
		pod.containers = append(pod.containers, request)
		add(pod.Estimate, request)
		add(pod.Request, request)
	}
	sidecars, startup := capacity.Amounts{}, capacity.Amounts{}
	for _, c := range p.InitContainers {
		request := amounts(c.Resources.Limits, c.Resources.Requests)
		pod.containers = append(pod.containers, request)
		raise(pod.Estimate, request)
		if c.RestartPolicy == "Always" {
			add(sidecars, request)
			continue
		}
		// An init container runs beside the sidecars that come before it.
		beside := maps.Clone(sidecars)
		add(beside, request)
		raise(startup, beside)
	}
	add(pod.Request, sidecars)
	raise(pod.Request, startup)

	// The pod's own limit is its request only where no container has one.
	for name, limit := range amounts(p.Resources.Limits) {
		if _, given := pod.Request[name]; !given {
			pod.Request[name] = limit
		}
	}
	maps.Copy(pod.Request, amounts(p.Resources.Requests))

	overhead := amounts(p.Overhead)
	add(pod.Estimate, overhead)
	add(pod.Request, overhead)
	pod.HasRequirements = len(pod.Estimate.Needs()) > 0 || p.isSet()
	return pod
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
