package sveltos

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// readScope learns the scope of kinds from the CRDs in the manifests, and from those that any profile deploys.
func (l *loader) readScope() {
	definitions := l.Objects.Of("apiextensions.k8s.io", "CustomResourceDefinition")
	for _, s := range l.sources {
		for _, o := range s.objects {
			if o.Group == "apiextensions.k8s.io" {
				definitions = append(definitions, o.Object)
			}
		}
	}
	l.scope = l.Objects.Scope.WithDefinitions(definitions)
	for _, o := range definitions {
		kind := schema.GroupKind{Group: o.Tree.TextAt("spec", "group"), Kind: o.Tree.TextAt("spec", "names", "kind")}
		l.scope[kind] = l.scope.IsClusterScoped(kind) // so that the map also has the namespaced kinds
	}
}

// definedByCRDs is the groups that end in k8s.io, although Kubernetes itself does not serve them.
var definedByCRDs = []string{
	"gateway.networking.k8s.io", "groupsnapshot.storage.k8s.io", "policy.networking.k8s.io", "snapshot.storage.k8s.io",
}

// isScopeGuessed reports whether the plan only assumes that an item's kind has namespaces.
func (u *unit) isScopeGuessed(key manifest.Key) bool {
	_, known := u.scope[key.GroupKind()]
	return !known && key.Namespace != "" && (!key.IsBuiltIn() || slices.Contains(definedByCRDs, key.Group))
}

// warnGuessedScopes warns about the items on a cluster that are one object if their kind is cluster-scoped.
func (p *clusterPlan) warnGuessedScopes() {
	namespaces := map[manifest.Key][]string{}
	for key := range p.contests {
		if p.isScopeGuessed(key) {
			namespace := key.Namespace
			key.Namespace = ""
			namespaces[key] = append(namespaces[key], namespace)
		}
	}
	for key, found := range namespaces {
		if len(found) == 1 {
			continue
		}
		list := prose.List(sets.Of(found))
		for _, namespace := range found {
			key.Namespace = namespace
			p.contests[key].item.warnings.addf(p.cluster.id, scopeGuessed, "this kind and name are used in the "+
				"namespaces %s. If the kind is cluster-scoped, they are one object with one owner. "+
				"Add its CustomResourceDefinition to the manifests to find out.", list)
		}
	}
}
