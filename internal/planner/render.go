package planner

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/secrets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// renderTargets gives each target its diff against the first plan, and its object if the request asks for it.
func (j *job) renderTargets(item, prior *fleet.Item) error {
	var priorTargets map[string]*umpirev1.PlanTarget
	if prior != nil && prior.Render != nil {
		priorTargets = targetsByName(prior.GetTargets())
	}
	if item.Render == nil || !j.req.GetRender() && priorTargets == nil {
		return nil
	}
	diffs := differ{showSecrets: j.req.GetShowSecrets(), cache: map[diffKey]diff{}}
	for _, t := range item.GetTargets() {
		content := contentOf(item, t)
		if content.Object == nil {
			continue
		}
		if old := contentOf(prior, priorTargets[t.GetName()]); old.Object != nil {
			diffs.setDiff(t, old, content)
			item.Changed = item.GetChanged() || t.GetDiff() != ""
		}
		bytes := len(t.GetDiff())
		if j.req.GetRender() {
			bytes += content.Object.Size()
			setObject(t, diffs.masked(content, fleet.Content{}))
		}
		if err := j.countBytes(bytes); err != nil {
			return err
		}
	}
	return nil
}

func contentOf(item *fleet.Item, t *umpirev1.PlanTarget) fleet.Content {
	if t == nil || t.GetError() != nil {
		return fleet.Content{}
	}
	return item.Render(t)
}

func setObject(t *umpirev1.PlanTarget, object *jsontree.Node) {
	if value, err := object.Value(); err == nil {
		t.Object = value.GetStructValue()
	} else {
		t.ObjectJson = object.String() // a Struct would round one of its numbers
	}
}

// differ compares the objects of one item. Most clusters have the same change, so it keeps each diff.
type differ struct {
	showSecrets bool
	cache       map[diffKey]diff
}

type diffKey struct {
	old, next  string
	fromSecret bool
}

type diff struct {
	text string
	// onlyReplicas says that the objects are equal apart from spec.replicas.
	onlyReplicas bool
}

func (d differ) setDiff(t *umpirev1.PlanTarget, old, next fleet.Content) {
	if jsontree.Equal(old.Object, next.Object) {
		return
	}
	key := diffKey{old.Object.String(), next.Object.String(), old.FromSecret || next.FromSecret}
	result, cached := d.cache[key]
	if !cached {
		// If either side is secret, showing the other would give away most of it.
		old.FromSecret = key.fromSecret
		result = compareObjects(d.masked(old, fleet.Content{}), d.masked(next, old))
		d.cache[key] = result
	}
	if result.text != "" {
		t.Diff = result.text
		t.DiffIsReplicasOnly = new(result.onlyReplicas &&
			hasReplicas(old.Object, currentEffectiveReplicas(t)) && hasReplicas(next.Object, fleet.EffectiveReplicas(t)))
	}
}

// currentEffectiveReplicas is what a target runs now, after overrides.
func currentEffectiveReplicas(t *umpirev1.PlanTarget) int32 {
	if t.CurrentEffectiveReplicas != nil {
		return t.GetCurrentEffectiveReplicas()
	}
	return t.GetCurrent()
}

func hasReplicas(object *jsontree.Node, replicas int32) bool {
	node := object.Get("spec", "replicas")
	return node != nil && node.String() == strconv.Itoa(int(replicas))
}

// masked hides the values of Secrets. Where the earlier content has another value, the mask says so.
func (d differ) masked(content, earlier fleet.Content) *jsontree.Node {
	if d.showSecrets {
		return content.Object
	}
	if !content.FromSecret && !earlier.FromSecret {
		return secrets.MaskObject(content.Object, earlier.Object)
	}
	mask := secrets.Mask
	if earlier.Object != nil {
		mask = secrets.MaskChanged
	}
	draft := jsontree.Draft{Root: jsontree.EmptyObject()}
	draft.Put(jsontree.Pointer{"content"}, jsontree.String(mask))
	return draft.Root
}

// compareObjects makes a unified diff of two objects as YAML, without its file headings.
func compareObjects(old, next *jsontree.Node) diff {
	old, next = withoutServerFields(old), withoutServerFields(next)
	replicas := jsontree.Pointer{"spec", "replicas"}
	return diff{
		text:         strings.TrimPrefix(udiff.Unified("a", "b", asYAML(old), asYAML(next)), "--- a\n+++ b\n"),
		onlyReplicas: jsontree.Equal(without(old, replicas), without(next, replicas)),
	}
}

func asYAML(object *jsontree.Node) string {
	text, _ := escape.YAML([]byte(object.String())) // YAML refuses a little of what JSON allows
	return cmp.Or(string(text), object.String()+"\n")
}
