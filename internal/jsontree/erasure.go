package jsontree

import "github.com/umpire/umpire/internal/prose"

// Erasure describes the keys that are lost when an add at path puts the object next in place of the
// object old. It is empty if none is lost. Every system whose patches have an add gives this same advice.
func Erasure(path Pointer, old, next *Node) string {
	if !old.IsObject() || !next.IsObject() {
		return ""
	}
	var lost []string
	for key := range old.All() {
		if next.Get(key) == nil {
			lost = append(lost, prose.Clip(key))
		}
	}
	if len(lost) == 0 {
		return ""
	}
	advice := "replaces the whole map and erases " + prose.List(lost)
	if keyPath := FirstKeyPath(path, next); keyPath != "" {
		advice += "; to add one key, use the path " + keyPath
	}
	return advice
}

// FirstKeyPath is the path of the first key of an object that is at path, or "" if it has no key.
// It is the path that Erasure suggests.
func FirstKeyPath(path Pointer, object *Node) string {
	for key := range object.All() {
		return path.String() + Pointer{key}.String()
	}
	return ""
}
