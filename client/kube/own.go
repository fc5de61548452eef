package kube

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Claim says how an owner asks for an object. The zero value competes at tier
// 100 and writes no owner reference.
type Claim struct {
	// Tier ranks the claim: a lower tier wins. 0 means 100.
	Tier int32
	// Policy chooses between competing claims. The default is by tier.
	Policy umpirev1.Policy
	// Shared asks only to be a co-owner. It never competes, so Tier and Policy have no effect.
	Shared bool
	// SameCluster says that the owner is stored in the object's cluster, and asks for an
	// owner reference as well as the annotations. If the owner is in another cluster, the
	// garbage collector deletes the object. No reference is written while any owner holds
	// the object without SameCluster.
	SameCluster bool
	// Adopt lets the claim take a stored object that nobody owns, such as one that
	// was made by hand or released. It also lets the claim compete for an object
	// that Sveltos owns, at the tier that Sveltos recorded. POLICY_STEAL implies it.
	Adopt bool
}

func (c Claim) steals() bool { return !c.Shared && c.Policy == umpirev1.Policy_POLICY_STEAL }

// Ownership is the answer to a claim.
type Ownership struct {
	// Granted says whether the owner got what it asked for. If not, the object is not changed.
	Granted bool
	// Reason is the code for the answer, such as "LOWER_TIER", "TIE" or [ReasonNotAdopted].
	Reason string
	// Changed says whether the object must be written.
	Changed bool
	// Owner is the exclusive owner after the claim, or nil if there is none.
	Owner *Owner
	// Displaced is the owners that lost the object. Pass it to [Adapter.Requeue] after the write.
	Displaced []Owner
}

// Own claims the object for the owner. If the claim is granted, it records the owner on the object.
// Write the object with Update or an optimistic-lock patch. Then, if two owners read the same
// version, only one write succeeds.
//
// If the current owner has no recorded tier, for example because another controller
// made the object, only POLICY_STEAL takes the object from it.
func (a *Adapter) Own(ctx context.Context, object, owner ctrlclient.Object, claim Claim) (Ownership, error) {
	c, err := a.newAttempt(object, owner, claim)
	if err != nil {
		return Ownership{}, err
	}
	result := Ownership{Reason: string(c.refusalReason(object, owner))}
	if c.holder != nil {
		result.Owner = &c.holder.Owner
	}
	if result.Reason != "" {
		return result, nil
	}

	reply, err := ask(ctx, a.umpire.ResolveOwnership, a.ownershipRequest(object, c))
	if err != nil {
		return Ownership{}, err
	}
	answers := reply.GetClaims()
	if len(answers) != 1 {
		return Ownership{}, fmt.Errorf("umpire gave %d answers to one claim", len(answers))
	}
	result.Granted = answers[0].GetGranted()
	result.Reason = answers[0].GetReason()
	if !result.Granted {
		return result, nil
	}

	if !claim.Shared {
		result.Owner = &c.claimant.Owner
		result.Displaced = c.displaced()
	}
	c.apply(reply)
	result.Changed = c.writeTo(object)
	return result, nil
}

// Release removes the owner's annotations and reference from the object, whether it is the
// exclusive owner or a co-owner. It reports whether the object changed. Other owners stay.
func (a *Adapter) Release(object, owner ctrlclient.Object) (changed bool, err error) {
	caller, err := a.newRecord(owner)
	if err != nil {
		return false, err
	}
	m, err := readOwnerMetadata(object, false)
	if err != nil {
		return false, err
	}
	isCaller := caller.sameUID
	if !slices.ContainsFunc(m.owners(), isCaller) {
		// The caller may have been recreated with a new UID.
		isCaller = func(r ownerRecord) bool { return r.sameName(caller.Owner) && !r.createdAfter(caller) }
	}
	leaving := []ownerRecord{caller}
	for _, r := range m.owners() {
		if isCaller(r) {
			leaving = append(leaving, r)
		}
	}
	if m.owner != nil && isCaller(*m.owner) {
		m.forgetSveltosOwner(m.owner.Owner)
		m.owner = nil
		delete(m.annotations, TierAnnotation)
	}
	m.coOwners = slices.DeleteFunc(m.coOwners, isCaller)
	m.references = slices.DeleteFunc(m.references, func(ref metav1.OwnerReference) bool {
		return m.refersTo(ref, leaving...)
	})
	return m.writeTo(object), nil
}
