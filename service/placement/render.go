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

// protectedFields identify the object, so no patch may write or change them.
var protectedFields = []jsontree.Pointer{
	{"kind"}, {"metadata", "name"}, {"metadata", "generateName"}, {"metadata", "namespace"},
}

// renderer applies each cluster's patches to the template.
type renderer struct {
	template *jsontree.Node
	limits   Limits
	asText   bool
	// bytes is how much JSON it has made for all clusters.
	bytes int
	log   *notes.Log
}

// render returns one cluster's object, or the patch that failed there. It returns an error only over a limit.
func (r *renderer) render(cluster string, steps []step) (*umpirev1.RenderedObject, error) {
	result := &umpirev1.RenderedObject{Cluster: cluster}
	draft := jsontree.Draft{Root: r.template}
	for _, s := range steps {
		for i := range s.patches {
			err := r.apply(&draft, cluster, s, i)
			if _, isOverLimit := errors.AsType[*refusal.Error](err); isOverLimit {
				return nil, err
			}
			if err != nil {
				result.Error = notes.Newf(codePatchFailed, cluster, "%s fails on %s: %v.", s.describe(i), cluster, err)
				if bad := s.patches[i].malformed; bad != nil {
					notes.WithField(result.Error, bad.Path)
					notes.WithSuggestion(result.Error, bad.Suggestion)
				}
				// The work counts towards the limit, although its result is not used.
				return result, r.countBytes(draft.Root)
			}
		}
		if r.log.Explaining {
			r.log.Explainf(codePatched, cluster, "%s gets %s from %s.",
				cluster, prose.Count(len(s.patches), "patch operation"), s.controller)
		}
	}
	if err := r.countBytes(draft.Root); err != nil {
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

// countBytes adds the node's size to the total, and fails if that is over the limit.
func (r *renderer) countBytes(node *jsontree.Node) error {
	r.bytes += node.Size()
	if r.bytes > r.limits.RenderBytes {
		return refusal.Limit("max-render-bytes", int64(r.limits.RenderBytes),
			"the rendered objects are too large together; render fewer clusters at a time with knownClusters")
	}
	return nil
}

// apply applies patch i of the step, checks the result, and warns of likely mistakes.
func (r *renderer) apply(draft *jsontree.Draft, cluster string, s step, i int) error {
	p := &s.patches[i]
	if bad := p.malformed; bad != nil {
		return fmt.Errorf("the field %s %s", bad.Path[len(bad.Path)-1].Name, bad.Cause)
	}
	for _, field := range protectedFields {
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
	for _, field := range protectedFields {
		if !jsontree.Equal(draft.Root.Get(field...), r.template.Get(field...)) {
			return fmt.Errorf("it changes %s, which may not be overridden", field)
		}
	}
	switch {
	case p.op == opReplace && old == nil:
		r.log.Warnf(codeReplaceAddsKey, cluster, "%s finds nothing to replace on %s, and adds the key.",
			s.describe(i), cluster)
	case p.op == opAdd && len(p.path) > 0 && draft.Root.Get(p.path.Parent()...).IsObject():
		if erasure := jsontree.Erasure(p.path, old, p.value); erasure != "" {
			note := notes.Newf(codeAddErasesKeys, cluster, "On %s, %s %s.", cluster, s.describe(i), erasure)
			r.log.Warn(notes.WithSuggestion(note, jsontree.FirstKeyPath(p.path, p.value)))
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
	default:
		return r.moveOrCopy(draft, p)
	}
}

// moveOrCopy checks the limits itself, because the request's size does not bound what these operations write.
func (r *renderer) moveOrCopy(draft *jsontree.Draft, p *patch) error {
	source, err := draft.Read(p.from)
	if err != nil {
		return err
	}
	if err := r.countBytes(source); err != nil {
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
