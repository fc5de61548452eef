package sveltos

import (
	"regexp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
)

// canApply reports whether the patch has a target, and is a plain JSON patch or a plain strategic merge patch.
func (p patch) canApply() bool {
	if p.target == nil {
		return false
	}
	if !p.body.IsArray() {
		return p.body.TextAt("kind") != "" && isPlainMerge(p.body) && !hasNullLabel(p.body)
	}
	for _, op := range p.body.All() {
		path := op.TextAt("path")
		isPlain := slices.Contains([]string{"add", "replace", "remove"}, op.TextAt("op"))
		if !isPlain || path == "" || negativeIndex.MatchString(path) {
			return false
		}
	}
	return true
}

var negativeIndex = regexp.MustCompile(`/-\d+(/|$)`)

// isPlainMerge reports whether a strategic merge patch has no list and no directive, so that it needs no schema.
func isPlainMerge(node *jsontree.Node) bool {
	if node.IsArray() {
		return false
	}
	for key, child := range node.All() {
		if strings.HasPrefix(key, "$") || !isPlainMerge(child) {
			return false
		}
	}
	return true
}

// hasNullLabel finds a null label or annotation in a strategic merge patch. Kustomize may write it as "null".
func hasNullLabel(body *jsontree.Node) bool {
	for _, name := range []string{"labels", "annotations"} {
		values := body.Get("metadata", name)
		for key := range values.All() {
			if member(values, key) == nil {
				return true
			}
		}
	}
	return false
}

// lacksName reports whether it is a strategic merge patch with no name, which Sveltos refuses.
func (p patch) lacksName() bool {
	return p.body.TextAt("kind") != "" && p.body.TextAt("metadata", "name") == ""
}

// apply patches an object. The original is the object before any patch.
func (p patch) apply(original, object *jsontree.Node) (patched *jsontree.Node, fits bool) {
	draft := jsontree.Draft{Root: object}
	if p.body.IsArray() {
		for _, op := range p.body.All() {
			if !applyOperation(&draft, op, original) {
				return nil, false
			}
		}
		return draft.Root.Snapshot(), true
	}
	fits = merge(&draft, nil, p.body)
	// With a target, the identity in a strategic merge patch is only a placeholder.
	for _, path := range []jsontree.Pointer{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		_, _ = draft.Remove(path) // it need not be there
		putIfSet(&draft, object.Get(path...), path...)
	}
	return draft.Root.Snapshot(), fits
}

func applyOperation(draft *jsontree.Draft, op, original *jsontree.Node) (fits bool) {
	path, err := jsontree.ParsePointer(op.TextAt("path"))
	if err != nil {
		return false
	}
	switch name, value := op.TextAt("op"), op.Get("value"); {
	case name == "remove" && original.Get(path...) == nil: // Sveltos drops this operation
	case name == "remove":
		_, err = draft.Remove(path)
	case value == nil:
		return false
	case len(path) == 3 && path[0] == "metadata" && path[1] == "annotations":
		draft.Put(path, value) // Kustomize has annotations of its own on the object, so the parent always exists
	case name == "replace":
		err = draft.Replace(path, value)
	default:
		err = draft.Add(path, value)
	}
	return err == nil
}

// merge puts each value of a patch into the object at path, and removes those that are null.
func merge(draft *jsontree.Draft, path jsontree.Pointer, body *jsontree.Node) (fits bool) {
	for key, value := range body.All() {
		at := append(slices.Clip(path), key)
		old := member(draft.Root.Get(path...), key)
		switch {
		case member(body, key) == nil:
			_, _ = draft.Remove(at) // it need not be there
		case old != nil && (old.IsArray() || old.IsObject() != value.IsObject()):
			return false
		case value.IsObject():
			if old == nil {
				draft.Put(at, jsontree.EmptyObject())
			}
			if !merge(draft, at, value) {
				return false
			}
		default:
			draft.Put(at, value)
		}
	}
	return true
}
