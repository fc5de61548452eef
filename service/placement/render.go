package placement

import (
	"errors"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// identity is the fields that no patch may touch.
var identity = [...]jsontree.Pointer{{"kind"}, {"metadata", "name"}, {"metadata", "generateName"}, {"metadata", "namespace"}}

type renderer struct {
	input
	limits Limits
	asText bool
	spent  int
	log    *notes.Log
}

// render gives one cluster's object, or its error. It fails only past a limit.
func (r *renderer) render(cluster string, steps []step) (*umpirev1.RenderedObject, error) {
	result := &umpirev1.RenderedObject{Cluster: cluster}
	draft := jsontree.Draft{Root: r.template}
	for _, s := range steps {
		for i := range s.patches {
			err := r.apply(&draft, cluster, s, i)
			if err == nil {
				continue
			}
			if over := (*refusal.Error)(nil); errors.As(err, &over) {
				return nil, over
			}
			result.Error = notes.Newf("PATCH_FAILED", cluster, "%s fails on %s: %v.", s.describe(i), cluster, err)
			// The work is paid for even if it is thrown away.
			return result, r.spend(draft.Root.Size())
		}
		if r.log.Explaining {
			r.log.Explainf("PATCHED", cluster, "%s gets %s from %s.", cluster, prose.Count(len(s.patches), "patch operation"), s.controller)
		}
	}
	if err := r.spend(draft.Root.Size()); err != nil {
		return nil, err
	}
	if r.asText {
		result.ObjectJson = draft.Root.String()
		return result, nil
	}
	value, err := draft.Root.Value()
	result.Object = value.GetStructValue()
	return result, err
}

func (r *renderer) spend(bytes int) error {
	if r.spent += bytes; r.spent > r.limits.RenderBytes {
		return refusal.Limit("max-render-bytes", int64(r.limits.RenderBytes), "the rendered objects are too large together; render fewer clusters at a time with knownClusters")
	}
	return nil
}

func (r *renderer) apply(draft *jsontree.Draft, cluster string, s step, i int) error {
	p := &s.patches[i]
	if p.flaw != nil {
		return fmt.Errorf("its %s %s", p.flaw.Path, p.flaw.Cause)
	}
	for _, field := range identity {
		if slices.Equal(p.path, field) {
			return fmt.Errorf("%s may not be overridden", field)
		}
	}
	old := draft.Root.Get(p.path...)
	if err := r.edit(draft, p); err != nil {
		return err
	}
	if !draft.Root.IsObject() {
		return errors.New("the result is not an object")
	}
	for _, field := range identity {
		if !jsontree.Equal(draft.Root.Get(field...), r.template.Get(field...)) {
			return fmt.Errorf("it changes %s, which may not be overridden", field)
		}
	}
	switch {
	case p.op == opReplace && old == nil:
		r.log.Warnf("REPLACE_ADDS_KEY", cluster, "%s finds nothing to replace on %s, and adds the key.", s.describe(i), cluster)
	case p.op == opAdd && len(p.path) > 0 && draft.Root.Get(p.path[:len(p.path)-1]...).IsObject():
		if advice := jsontree.Erasure(p.path, old, p.value); advice != "" {
			r.log.Warnf("ADD_ERASES_KEYS", cluster, "On %s, %s %s.", cluster, s.describe(i), advice)
		}
	}
	return nil
}

func (r *renderer) edit(draft *jsontree.Draft, p *patch) error {
	switch p.op {
	case opAdd:
		return draft.Add(p.path, p.value)
	case opReplace:
		return draft.Replace(p.path, p.value)
	case opRemove:
		_, err := draft.Remove(p.path)
		return err
	case opTest:
		found, err := draft.Read(p.path)
		if err == nil && !jsontree.Equal(found, p.value) {
			return errors.New("the value there differs")
		}
		return err
	}
	source, err := draft.Read(p.from)
	if err != nil {
		return err
	}
	// Unlike a value, what move and copy place is not bounded by the request's size.
	if err := r.spend(source.Size()); err != nil {
		return err
	}
	if len(p.path)+source.Depth() > r.limits.Depth {
		return tooDeep("the result of a "+p.op, r.limits)
	}
	if p.op == opMove {
		return draft.Move(p.from, p.path)
	}
	return draft.Add(p.path, source.Snapshot())
}

func metadata(template *jsontree.Node, log *notes.Log) *umpirev1.TemplateMetadata {
	if template == nil {
		return nil
	}
	text := func(path ...string) string {
		s, _ := template.Get(path...).Text()
		return s
	}
	texts := func(field string) map[string]string {
		node := template.Get("metadata", field)
		if !node.IsObject() {
			return nil
		}
		found := map[string]string{}
		for key, value := range node.All() {
			if s, ok := value.Text(); ok {
				found[key] = s
			} else {
				log.Warnf("METADATA_NOT_TEXT", "metadata."+field, "The template's metadata.%s has a value for %s that is not a string, which Kubernetes refuses.", field, prose.Quote(key))
			}
		}
		return found
	}
	return &umpirev1.TemplateMetadata{
		ApiVersion: text("apiVersion"), Kind: text("kind"), Namespace: text("metadata", "namespace"), Name: text("metadata", "name"),
		Labels: texts("labels"), Annotations: texts("annotations"),
	}
}
