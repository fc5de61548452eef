package override

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/kubeapi"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
)

// writtenValue is a value that a plaintext overrider has set. No other overrider can change a field's type.
type writtenValue struct {
	policy *Policy
	field  fieldpath.Path
	path   jsontree.Pointer
	// problems is of the value alone. A later overrider may mend them.
	problems []kubeapi.Problem
}

type problemKey struct {
	overrider *plaintextOverrider
	kind      kubeapi.Kind
}

func (w writtenValue) finding(code notes.Code, format string, args ...any) Finding {
	return Finding{code, w.policy, w.field, fmt.Sprintf(format, args...)}
}

// recordValue checks each overrider once for each kind, so that a whole object is checked only if it may be broken.
func (r *rendering) recordValue(o *plaintextOverrider, made change) {
	if made.next == nil {
		return
	}
	kind := kubeapi.KindOf(r.edited.Root)
	check := func() []kubeapi.Problem { return kind.Check(made.path, made.next) }
	problems := cached(r.problems, problemKey{o, kind}, check)
	r.written = append(r.written, writtenValue{r.policy, r.field, made.path, problems})
}

// damage is a problem of the object, and the last overrider that wrote one like it.
type damage struct {
	kubeapi.Problem
	by writtenValue
}

// damages finds none in an object that did not decode before the overrides.
func (r *rendering) damages() (found []damage) {
	if !slices.ContainsFunc(r.written, func(w writtenValue) bool { return len(w.problems) > 0 }) {
		return nil
	}
	before := r.forms.problemsOf(nil, r.forms.onHub())
	if slices.ContainsFunc(before, func(p kubeapi.Problem) bool { return !p.IsUnknownField() }) {
		return nil
	}
	for _, problem := range r.forms.problemsOf(r.variant, r.edited.Root) {
		for _, w := range slices.Backward(r.written) {
			if slices.ContainsFunc(w.problems, problem.Resembles) && !slices.ContainsFunc(before, problem.Resembles) {
				found = append(found, damage{problem, w})
				break
			}
		}
	}
	return found
}

func (f *forms) problemsOf(variant *Variant, object *jsontree.Node) []kubeapi.Problem {
	return cached(f.problems, variant, func() []kubeapi.Problem { return kubeapi.KindOf(object).Check(nil, object) })
}

// checkTypes warns of what a cluster would refuse or drop. It returns a failure if Karmada would send nothing.
func (r *rendering) checkTypes() *Finding {
	for _, d := range r.damages() {
		kind := prose.Clip(r.edited.Root.TextAt("kind"))
		switch {
		case d.IsUnknownField():
			r.result.Warnings = append(r.result.Warnings, d.by.finding(overrideUnknownField,
				"sets %s, which a %s does not have in Kubernetes 1.34, so a cluster drops it", d.Field, kind))
		case kind == "Job": // Karmada decodes a Job to prune it
			return new(d.by.finding(overrideFailed, "gives %s a value that is not %s, so Karmada cannot decode the Job",
				d.Field, d.Want))
		default:
			r.result.BreaksType = true
			r.result.Warnings = append(r.result.Warnings, d.by.finding(overrideBreaksType,
				"gives %s a value that is not %s, so the result does not decode as a %s", d.Field, d.Want, kind))
		}
	}
	return nil
}

// checkDecodesForImages fails as Karmada does when it decodes a broken object to find the containers.
func (r *rendering) checkDecodesForImages() error {
	for _, d := range r.damages() {
		if !d.IsUnknownField() && containersPath(r.edited.Root.TextAt("kind")) != nil {
			return fmt.Errorf("cannot decode the object, because %s %s has given %s a value that is not %s",
				d.by.policy, d.by.field, d.Field, d.Want)
		}
	}
	return nil
}
