package fleet

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
)

// ScopeOf returns a copy of a scope that also has the systems' kinds, and what the objects show about other kinds.
func ScopeOf(known manifest.Scope, kinds []Kind, objects []*manifest.Object) manifest.Scope {
	scope := known.WithDefinitions(objects)
	showsScope := map[schema.GroupKind]func(*manifest.Object) schema.GroupKind{}
	for _, kind := range kinds {
		scope[kind.GroupKind()] = kind.ClusterScoped
		showsScope[kind.GroupKind()] = kind.ShowsClusterScope
	}
	for _, o := range objects {
		if kindShown := showsScope[o.GroupKind()]; kindShown != nil {
			scope[kindShown(o)] = true
		}
	}
	return scope
}
