package kube

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Claim says how an owner bids for an object. The zero value competes at tier
// 100 and writes no owner reference.
type Claim struct {
	// Tier ranks the claim: lower beats higher. 0 means 100.
	Tier int32
	// Policy settles rival claims. The default is by tier.
	Policy umpirev1.Policy
	// Shared asks only to be a co-owner. It never competes, so Tier and Policy have no effect.
	Shared bool
	// SameCluster promises that the owner is stored in the object's cluster, and
	// asks for an owner reference as well as the annotations. If it is not, that
	// cluster's garbage collector deletes the object.
	SameCluster bool
}

// Ownership is the answer to a claim.
type Ownership struct {
	// Granted says whether the owner got what it asked for. If not, the object is untouched.
	Granted bool
	// Reason is umpire's code for the answer, such as "LOWER_TIER" or "TIE".
	Reason string
	// Changed says whether the object must be written.
	Changed bool
	// Owner is the exclusive owner now, or nil if there is none.
	Owner *Owner
	// Displaced is who lost the object. Pass it to [Adapter.Requeue] after the write.
	Displaced []Owner
}

// Own claims the object for the owner and, if that is granted, marks the object.
// Write it with Update or an optimistic-lock patch, so that of two rivals that
// read the same version only one succeeds.
//
// An object whose holder records no tier, such as one that another controller
// made, is left alone unless the policy is POLICY_STEAL.
func (a *Adapter) Own(ctx context.Context, object, owner ctrlclient.Object, claim Claim) (Ownership, error) {
	self, err := a.identify(owner)
	if err != nil {
		return Ownership{}, err
	}
	recorded, err := RecordedOwner(object)
	if err != nil && (claim.Shared || claim.Policy != umpirev1.Policy_POLICY_STEAL) {
		return Ownership{}, err
	}
	holder, tier, err := a.holder(object, recorded, self)
	if err != nil {
		return Ownership{}, err
	}
	req := a.ownershipRequest(object, self, claim)
	req.Explain = explaining(ctx)
	// A co-owner names no holder, so that the controller reference stays whoever's it is.
	if holder != nil && !claim.Shared {
		req.Holder = &umpirev1.Holder{
			ApiVersion: holder.APIVersion, Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name, Uid: string(holder.UID), Tier: tier,
		}
		if byTier := claim.Policy == umpirev1.Policy_POLICY_UNSPECIFIED || claim.Policy == umpirev1.Policy_POLICY_TIER; byTier && tier == nil {
			req.Policy = umpirev1.Policy_POLICY_KEEP
		}
	}
	reply, err := a.umpire.ResolveOwnership(ctx, req)
	if err != nil {
		return Ownership{}, err
	}
	report(ctx, reply)
	if len(reply.GetClaims()) != 1 {
		return Ownership{}, fmt.Errorf("umpire gave %d answers to one claim", len(reply.GetClaims()))
	}
	result := Ownership{Granted: reply.GetClaims()[0].GetGranted(), Reason: reply.GetClaims()[0].GetReason(), Owner: holder}
	if !result.Granted {
		return result, nil
	}

	m := marksOf(object)
	if claim.SameCluster {
		m.references = referencesFrom(reply.GetOwnerReferences())
	}
	if claim.Shared {
		owners, err := recordedCoOwners(object)
		if err != nil {
			return Ownership{}, err
		}
		if i := slices.IndexFunc(owners, self.is); i >= 0 {
			owners[i] = self
		} else {
			owners = append(owners, self)
		}
		m.setCoOwners(owners)
	} else {
		result.Owner = &self
		m.annotations[OwnerAnnotation] = encode(self)
		m.annotations[TierAnnotation] = strconv.Itoa(int(reply.GetOwner().GetTier()))
		if holder != nil && len(reply.GetRequeue()) > 0 {
			result.Displaced = append(result.Displaced, *holder)
			// No reference to the winner protects the object, so the loser's would let
			// the garbage collector delete it.
			if !claim.SameCluster {
				m.references = slices.DeleteFunc(m.references, func(ref metav1.OwnerReference) bool { return holder.behind(ref, object.GetNamespace()) })
			}
		}
		if recorded != nil && recorded != holder && !recorded.is(self) {
			result.Displaced = append(result.Displaced, *recorded)
		}
	}
	result.Changed = m.store(object)
	return result, nil
}

// Release removes the owner's marks from the object, whether it owns or co-owns
// it, and reports whether the object changed. Other owners' marks stay.
func (a *Adapter) Release(object, owner ctrlclient.Object) (changed bool, err error) {
	self, err := a.identify(owner)
	if err != nil {
		return false, err
	}
	recorded, err := RecordedOwner(object)
	if err != nil {
		return false, err
	}
	coOwners, err := recordedCoOwners(object)
	if err != nil {
		return false, err
	}
	// References go by UID, since one may point at a namesake in the object's
	// cluster. The recorded UIDs cover an owner that has been recreated.
	uids := []types.UID{self.UID}
	m := marksOf(object)
	if recorded != nil && recorded.is(self) {
		uids = append(uids, recorded.UID)
		delete(m.annotations, OwnerAnnotation)
		delete(m.annotations, TierAnnotation)
	}
	if i := slices.IndexFunc(coOwners, self.is); i >= 0 {
		uids = append(uids, coOwners[i].UID)
		m.setCoOwners(slices.DeleteFunc(coOwners, self.is))
	}
	m.references = slices.DeleteFunc(m.references, func(ref metav1.OwnerReference) bool {
		return self.behind(ref, object.GetNamespace()) && slices.Contains(uids, ref.UID)
	})
	return m.store(object), nil
}

// holder is who has the object, and its recorded tier if any. A controller
// reference outranks annotations that name someone else: it was written by
// something that does not keep them.
func (a *Adapter) holder(object ctrlclient.Object, recorded *Owner, self Owner) (*Owner, *structpb.Value, error) {
	ref := metav1.GetControllerOf(object)
	if ref == nil || recorded != nil && recorded.behind(*ref, object.GetNamespace()) {
		if tier, found := object.GetAnnotations()[TierAnnotation]; found {
			return recorded, structpb.NewStringValue(tier), nil
		}
		return recorded, nil, nil
	}
	// A reference has no namespace: its owner is beside the object, or cluster-scoped.
	holder := &Owner{APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: object.GetNamespace(), Name: ref.Name, UID: ref.UID}
	if holder.groupKind() == self.groupKind() {
		if self.Namespace == "" {
			holder.Namespace = ""
		}
		return holder, nil, nil
	}
	switch mapping, err := a.types.RESTMapper().RESTMapping(holder.groupKind()); {
	case meta.IsNoMatchError(err):
	case err != nil:
		return nil, nil, fmt.Errorf("find the scope of %s: %w", holder.groupKind(), err)
	case mapping.Scope.Name() == meta.RESTScopeNameRoot:
		holder.Namespace = ""
	}
	return holder, nil, nil
}

func (a *Adapter) ownershipRequest(object ctrlclient.Object, self Owner, claim Claim) *umpirev1.ResolveOwnershipRequest {
	bid := &umpirev1.Claim{
		ApiVersion: self.APIVersion, Kind: self.Kind, Namespace: self.Namespace, Name: self.Name, Uid: string(self.UID), Shared: claim.Shared,
	}
	if claim.Tier != 0 {
		bid.Tier = &claim.Tier
	}
	resource := &umpirev1.Resource{Namespace: object.GetNamespace(), Name: object.GetName()}
	if kind, err := a.types.GroupVersionKindFor(object); err == nil {
		resource.ApiVersion, resource.Kind = kind.ToAPIVersionAndKind()
	}
	for _, ref := range object.GetOwnerReferences() {
		resource.OwnerReferences = append(resource.OwnerReferences, &umpirev1.OwnerReference{
			ApiVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name, Uid: string(ref.UID),
			Controller: ref.Controller, BlockOwnerDeletion: ref.BlockOwnerDeletion,
		})
	}
	req := &umpirev1.ResolveOwnershipRequest{
		Subject: a.subject(object), Resource: resource, Claims: []*umpirev1.Claim{bid},
		Policy: claim.Policy, WriteReferences: claim.SameCluster,
	}
	if claim.Shared {
		// Otherwise the holder's tier, which is not sent, would be reported as missing.
		req.Policy = umpirev1.Policy_POLICY_KEEP
	}
	return req
}

func referencesFrom(refs []*umpirev1.OwnerReference) []metav1.OwnerReference {
	result := make([]metav1.OwnerReference, len(refs))
	for i, ref := range refs {
		result[i] = metav1.OwnerReference{
			APIVersion: ref.GetApiVersion(), Kind: ref.GetKind(), Name: ref.GetName(), UID: types.UID(ref.GetUid()),
			Controller: ref.Controller, BlockOwnerDeletion: ref.BlockOwnerDeletion,
		}
	}
	return result
}
