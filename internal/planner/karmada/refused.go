package karmada

import (
	"context"
	"fmt"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/karmada/override"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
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
	message := first.Cause
	if first.Suggestion == "" { // otherwise the cause is a question
		message += "."
	}
	var others []string
	for _, field := range bad[1:] {
		others = append(others, field.String())
	}
	if len(others) > 0 {
		message += fmt.Sprintf(" It has %s (%s).", prose.Count(len(others), "other error"), prose.List(others))
	}
	note := o.Notef(policyRefused, first.Path, "Karmada would refuse this: %s", message)
	return notes.WithSuggestion(note, first.Suggestion)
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
func compileOverride(o *manifest.Object, selectors []match.ResourceSelector) (*override.Policy, *umpirev1.Note) {
	var spec override.Spec
	var bad refusal.Fields
	if err := o.Decode(&spec, "spec"); err != nil {
		err.Code = string(policyRefused)
		bad.Addf(fieldpath.New("spec"), "cannot be decoded")
		return override.Compile(o.Namespace, o.Name, &override.Spec{ResourceSelectors: selectors}, &bad), err
	}
	if o.Tree.Get("spec") == nil {
		bad.Missing(fieldpath.New("spec"), "")
	}
	policy := override.Compile(o.Namespace, o.Name, &spec, &bad)
	return policy, refusalNote(o, bad.List())
}
