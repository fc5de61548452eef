package karmada

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

type bindingSpec struct {
	Resource struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Namespace  string `json:"namespace"`
		Name       string `json:"name"`
	} `json:"resource"`
	core.BindingSpec
}

// loadBindings returns what the bindings record, by the key of their resource.
func loadBindings(f *fleet.Fleet) map[manifest.Key]*core.State {
	bindings := map[manifest.Key]*core.State{}
	placements := map[string]*core.Placement{} // many bindings record the same text
	for _, o := range objectsOf(f.Objects, bindingKind, clusterBindingKind) {
		var spec bindingSpec
		var status core.BindingStatus
		if err := cmp.Or(o.Decode(&spec, "spec"), o.Decode(&status, "status")); err != nil {
			f.Errors = append(f.Errors, err)
			continue
		}
		if slices.ContainsFunc(spec.Clusters, func(t core.TargetCluster) bool { return t.Name == "" || t.Replicas < 0 }) {
			f.Errors = append(f.Errors, o.Invalidf(fieldpath.New("spec", "clusters"),
				"each entry needs a name, and replicas that are not negative."))
			continue
		}
		applied := o.Meta.Annotations[core.AppliedPlacementKey]
		if applied != "" && placements[applied] == nil {
			placements[applied] = readAppliedPlacement(f, o, applied)
		}
		ref := spec.Resource
		key := manifest.KeyOf(ref.APIVersion, ref.Kind, cmp.Or(ref.Namespace, o.Namespace), ref.Name)
		bindings[key] = new(core.NewState(spec.BindingSpec, status, placements[applied]))
		if f.Objects.Get(key) == nil {
			f.Warn(o.Notef(bindingUnused, fieldpath.New("spec", "resource"),
				"%s is not among the manifests, so it is not planned.", key))
		}
	}
	return bindings
}

func readAppliedPlacement(f *fleet.Fleet, o *manifest.Object, text string) *core.Placement {
	var placement *core.Placement
	if json.Unmarshal([]byte(text), &placement) != nil {
		f.Warn(o.Invalidf(fieldpath.New("metadata", "annotations"),
			"the applied placement is not valid JSON, so it counts as changed."))
		return nil
	}
	return placement
}
