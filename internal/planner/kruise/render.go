package kruise

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	kjson "sigs.k8s.io/json"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// podsOf gives the pod template of a subset.
func (u *unit) podsOf(sub subset) (*corev1.PodTemplateSpec, error) {
	pods := u.workload.pods.DeepCopy()
	pods.Labels = labels.Merge(pods.Labels, labels.Set{subsetLabel: sub.Name})
	pods.Spec.Tolerations = append(pods.Spec.Tolerations, sub.Tolerations...)
	// OpenKruise does not use the term's matchFields.
	requireNodes(&pods.Spec, sub.NodeSelectorTerm.MatchExpressions)
	if sub.Patch == nil {
		return pods, nil
	}
	return applyPatch(pods, *sub.Patch)
}

// requireNodes adds the requirements to each term of the pod's required node affinity.
func requireNodes(pod *corev1.PodSpec, requirements []corev1.NodeSelectorRequirement) {
	if len(requirements) == 0 {
		return
	}
	setDefault(&pod.Affinity, &corev1.Affinity{})
	setDefault(&pod.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	setDefault(&pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	required := pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = []corev1.NodeSelectorTerm{{}}
	}
	for i, term := range required.NodeSelectorTerms {
		required.NodeSelectorTerms[i].MatchExpressions = slices.Concat(term.MatchExpressions, requirements)
	}
}

func applyPatch(pods *corev1.PodTemplateSpec, patch []byte) (patched *corev1.PodTemplateSpec, err error) {
	defer func() {
		// The library panics on some directives with a value of the wrong type.
		if recover() != nil {
			err = errors.New("a directive has a value of the wrong type")
		}
	}()
	merged, err := strategicpatch.StrategicMergePatch([]byte(toTree(pods).String()), patch, pods)
	if err != nil {
		return nil, err
	}
	patched = &corev1.PodTemplateSpec{}
	return patched, kjson.UnmarshalCaseSensitivePreserveInts(merged, patched)
}

// renderer returns nil if there is no template.
func (u *unit) renderer() func(*umpirev1.PlanTarget) fleet.Content {
	if u.workload == nil {
		return nil
	}
	byName := sync.OnceValue(func() map[string]subset {
		subsets := map[string]subset{}
		for _, sub := range u.spec.Topology.Subsets {
			subsets[sub.Name] = sub
		}
		return subsets
	})
	return func(target *umpirev1.PlanTarget) fleet.Content {
		return fleet.Content{Object: u.render(byName()[target.GetName()], target.GetReplicas())}
	}
}

// render gives the workload that OpenKruise makes for a subset. It leaves out what only OpenKruise's controller
// reads: the owner reference, the label with the revision's hash, and the annotation that repeats the patch.
func (u *unit) render(sub subset, replicas int32) *jsontree.Node {
	pods, err := u.podsOf(sub)
	if err != nil {
		return nil // the target has an error
	}
	w := u.workload
	selector := *cmp.Or(u.spec.Selector, &metav1.LabelSelector{})
	selector.MatchLabels = labels.Merge(selector.MatchLabels, labels.Set{subsetLabel: sub.Name})
	prefix := fmt.Sprintf("%s-%s-", u.object.Name, sub.Name)
	if len(apivalidation.NameIsDNSSubdomain(prefix, true)) > 0 {
		prefix = u.object.Name + "-"
	}
	draft := jsontree.Draft{Root: jsontree.EmptyObject()}
	draft.Put(jsontree.Pointer{"apiVersion"}, jsontree.String(w.kind.Group+"/"+w.version))
	draft.Put(jsontree.Pointer{"kind"}, jsontree.String(w.kind.Kind))
	draft.Put(jsontree.Pointer{"metadata"}, toTree(metav1.ObjectMeta{
		GenerateName: prefix, Namespace: u.object.Namespace,
		Labels: labels.Merge(w.metadata.Labels, selector.MatchLabels), Annotations: w.metadata.Annotations,
	}))
	draft.Put(jsontree.Pointer{"spec"}, toTree(w.spec))
	draft.Put(jsontree.Pointer{"spec", "replicas"}, jsontree.Int(int64(replicas)))
	draft.Put(jsontree.Pointer{"spec", "selector"}, toTree(selector))
	draft.Put(jsontree.Pointer{"spec", "template"}, toTree(pods))
	if w.hasPartition {
		partition := min(u.spec.UpdateStrategy.ManualUpdate.Partitions[sub.Name], replicas)
		draft.Put(jsontree.Pointer{"spec", "updateStrategy", "rollingUpdate", "partition"}, jsontree.Int(int64(partition)))
	}
	if w.hasPartition && w.kind == statefulSet {
		draft.Put(jsontree.Pointer{"spec", "updateStrategy", "type"}, jsontree.String("RollingUpdate"))
	}
	return draft.Root.Snapshot()
}

// toTree takes values that were decoded from JSON, so it cannot fail.
func toTree[T any](value T) *jsontree.Node {
	text, _ := json.Marshal(value)
	tree, _ := jsontree.Parse(string(text), math.MaxInt32)
	return tree
}
