package planner

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var helmAction = regexp.MustCompile(`\{\{-? *(\.Values\.|\.Release\.|\.Chart\.|include )`)

// typoWarnings finds the mistakes that no system would notice, because no system would read the object.
func typoWarnings(objects *manifest.Objects) []*umpirev1.Note {
	kindsByGroup := map[string][]string{"apps": {"Deployment", "ReplicaSet", "StatefulSet"}}
	holdsTemplates := map[schema.GroupKind]bool{}
	for _, kind := range Kinds() {
		kindsByGroup[kind.Group] = append(kindsByGroup[kind.Group], kind.Kind)
		holdsTemplates[kind.GroupKind()] = kind.HoldsTemplates
	}
	groups := slices.Sorted(maps.Keys(kindsByGroup))

	var warnings []*umpirev1.Note
	warnUnknown := func(o *manifest.Object, field, what, meant string) {
		warning := o.Notef(unknownKind, fieldpath.New(field), "this %s is not known, so the object is not used; %s",
			what, prose.DidYouMean(meant))
		warnings = append(warnings, notes.WithSuggestion(warning, meant))
	}
	for _, o := range objects.All() {
		if meant := prose.TypoOf(o.Kind, kindsByGroup[o.Group]); meant != "" {
			warnUnknown(o, "kind", "kind", meant)
		} else if meant := prose.TypoOf(o.Group, groups); slices.Contains(kindsByGroup[meant], o.Kind) {
			warnUnknown(o, "apiVersion", "API group", meant)
		}
		// ConfigMaps and Secrets, in the core group, often hold templates on purpose.
		if o.Group != "" && !holdsTemplates[o.GroupKind()] && helmAction.MatchString(o.Tree.String()) {
			const advice = "it holds an unrendered Helm action; run `helm template` and give its output."
			warnings = append(warnings, o.Notef(unrenderedTemplate, nil, advice))
		}
	}
	return warnings
}
