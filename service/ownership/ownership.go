// Package ownership decides who owns a resource that several owners claim.
//
// One exclusive owner wins under the request's policy, and any number may share.
// The caller records the winner and its tier, and sends them back as the holder.
package ownership

import (
	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	defaultTier = 100

	policySteal = umpirev1.Policy_POLICY_STEAL
	policyKeep  = umpirev1.Policy_POLICY_KEEP
)

// Resolve answers the request's claims. The reply shares unchanged references with the request.
func Resolve(req *umpirev1.ResolveOwnershipRequest) (*umpirev1.ResolveOwnershipResponse, error) {
	if err := validate(req); err != nil {
		return nil, err
	}
	r := resolver{req: req, claims: req.GetClaims(), policy: req.GetPolicy(), log: notes.Log{Explaining: req.GetExplain()}}
	r.findHolder()
	r.pickWinner()

	reply := &umpirev1.ResolveOwnershipResponse{
		Owner:   r.winner,
		Claims:  r.answerClaims(),
		Changed: r.winner != nil && !r.isHolder(r.winner),
	}
	r.explainWithoutClaim()
	if reply.Changed && r.holder != nil {
		reply.Requeue = []*umpirev1.Owner{r.holder}
		if r.policy == policySteal {
			r.log.Warnf(codeOwnerDisplaced, r.holder.Name, "%s steals the resource from %s.", r.name(r.winner), r.name(r.holder))
		}
	}
	if req.GetWriteReferences() {
		reply.OwnerReferences = r.references(reply.Claims)
		reply.Changed = reply.Changed || r.referencesDiffer(reply.OwnerReferences)
	}
	reply.Warnings = r.log.Warnings
	reply.Explanation = r.log.Explanation
	return reply, nil
}

// resolver is one request in progress.
type resolver struct {
	req    *umpirev1.ResolveOwnershipRequest
	claims []*umpirev1.Claim
	policy umpirev1.Policy
	// holder is the owner before the decision, and winner is the owner after it. Each is nil if there is none.
	holder, winner *umpirev1.Owner
	// winnerClaimed is false if there is no winner, or if the holder stays without a claim.
	winnerClaimed bool
	// ambiguous is the set of names that more than one owner has. It is nil until a message needs it.
	ambiguous map[string]bool
	log       notes.Log
}

func (r *resolver) pickWinner() {
	var best *umpirev1.Claim
	for _, claim := range r.claims {
		if r.competes(claim) && r.beats(claim, best) {
			best = claim
		}
	}
	r.winner = r.holder
	if best != nil {
		r.winner = ownerOf(best)
		r.winnerClaimed = true
	}
}

// beats reports whether the claim wins over the best earlier claim or, if that is nil, over the holder.
func (r *resolver) beats(claim, best *umpirev1.Claim) bool {
	switch {
	case r.policy == policySteal:
		return true
	case r.policy == policyKeep:
		return best == nil && (r.holder == nil || r.isHolder(claim))
	case best != nil:
		return tierOf(claim) < tierOf(best)
	case r.holder == nil:
		return true
	case r.isHolder(claim):
		return tierOf(claim) <= r.holder.Tier
	default:
		return tierOf(claim) < r.holder.Tier
	}
}

func (r *resolver) answerClaims() []*umpirev1.ClaimResult {
	results := make([]*umpirev1.ClaimResult, len(r.claims))
	for i, claim := range r.claims {
		granted, code := r.answer(claim)
		results[i] = &umpirev1.ClaimResult{Granted: granted, Reason: string(code)}
		if r.log.Explaining {
			r.log.Explainf(code, claim.Name, "%s %s.", r.name(claim), r.describe(claim, code))
		}
	}
	return results
}

func (r *resolver) answer(claim *umpirev1.Claim) (granted bool, reason notes.Code) {
	if code := r.checkReference(claim); code != "" {
		return false, code
	}
	switch won := sameOwner(claim, r.winner); {
	case claim.Shared:
		return true, codeShared
	case won && r.holder == nil:
		return true, notes.Unowned
	case won && r.isHolder(claim):
		return true, codeAlreadyOwner
	case won && r.policy == policySteal:
		return true, codeStolen
	case won:
		return true, codeLowerTier
	case r.policy == policySteal:
		return false, codeSuperseded
	case r.policy == policyKeep:
		return false, codeAlreadyOwned
	case tierOf(claim) == r.winner.GetTier():
		return false, codeTie
	default:
		return false, codeHigherTier
	}
}

// checkReference says why Kubernetes would not accept a reference to the claimant.
// It returns "" if Kubernetes would, or if the request asks for no references.
func (r *resolver) checkReference(claim *umpirev1.Claim) notes.Code {
	switch {
	case !r.req.WriteReferences:
		return ""
	case claim.Uid == "":
		return codeNotPersisted
	case !r.isReachable(claim):
		return codeOtherNamespace
	default:
		return ""
	}
}

// isReachable reports whether a reference on the resource can point to the claimant's namespace.
func (r *resolver) isReachable(claim *umpirev1.Claim) bool {
	return claim.Namespace == "" || claim.Namespace == r.req.GetResource().GetNamespace()
}

// competes reports whether the claim is a valid claim to be the exclusive owner.
func (r *resolver) competes(claim *umpirev1.Claim) bool {
	return !claim.Shared && r.checkReference(claim) == ""
}

func (r *resolver) isHolder(o namespaced) bool { return r.holder != nil && sameOwner(o, r.holder) }

func tierOf(claim *umpirev1.Claim) int32 {
	if claim.Tier == nil {
		return defaultTier
	}
	return *claim.Tier
}

func ownerOf(claim *umpirev1.Claim) *umpirev1.Owner {
	return &umpirev1.Owner{
		ApiVersion: claim.ApiVersion, Kind: claim.Kind, Namespace: claim.Namespace,
		Name: claim.Name, Uid: claim.Uid, Tier: tierOf(claim),
	}
}
