package karmada

import (
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/karmada/admit"
	"github.com/umpire/umpire/internal/refusal"
)

// policySpec is the spec of a propagation policy as Karmada stores it.
type policySpec struct {
	Selectors        []match.ResourceSelector `json:"resourceSelectors"`
	Placement        core.Placement           `json:"placement"`
	Priority         int32                    `json:"priority"`
	Preemption       string                   `json:"preemption"`
	SchedulerName    string                   `json:"schedulerName"`
	PropagateDeps    bool                     `json:"propagateDeps"`
	SchedulePriority *schedulePriority        `json:"schedulePriority"`

	DependentOverrides          manifest.IgnoredField `json:"dependentOverrides"`
	Failover                    manifest.IgnoredField `json:"failover"`
	ActivationPreference        manifest.IgnoredField `json:"activationPreference"`
	Suspension                  manifest.IgnoredField `json:"suspension"`
	Association                 manifest.IgnoredField `json:"association"`
	ConflictResolution          manifest.IgnoredField `json:"conflictResolution"`
	PreserveResourcesOnDeletion manifest.IgnoredField `json:"preserveResourcesOnDeletion"`
}

type schedulePriority struct {
	Source string `json:"priorityClassSource"`
	Class  string `json:"priorityClassName"`
}

// readPolicy reads as much as it can, so that a refused policy still selects its resources and gives them its error.
func readPolicy(o *manifest.Object) *policy {
	p := &policy{Object: o}
	admitted := admit.Propagation(o)
	admitted.Decode(&p.spec)
	p.spec.Placement = *p.spec.Placement.WithDefaults()
	p.clusterNames = p.spec.Placement.ClusterNames()
	p.selectors = match.CompileSelectors(p.spec.Selectors, &admitted.Unusable)
	p.bad = admitted.Refused
	p.refused = refusalNote(o, p.bad.List())
	if p.refused == nil {
		p.warnings = unusableNotes(o, admitted.Unusable.List())
	}
	for _, field := range admitted.Pruned.List() {
		if isInRawField(field.Path) {
			note := o.Notef(field.Code, field.Path, "%s", sentence(field))
			p.warnings = append(p.warnings, notes.WithSuggestion(note, field.Suggestion))
		}
	}
	return p
}

// isInRawField reports whether policySpec keeps the path's parent as JSON, which Object.UnknownFields cannot check.
func isInRawField(path fieldpath.Path) bool {
	return slices.ContainsFunc(rawObjects, func(object fieldpath.Path) bool {
		_, found := path.CutPrefix(object)
		return found
	})
}

var rawObjects = []fieldpath.Path{
	fieldpath.New("spec", "failover"), fieldpath.New("spec", "suspension"), core.PlacementPath.Field("workloadAffinity"),
}

// compile is a step of its own, because the clusters may come from the names in all the policies.
func (p *policy) compile(cs *clusters) {
	scheduler, err := core.NewScheduler(cs.Snapshot, &p.spec.Placement, cs.filterFor(p))
	if err != nil {
		// The scheduler may object again to a value that is already refused.
		bad := p.bad.List()
		isRefused := map[string]bool{}
		for _, field := range bad {
			isRefused[field.Path.String()] = true
		}
		more := slices.DeleteFunc(refusal.From(err).Fields, func(f refusal.Field) bool { return isRefused[f.Path.String()] })
		p.refused = refusalNote(p.Object, slices.Concat(bad, more))
	}
	p.scheduler = scheduler
	if p.refused == nil {
		p.warnings = append(p.warnings, unusableNotes(p.Object, scheduler.Unusable())...)
	}
}
