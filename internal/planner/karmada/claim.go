package karmada

import (
	"cmp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/kubeapi"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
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
	labels, fromServer := kubeapi.Labels(o.Tree)
	if !fromServer {
		labels = o.Meta.Labels
	}
	return &match.Resource{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Labels: labels}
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

// claim names the policy that holds a resource. The zero value is no claim.
type claim struct {
	manifest.Key
	// id is the policy's permanent ID. It is empty if it is unknown.
	id string
}

// claimedBy reads a claim, which is a label together with annotations. The annotations alone claim nothing.
func claimedBy(o *manifest.Object) claim {
	labels, annotations := o.Meta.Labels, o.Meta.Annotations
	name, id := annotations[claimPrefix+"name"], labels[claimPrefix+"permanent-id"]
	if name != "" && id != "" {
		namespace := cmp.Or(annotations[claimPrefix+"namespace"], o.Namespace)
		return claim{manifest.Key{Group: policyGroup, Kind: policyKind.Kind, Namespace: namespace, Name: name}, id}
	}
	name, id = annotations[clusterClaimPrefix+"name"], labels[clusterClaimPrefix+"permanent-id"]
	if name != "" && id != "" {
		return claim{manifest.Key{Group: policyGroup, Kind: clusterPolicyKind.Kind, Name: name}, id}
	}
	return claim{}
}

func (p *policy) claim() claim {
	prefix := claimPrefix
	if p.Namespace == "" {
		prefix = clusterClaimPrefix
	}
	return claim{p.Key, p.Meta.Labels[prefix+"permanent-id"]}
}

// choosePolicy keeps a resource with the policy that has claimed it, or else takes the best.
// It returns nil if no policy selects the resource, or if the one that holds it does not.
func (c *cycle) choosePolicy() *policy {
	holder := c.holder()
	c.next.claim = claim{}
	held := slices.IndexFunc(c.policies, func(p matchedPolicy) bool { return p.policy == holder })
	if holder != nil && held < 0 && !c.isReleasedBy(holder) {
		c.freeze(holder)
		return nil
	}
	if len(c.policies) == 0 {
		c.warnAboutNoPolicy()
		return nil
	}
	chosen := c.policies[max(0, held)]
	c.next.claim = chosen.claim()
	if held > 0 {
		c.log.Warnf(claimKept, c.String(),
			"It stays with %s, which has claimed it, although %s would win for a new resource.",
			chosen.Key, c.policies[0].Key)
		c.warnAboutPreemption(holder)
	}
	if held < 0 {
		c.warnAboutRace()
	}
	if c.log.Explaining {
		c.explainChoice(chosen)
	}
	return chosen.policy
}

// holder returns the policy that has claimed the resource, or nil if the claim or that policy is gone.
func (c *cycle) holder() *policy {
	claimed := c.before.claim
	p := c.hub.policies.byKey[claimed.Key]
	if p == nil || c.losesClaimLabel() || controllerOf(c.Object) != "" {
		return nil
	}
	if id := p.claim().id; id != "" && claimed.id != "" && id != claimed.id {
		return nil // the policy was deleted and made again
	}
	return p
}

// losesClaimLabel reports whether the change removes the claim from the resource, as dropping all its labels does.
func (c *cycle) losesClaimLabel() bool {
	earlier := c.before.source
	if earlier == nil || earlier.Object == c.Object {
		return false
	}
	if claimedBy(earlier.Object).Name != "" {
		return claimedBy(c.Object).Name == ""
	}
	return len(earlier.Meta.Labels) > 0 && c.Tree.Get("metadata", "labels") == nil
}

// isReleasedBy reports whether a policy that no longer selects its resource lets it go. It does if the policy was
// edited, and not if only the resource was. One set of manifests does not always show which happened.
func (c *cycle) isReleasedBy(holder *policy) bool {
	if earlier := c.before.source; earlier != nil {
		was := earlier.hub.policies.byKey[holder.Key]
		return was == nil || holder.isEditOf(was)
	}
	if !c.before.bound {
		return false
	}
	return c.isSyncedVersion() || c.before.placement != nil && !samePlacement(&holder.spec.Placement, c.before.placement)
}

// isSyncedVersion reports whether the resource is the very version that its binding was last updated from.
func (r *resource) isSyncedVersion() bool {
	version, _ := r.Tree.Get("metadata", "resourceVersion").Text()
	return version != "" && r.binding != nil && version == r.binding.ref.ResourceVersion
}

func (c *cycle) freeze(holder *policy) {
	c.next.claim = c.before.claim
	c.item.Policy = holder.Name
	c.log.Warnf(claimFrozen, c.String(), "%s has claimed it but no longer selects it. %s No other policy can take it "+
		"until the spec of that policy next changes.", holder.Key, c.describeHold())
	c.warnAboutPreemption(holder)
}

func (c *cycle) warnAboutNoPolicy() {
	if controller := controllerOf(c.Object); controller != "" {
		c.log.Warnf(fleet.NotModelled, c.String(),
			"A %s places it, and no policy can. The plan uses only the placement that its binding has now.", controller)
		return
	}
	c.log.Warnf(fleet.NoPolicy, c.String(), "No policy selects it. %s", c.describeHold())
}

func (c *cycle) explainChoice(chosen matchedPolicy) {
	c.log.Explainf(policyWon, chosen.Name, "%s places it: it matches %s, at priority %d.",
		chosen.Key, chosen.specificity, chosen.spec.Priority)
	for _, other := range c.policies {
		if other == chosen {
			continue
		}
		order, why := comparePolicies(chosen, other)
		if order > 0 {
			why = "it has claimed the resource already"
		}
		c.log.Explainf(policyLost, other.Name, "%s (%s, priority %d) loses to %s: %s.",
			other.Key, other.specificity, other.spec.Priority, chosen.Name, why)
	}
}
