package karmada

import (
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// required is a dependency, and what its binding says needs it.
type required struct {
	resource manifest.Key
	by       []requirer
}

// requirer is one entry of a binding's spec.requiredBy.
type requirer struct {
	// Name is the name of the other binding.
	Name     string               `json:"name"`
	Clusters []core.TargetCluster `json:"clusters"`
	// resource is the resource of that binding. It is the zero Key if the binding is not given.
	resource manifest.Key
}

// readRequired has an entry for each binding that some other binding requires.
func readRequired(objects *manifest.Objects) (all []required, errors []*umpirev1.Note) {
	for _, o := range manifest.OfKinds(objects, bindingKind) {
		var r required
		if err := o.Decode(&r.by, "spec", "requiredBy"); err != nil {
			errors = append(errors, err)
			continue
		}
		if len(r.by) == 0 {
			continue
		}
		for i := range r.by {
			key := o.Key
			key.Name = r.by[i].Name
			if other := objects.Get(key); other != nil {
				r.by[i].resource = resourceOf(other).key()
			}
		}
		r.resource = resourceOf(o).key()
		all = append(all, r)
	}
	return all, errors
}
