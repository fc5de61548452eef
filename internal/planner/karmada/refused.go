package karmada

import (
	"context"
	"fmt"

	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada/admit"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// refusalNote says why Karmada would refuse an object. It returns nil if no field is bad.
func refusalNote(o *manifest.Object, bad []refusal.Field) *umpirev1.Note {
	if len(bad) == 0 {
		return nil
	}
	first := bad[0]
	message := sentence(first)
	var others []string
	for _, field := range bad[1:] {
		others = append(others, field.String())
	}
	if len(others) > 0 {
		message += fmt.Sprintf(" It has %s (%s).", prose.Count(len(others), "other error"), prose.List(others))
	}
	note := o.Notef(policyRefused, first.Path, "%s Karmada would refuse the %s.", message, o.Kind)
	return notes.WithSuggestion(note, first.Suggestion)
}

func sentence(field refusal.Field) string {
	if field.Suggestion != "" { // the cause is a question
		return field.Cause
	}
	return field.Cause + "."
}

// unusableNotes warns about fields that Karmada accepts but cannot use.
func unusableNotes(o *manifest.Object, fields []refusal.Field) []*umpirev1.Note {
	var warnings []*umpirev1.Note
	for _, field := range fields {
		warnings = append(warnings, o.Notef(policyFieldUnusable, field.Path, "%s", sentence(field)))
	}
	return warnings
}

// refusedObject is an object that Karmada would refuse, as an item of its own.
type refusedObject struct {
	object *manifest.Object
	err    *umpirev1.Note
}

func (r refusedObject) Plan(context.Context, *fleet.Scenario) ([]*fleet.Item, error) {
	item := fleet.NewItem(systemName, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, r.object.APIVersion, r.object.Key)
	item.Error = r.err
	return []*fleet.Item{item}, nil
}

// compileOverride also returns why Karmada would refuse the policy, or nil.
func compileOverride(f *fleet.Fleet, o *manifest.Object) (*override.Policy, *umpirev1.Note) {
	admitted := admit.Override(o)
	var spec override.Spec
	admitted.Decode(&spec)
	policy := override.Compile(o.Namespace, o.Name, &spec, &admitted.Unusable)
	refused := refusalNote(o, admitted.Refused.List())
	if refused != nil {
		policy.Refuse()
	} else {
		f.Warn(unusableNotes(o, admitted.Unusable.List())...)
	}
	return policy, refused
}
