package ownership

import (
	"slices"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// references returns the owner references to store. It clones a reference of the request before it changes it.
func (r *resolver) references(results []*umpirev1.ClaimResult) []*umpirev1.OwnerReference {
	refs := slices.Clone(r.req.GetResource().GetOwnerReferences())
	indexes := r.indexReferences(refs)
	for i, claim := range r.claims {
		if !results[i].Granted {
			continue
		}
		key := keyOf(claim)
		index, exists := indexes[key]
		if !exists {
			index = len(refs)
			indexes[key] = index
			refs = append(refs, &umpirev1.OwnerReference{Kind: claim.Kind, Name: claim.Name})
		}
		owner := ownerOf(claim)
		if r.winnerClaimed && key == keyOf(r.winner) {
			owner = r.winner // of several claims for one reference, the winning one counts
		}
		refs[index] = proto.CloneOf(refs[index])
		refs[index].ApiVersion = owner.ApiVersion
		refs[index].Uid = owner.Uid
	}

	winnerIndex, hasWinner := indexes[keyOf(r.winner)]
	for i, ref := range refs {
		switch isWinner := hasWinner && i == winnerIndex; {
		case isWinner && (r.winnerClaimed || !ref.GetController()):
			refs[i] = proto.CloneOf(ref)
			refs[i].Controller = new(true)
			refs[i].BlockOwnerDeletion = new(true)
		case !isWinner && ref.GetController():
			refs[i] = proto.CloneOf(ref)
			refs[i].Controller = new(false)
		}
	}
	return refs
}

// indexReferences finds the reference to update for each owner. If an owner has several, it is the
// first one. For the winner it is the first controller reference, if there is one.
func (r *resolver) indexReferences(refs []*umpirev1.OwnerReference) map[referenceKey]int {
	indexes := make(map[referenceKey]int, len(refs))
	for i, ref := range refs {
		key := keyOf(ref)
		first, seen := indexes[key]
		if !seen || key == keyOf(r.winner) && ref.GetController() && !refs[first].GetController() {
			indexes[key] = i
		}
	}
	return indexes
}

func (r *resolver) referencesDiffer(refs []*umpirev1.OwnerReference) bool {
	equal := func(a, b *umpirev1.OwnerReference) bool { return proto.Equal(a, b) }
	return !slices.EqualFunc(refs, r.req.GetResource().GetOwnerReferences(), equal)
}
