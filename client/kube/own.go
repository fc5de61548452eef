package kube

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	// cluster's garbage collector deletes the object. The reference is withheld
	// while any owner holds the object without SameCluster.
	SameCluster bool
	// Adopt lets the claim take a stored object that nobody owns, such as one that
	// was made by hand or released. POLICY_STEAL implies it.
	Adopt bool
}

func (c Claim) steals() bool { return !c.Shared && c.Policy == umpirev1.Policy_POLICY_STEAL }

// The reasons for which Own refuses a claim without asking umpire.
const (
	// ReasonOwnerTerminating means that the owner is being deleted.
	ReasonOwnerTerminating = "OWNER_TERMINATING"
	// ReasonOwnerStale means that the object records a later owner of the same name.
	ReasonOwnerStale = "OWNER_STALE"
	// ReasonNotAdopted means that the object is stored, nobody owns it, and the claim does not set Adopt.
	ReasonNotAdopted = "NOT_ADOPTED"
	// ReasonForeignReference means that the claim lacks SameCluster, so nothing would keep
	// the object once the owner behind a reference that Own did not write is deleted.
	ReasonForeignReference = "FOREIGN_REFERENCE"
)

// Ownership is the answer to a claim.
type Ownership struct {
	// Granted says whether the owner got what it asked for. If not, the object is untouched.
	Granted bool
	// Reason is the code for the answer, such as "LOWER_TIER", "TIE" or [ReasonNotAdopted].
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
	self.SameCluster = claim.SameCluster
	m := marksOf(object)
	if m.owner, err = recordedOwner(object); err != nil && !claim.steals() {
		return Ownership{}, err
	}
	if m.coOwners, err = recordedCoOwners(object); err != nil {
		return Ownership{}, err
	}
	holder, tier, err := a.holder(m, self)
	if err != nil {
		return Ownership{}, err
	}
	var result Ownership
	if holder != nil {
		result.Owner = &holder.Owner
	}
	if result.Reason = objection(object, owner, m, self, holder, claim); result.Reason != "" {
		return result, nil
	}

	req := a.ownershipRequest(object, self, holder, tier, claim)
	req.Explain = explaining(ctx)
	reply, err := a.umpire.ResolveOwnership(ctx, req)
	if err != nil {
		return Ownership{}, err
	}
	report(ctx, reply)
	if len(reply.GetClaims()) != 1 {
		return Ownership{}, fmt.Errorf("umpire gave %d answers to one claim", len(reply.GetClaims()))
	}
	result.Granted, result.Reason = reply.GetClaims()[0].GetGranted(), reply.GetClaims()[0].GetReason()
	if !result.Granted {
		return result, nil
	}

	before := m.holders()
	if claim.Shared {
		if !slices.ContainsFunc(m.coOwners, self.is) {
			m.coOwners = append(m.coOwners, self)
		}
	} else {
		for _, loser := range slices.Compact([]*record{holder, m.owner}) {
			if loser != nil && !loser.is(self) {
				result.Displaced = append(result.Displaced, loser.Owner)
			}
		}
		result.Owner, m.owner = &self.Owner, &self
		m.annotations[TierAnnotation] = strconv.Itoa(int(reply.GetOwner().GetTier()))
	}
	m.renew(self)
	m.settleReferences(before, self, claim)
	result.Changed = m.store(object)
	return result, nil
}

// objection is the reason to refuse a claim on facts that umpire is not told, if there is one.
func objection(object, owner ctrlclient.Object, m *marks, self record, holder *record, claim Claim) string {
	stored := object.GetResourceVersion() != "" || object.GetUID() != ""
	switch {
	case owner.GetDeletionTimestamp() != nil:
		return ReasonOwnerTerminating
	case slices.ContainsFunc(m.holders(), func(r record) bool { return r.is(self) && r.succeeds(self) }):
		return ReasonOwnerStale
	case claim.steals():
		return ""
	case stored && !claim.Adopt && holder == nil && (!claim.Shared || len(m.coOwners) == 0):
		return ReasonNotAdopted
	case !claim.Shared && holder != m.owner && !holder.is(self):
		return "" // umpire refuses to displace a foreign controller
	case !claim.SameCluster && m.hasForeignReference(self, claim):
		return ReasonForeignReference
	}
	return ""
}

// Release removes the owner's marks from the object, whether it owns or co-owns
// it, and reports whether the object changed. Other owners' marks stay.
func (a *Adapter) Release(object, owner ctrlclient.Object) (changed bool, err error) {
	self, err := a.identify(owner)
	if err != nil {
		return false, err
	}
	m := marksOf(object)
	if m.owner, err = recordedOwner(object); err != nil {
		return false, err
	}
	if m.coOwners, err = recordedCoOwners(object); err != nil {
		return false, err
	}
	// The name alone covers an owner that has been recreated, unless its UID singles it out.
	exact := slices.ContainsFunc(m.holders(), self.sameUID)
	mine := func(r record) bool { return self.sameUID(r) || !exact && r.sameName(self.Owner) && !r.succeeds(self) }
	leaving := []record{self}
	for _, r := range m.holders() {
		if mine(r) {
			leaving = append(leaving, r)
		}
	}
	if m.owner != nil && mine(*m.owner) {
		m.owner = nil
		delete(m.annotations, TierAnnotation)
	}
	m.coOwners = slices.DeleteFunc(m.coOwners, mine)
	m.references = slices.DeleteFunc(m.references, func(ref metav1.OwnerReference) bool { return m.refersTo(ref, leaving...) })
	return m.store(object), nil
}

// holder is who has the object, and its recorded tier if any. A controller
// reference outranks annotations that name someone else: it was written by
// something that does not keep them.
func (a *Adapter) holder(m *marks, self record) (*record, *structpb.Value, error) {
	ref := m.foreignController()
	if ref == nil {
		if tier, found := m.annotations[TierAnnotation]; found {
			return m.owner, structpb.NewStringValue(tier), nil
		}
		return m.owner, nil, nil
	}
	// A reference has no namespace: its owner is beside the object, or cluster-scoped.
	holder := &record{Owner: Owner{APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: m.namespace, Name: ref.Name, UID: ref.UID}, SameCluster: true}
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

func (a *Adapter) ownershipRequest(object ctrlclient.Object, self record, holder *record, tier *structpb.Value, claim Claim) *umpirev1.ResolveOwnershipRequest {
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
	// WriteReferences has umpire refuse an owner whose reference Kubernetes would not honour.
	req := &umpirev1.ResolveOwnershipRequest{
		Subject: a.subject(object), Resource: resource, Claims: []*umpirev1.Claim{bid},
		Policy: claim.Policy, WriteReferences: claim.SameCluster,
	}
	if holder == nil {
		return req
	}
	req.Holder = &umpirev1.Holder{
		ApiVersion: holder.APIVersion, Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name, Uid: string(holder.UID), Tier: tier,
	}
	// umpire tells owners apart by name, so a namesake in another cluster needs a longer one.
	if holder.sameName(self.Owner) && !holder.is(self) {
		req.Holder.Name += " (in another cluster)"
	}
	byTier := claim.Policy == umpirev1.Policy_POLICY_UNSPECIFIED || claim.Policy == umpirev1.Policy_POLICY_TIER
	if claim.Shared || byTier && tier == nil {
		req.Policy = umpirev1.Policy_POLICY_KEEP
	}
	return req
}
