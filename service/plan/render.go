package plan

import (
	"cmp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/secrets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// renderTargets gives each target its object, if asked, and its diff against the first plan's.
func (j *job) renderTargets(item, prior *fleet.Item) error {
	diffable := prior != nil && prior.Render != nil
	if item.Render == nil || !j.req.GetRender() && !diffable {
		return nil
	}
	var earlier map[string]*umpirev1.PlanTarget
	if diffable {
		earlier = byName(prior.GetTargets())
	}
	diffs := map[[2]string]string{} // most clusters change alike
	for _, t := range item.GetTargets() {
		if t.GetError() != nil {
			continue
		}
		object := item.Render(t)
		if object == nil {
			continue
		}
		if was := earlier[t.GetName()]; was != nil && was.GetError() == nil {
			if old := prior.Render(was); old != nil && !jsontree.Equal(old, object) {
				pair := [2]string{old.String(), object.String()}
				if _, done := diffs[pair]; !done {
					diffs[pair] = j.diff(old, object)
				}
				t.Diff, item.Changed = diffs[pair], item.GetChanged() || diffs[pair] != ""
			}
		}
		size := len(t.GetDiff())
		if j.req.GetRender() {
			object, size = j.masked(object, nil), size+object.Size()
			if value, err := object.Value(); err == nil {
				t.Object = value.GetStructValue()
			} else {
				t.ObjectJson = object.String()
			}
		}
		if err := j.spend(size); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) masked(object, earlier *jsontree.Node) *jsontree.Node {
	if j.req.GetShowSecrets() {
		return object
	}
	if !j.confidential[object] && !j.confidential[earlier] {
		return secrets.MaskObject(object, earlier)
	}
	text := secrets.Mask
	if earlier != nil {
		text = secrets.MaskChanged
	}
	draft := jsontree.Draft{Root: jsontree.EmptyObject()}
	draft.Put(jsontree.Pointer{"content"}, jsontree.String(text))
	return draft.Root
}

// diff is a unified diff of two objects as YAML, without its file headings.
func (j *job) diff(old, next *jsontree.Node) string {
	asYAML := func(object *jsontree.Node) string {
		text := withoutBookkeeping(object).String()
		out, _ := yaml.JSONToYAML([]byte(text)) // it refuses a few characters that JSON allows; JSON will do then
		return cmp.Or(string(out), text+"\n")
	}
	diff := udiff.Unified("a", "b", asYAML(j.masked(old, nil)), asYAML(j.masked(next, old)))
	return strings.TrimPrefix(diff, "--- a\n+++ b\n")
}

// withoutBookkeeping drops what a server sets, so that a file laid over a live object differs only where its author meant.
func withoutBookkeeping(object *jsontree.Node) *jsontree.Node {
	draft := jsontree.Draft{Root: object.Snapshot()}
	drop := func(path ...string) { _, _ = draft.Remove(path) } // it need not be there
	drop("status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp"} {
		drop("metadata", field)
	}
	for _, field := range []string{"labels", "annotations"} {
		for key := range object.Get("metadata", field).All() {
			if key == secrets.LastApplied || manifest.IsClaim(key) {
				drop("metadata", field, key)
			}
		}
		if m := draft.Root.Get("metadata", field); m != nil && m.String() == "{}" {
			drop("metadata", field)
		}
	}
	return draft.Root
}
