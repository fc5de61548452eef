package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// settleReferences makes the references follow a granted claim. The garbage
// collector deletes an object when all its references are dead, so either every
// holder has one or none has, and a former holder has none.
func (m *marks) settleReferences(before []record, self record, claim Claim) {
	after := m.holders()
	withheld := slices.ContainsFunc(after, func(r record) bool { return !r.SameCluster })
	// Otherwise a missing reference was removed by the garbage collector, which would remove it again.
	restore := !slices.ContainsFunc(m.references, func(ref metav1.OwnerReference) bool { return m.refersTo(ref, before...) })
	known := append(slices.Clone(before), self)

	m.references = slices.DeleteFunc(m.references, func(ref metav1.OwnerReference) bool {
		switch {
		case claim.Shared && isSet(ref.Controller) && !m.wasController(ref, before):
			return false // a co-owner leaves a foreign controller alone
		case isSet(ref.Controller) || m.refersTo(ref, known...):
			return withheld || !m.refersTo(ref, after...)
		default:
			return withheld && claim.steals()
		}
	})
	if withheld {
		return
	}
	mayControl := !claim.Shared || m.foreignController() == nil
	for _, r := range after {
		if restore || r.is(self) {
			m.refer(r, mayControl && m.owner != nil && m.owner.is(r))
		}
	}
}

// wasController reports whether a reference is that of the recorded owner, which a shared claim never replaces.
func (m *marks) wasController(ref metav1.OwnerReference, before []record) bool {
	return m.owner != nil && m.refersTo(ref, before[0])
}

// refer adds or updates an owner's reference. One with the same name and another
// UID stays, since only the garbage collector knows for sure which is dead.
func (m *marks) refer(r record, controls bool) {
	at := slices.IndexFunc(m.references, func(ref metav1.OwnerReference) bool { return ref.UID == r.UID && m.refersTo(ref, r) })
	if at < 0 {
		at = len(m.references)
		m.references = append(m.references, metav1.OwnerReference{Kind: r.Kind, Name: r.Name, UID: r.UID})
	}
	m.references[at].APIVersion = r.APIVersion
	if !controls {
		return
	}
	for i, ref := range m.references {
		if isSet(ref.Controller) {
			m.references[i].Controller = new(false)
		}
	}
	m.references[at].Controller, m.references[at].BlockOwnerDeletion = new(true), new(true)
}

// refersTo reports whether a reference means one of the owners. The name decides
// only for an owner in the object's cluster, where it can have no namesake.
func (m *marks) refersTo(ref metav1.OwnerReference, owners ...record) bool {
	return slices.ContainsFunc(owners, func(r record) bool {
		return (r.SameCluster || r.UID == ref.UID) && (r.Namespace == "" || r.Namespace == m.namespace) &&
			r.sameName(Owner{APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: r.Namespace, Name: ref.Name})
	})
}

// foreignController is the controller reference, unless it is the recorded owner's.
func (m *marks) foreignController() *metav1.OwnerReference {
	for _, ref := range m.references {
		if isSet(ref.Controller) && (m.owner == nil || !m.refersTo(ref, *m.owner)) {
			return &ref
		}
	}
	return nil
}

// hasForeignReference reports whether a reference would outlast a claim that withholds the holders'.
func (m *marks) hasForeignReference(self record, claim Claim) bool {
	known := append(m.holders(), self)
	return claim.Shared && m.foreignController() != nil ||
		slices.ContainsFunc(m.references, func(ref metav1.OwnerReference) bool { return !m.refersTo(ref, known...) })
}
