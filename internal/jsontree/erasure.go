package jsontree

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/prose"
)

// Erasure describes the keys that are lost when an add at path puts the map next
// in place of the map old, and the path that was probably meant. It is empty if none is lost.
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
	for key := range next.All() {
		return fmt.Sprintf("%s; to add one key, use the path %s", advice, append(slices.Clone(path), key))
	}
	return advice
}
