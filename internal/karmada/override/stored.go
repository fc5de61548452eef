package override

import (
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/kubeapi"
)

// Template is a resource before its overrides.
type Template struct {
	// Object is as the manifests give it.
	Object *jsontree.Node
	// Claimed says that a propagation policy has claimed it, so that it has labels and annotations on the hub.
	Claimed bool
	// WriteReplicas writes one cluster's share. It may be nil.
	WriteReplicas func(*jsontree.Draft)
}

// forms is what all the clusters' copies of one template start from.
type forms struct {
	given   *jsontree.Node
	claimed bool
	// shown is the given object without its claim. stored is the object on the hub, and is nil until it is needed.
	shown, stored *jsontree.Node
	// problems is by the overriders that have been applied.
	problems map[*Variant][]kubeapi.Problem
}

var claimMaps = []jsontree.Pointer{{"metadata", "labels"}, {"metadata", "annotations"}}

func (r *Renderer) formsOf(t Template) *forms {
	if r.latest == nil || r.latest.given != t.Object || r.latest.claimed != t.Claimed {
		r.latest = &forms{
			given: t.Object, claimed: t.Claimed, shown: withoutClaim(kubeapi.FoldStringData(t.Object)),
			problems: map[*Variant][]kubeapi.Problem{},
		}
	}
	return r.latest
}

// withoutClaim also drops a map that holds nothing but the claim.
func withoutClaim(object *jsontree.Node) *jsontree.Node {
	draft := jsontree.Draft{Root: object.Snapshot()}
	for _, path := range claimMaps {
		for key := range object.Get(path...).All() {
			if !strings.HasPrefix(strings.TrimPrefix(key, "cluster"), "propagationpolicy.karmada.io/") {
				continue
			}
			drop(&draft, below(path, key))
			if length(draft.Root.Get(path...)) == 0 {
				drop(&draft, path)
			}
		}
	}
	return draft.Root.Snapshot()
}

func (f *forms) onHub() *jsontree.Node {
	if f.stored == nil {
		draft := jsontree.Draft{Root: kubeapi.Stored(f.given)}
		for _, path := range claimMaps {
			if f.claimed && draft.Root.Get(path...) == nil {
				draft.Put(path, jsontree.EmptyObject())
			}
		}
		f.stored = draft.Root.Snapshot()
	}
	return f.stored
}

// object is one cluster's copy in two forms. Overriders read and write edited, which is what Karmada has.
// Each change is then repeated in shown, which has no defaults but those that the manifest or an overrider has written.
type object struct{ edited, shown jsontree.Draft }

// start leaves out the defaults if no overrider can reach them, because they are slow to work out.
func (r *rendering) start(t Template, withDefaults bool) {
	r.edited.Root, r.shown.Root = r.forms.shown, r.forms.shown
	if withDefaults {
		r.edited.Root = r.forms.onHub()
	}
	if t.WriteReplicas != nil {
		t.WriteReplicas(&r.edited)
		t.WriteReplicas(&r.shown)
	}
}

// set replaces a value, or adds a key to an object.
func (o *object) set(path jsontree.Pointer, value *jsontree.Node) error {
	err := o.edited.Replace(path, value)
	if err == nil {
		o.show(change{path: path, next: value})
	}
	return err
}

// show repeats a change that has just succeeded in the edited form.
// It first gives the shown form the same parents, so none of its edits can fail.
func (o *object) show(c change) {
	edited, shown := o.edited.Root, o.shown.Root
	for i, token := range c.path {
		growth := 0
		if i == len(c.path)-1 {
			growth = c.shift
		}
		switch {
		case edited.IsArray() && (!shown.IsArray() || length(shown)+growth != length(edited)):
			// The server has added elements, so the index means nothing without them.
			_ = o.shown.Replace(c.path[:i], edited.Snapshot())
			return
		case edited.IsObject() && !shown.IsObject():
			if c.next == nil && c.shift == 0 && !leadsThroughList(edited, c.path[i:]) {
				return // a default is removed
			}
			_ = o.shown.Replace(c.path[:i], jsontree.EmptyObject())
		}
		edited, shown = edited.Get(token), shown.Get(token)
	}
	switch {
	case c.next == nil:
		drop(&o.shown, c.path)
	case c.shift > 0:
		_ = o.shown.Add(c.path, c.next)
	default:
		_ = o.shown.Replace(c.path, c.next)
	}
}

func leadsThroughList(node *jsontree.Node, path jsontree.Pointer) bool {
	for i := range path {
		if node.Get(path[:i]...).IsArray() {
			return true
		}
	}
	return false
}

// drop removes a value if it exists.
func drop(d *jsontree.Draft, path jsontree.Pointer) {
	if d.Root.Get(path...) != nil {
		_, _ = d.Remove(path)
	}
}

// explainMissing adds to the error of a path that cannot be followed, where the hub's object is not like the manifest.
func (r *rendering) explainMissing(err error, path jsontree.Pointer) error {
	parent := r.edited.Root
	path, _ = patch{path: path}.resolve(parent)
	found := 0
	for found < len(path) && parent.Get(path[found]) != nil {
		parent = parent.Get(path[found])
		found++
	}
	if found == len(path) || !parent.IsObject() {
		return err
	}
	missing := path[:found+1]
	isBuiltIn := kubeapi.KindOf(r.forms.given).IsBuiltIn()
	switch {
	case isBuiltIn && slices.Equal(missing, []string{"stringData"}):
		return fmt.Errorf("%w, because the hub moves a Secret's stringData into its data, in base64", err)
	case !r.forms.claimed && slices.Equal(missing, annotationsPath):
		return fmt.Errorf("%w, unless a client-side kubectl apply has added its own annotation", err)
	case r.shown.Root.Get(missing...) != nil:
		return fmt.Errorf("%w, because the hub does not store a field that is empty", err)
	case !isBuiltIn && missing[0] != "metadata":
		return fmt.Errorf("%w in the manifest. The override still works if the kind's definition or a webhook "+
			"gives that field a default, which the plan does not know", err)
	}
	return err
}
