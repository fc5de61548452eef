package kube

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Sveltos records the owner of what it deploys in these annotations. Older versions wrote an
// owner reference, and had the reference keys as labels.
const (
	sveltosDomain    = "projectsveltos.io"
	sveltosOwnerKind = sveltosDomain + "/owner-kind"
	sveltosOwnerName = sveltosDomain + "/owner-name"
	sveltosOwnerTier = sveltosDomain + "/owner-tier"

	// The reference is the ConfigMap or Secret that the object came from.
	sveltosReferenceKind      = sveltosDomain + "/reference-kind"
	sveltosReferenceNamespace = sveltosDomain + "/reference-namespace"
	sveltosReferenceName      = sveltosDomain + "/reference-name"
)

var sveltosReferenceKeys = []string{
	sveltosReferenceKind, sveltosReferenceNamespace, sveltosReferenceName, sveltosDomain + "/reference-tier",
}

// sveltosOwner returns who owns the object by Sveltos's rules. It is nil if that is nobody, or an owner that Own knows.
func (c *attempt) sveltosOwner() *ownerRecord {
	if name := c.annotations[sveltosOwnerName]; name != "" {
		if c.sveltosNames(c.claimant.Owner) || c.owner != nil && c.sveltosNames(c.owner.Owner) {
			return nil
		}
		kind := c.annotations[sveltosOwnerKind]
		return &ownerRecord{Owner: Owner{APIVersion: "config." + sveltosDomain + "/v1beta1", Kind: kind, Name: name}}
	}
	if slices.ContainsFunc(c.references, c.isClaimantsSveltosReference) {
		return nil
	}
	if i := slices.IndexFunc(c.references, c.isForeignSveltosReference); i >= 0 {
		return &ownerRecord{Owner: ownerOf(c.references[i])}
	}
	for _, keys := range []map[string]string{c.annotations, c.labels} {
		if kind := keys[sveltosReferenceKind]; kind != "" {
			// The profile is unknown, so the object's source stands for it.
			name := cmp.Or(keys[sveltosReferenceName], "unknown")
			return &ownerRecord{Owner: Owner{Kind: kind, Namespace: keys[sveltosReferenceNamespace], Name: name}}
		}
	}
	return nil
}

func isSveltosVersion(apiVersion string) bool { return strings.Contains(apiVersion, sveltosDomain) }

// isClaimantsSveltosReference compares only the kind and the name, as Sveltos does.
func (c *attempt) isClaimantsSveltosReference(ref metav1.OwnerReference) bool {
	return isSveltosVersion(ref.APIVersion) && ref.Kind == sveltosKindOf(c.claimant.Owner) && ref.Name == c.claimant.Name
}

func (c *attempt) isForeignSveltosReference(ref metav1.OwnerReference) bool {
	return isSveltosVersion(ref.APIVersion) && c.isForeign(ref)
}

// sveltosKindOf adds the group to another project's kind, so that its Profile is not taken for Sveltos's.
func sveltosKindOf(owner Owner) string {
	if isSveltosVersion(owner.APIVersion) {
		return owner.Kind
	}
	return owner.groupKind().String()
}

// sveltosNames reports whether Sveltos's annotations name the owner.
func (m *ownerMetadata) sveltosNames(owner Owner) bool {
	return m.annotations[sveltosOwnerName] == owner.Name && m.annotations[sveltosOwnerKind] == sveltosKindOf(owner)
}

// takeFromSveltos tells Sveltos of a granted exclusive claim, if it knows the object.
// Otherwise its profile would still overwrite the object, and delete it.
func (c *attempt) takeFromSveltos(tier int32) {
	if c.sveltos == nil && c.annotations[sveltosOwnerName] == "" {
		return
	}
	c.references = slices.DeleteFunc(c.references, c.isForeignSveltosReference)
	if c.sveltos != nil {
		isReference := func(key, _ string) bool { return slices.Contains(sveltosReferenceKeys, key) }
		maps.DeleteFunc(c.annotations, isReference)
		maps.DeleteFunc(c.labels, isReference)
	}
	c.annotations[sveltosOwnerKind] = sveltosKindOf(c.claimant.Owner)
	c.annotations[sveltosOwnerName] = c.claimant.Name
	c.annotations[sveltosOwnerTier] = strconv.Itoa(int(tier))
}

// forgetSveltosOwner removes Sveltos's record of an owner that releases the object.
func (m *ownerMetadata) forgetSveltosOwner(owner Owner) {
	if m.sveltosNames(owner) {
		delete(m.annotations, sveltosOwnerKind)
		delete(m.annotations, sveltosOwnerName)
		delete(m.annotations, sveltosOwnerTier)
	}
}
