package karmada

import (
	"cmp"

	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/refusal"
)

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
	p.refused = o.Decode(&p.spec, "spec")
	p.spec.Placement = *p.spec.Placement.WithDefaults()
	p.clusterNames = p.spec.Placement.ClusterNames()
	p.selectors = match.CompileSelectors(p.spec.Selectors, &p.bad)
	if len(p.selectors) == 0 {
		p.bad.Addf(match.SelectorsPath, "needs at least one selector")
	}
	return p
}

// compile is a step of its own, because the clusters may come from the names in all the policies.
func (p *policy) compile(cs *clusters) {
	bad := p.bad.List()
	scheduler, err := core.NewScheduler(cs.Snapshot, &p.spec.Placement, cs.filterFor(p))
	if err != nil {
		bad = append(bad, refusal.From(err).Fields...)
	}
	p.scheduler = scheduler
	p.refused = cmp.Or(p.refused, refusalNote(p.Object, bad))
}
