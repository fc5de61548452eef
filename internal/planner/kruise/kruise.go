// Package kruise plans OpenKruise's UnitedDeployments.
package kruise

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

const (
	system = "OpenKruise"
	group  = "apps.kruise.io"
	kind   = "UnitedDeployment"
)

// load adds a unit for each UnitedDeployment.
func load(f *fleet.Fleet) {
	children := childrenByOwner(f.Objects)
	for _, o := range f.Objects.Of(group, kind) {
		u := &unit{object: o}
		u.fault = u.read(children[o.Key])
		f.Units = append(f.Units, u)
	}
}

// unit is one UnitedDeployment.
type unit struct {
	object *manifest.Object
	spec   spec
	// pods is each subset's status.
	pods map[string]subsetStatus
	// current is each subset's replicas, or nil if the manifests do not show them.
	current  map[string]int32
	warnings []*umpirev1.Note
	// fault is why no scenario can be planned, if none can.
	fault *umpirev1.Note
}

func (u *unit) read(children []child) *umpirev1.Note {
	o := u.object
	u.warnings = o.UnknownFields(&u.spec)
	if o.APIVersion != group+"/v1alpha1" && o.APIVersion != group+"/v1beta1" {
		u.warn(o.Notef("UNKNOWN_VERSION", fieldpath.New("apiVersion"), "only v1alpha1 and v1beta1 are modelled, so it is read as v1beta1."))
	}
	if o.Deleting() {
		u.warn(o.Notef("BEING_DELETED", fieldpath.New("metadata", "deletionTimestamp"), "it is being deleted, so OpenKruise will not act on this plan."))
	}
	if fault := o.Decode(&u.spec, "spec"); fault != nil {
		return fault
	}
	return u.readState(children)
}

func (u *unit) warn(note *umpirev1.Note) { u.warnings = append(u.warnings, note) }

// Plan splits the total among the subsets that the scenario leaves.
func (u *unit) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	item := fleet.NewItem(system, umpirev1.PlanAnswer_PLAN_ANSWER_SUBSETS, u.object.APIVersion, u.object.Key)
	item.Workload, item.Scalable = &fleet.Workload{}, true
	item.Warnings, item.Error = slices.Clone(u.warnings), u.fault
	items := []*fleet.Item{item}
	if u.current != nil {
		item.SetCurrent(u.standing())
	}
	if u.fault != nil {
		return items, nil
	}
	q := u.question(s)
	if item.Error = q.admit(); item.GetError() != nil {
		return items, nil
	}
	reply, err := replicas.Split(q.request())
	if err != nil {
		refused := refusal.From(err)
		if len(refused.Fields) == 0 {
			return nil, err
		}
		item.Error = q.blame(refused.Fields[0])
		for _, field := range refused.Fields[1:] {
			item.Warnings = append(item.Warnings, q.blame(field))
		}
		return items, nil
	}
	for _, t := range reply.GetTargets() {
		item.Targets = append(item.Targets, &umpirev1.PlanTarget{Name: t.GetName(), Replicas: &t.Replicas})
	}
	log := &notes.Log{Explaining: s.Explain, Warnings: reply.GetWarnings()}
	q.explain(log)
	log.Explanation = append(log.Explanation, reply.GetExplanation()...)
	q.warnAssumed(reply, log)
	item.AddNotes(log)
	return items, nil
}
