package kube

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/umpire/umpire/internal/kubeadmiral"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// readSpec converts the fields of a federated object's spec that a request needs.
func readSpec(object *unstructured.Unstructured, withTemplate bool) (*umpirev1.FederatedSpec, error) {
	fields, isObject := object.Object["spec"].(map[string]any)
	if !isObject && object.Object["spec"] != nil {
		return nil, fmt.Errorf("the spec of %s must be an object", object.GetName())
	}
	needed := map[string]any{"placements": fields["placements"], "overrides": fields["overrides"]}
	if template, found := fields["template"]; found && withTemplate {
		needed["template"] = template
	}
	var spec kubeadmiral.Spec
	if err := convertByJSON(needed, &spec); err != nil {
		return nil, fmt.Errorf("read the spec of %s: %w", object.GetName(), err)
	}
	if withTemplate && usesKubeAdmiralCRD(object) {
		spec.PrunePatches()
	}
	return spec.ToProto(), nil
}

// usesKubeAdmiralCRD is false only if the object names another API group. Its CRD may keep more fields.
func usesKubeAdmiralCRD(object *unstructured.Unstructured) bool {
	group := object.GroupVersionKind().Group
	return group == "" || strings.HasSuffix(group, ".kubeadmiral.io")
}

// checkKept returns an error if KubeAdmiral's CRD would drop a part of a patch. The stored patch would
// then fail, or differ from the given one in every later call.
func checkKept(overrides kubeadmiral.Overrides) error {
	for _, cluster := range overrides.Clusters {
		for i, patch := range cluster.Patches {
			at := fmt.Sprintf("patches[%s][%d]", prose.Quote(cluster.Cluster), i)
			if patch.From != nil || patch.Op == "move" || patch.Op == "copy" {
				return fmt.Errorf("%s.from: KubeAdmiral's CRD drops this field, so move and copy cannot work; use add", at)
			}
			if string(patch.Value) == "null" {
				return fmt.Errorf("%s.value: KubeAdmiral's CRD drops a null value; use remove", at)
			}
		}
	}
	return nil
}

// storeEntries sets a list in the spec to the entries of a reply. Only the given controller's entry is
// converted from the reply. The others keep their stored values, with any fields that umpire does not know.
func storeEntries[Entry interface{ GetController() string }, Stored any](
	object *unstructured.Unstructured, list string, entries []Entry, controller string, fromProto func(Entry) Stored,
) error {
	spec, _ := object.Object["spec"].(map[string]any)
	if len(entries) == 0 {
		delete(spec, list)
		return nil
	}
	stored, _ := spec[list].([]any)
	byController := make(map[string]map[string]any, len(stored))
	for _, item := range stored {
		fields, _ := item.(map[string]any)
		name, _ := fields["controller"].(string)
		byController[name] = fields
	}
	items := make([]any, len(entries))
	for i, entry := range entries {
		fields := byController[entry.GetController()]
		if entry.GetController() == controller {
			// Decoding into a map keeps its other keys.
			fields = maps.Clone(fields)
			if err := convertByJSON(fromProto(entry), &fields); err != nil {
				return err
			}
		}
		items[i] = fields
	}
	if spec == nil {
		spec = map[string]any{}
	}
	spec[list] = items
	object.Object = object.UnstructuredContent() // never nil
	object.Object["spec"] = spec
	return nil
}

// convertByJSON reads JSON as Kubernetes does: keys are case-sensitive, and integers stay int64.
func convertByJSON[From, To any](from From, to *To) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return kubejson.Unmarshal(text, to)
}
