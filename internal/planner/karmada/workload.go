package karmada

import (
	"cmp"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// workload is what Karmada's interpreter reads from a resource.
type workload struct {
	// field is where in spec a cluster's count is written; empty for a Pod.
	field       string
	replicas    int32
	completions *int32
	request     amounts
	// needs is request as a list, which is quicker to go through for each cluster.
	needs []need
	// demanding says that a pod has requirements.
	demanding bool
}

type need struct {
	name   string
	amount int64
}

type podSpec struct {
	Containers     []container             `json:"containers"`
	InitContainers []container             `json:"initContainers"`
	Overhead       map[string]quantity     `json:"overhead"`
	NodeSelector   map[string]string       `json:"nodeSelector"`
	Tolerations    []manifest.IgnoredField `json:"tolerations"`
	Affinity       struct {
		Node struct {
			Required *struct{} `json:"requiredDuringSchedulingIgnoredDuringExecution"`
		} `json:"nodeAffinity"`
	} `json:"affinity"`
}

type container struct {
	Resources struct {
		Requests map[string]quantity `json:"requests"`
		Limits   map[string]quantity `json:"limits"`
	} `json:"resources"`
}

// request lets a limit stand in for a missing request.
func (c *container) request() amounts {
	request := amounts{}
	for _, list := range []map[string]quantity{c.Resources.Limits, c.Resources.Requests} {
		for name, q := range list {
			request[name] = max(0, q.amount(name))
		}
	}
	return request
}

func hasReplicas(o *manifest.Object) bool {
	switch o.Group + "/" + o.Kind {
	case "apps/Deployment", "apps/StatefulSet", "apps/ReplicaSet", "batch/Job", "/Pod":
		return true
	}
	return false
}

// readWorkload returns nil for a kind that has no replicas.
func readWorkload(o *manifest.Object) (*workload, *umpirev1.Note) {
	if !hasReplicas(o) {
		return nil, nil
	}
	w, podAt := &workload{field: "replicas", replicas: 1, request: amounts{}}, "spec.template.spec"
	var problem *umpirev1.Note
	switch o.Kind {
	case "Pod":
		w.field, podAt = "", "spec"
	case "Job":
		w.field = "parallelism"
		problem = cmp.Or(o.Decode(&w.replicas, "spec", "parallelism"), o.Decode(&w.completions, "spec", "completions"))
		if w.completions != nil {
			w.replicas = min(w.replicas, *w.completions)
		}
	default:
		problem = o.Decode(&w.replicas, "spec", "replicas")
	}
	var pod podSpec
	if problem = cmp.Or(problem, o.Decode(&pod, strings.Split(podAt, ".")...)); problem != nil {
		return nil, problem
	}
	if w.replicas < 0 {
		return nil, o.Notef("INVALID_FIELD", fieldpath.Parse("spec."+w.field), "the count must not be negative, but is %d.", w.replicas)
	}
	for _, c := range pod.Containers {
		for name, amount := range c.request() {
			w.request[name] = min(largest, w.request[name]+amount)
		}
	}
	for _, c := range pod.InitContainers {
		for name, amount := range c.request() {
			w.request[name] = max(w.request[name], amount)
		}
	}
	for name, q := range pod.Overhead {
		w.request[name] += q.amount(name)
	}
	for name, amount := range w.request {
		if amount > 0 {
			w.needs = append(w.needs, need{name, amount})
		}
	}
	w.demanding = len(w.needs)+len(pod.NodeSelector)+len(pod.Tolerations) > 0 || pod.Affinity.Node.Required != nil
	return w, nil
}

// fit is how many pods, up to most, the resources can hold.
func (w *workload) fit(has amounts, most int64) int64 {
	for _, n := range w.needs {
		most = min(most, max(0, has[n.name])/n.amount)
	}
	return most
}

// slips warns of misspelt fields that would change a workload's count or size.
func slips(o *manifest.Object) (warnings []*umpirev1.Note) {
	check := func(node *jsontree.Node, path string, known ...string) {
		for key := range node.All() {
			if meant := prose.TypoOf(key, known); meant != "" {
				warnings = append(warnings, o.Notef("UNKNOWN_FIELD", fieldpath.Parse(path+"."+key), "unknown field, which is ignored; did you mean %q?", meant))
			}
		}
	}
	spec := o.Tree.Get("spec")
	check(spec, "spec", "replicas", "parallelism", "completions", "template")
	pod, path := spec.Get("template", "spec"), "spec.template.spec"
	if o.Kind == "Pod" {
		pod, path = spec, "spec"
	}
	check(pod, path, "containers", "initContainers")
	for _, list := range []string{"containers", "initContainers"} {
		i := 0
		for _, c := range pod.Get(list).All() {
			at := legacy.At(path+"."+list, i, "")
			check(c, at, "resources")
			check(c.Get("resources"), at+".resources", "requests", "limits")
			i++
		}
	}
	return warnings
}
