package karmada

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/interpreter"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// workloadKinds is Karmada's kinds that change how a workload is read.
var workloadKinds = []fleet.Kind{
	customizationKind, interpreterWebhookKind, federatedHPAKind, cronHPAKind, federatedQuotaKind,
}

// interpreterOf returns the interpreter that Karmada ships for an object.
func interpreterOf(o *manifest.Object) interpreter.Kind {
	kind, _ := interpreter.For(gvkOf(o))
	return kind
}

func gvkOf(o *manifest.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
}

func isWorkloadKind(o *manifest.Object) bool { return interpreterOf(o).HasReplicas() }

// workload is what Karmada's resource interpreter reads from a resource.
type workload struct {
	*interpreter.Workload
	kind interpreter.Kind
	// request is what one replica takes on a cluster, and requirements is what Karmada schedules it by.
	request      capacity.Amounts
	requirements *core.Requirements
	// autoscaler is nil if no FederatedHPA sets its total.
	autoscaler *autoscaler
}

// workloadReader reads resources as a hub's resource interpreters do.
type workloadReader struct {
	fleet       *fleet.Fleet
	custom      *customInterpreters
	autoscalers *autoscalers
}

func newWorkloadReader(f *fleet.Fleet) *workloadReader {
	return &workloadReader{f, loadCustomInterpreters(f), loadAutoscalers(f)}
}

// read returns nil for a kind that has no replicas. It also returns the warnings for the object's item.
func (r *workloadReader) read(o *manifest.Object) (w *workload, warnings []*umpirev1.Note, err *umpirev1.Note) {
	kind := interpreterOf(o)
	read, bad := kind.Read(o.Tree)
	customReader := r.custom.warning(o, readsReplicas)
	if customReader != nil {
		warnings = append(warnings, customReader)
	} else if warning := r.custom.warning(o, writesReplicas); warning != nil && read != nil {
		warnings = append(warnings, warning)
	}
	switch {
	case bad != nil && customReader != nil && !o.IsBuiltIn(): // the script that fails is not the one that runs
		return nil, warnings, nil
	case bad != nil && bad.Into != nil:
		return nil, warnings, o.Decode(bad.Into, bad.Path...)
	case bad != nil:
		return nil, warnings, o.Invalidf(fieldpath.New(bad.Path...), "%s.", bad.Message)
	case read == nil:
		return nil, warnings, nil
	}
	if o.IsBuiltIn() {
		warnAboutTypos(r.fleet, o)
	}
	w = &workload{Workload: read, kind: kind, request: read.Request, autoscaler: r.autoscalers.of(o)}
	if read.HasRequirements {
		w.requirements = &core.Requirements{Request: read.Estimate}
	}
	return w, warnings, nil
}

// reread gives what a cluster runs for the object that it receives. It reports false if that cannot be read.
// If Karmada writes no replicas into such an object, that is all of them, whatever the cluster's share is.
func (w *workload) reread(object *jsontree.Node) (replicas int32, request capacity.Amounts, ok bool) {
	read, bad := w.kind.Read(object)
	if bad != nil {
		return 0, nil, false
	}
	return read.Limit(read.Count), read.Request, true
}

// warnAboutTypos warns of misspelt fields that would change a workload's count or size.
func warnAboutTypos(f *fleet.Fleet, o *manifest.Object) {
	podFields := []string{"spec", "template", "spec"}
	if o.Kind == "Pod" {
		podFields = []string{"spec"}
	}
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
