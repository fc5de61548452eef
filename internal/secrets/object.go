// Package secrets keeps the values of Kubernetes Secrets out of what is shown and stored.
package secrets

import (
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
)

const (
	// Mask replaces a value.
	Mask = "(masked)"
	// MaskChanged replaces a value that differs from an earlier one.
	MaskChanged = "(masked, changed)"
	// LastApplied is the annotation in which kubectl keeps a copy of the whole object.
	LastApplied = "kubectl.kubernetes.io/last-applied-configuration"
)

// IsSecret reports whether an object is a Secret, or may be one: a typed Go object is often encoded with no kind.
func IsSecret(object *jsontree.Node) bool {
	kind, _ := object.Get("kind").Text()
	return strings.EqualFold(kind, "Secret") || kind == "" && hasData(object)
}

func hasData(object *jsontree.Node) bool {
	return object.Get("data") != nil || object.Get("stringData") != nil
}

// MaskObject returns the object with a Secret's values masked. The earlier version of the object may be nil.
// A value that differs from the earlier one becomes MaskChanged, so that a diff still shows the change.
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

// maskNested masks each Secret at or below a node, and each string that holds the manifest of one.
// It reports whether it masked anything.
func maskNested(draft *jsontree.Draft, node *jsontree.Node, path jsontree.Pointer) (masked bool) {
	if text, _ := node.Text(); strings.Contains(text, "kind") && Mentioned(text) {
		return draft.Replace(path, jsontree.String(Mask)) == nil
	}
	if kind, _ := node.Get("kind").Text(); kind == "SecretList" {
		return draft.Replace(append(path, "items"), jsontree.String(Mask)) == nil
	}
	if IsSecret(node) && (len(path) == 0 || isWholeObject(node)) {
		node = MaskObject(node, nil).Snapshot()
		masked = draft.Replace(path, node) == nil
	}
	index := 0
	for key, child := range node.All() {
		if node.IsArray() {
			key = strconv.Itoa(index)
			index++
		}
		if maskNested(draft, child, append(path, key)) {
			masked = true
		}
	}
	return masked
}

// isWholeObject is false for a reference, which has only a kind and a name, and for a map that only has a key "data".
func isWholeObject(node *jsontree.Node) bool {
	return node.Get("metadata") != nil || node.Get("kind") != nil && hasData(node)
}
