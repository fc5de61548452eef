package sveltos

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// followedFields is the fields of a spec whose whole effect shows in targets and diffs.
var followedFields = []string{
	"clusterSelector", "clusterRefs", "dependsOn", "tier", "stopMatchingBehavior", "continueOnConflict",
	"helmCharts", "policyRefs", "patches", "patchesFrom", "extraLabels", "extraAnnotations",
}

// deploysUnknown reports whether the profile may deploy something that has no item.
func (p *profile) deploysUnknown() bool {
	return len(p.spec.KustomizationRefs) > 0 || p.partlyFollowed["policyRefs"] || p.partlyFollowed["helmCharts"] ||
		slices.ContainsFunc(p.spec.PolicyRefs, policyRef.isLocal)
}

// reportEdits warns about each change to a profile that the other items do not show in full.
func (p *planner) reportEdits() {
	if p.earlier == nil || p.earlier.unit == p.unit {
		return
	}
	for _, old := range p.earlier.unit.profiles {
		var warning *umpirev1.Note
		switch next := p.profilesByID[old.id]; {
		case next == nil && old.deploysUnknown():
			warning = old.Notef(editNotPlanned, nil, "it is deleted, and the plan does not know all that it had deployed.")
		case next != nil && next.err == nil:
			if fields := unfollowedFields(old, next); len(fields) > 0 {
				warning = next.Notef(editNotPlanned, nil,
					"the plan does not show all that the edit of %s does.", prose.List(fields))
			}
		}
		if warning != nil {
			item := p.addItem(old.Key, old.APIVersion)
			item.Changed = true
			item.Warnings = append(item.Warnings, warning)
		}
	}
}

// unfollowedFields lists the edited fields whose effect does not show in full.
func unfollowedFields(old, next *profile) []string {
	// A plan does not show what a dry run or a paused profile would deploy, so it follows none of their fields.
	followsNothing := next.isDryRun() || next.isPaused() || next.isSuspended()
	var fields []string
	for _, f := range specField(jsontree.EmptyObject()).children() {
		isFollowed := slices.Contains(followedFields, f.name) && !old.partlyFollowed[f.name] && !next.partlyFollowed[f.name]
		switch {
		case jsontree.Equal(old.normalSpec.Get(f.name), next.normalSpec.Get(f.name)):
		case f.name == "syncMode" && old.isDryRun() != next.isDryRun():
		case followsNothing, !isFollowed, f.name == "policyRefs" && !slices.Equal(old.hiddenRefs(), next.hiddenRefs()):
			fields = append(fields, f.path.String())
		}
	}
	return fields
}

// hiddenRefs is the elements of policyRefs that have an option which no item shows.
func (p *profile) hiddenRefs() (refs []string) {
	for _, ref := range p.normalSpec.Get("policyRefs").All() {
		if cmp.Or(ref.Get("force"), ref.Get("skipNamespaceCreation"), ref.Get("deploymentType")) != nil {
			refs = append(refs, ref.String())
		}
	}
	return refs
}
