package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// umpire's reply gives the references to write, and says which one is the controller.
// This file decides which owners may have a reference. umpire cannot decide that: a request
// lists no co-owners, and does not say which cluster an owner is in.
//
// The garbage collector deletes an object when all its references point to owners that are gone.
// So either every owner has a reference or none has, and an owner that lost the object has none.

// otherOwners lists who still owns or co-owns the object if the claim is granted, apart from the claimant.
func (c *attempt) otherOwners() []ownerRecord {
	others := slices.Clone(c.coOwners)
	if c.Shared {
		others = c.owners()
	}
	return slices.DeleteFunc(others, c.claimant.sameOwner)
}

// allowsReferences reports whether every owner is in the object's cluster, if the claim is granted.
func (c *attempt) allowsReferences() bool {
	if c.Shared && c.sveltos != nil {
		return false // Sveltos's owner is in another cluster
	}
	return c.SameCluster && !slices.ContainsFunc(c.otherOwners(), func(r ownerRecord) bool { return !r.SameCluster })
}

// referencesToRestore lists the other owners' references, if an owner in another cluster had caused their removal.
// If only some are missing, the garbage collector removed those, and it would remove them again.
func (c *attempt) referencesToRestore() (refs []*umpirev1.OwnerReference) {
	owners := c.owners()
	isRecorded := func(ref metav1.OwnerReference) bool { return c.refersTo(ref, owners...) }
	if !c.allowsReferences() || slices.ContainsFunc(c.references, isRecorded) {
		return nil
	}
	for _, r := range c.otherOwners() {
		ref := &umpirev1.OwnerReference{ApiVersion: r.APIVersion, Kind: r.Kind, Name: r.Name, Uid: string(r.UID)}
		refs = append(refs, ref)
	}
	return refs
}

// mustRemove reports whether a granted claim removes a reference.
func (c *attempt) mustRemove(ref metav1.OwnerReference) bool {
	switch {
	case c.Shared && c.isForeignController(ref):
		return false
	case !isController(ref) && c.isForeign(ref):
		return c.steals() && !c.allowsReferences()
	default:
		return !c.allowsReferences() || !c.refersTo(ref, append(c.otherOwners(), c.claimant)...)
	}
}

// addReferences adds or updates the references of umpire's reply. It matches them by UID. A reference
// with the same name and another UID stays, because only the garbage collector knows which owner is gone.
func (c *attempt) addReferences(written []*umpirev1.OwnerReference) {
	// umpire matches by name, so it can take a co-owner for a foreign controller of the same name.
	keepsController := c.Shared && c.hasForeignController()
	for _, w := range written {
		uid := types.UID(w.GetUid())
		at := slices.IndexFunc(c.references, func(ref metav1.OwnerReference) bool {
			return ref.UID == uid && ref.Name == w.GetName()
		})
		if at < 0 {
			at = len(c.references)
			c.references = append(c.references, metav1.OwnerReference{Kind: w.GetKind(), Name: w.GetName(), UID: uid})
		}
		c.references[at].APIVersion = w.GetApiVersion()
		if w.GetController() && !keepsController {
			c.clearController()
			c.references[at].Controller = w.Controller
			c.references[at].BlockOwnerDeletion = w.BlockOwnerDeletion
		}
	}
}

// hasForeignReference reports whether the object has a reference that Own did not write, and would not remove.
func (c *attempt) hasForeignReference() bool {
	return c.Shared && c.hasForeignController() || slices.ContainsFunc(c.references, c.isForeign)
}

// isForeign reports whether a reference points to neither a recorded owner nor the claimant.
func (c *attempt) isForeign(ref metav1.OwnerReference) bool {
	return !c.refersTo(ref, append(c.owners(), c.claimant)...)
}

// isForeignController reports whether a reference is the controller, and does not point to the recorded owner.
func (m *ownerMetadata) isForeignController(ref metav1.OwnerReference) bool {
	return isController(ref) && (m.owner == nil || !m.refersTo(ref, *m.owner))
}

func (m *ownerMetadata) hasForeignController() bool {
	return slices.ContainsFunc(m.references, m.isForeignController)
}

// clearController sets controller to false on every reference. The API server allows only one controller.
func (m *ownerMetadata) clearController() {
	for i, ref := range m.references {
		if isController(ref) {
			m.references[i].Controller = new(false)
		}
	}
}

// refersTo reports whether a reference points to one of the owners. For an owner in the object's cluster,
// the name is enough. An owner in another cluster may share its name with a local object, so its UID must match.
func (m *ownerMetadata) refersTo(ref metav1.OwnerReference, owners ...ownerRecord) bool {
	target := ownerOf(ref)
	return slices.ContainsFunc(owners, func(r ownerRecord) bool {
		target.Namespace = r.Namespace // a reference has no namespace
		inScope := r.Namespace == "" || r.Namespace == m.namespace
		return inScope && r.sameName(target) && (r.SameCluster || r.UID == ref.UID)
	})
}

func ownerOf(ref metav1.OwnerReference) Owner {
	return Owner{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name, UID: ref.UID}
}

func isController(ref metav1.OwnerReference) bool { return ref.Controller != nil && *ref.Controller }
