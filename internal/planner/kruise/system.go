// Package kruise plans OpenKruise's UnitedDeployments.
package kruise

import (
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

const (
	systemName = "OpenKruise"
	group      = "apps.kruise.io"
	// defaultReplicas is the default of a UnitedDeployment and of its children.
	defaultReplicas int32 = 1
)

var (
	unitedDeployment = fleet.Kind{Group: group, Kind: "UnitedDeployment"}
	workloadSpread   = fleet.Kind{Group: group, Kind: "WorkloadSpread", Ignored: true}
)

// System plans OpenKruise.
type System struct{}

// Name implements fleet.System.
func (System) Name() string { return systemName }

// Kinds implements fleet.System.
func (System) Kinds() []fleet.Kind { return []fleet.Kind{unitedDeployment, workloadSpread} }

// IsControllerKey implements fleet.System.
func (System) IsControllerKey(string) bool { return false }

// Load adds a unit for each UnitedDeployment.
func (System) Load(f *fleet.Fleet) {
	children := childrenByOwner(f.Objects)
	for _, o := range f.Objects.Of(group, unitedDeployment.Kind) {
		u := &unit{object: o, spec: spec{Replicas: defaultReplicas}}
		u.loadErr = u.read(children[o.Key], f.RenderLimits)
		f.Units = append(f.Units, u)
	}
	for _, o := range f.Objects.Of(group, workloadSpread.Kind) {
		f.Warn(o.Notef(fleet.NotModelled, nil,
			"a WorkloadSpread is not modelled, so the plan does not show which subsets get its workload's pods."))
	}
}

// LiveNeeds asks for the child workloads of each UnitedDeployment. It selects them by owner
// and not by the subset label, because the plan must report a child that lacks the label.
func (System) LiveNeeds(objects *manifest.Objects) []fleet.Need {
	var needs []fleet.Need
	for _, o := range objects.Of(group, unitedDeployment.Kind) {
		if o.Meta.UID == "" {
			continue // it is not created yet, so it has no children
		}
		var s spec
		if s.decode(o) != nil {
			continue // Load reports the error
		}
		for _, kind := range s.Template.childKinds() {
			needs = append(needs, fleet.Need{
				GroupVersionKind: kind.WithVersion(""), Namespace: o.Namespace, Owner: o.GroupKind(),
			})
		}
	}
	return needs
}
