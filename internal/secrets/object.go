// Package secrets keeps the values of Kubernetes Secrets out of what is shown and stored.
package secrets

import (
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
)

const (
	// Mask stands in for a value.
	Mask = "(masked)"
	// MaskChanged stands in for a value that differs from an earlier one.
	MaskChanged = "(masked, changed)"
	// LastApplied is the annotation in which kubectl keeps a copy of the whole object.
	LastApplied = "kubectl.kubernetes.io/last-applied-configuration"
)

// IsSecret reports whether an object is a Secret, or may be one: a typed Go object is often encoded with no kind.
func IsSecret(object *jsontree.Node) bool {
	kind, _ := object.Get("kind").Text()
	return strings.EqualFold(kind, "Secret") || kind == "" && (object.Get("data") != nil || object.Get("stringData") != nil)
}

// MaskObject returns the object with a Secret's values masked. Where earlier, which
// may be nil, has another value, the mask says so, so that a diff still shows the change.
func MaskObject(object, earlier *jsontree.Node) *jsontree.Node {
	if !IsSecret(object) && !IsSecret(earlier) {
		return object
	}
	draft := jsontree.Draft{Root: object.Snapshot()}
	mask := func(path ...string) {
		text := Mask
		if old := earlier.Get(path...); old != nil && !jsontree.Equal(old, object.Get(path...)) {
			text = MaskChanged
		}
		draft.Put(path, jsontree.String(text))
	}
	for _, field := range []string{"data", "stringData"} {
		if values := object.Get(field); values.IsObject() {
			for key := range values.All() {
				mask(field, key)
			}
		} else if values != nil {
			mask(field)
		}
	}
	if object.Get("metadata", "annotations", LastApplied) != nil {
		mask("metadata", "annotations", LastApplied)
	}
	return draft.Root
}
