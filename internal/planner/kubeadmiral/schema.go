package kubeadmiral

import (
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// part is a value in a federated object.
type part struct {
	node *jsontree.Node
	path fieldpath.Path
}

// elements returns the elements of a list in the part. With more names, it returns those of the lists inside them.
func (p part) elements(list string, inner ...string) []part {
	var found []part
	i := 0
	for _, node := range p.node.Get(list).All() {
		element := part{node, p.path.Field(list).Index(i)}
		if len(inner) == 0 {
			found = append(found, element)
		} else {
			found = append(found, element.elements(inner[0], inner[1:]...)...)
		}
		i++
	}
	return found
}

// has is false for null, which the API server drops.
func (p part) has(field string) bool {
	node := p.node.Get(field)
	return node != nil && (node.IsArray() || node.IsObject() || node.String() != "null")
}

// checkMembers refuses a missing field that the CRD requires, and warns of patches that do not work as written.
// The merge itself refuses a controller or a cluster with no name.
func (u *unit) checkMembers() *umpirev1.Note {
	spec := part{u.object.Tree.Get("spec"), fieldpath.New("spec")}
	patches := spec.elements("overrides", "clusters", "patches")
	for _, required := range []struct {
		in    []part
		field string
	}{
		{spec.elements("placements"), "placement"},
		{spec.elements("overrides"), "clusters"},
		{patches, "path"},
		{spec.elements("follows"), "kind"},
		{spec.elements("follows"), "name"},
	} {
		for _, p := range required.in {
			if !p.has(required.field) {
				return u.object.Invalidf(p.path.Field(required.field), "is required.")
			}
		}
	}
	for _, patch := range patches {
		u.warnOfPatch(patch)
	}
	return nil
}

func (u *unit) warnOfPatch(patch part) {
	if patch.has("from") {
		u.loadLog.Warn(u.object.Notef(refusal.UnknownField, patch.path.Field("from"),
			"KubeAdmiral's CRD has no such field, so it is dropped, and a move or a copy fails."))
	}
	op, _ := patch.node.Get("op").Text()
	if patch.node.Get("value") == nil && slices.Contains([]string{"", "add", "replace", "test"}, op) {
		u.loadLog.Warn(u.object.Notef(nullValue, patch.path, "it has no value, so KubeAdmiral uses null."))
	}
}
