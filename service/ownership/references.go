package ownership

import (
	"slices"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// references returns the owner references to store, and whether they differ from the request's.
func (c *contest) references(results []*umpirev1.ClaimResult) (refs []*umpirev1.OwnerReference, changed bool) {
	before := c.req.GetResource().GetOwnerReferences()
	refs = slices.Clone(before)
	// Of several references to one owner the first is kept up to date, unless the winner controls through another.
	place := make(map[referent]int, len(refs))
	for i, ref := range refs {
		if first, seen := place[referentOf(ref)]; !seen || ref.GetController() && !refs[first].GetController() && referentOf(ref) == referentOf(c.winner) {
			place[referentOf(ref)] = i
		}
	}

	for i, claim := range c.req.GetClaims() {
		if !results[i].GetGranted() {
			continue
		}
		at, exists := place[referentOf(claim)]
		if !exists {
			at, place[referentOf(claim)] = len(refs), len(refs)
			refs = append(refs, &umpirev1.OwnerReference{Kind: claim.GetKind(), Name: claim.GetName()})
		}
		source := party(claim)
		uid := claim.GetUid()
		if c.claimed && referentOf(claim) == referentOf(c.winner) {
			source, uid = c.winner, c.winner.GetUid()
		}
		refs[at] = edited(refs[at])
		refs[at].ApiVersion, refs[at].Uid = source.GetApiVersion(), uid
	}

	controller, found := place[referentOf(c.winner)]
	for i, ref := range refs {
		switch wins := found && i == controller; {
		case wins && (c.claimed || !ref.GetController()):
			refs[i] = edited(ref)
			refs[i].Controller, refs[i].BlockOwnerDeletion = proto.Bool(true), proto.Bool(true)
		case !wins && ref.GetController():
			refs[i] = edited(ref)
			refs[i].Controller = proto.Bool(false)
		}
	}
	return refs, !slices.EqualFunc(refs, before, sameReference)
}

// edited is a copy to change, since the original may be the request's.
func edited(ref *umpirev1.OwnerReference) *umpirev1.OwnerReference {
	return &umpirev1.OwnerReference{
		ApiVersion: ref.GetApiVersion(), Kind: ref.GetKind(), Name: ref.GetName(), Uid: ref.GetUid(),
		Controller: ref.Controller, BlockOwnerDeletion: ref.BlockOwnerDeletion,
	}
}

func sameReference(a, b *umpirev1.OwnerReference) bool {
	return a.GetApiVersion() == b.GetApiVersion() && a.GetKind() == b.GetKind() && a.GetName() == b.GetName() &&
		a.GetUid() == b.GetUid() && a.GetController() == b.GetController() && a.GetBlockOwnerDeletion() == b.GetBlockOwnerDeletion()
}
