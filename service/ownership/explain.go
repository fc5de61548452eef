package ownership

import (
	"fmt"
	"path"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// describe puts the answer to a claim in words, which follow the claimant's name.
func (r *resolver) describe(claim *umpirev1.Claim, reason notes.Code) string {
	winner := r.name(r.winner)
	switch reason {
	case notes.Unowned:
		return "takes the resource: it has no holder"
	case codeAlreadyOwner:
		return "keeps the resource: it is the holder, and no other claim wins"
	case codeLowerTier:
		return fmt.Sprintf("takes over from %s: tier %d beats %d", r.name(r.holder), r.winner.Tier, r.holder.Tier)
	case codeStolen:
		return "takes over from " + r.name(r.holder) + ": the last claim wins under POLICY_STEAL"
	case codeShared:
		return "becomes a co-owner: a shared claim never competes"
	case codeHigherTier:
		return fmt.Sprintf("loses to %s: tier %d beats %d", winner, r.winner.Tier, tierOf(claim))
	case codeTie:
		preferred := "the earlier claim"
		if r.isHolder(r.winner) {
			preferred = "the holder"
		}
		return fmt.Sprintf("loses to %s: both are tier %d, and a tie goes to %s", winner, tierOf(claim), preferred)
	case codeAlreadyOwned:
		return "is refused: " + winner + " came first, and POLICY_KEEP never replaces an owner"
	case codeSuperseded:
		return "loses to " + winner + ": the last claim wins under POLICY_STEAL"
	case codeNotPersisted:
		return "is refused: an owner reference needs a uid, and it has none"
	case codeOtherNamespace:
		scope := "cluster-scoped"
		if namespace := r.req.GetResource().GetNamespace(); namespace != "" {
			scope = "in " + namespace
		}
		return fmt.Sprintf("is refused: it is in the namespace %s but the resource is %s, "+
			"so Kubernetes would treat the reference as invalid", claim.Namespace, scope)
	default:
		panic("ownership: no description of " + string(reason))
	}
}

// explainWithoutClaim explains the outcome if no claim won.
func (r *resolver) explainWithoutClaim() {
	if r.winnerClaimed || !r.log.Explaining {
		return
	}
	if r.winner == nil {
		r.log.Explainf(codeNoOwner, "", "Nobody owns the resource: it has no holder and no valid exclusive claim.")
		return
	}
	r.log.Explainf(codeHolderStays, r.winner.Name, "%s keeps the resource: no claim wins over it.", r.name(r.winner))
}

// name is an owner's name for a message. It includes the kind and namespace if another owner has the same name.
func (r *resolver) name(o namespaced) string {
	if r.ambiguous == nil {
		r.findAmbiguousNames()
	}
	if !r.ambiguous[o.GetName()] {
		return o.GetName()
	}
	kind := schema.GroupKind{Group: keyOf(o).group, Kind: o.GetKind()}
	return path.Join(kind.String(), o.GetNamespace(), o.GetName())
}

func (r *resolver) findAmbiguousNames() {
	r.ambiguous = map[string]bool{}
	firstByName := map[string]namespaced{}
	if r.holder != nil {
		firstByName[r.holder.Name] = r.holder
	}
	for _, claim := range r.claims {
		if first, seen := firstByName[claim.Name]; !seen {
			firstByName[claim.Name] = claim
		} else if !sameOwner(first, claim) {
			r.ambiguous[claim.Name] = true
		}
	}
}
