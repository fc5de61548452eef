package ownership

import "strings"

// named is an owner reference, a claim or an owner.
type named interface {
	GetApiVersion() string
	GetKind() string
	GetName() string
}

// namespaced is a claim or an owner.
type namespaced interface {
	named
	GetNamespace() string
}

// referenceKey is what an owner reference knows of an owner. It has no namespace.
type referenceKey struct{ group, kind, name string }

// keyOf does not use schema.ParseGroupVersion, which would put a holder with a malformed version in the core group.
func keyOf(o named) referenceKey {
	group, _, hasGroup := strings.Cut(o.GetApiVersion(), "/")
	if !hasGroup {
		group = ""
	}
	return referenceKey{group, o.GetKind(), o.GetName()}
}

func sameOwner(a, b namespaced) bool {
	return a.GetNamespace() == b.GetNamespace() && keyOf(a) == keyOf(b)
}
