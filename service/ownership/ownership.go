// Package ownership decides who owns a resource that several owners claim.
//
// One exclusive owner wins under the request's policy, and any number may share.
// The caller records the winner and its tier, and sends them back as the holder.
package ownership

import (
	"strings"

	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// The reasons of a ClaimResult.
const (
	unowned        = "UNOWNED"
	alreadyOwner   = "ALREADY_OWNER"
	lowerTier      = "LOWER_TIER"
	stolen         = "STOLEN"
	shared         = "SHARED"
	higherTier     = "HIGHER_TIER"
	tie            = "TIE"
	alreadyOwned   = "ALREADY_OWNED"
	superseded     = "SUPERSEDED"
	notPersisted   = "OWNER_NOT_PERSISTED"
	otherNamespace = "OWNER_IN_OTHER_NAMESPACE"
)

const defaultTier = 100

// Resolve settles the request's claims. The reply shares unchanged references with the request.
func Resolve(req *umpirev1.ResolveOwnershipRequest) (*umpirev1.ResolveOwnershipResponse, error) {
	if err := validate(req); err != nil {
		return nil, err
	}
	c := contest{req: req, log: notes.Log{Explaining: req.GetExplain()}}
	c.findHolder()
	c.pickWinner()

	reply := &umpirev1.ResolveOwnershipResponse{Owner: c.winner, Claims: make([]*umpirev1.ClaimResult, len(req.GetClaims()))}
	results := make([]umpirev1.ClaimResult, len(req.GetClaims()))
	for i, claim := range req.GetClaims() {
		results[i].Granted, results[i].Reason = c.judge(claim)
		reply.Claims[i] = &results[i]
		if c.log.Explaining {
			c.explain(claim, results[i].GetReason())
		}
	}
	c.explainUnclaimed()
	if reply.Changed = c.winner != nil && !c.holds(c.winner); reply.Changed && c.holder != nil {
		reply.Requeue = []*umpirev1.Owner{c.holder}
		if req.GetPolicy() == umpirev1.Policy_POLICY_STEAL {
			c.log.Warnf("OWNER_DISPLACED", c.holder.GetName(), "%s steals the resource from %s.", c.name(c.winner), c.name(c.holder))
		}
	}
	if req.GetWriteReferences() {
		var rewritten bool
		reply.OwnerReferences, rewritten = c.references(reply.GetClaims())
		reply.Changed = reply.GetChanged() || rewritten
	}
	reply.Warnings, reply.Explanation = c.log.Warnings, c.log.Explanation
	return reply, nil
}

type contest struct {
	req    *umpirev1.ResolveOwnershipRequest
	holder *umpirev1.Owner // nil if nobody holds the resource
	winner *umpirev1.Owner // nil if nobody will
	// claimed says whether the winner made a claim, rather than only held on.
	claimed bool
	// ambiguous holds the names that several owners go by; see name.
	ambiguous map[string]bool
	log       notes.Log
}

func (c *contest) pickWinner() {
	c.winner = c.holder
	var best *umpirev1.Claim
	for _, claim := range c.req.GetClaims() {
		if c.competes(claim) && c.beats(claim, best) {
			best = claim
		}
	}
	if best != nil {
		c.winner, c.claimed = ownerOf(best), true
	}
}

// beats reports whether claim displaces the best so far, which is the holder if best is nil.
func (c *contest) beats(claim, best *umpirev1.Claim) bool {
	switch policy := c.req.GetPolicy(); {
	case policy == umpirev1.Policy_POLICY_STEAL:
		return true
	case policy == umpirev1.Policy_POLICY_KEEP:
		return best == nil && (c.holder == nil || c.holds(claim))
	case best != nil:
		return tierOf(claim) < tierOf(best)
	case c.holder == nil:
		return true
	default:
		return tierOf(claim) < c.holder.GetTier() || c.holds(claim) && tierOf(claim) == c.holder.GetTier()
	}
}

func (c *contest) judge(claim *umpirev1.Claim) (granted bool, reason string) {
	if reason := c.flaw(claim); reason != "" {
		return false, reason
	}
	policy := c.req.GetPolicy()
	switch won := same(claim, c.winner); {
	case claim.GetShared():
		return true, shared
	case won && c.holder == nil:
		return true, unowned
	case won && c.holds(claim):
		return true, alreadyOwner
	case won && policy == umpirev1.Policy_POLICY_STEAL:
		return true, stolen
	case won:
		return true, lowerTier
	case policy == umpirev1.Policy_POLICY_STEAL:
		return false, superseded
	case policy == umpirev1.Policy_POLICY_KEEP:
		return false, alreadyOwned
	case tierOf(claim) == c.winner.GetTier():
		return false, tie
	default:
		return false, higherTier
	}
}

// flaw says why Kubernetes would not honour the claim's reference, if one is to be written.
func (c *contest) flaw(claim *umpirev1.Claim) string {
	switch {
	case !c.req.GetWriteReferences():
		return ""
	case claim.GetUid() == "":
		return notPersisted
	case !c.local(claim):
		return otherNamespace
	}
	return ""
}

// local reports whether a reference on the resource can point at the claimant.
func (c *contest) local(claim *umpirev1.Claim) bool {
	return claim.GetNamespace() == "" || claim.GetNamespace() == c.req.GetResource().GetNamespace()
}

func (c *contest) competes(claim *umpirev1.Claim) bool {
	return !claim.GetShared() && c.flaw(claim) == ""
}

func (c *contest) holds(o party) bool { return c.holder != nil && same(o, c.holder) }

// referent is what an owner reference can tell apart.
type referent struct{ group, kind, name string }

type named interface {
	GetApiVersion() string
	GetKind() string
	GetName() string
}

// party is a claim or an owner.
type party interface {
	named
	GetNamespace() string
}

func referentOf(o named) referent {
	group, _, found := strings.Cut(o.GetApiVersion(), "/")
	if !found {
		group = ""
	}
	return referent{group, o.GetKind(), o.GetName()}
}

func same(a, b party) bool {
	return a.GetName() == b.GetName() && a.GetNamespace() == b.GetNamespace() && referentOf(a) == referentOf(b)
}

func tierOf(claim *umpirev1.Claim) int32 {
	if claim.Tier == nil {
		return defaultTier
	}
	return claim.GetTier()
}

func ownerOf(claim *umpirev1.Claim) *umpirev1.Owner {
	return &umpirev1.Owner{
		ApiVersion: claim.GetApiVersion(), Kind: claim.GetKind(), Namespace: claim.GetNamespace(),
		Name: claim.GetName(), Uid: claim.GetUid(), Tier: tierOf(claim),
	}
}
