package kube

import (
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/meta"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// attempt is one call of Own: a claim, and the metadata of the object that it claims.
type attempt struct {
	Claim
	*ownerMetadata
	claimant ownerRecord
	// holder is the exclusive owner before the claim, or nil. It is the recorded owner, unless there is a
	// foreign controller. A foreign controller does not update the annotations, so they may be out of date.
	holder *ownerRecord
	// sveltos is the owner that Sveltos's metadata names, unless that is the claimant or the recorded owner.
	// It is also the holder, unless another foreign controller is.
	sveltos *ownerRecord
}

func (a *Adapter) newAttempt(object, owner ctrlclient.Object, claim Claim) (*attempt, error) {
	claimant, err := a.newRecord(owner)
	if err != nil {
		return nil, err
	}
	claimant.SameCluster = claim.SameCluster
	m, err := readOwnerMetadata(object, claim.steals())
	if err != nil {
		return nil, err
	}
	c := &attempt{Claim: claim, ownerMetadata: m, claimant: claimant, holder: m.owner}
	if i := slices.IndexFunc(m.references, m.isForeignController); i >= 0 {
		c.holder = &ownerRecord{Owner: ownerOf(m.references[i]), SameCluster: true}
		c.holder.Namespace, err = a.holderNamespace(c)
	}
	c.sveltos = c.sveltosOwner()
	if c.sveltos != nil && (!c.hasForeignController() || c.holder.sameOwner(claimant)) {
		c.holder = c.sveltos
	}
	return c, err
}

// holderNamespace finds the namespace of a foreign controller, which its reference does not give.
// It is the object's namespace, unless the controller's kind is cluster-scoped.
func (a *Adapter) holderNamespace(c *attempt) (string, error) {
	kind := c.holder.groupKind()
	if kind == c.claimant.groupKind() {
		if c.claimant.Namespace == "" {
			return "", nil
		}
		return c.namespace, nil
	}
	switch mapping, err := a.types.RESTMapper().RESTMapping(kind); {
	case meta.IsNoMatchError(err): // assume that an unknown kind is namespaced
	case err != nil:
		return "", fmt.Errorf("find the scope of %s: %w", kind, err)
	case mapping.Scope.Name() == meta.RESTScopeNameRoot:
		return "", nil
	}
	return c.namespace, nil
}

// refusalReason checks the facts that a request to umpire has no fields for. It returns "" if they allow the claim.
func (c *attempt) refusalReason(object, owner ctrlclient.Object) notes.Code {
	isNewerClaimant := func(r ownerRecord) bool { return r.sameOwner(c.claimant) && r.createdAfter(c.claimant) }
	switch {
	case owner.GetDeletionTimestamp() != nil:
		return ownerTerminating
	case slices.ContainsFunc(c.owners(), isNewerClaimant):
		return ownerStale
	case c.steals():
		return ""
	case !c.Adopt && c.wouldAdopt(object):
		return notAdopted
	case !c.Shared && c.hasForeignController() && !c.holder.sameOwner(c.claimant):
		return "" // umpire refuses this claim, and gives its own reason
	case !c.SameCluster && c.hasForeignReference():
		return foreignReference
	}
	return ""
}

// wouldAdopt reports whether the claim takes a stored object that nobody owns, or one that Sveltos owns.
func (c *attempt) wouldAdopt(object ctrlclient.Object) bool {
	isStored := object.GetResourceVersion() != "" || object.GetUID() != ""
	joinsCoOwners := c.Shared && len(c.coOwners) > 0
	return isStored && (c.holder == nil || c.holder == c.sveltos) && !joinsCoOwners
}

func (a *Adapter) ownershipRequest(object ctrlclient.Object, c *attempt) *umpirev1.ResolveOwnershipRequest {
	claim := &umpirev1.Claim{
		ApiVersion: c.claimant.APIVersion,
		Kind:       c.claimant.Kind,
		Namespace:  c.claimant.Namespace,
		Name:       c.claimant.Name,
		Uid:        string(c.claimant.UID),
		Shared:     c.Shared,
	}
	if c.Tier != 0 {
		claim.Tier = &c.Tier
	}
	resource := &umpirev1.Resource{
		Namespace:       c.namespace,
		Name:            object.GetName(),
		OwnerReferences: c.referencesToRestore(),
	}
	if kind, err := a.types.GroupVersionKindFor(object); err == nil {
		resource.ApiVersion, resource.Kind = kind.ToAPIVersionAndKind()
	}
	req := &umpirev1.ResolveOwnershipRequest{
		Subject:         a.subject(object),
		Resource:        resource,
		Claims:          []*umpirev1.Claim{claim},
		Policy:          c.Policy,
		WriteReferences: c.SameCluster,
	}
	if c.holder == nil {
		return req
	}
	req.Holder = c.holderToProto()
	byTier := c.Policy == umpirev1.Policy_POLICY_UNSPECIFIED || c.Policy == umpirev1.Policy_POLICY_TIER
	// By tier, a holder with no tier would lose to any claim.
	if c.Shared || byTier && req.Holder.Tier == nil {
		req.Policy = umpirev1.Policy_POLICY_KEEP
	}
	return req
}

func (c *attempt) holderToProto() *umpirev1.Holder {
	holder := &umpirev1.Holder{Namespace: c.holder.Namespace, Name: c.holder.Name, Uid: string(c.holder.UID)}
	// A request has no field for an owner's cluster, and umpire compares group, kind, namespace and name.
	// If only the cluster differs, the holder is sent without its kind, so that umpire sees two owners.
	if !c.holder.sameName(c.claimant.Owner) || c.holder.sameOwner(c.claimant) {
		holder.ApiVersion = c.holder.APIVersion
		holder.Kind = c.holder.Kind
	}
	tierKey := TierAnnotation
	if c.holder == c.sveltos {
		tierKey = sveltosOwnerTier
	}
	if tier, found := c.annotations[tierKey]; found && !c.hasForeignController() {
		holder.Tier = structpb.NewStringValue(tier)
	}
	return holder
}

// displaced lists who loses the object to an exclusive claim: the holder, the recorded owner, or both.
func (c *attempt) displaced() (losers []Owner) {
	for _, r := range slices.Compact([]*ownerRecord{c.holder, c.owner}) {
		if r != nil && !r.sameOwner(c.claimant) {
			losers = append(losers, r.Owner)
		}
	}
	return losers
}

// apply records a granted claim in the metadata.
func (c *attempt) apply(reply *umpirev1.ResolveOwnershipResponse) {
	if !c.Shared {
		c.takeFromSveltos(reply.GetOwner().GetTier())
	}
	c.references = slices.DeleteFunc(c.references, c.mustRemove)

	// An owner can also be a co-owner. Both records must have its current UID.
	if i := slices.IndexFunc(c.coOwners, c.claimant.sameOwner); i >= 0 {
		c.coOwners = slices.DeleteFunc(c.coOwners, c.claimant.sameOwner)
		c.coOwners = slices.Insert(c.coOwners, i, c.claimant)
	} else if c.Shared {
		c.coOwners = append(c.coOwners, c.claimant)
	}
	if !c.Shared {
		c.owner = &c.claimant
		c.annotations[TierAnnotation] = strconv.Itoa(int(reply.GetOwner().GetTier()))
	} else if c.owner != nil && c.owner.sameOwner(c.claimant) {
		c.owner = &c.claimant
	}

	if c.allowsReferences() {
		c.addReferences(reply.GetOwnerReferences())
	}
}
