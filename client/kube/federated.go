package kube

import (
	"encoding/json"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// storedSpec is the fields of a KubeAdmiral FederatedObject that umpire reads.
type storedSpec struct {
	Template   json.RawMessage `json:"template"`
	Placements []struct {
		Controller string          `json:"controller"`
		Placement  []storedCluster `json:"placement"`
	} `json:"placements"`
	Overrides []struct {
		Controller string          `json:"controller"`
		Clusters   []storedCluster `json:"clusters"`
	} `json:"overrides"`
}

type storedCluster struct {
	Cluster string  `json:"cluster"`
	Patches []Patch `json:"patches,omitempty"`
}

// readSpec carries values as JSON text, which keeps integers above 2^53 exact.
func readSpec(object *unstructured.Unstructured, withTemplate bool) (*umpirev1.FederatedSpec, error) {
	fields, isObject := object.Object["spec"].(map[string]any)
	if !isObject && object.Object["spec"] != nil {
		return nil, fmt.Errorf("the spec of %s must be an object", object.GetName())
	}
	if !withTemplate {
		fields = maps.Clone(fields)
		delete(fields, "template")
	}
	var stored storedSpec
	if err := recode(fields, &stored); err != nil {
		return nil, fmt.Errorf("read the spec of %s: %w", object.GetName(), err)
	}
	spec := &umpirev1.FederatedSpec{TemplateJson: string(stored.Template)}
	for _, p := range stored.Placements {
		entry := &umpirev1.ControllerPlacement{Controller: p.Controller}
		for _, c := range p.Placement {
			entry.Placement = append(entry.Placement, &umpirev1.ClusterReference{Cluster: c.Cluster})
		}
		spec.Placements = append(spec.Placements, entry)
	}
	for _, o := range stored.Overrides {
		spec.Overrides = append(spec.Overrides, overridesTo(o.Controller, o.Clusters))
	}
	return spec, nil
}

func overridesTo(controller string, clusters []storedCluster) *umpirev1.ControllerOverrides {
	entry := &umpirev1.ControllerOverrides{Controller: controller}
	for _, c := range clusters {
		patches := &umpirev1.ClusterPatches{Cluster: c.Cluster}
		for _, p := range c.Patches {
			patch := &umpirev1.Patch{Op: p.Op, Path: p.Path, ValueJson: string(p.Value)}
			if p.From != "" {
				patch.From = &p.From
			}
			patches.Patches = append(patches.Patches, patch)
		}
		entry.Clusters = append(entry.Clusters, patches)
	}
	return entry
}

// storeEntry makes spec[list] follow the controllers of a reply. Only one field
// of the caller's entry is rewritten; the rest are the stored values themselves,
// so fields that umpire does not know survive.
func storeEntry[E interface{ GetController() string }](object *unstructured.Unstructured, list string, entries []E, controller, field string, clusters []storedCluster) error {
	var value []any
	if err := recode(clusters, &value); err != nil {
		return err
	}
	spec, _ := object.Object["spec"].(map[string]any)
	stored, _ := spec[list].([]any)
	byController := make(map[string]map[string]any, len(stored))
	for _, item := range stored {
		entry, _ := item.(map[string]any)
		name, _ := entry["controller"].(string)
		byController[name] = entry
	}
	own := map[string]any{"controller": controller}
	maps.Copy(own, byController[controller])
	own[field], byController[controller] = value, own

	if len(entries) == 0 {
		delete(spec, list)
		return nil
	}
	items := make([]any, len(entries))
	for i, entry := range entries {
		items[i] = byController[entry.GetController()]
	}
	if spec == nil {
		spec = map[string]any{}
		object.SetUnstructuredContent(withSpec(object.Object, spec))
	}
	spec[list] = items
	return nil
}

func withSpec(fields, spec map[string]any) map[string]any {
	result := map[string]any{}
	maps.Copy(result, fields)
	result["spec"] = spec
	return result
}

// recode converts through JSON as Kubernetes reads it: keys are case-sensitive and integers stay int64.
func recode[From, To any](from From, to *To) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return kubejson.Unmarshal(text, to)
}
