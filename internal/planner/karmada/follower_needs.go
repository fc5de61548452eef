package karmada

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// followerNeeds asks for the objects that go to clusters with no policy of their own: dependencies and Namespaces.
func followerNeeds(objects *manifest.Objects) []fleet.Need {
	var needs []fleet.Need
	if len(manifest.OfKinds(objects, clusterKind)) > 0 {
		needs = append(needs, fleet.Need{GroupVersionKind: schema.GroupVersionKind{Kind: "Namespace"}})
	}
	required, _ := readRequired(objects) // the plan reports the errors
	for _, r := range required {
		if r.resource.Kind != "" && r.resource.Name != "" {
			needs = append(needs, needByName(r.resource))
		}
	}
	for _, o := range followedResources(objects) {
		for _, ref := range interpreterOf(o).References(o.Tree) {
			need := needByName(manifest.KeyOf(ref.APIVersion, ref.Kind, o.Namespace, ref.Name))
			if ref.Label != "" {
				need.Name, need.GetByName, need.LabelSelector = "", false, ref.Label+"="+ref.Name
			}
			needs = append(needs, need)
		}
	}
	return needs
}

// followedResources finds the objects whose binding, or some policy that selects them, sets propagateDeps.
func followedResources(objects *manifest.Objects) []*manifest.Object {
	byBinding := map[manifest.Key]bool{}
	for _, o := range manifest.OfKinds(objects, bindingKind) {
		if flag := o.Tree.Get("spec", "propagateDeps"); flag != nil && flag.String() == "true" {
			byBinding[resourceOf(o).key()] = true
		}
	}
	var propagating []*policy
	for _, o := range manifest.OfKinds(objects, policyKind, clusterPolicyKind) {
		if p := readPolicy(o); p.spec.PropagateDeps {
			propagating = append(propagating, p)
		}
	}
	var followed []*manifest.Object
	for _, o := range objects.All() {
		selects := func(p *policy) bool {
			return (p.Namespace == "" || p.Namespace == o.Namespace) && p.selectors.Match(selectable(o)) != match.None
		}
		hasReferences := o.Namespace != "" && interpreterOf(o).HasReferences()
		if hasReferences && (byBinding[o.Key] || slices.ContainsFunc(propagating, selects)) {
			followed = append(followed, o)
		}
	}
	return followed
}

func needByName(key manifest.Key) fleet.Need {
	return fleet.Need{
		GroupVersionKind: key.GroupKind().WithVersion(""),
		Namespace:        key.Namespace, Name: key.Name, GetByName: true,
	}
}
