package planner

import (
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/secrets"
)

// withoutServerFields drops what a server sets, so that a diff shows only what a file's author changed.
func withoutServerFields(object *jsontree.Node) *jsontree.Node {
	paths := []jsontree.Pointer{{"status"}}
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp"} {
		paths = append(paths, jsontree.Pointer{"metadata", field})
	}
	for _, field := range []string{"labels", "annotations"} {
		usersKeys := 0
		for key := range object.Get("metadata", field).All() {
			if key == secrets.LastApplied || isControllerKey(key) {
				paths = append(paths, jsontree.Pointer{"metadata", field, key})
			} else {
				usersKeys++
			}
		}
		if usersKeys == 0 {
			paths = append(paths, jsontree.Pointer{"metadata", field})
		}
	}
	return without(object, paths...)
}

func without(object *jsontree.Node, paths ...jsontree.Pointer) *jsontree.Node {
	draft := jsontree.Draft{Root: object.Snapshot()}
	for _, path := range paths {
		_, _ = draft.Remove(path) // it need not be there
	}
	return draft.Root
}
