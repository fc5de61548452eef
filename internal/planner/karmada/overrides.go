package karmada

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"

	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// overrides is a fleet's override policies.
type overrides struct {
	set      override.Set
	renderer *override.Renderer
	all      []*override.Policy
	sources  map[*override.Policy]*overrideSource
}

// overrideSource is the manifest of an override policy.
type overrideSource struct {
	*manifest.Object
	refused *umpirev1.Note
	// used says that the policy selects a resource. mayBeUsed says that it may select one after other overrides.
	used, mayBeUsed bool
	// notes has each note once. Thousands of targets may share one, and it is slow to find its line.
	notes map[noteKey]*umpirev1.Note
}

type noteKey struct {
	code           notes.Code
	field, message string
}

func loadOverrides(f *fleet.Fleet, cs *clusters) *overrides {
	ov := &overrides{renderer: override.NewRenderer(), sources: map[*override.Policy]*overrideSource{}}
	for _, o := range manifest.OfKinds(f.Objects, clusterOverrideKind, overrideKind) {
		f.Warn(o.UnknownFields(override.Spec{})...)
		policy, refused := compileOverride(f, o)
		cs.warnAboutUnknown(f, o, fieldpath.New("spec"), targetClustersOf(o))
		ov.all = append(ov.all, policy)
		ov.sources[policy] = &overrideSource{Object: o, refused: refused, notes: map[noteKey]*umpirev1.Note{}}
	}
	ov.set = override.NewSet(ov.all)
	return ov
}

// targetClustersOf gives the targetCluster of each rule of an override policy. Some may be nil.
func targetClustersOf(o *manifest.Object) []*match.Affinity {
	var spec override.Spec
	o.Decode(&spec, "spec") // compileOverride reports the error
	affinities := []*match.Affinity{spec.TargetCluster}
	for _, rule := range spec.OverrideRules {
		affinities = append(affinities, rule.TargetCluster)
	}
	return affinities
}

// of finds the policies of a propagated resource, or nil, and marks them as used.
// It also returns the error of the first one that Karmada would refuse.
func (ov *overrides) of(o *manifest.Object) (selection *override.Selection, refused *umpirev1.Note) {
	if len(ov.all) == 0 {
		return nil, nil
	}
	selection = ov.set.For(selectable(o))
	if selection == nil {
		return nil, nil
	}
	for _, p := range slices.Concat(selection.ClusterWide, selection.Namespaced) {
		ov.sources[p].used = true
		refused = cmp.Or(refused, ov.sources[p].refused)
	}
	for _, p := range selection.Affected {
		ov.sources[p].mayBeUsed = true
	}
	return selection, refused
}

func (ov *overrides) reportUnused(f *fleet.Fleet) {
	for _, p := range ov.all {
		switch source := ov.sources[p]; {
		case source.used:
			continue
		case source.refused != nil:
			f.Warn(source.refused)
		case !source.mayBeUsed:
			f.Warn(source.Notef(policyUnused, match.SelectorsPath,
				"the policy selects no propagated resource, so it overrides nothing."))
		}
	}
}

// errorOf returns why a cluster gets no object, or nil.
func (ov *overrides) errorOf(result override.Result) *umpirev1.Note {
	switch {
	case result.Refused != nil:
		return ov.sources[result.Refused].refused
	case result.Failure != nil:
		return ov.noteOf(*result.Failure)
	}
	return nil
}

// noteOf adds the file and line. It returns the same note for equal findings.
func (ov *overrides) noteOf(f override.Finding) *umpirev1.Note {
	source := ov.sources[f.Policy]
	key := noteKey{f.Code, f.Field.String(), f.Message}
	if source.notes[key] == nil {
		source.notes[key] = source.Notef(f.Code, f.Field, "%s.", f.Message)
	}
	return source.notes[key]
}
