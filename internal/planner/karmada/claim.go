package karmada

import (
	"cmp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
)

// The prefixes of the labels and annotations with which each kind of policy claims a resource.
const (
	claimPrefix        = "propagationpolicy.karmada.io/"
	clusterClaimPrefix = "clusterpropagationpolicy.karmada.io/"
)

// matchedPolicy is a policy that selects a resource.
type matchedPolicy struct {
	*policy
	specificity match.Specificity
}

func selectable(o *manifest.Object) *match.Resource {
	return &match.Resource{
		APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Labels: o.Meta.Labels,
	}
}

// matching returns the policies that select an object, best first, and marks them as used.
func (ps *policies) matching(o *manifest.Object) []matchedPolicy {
	var matched []matchedPolicy
	resource := selectable(o)
	for _, namespace := range slices.Compact([]string{o.Namespace, ""}) {
		for _, p := range ps.byNamespace[namespace] {
			if specificity := p.selectors.Match(resource); specificity != match.None {
				p.used = true
				matched = append(matched, matchedPolicy{p, specificity})
			}
		}
	}
	slices.SortFunc(matched, func(a, b matchedPolicy) int {
		order, _ := comparePolicies(a, b)
		return order
	})
	return matched
}

// comparePolicies orders the better policy first, and says why it is better.
func comparePolicies(a, b matchedPolicy) (order int, why string) {
	switch {
	case a.Namespace != b.Namespace:
		return strings.Compare(b.Namespace, a.Namespace), "a PropagationPolicy goes before any ClusterPropagationPolicy"
	case a.spec.Priority != b.spec.Priority:
		return cmp.Compare(b.spec.Priority, a.spec.Priority), "it has the higher priority"
	case a.specificity != b.specificity:
		return cmp.Compare(b.specificity, a.specificity), "its selector is more specific"
	}
	return strings.Compare(a.Name, b.Name), "all else is equal, and its name comes first"
}

// claimedBy returns the policy that an object's annotations name.
func claimedBy(o *manifest.Object) manifest.Key {
	if name := o.Meta.Annotations[claimPrefix+"name"]; name != "" {
		return manifest.Key{Group: policyGroup, Kind: policyKind.Kind, Namespace: o.Namespace, Name: name}
	}
	name := o.Meta.Annotations[clusterClaimPrefix+"name"]
	return manifest.Key{Group: policyGroup, Kind: clusterPolicyKind.Kind, Name: name}
}

// choosePolicy keeps a resource with the policy that has claimed it, if that still selects it. Else it takes the best.
func (r *resource) choosePolicy(claim manifest.Key, log *notes.Log) *policy {
	chosen := r.policies[0]
	if i := slices.IndexFunc(r.policies, func(p matchedPolicy) bool { return p.Key == claim }); i > 0 {
		chosen = r.policies[i]
		log.Warnf(claimKept, r.String(), "It stays with %s, which has claimed it, although %s would win for a new resource.",
			chosen.Key, r.policies[0].Key)
	}
	if log.Explaining {
		r.explainChoice(chosen, log)
	}
	return chosen.policy
}

func (r *resource) explainChoice(chosen matchedPolicy, log *notes.Log) {
	log.Explainf(policyWon, chosen.Name, "%s places it: it matches %s, at priority %d.",
		chosen.Key, chosen.specificity, chosen.spec.Priority)
	for _, other := range r.policies {
		if other == chosen {
			continue
		}
		order, why := comparePolicies(chosen, other)
		if order > 0 {
			why = "it has claimed the resource already"
		}
		log.Explainf(policyLost, other.Name, "%s (%s, priority %d) loses to %s: %s.",
			other.Key, other.specificity, other.spec.Priority, chosen.Name, why)
	}
}
