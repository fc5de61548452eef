package hub

import (
	"encoding/json"

	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// The prefixes of the labels and annotations with which each kind of policy claims a binding.
const (
	policyPrefix        = "propagationpolicy.karmada.io/"
	clusterPolicyPrefix = "clusterpropagationpolicy.karmada.io/"
	idLabel             = "permanent-id"
)

// Policy is what the scheduler reads of either kind of propagation policy.
type Policy struct {
	Header
	// lazyPlacement is spec.placement, if the policy is lazy.
	lazyPlacement json.RawMessage
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Policy) UnmarshalJSON(text []byte) error {
	d, err := readDocument(text)
	*p = Policy{Header: d.Header}
	var spec struct {
		Activation string          `json:"activationPreference"`
		Placement  json.RawMessage `json:"placement"`
	}
	if json.Unmarshal(d.Spec, &spec) == nil && spec.Activation == "Lazy" {
		p.lazyPlacement = spec.Placement
	}
	return err
}

// Policies holds the policies of both kinds by their keys.
type Policies map[string]*Policy

// claim is a binding's reference to a policy.
type claim struct{ key, label, id string }

// readClaims puts a PropagationPolicy first, because it can take a resource from a ClusterPropagationPolicy.
func readClaims(h *Header) []claim {
	var claims []claim
	for _, prefix := range []string{policyPrefix, clusterPolicyPrefix} {
		c := claim{key(h.Annotations[prefix+"namespace"], h.Annotations[prefix+"name"]), prefix + idLabel, ""}
		c.id = h.Labels[c.label]
		if c.id != "" {
			claims = append(claims, c)
		}
	}
	return claims
}

// Of returns what is known of the policy that claims a binding.
func (policies Policies) Of(b *Binding) scheduler.Policy {
	for _, c := range b.claims {
		p := policies[c.key]
		if p == nil || p.Labels[c.label] != c.id { // a name can be used again
			continue
		}
		found := scheduler.Policy{ID: c.id, Found: true, LazyPlacement: p.lazyPlacement}
		if split, has := p.Annotations[policysplit.Key]; has {
			found.Split = &split
		}
		return found
	}
	if len(b.claims) == 0 {
		return scheduler.Policy{}
	}
	return scheduler.Policy{ID: b.claims[0].id}
}
