package karmada

import (
	"cmp"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// replicaFields has, for each kind of workload, the field of its spec that holds the count. A Pod has none.
var replicaFields = map[string]string{
	"Deployment.apps": "replicas", "StatefulSet.apps": "replicas", "ReplicaSet.apps": "replicas",
	"Job.batch": "parallelism", "Pod": "",
}

func isWorkloadKind(o *manifest.Object) bool {
	_, found := replicaFields[o.GroupKind().String()]
	return found
}

// workload is what Karmada's resource interpreter reads from a resource.
type workload struct {
	replicaField string
	replicas     int32
	// completions is set only for a Job. It limits the replicas.
	completions  *int32
	request      capacity.Amounts
	requirements *core.Requirements
}

type podSpec struct {
	Containers     []container             `json:"containers"`
	InitContainers []container             `json:"initContainers"`
	Overhead       capacity.Quantities     `json:"overhead"`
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
		Requests capacity.Quantities `json:"requests"`
		Limits   capacity.Quantities `json:"limits"`
	} `json:"resources"`
}

// workloadKinds is Karmada's kinds that change how a workload is read.
var workloadKinds []fleet.Kind

// workloadReader reads resources as a hub's resource interpreters do.
type workloadReader struct{ fleet *fleet.Fleet }

func newWorkloadReader(f *fleet.Fleet) *workloadReader { return &workloadReader{f} }

// read also returns the warnings for the object's item.
func (r *workloadReader) read(o *manifest.Object) (w *workload, warnings []*umpirev1.Note, err *umpirev1.Note) {
	w, err = readWorkload(r.fleet, o)
	return w, nil, err
}

// readWorkload returns nil for a kind that has no replicas.
func readWorkload(f *fleet.Fleet, o *manifest.Object) (*workload, *umpirev1.Note) {
	field, found := replicaFields[o.GroupKind().String()]
	if !found {
		return nil, nil
	}
	w := &workload{replicaField: field, replicas: 1}
	podPath := []string{"spec"}
	var err *umpirev1.Note
	if field != "" {
		podPath = []string{"spec", "template", "spec"}
		err = o.Decode(&w.replicas, "spec", field)
	}
	if o.Kind == "Job" {
		err = cmp.Or(err, o.Decode(&w.completions, "spec", "completions"))
	}
	var pod podSpec
	err = cmp.Or(err, o.Decode(&pod, podPath...))
	if err != nil {
		return nil, err
	}
	if replicas := w.limit(w.replicas); replicas < 0 {
		return nil, o.Invalidf(fieldpath.New("spec", field), "the count must not be negative, but is %d.", replicas)
	}
	warnAboutTypos(f, o, podPath)
	w.request = pod.request()
	if len(w.request.Needs())+len(pod.NodeSelector)+len(pod.Tolerations) > 0 || pod.Affinity.Node.Required != nil {
		w.requirements = &core.Requirements{Request: w.request}
	}
	return w, nil
}

// limit lowers a count to a Job's completions.
func (w *workload) limit(replicas int32) int32 {
	if w.completions == nil {
		return replicas
	}
	return min(replicas, *w.completions)
}

// request is the sum of the containers or the largest init container, whichever is more, plus the overhead.
func (p *podSpec) request() capacity.Amounts {
	request := capacity.Amounts{}
	for _, c := range p.Containers {
		for name, amount := range c.request() {
			request[name] = min(capacity.MaxAmount, request[name]+amount)
		}
	}
	for _, c := range p.InitContainers {
		for name, amount := range c.request() {
			request[name] = max(request[name], amount)
		}
	}
	for name, q := range p.Overhead {
		request[name] += q.Amount(name)
	}
	return request
}

// request uses the limit of a resource that has no request.
func (c *container) request() capacity.Amounts {
	request := capacity.Amounts{}
	for _, list := range []capacity.Quantities{c.Resources.Limits, c.Resources.Requests} {
		for name, q := range list {
			request[name] = max(0, q.Amount(name))
		}
	}
	return request
}

// warnAboutTypos warns of misspelt fields that would change a workload's count or size.
func warnAboutTypos(f *fleet.Fleet, o *manifest.Object, podFields []string) {
	check := func(node *jsontree.Node, path fieldpath.Path, known ...string) {
		for key := range node.All() {
			if meant := prose.TypoOf(key, known); meant != "" {
				note := o.Notef(refusal.UnknownField, path.Field(key), "unknown field, which is ignored; %s",
					prose.DidYouMean(meant))
				f.Warn(notes.WithSuggestion(note, meant))
			}
		}
	}
	check(o.Tree.Get("spec"), fieldpath.New("spec"), "replicas", "parallelism", "completions", "template")
	pod := o.Tree.Get(podFields...)
	podPath := fieldpath.New(podFields...)
	lists := []string{"containers", "initContainers"}
	check(pod, podPath, lists...)
	for _, list := range lists {
		i := 0
		for _, c := range pod.Get(list).All() {
			at := podPath.Field(list).Index(i)
			check(c, at, "resources")
			check(c.Get("resources"), at.Field("resources"), "requests", "limits")
			i++
		}
	}
}
