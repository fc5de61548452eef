package karmada

import (
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// requirements is what the bindings record about dependencies.
type requirements struct {
	// all has an entry for each binding that some other binding requires.
	all []required
	// propagating has the resources whose binding sets propagateDeps.
	propagating map[manifest.Key]bool
	errors      []*umpirev1.Note
}

// required is a dependency, and what its binding says needs it.
type required struct {
	apiVersion string
	resource   manifest.Key
	by         []requirer
}

// requirer is one entry of a binding's spec.requiredBy.
type requirer struct {
	// Name is the name of the other binding.
	Name     string               `json:"name"`
	Clusters []core.TargetCluster `json:"clusters"`
	// resource is the resource of that binding. It is the zero Key if the binding is not given.
	resource manifest.Key
}

func readRequirements(objects *manifest.Objects) *requirements {
	rs := &requirements{propagating: map[manifest.Key]bool{}}
	for _, o := range objectsOf(objects, bindingKind) {
		if flag := o.Tree.Get("spec", "propagateDeps"); flag != nil && flag.String() == "true" {
			_, key := boundResource(o)
			rs.propagating[key] = true
		}
		var r required
		if err := o.Decode(&r.by, "spec", "requiredBy"); err != nil {
			rs.errors = append(rs.errors, err)
			continue
		}
		if len(r.by) == 0 {
			continue
		}
		for i := range r.by {
			key := o.Key
			key.Name = r.by[i].Name
			if other := objects.Get(key); other != nil {
				_, r.by[i].resource = boundResource(other)
			}
		}
		r.apiVersion, r.resource = boundResource(o)
		rs.all = append(rs.all, r)
	}
	return rs
}

// boundResource names the resource of a ResourceBinding.
func boundResource(binding *manifest.Object) (apiVersion string, key manifest.Key) {
	ref := binding.Tree.Get("spec", "resource")
	apiVersion, _ = ref.Get("apiVersion").Text()
	kind, _ := ref.Get("kind").Text()
	name, _ := ref.Get("name").Text()
	return apiVersion, manifest.KeyOf(apiVersion, kind, binding.Namespace, name)
}
