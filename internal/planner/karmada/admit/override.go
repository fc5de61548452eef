package admit

import (
	"encoding/json"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/manifest"
)

const remove = "remove"

// Override admits an OverridePolicy or a ClusterOverridePolicy. Only the first has a mutating webhook.
func Override(o *manifest.Object) *Result {
	r := store(o, overrideSchema, o.Namespace != "")
	// As in Karmada, the rules wait for a valid schema. They would report the same value again.
	hasValidSchema := r.Refused.Err() == nil
	r.admitNamespaces(o.Namespace)
	if !hasValidSchema {
		return r
	}
	var spec override.Spec
	r.Decode(&spec)
	// The webhook does not look inside the overriders of the older form.
	r.checkAffinity(specPath.Field("targetCluster"), spec.TargetCluster)
	if spec.OverrideRules != nil {
		r.checkOneForm(&spec)
	}
	for i := range spec.OverrideRules {
		r.checkRule(specPath.Field("overrideRules").Index(i), &spec.OverrideRules[i])
	}
	return r
}

func (r *Result) checkOneForm(spec *override.Spec) {
	o := &spec.Overriders
	counted := len(o.Image) + len(o.Command) + len(o.Args) + len(o.Labels) + len(o.Annotations) + len(o.Plaintext)
	switch {
	case spec.TargetCluster != nil || counted > 0:
		r.Refused.Addf(specPath.Field("overrideRules"), "cannot be given together with spec.targetCluster or spec.overriders")
	case len(o.Field) > 0 && len(spec.OverrideRules) > 0: // the webhook does not count these
		r.Unusable.Addf(specPath.Field("overriders", "fieldOverrider"), "Karmada ignores it, because there are overrideRules")
	}
}

func (r *Result) checkRule(path fieldpath.Path, rule *override.RuleSpec) {
	r.checkAffinity(path.Field("targetCluster"), rule.TargetCluster)
	at := path.Field("overriders")
	for i, o := range rule.Overriders.Image {
		if o.Predicate != nil {
			r.checkPointer(at.Field("imageOverrider").Index(i).Field("predicate", "path"), o.Predicate.Path)
		}
	}
	for i, o := range rule.Overriders.Labels {
		for _, err := range sorted(metav1validation.ValidateLabels(o.Value, nil)) {
			r.addLibraryError(at.Field("labelsOverrider").Index(i).Field("value"), err)
		}
	}
	for i, o := range rule.Overriders.Annotations {
		for _, err := range sorted(apivalidation.ValidateAnnotations(o.Value, nil)) {
			r.addLibraryError(at.Field("annotationsOverrider").Index(i).Field("value"), err)
		}
	}
	for i, o := range rule.Overriders.Field {
		entry := at.Field("fieldOverrider").Index(i)
		if (len(o.JSON) > 0) == (len(o.YAML) > 0) {
			r.Refused.Addf(entry, "needs either json or yaml, and not both")
		}
		r.checkPointer(entry.Field("fieldPath"), o.FieldPath)
		for j, p := range o.JSON {
			r.checkSubPatch(entry.Field("json").Index(j), *p.Path, p.Operator, p.Value)
		}
		for j, p := range o.YAML {
			r.checkSubPatch(entry.Field("yaml").Index(j), *p.Path, p.Operator, p.Value)
		}
	}
}

func (r *Result) checkSubPatch(path fieldpath.Path, subPath, operator string, value json.RawMessage) {
	r.checkPointer(path.Field("subPath"), subPath)
	switch {
	case operator == remove && value != nil:
		r.Refused.Addf(path.Field("value"), "must be left out of a remove")
	case operator != remove && value == nil:
		r.Refused.Missing(path.Field("value"), "")
	}
}

// checkPointer accepts the empty pointer, which is the whole document.
func (r *Result) checkPointer(path fieldpath.Path, pointer string) {
	if pointer != "" && !strings.HasPrefix(pointer, "/") {
		r.Refused.Addf(path, "must start with /")
	}
}
