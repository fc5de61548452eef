package sveltos

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
)

// deployment is what Sveltos remembers about one profile on one cluster. It stands for a ClusterSummary.
type deployment struct {
	// spec is the normalized spec that Sveltos works from there.
	spec *jsontree.Node
	// complete says that all of it is deployed, so that the profiles that depend on it can start.
	complete bool
}

// deployments is those of one cluster, by profile id.
type deployments map[string]deployment

// outcome is what one plan passes to the next, besides each item's owners.
type outcome struct {
	unit *unit
	// deployments is by cluster id.
	deployments map[string]deployments
}

// run is one profile's attempt to deploy on one cluster.
type run struct {
	*profileClaims
	// started says that its claims take part in the contests.
	started bool
	// stop is why it does not start. It is nil if it starts, or if that is not known yet.
	stop *noteText
	// prerequisites has an element for each name in dependsOn.
	prerequisites []prerequisiteRun
	// keepsStale says that it fails to deploy its objects, so it does not remove those that it no longer claims.
	keepsStale bool
}

type prerequisiteRun struct {
	id string
	// run is nil if that profile does not cover the cluster.
	run *run
}

func (r *run) allClaims() []*claim { return slices.Concat(r.releases.all, r.objects.all) }

func stopf(code notes.Code, format string, args ...any) *noteText {
	return &noteText{code, fmt.Sprintf(format, args...)}
}

// addRuns makes a run for each profile that covers the cluster.
func (p *clusterPlan) addRuns() {
	for _, claims := range p.cluster.claims {
		r := &run{profileClaims: claims, stop: p.whyStopped(claims.profile), keepsStale: claims.objects.failure != ""}
		p.runs = append(p.runs, r)
		p.runsByID[claims.profile.id] = r
	}
	for _, r := range p.runs {
		for _, id := range r.profile.prerequisiteIDs {
			r.prerequisites = append(r.prerequisites, prerequisiteRun{id, p.runsByID[id]})
		}
	}
}

// whyStopped says why a profile changes nothing on the cluster, whatever its prerequisites do. It may return nil.
func (p *clusterPlan) whyStopped(profile *profile) *noteText {
	past, deployed := p.past[profile.id]
	isCurrent := func() bool { return deployed && jsontree.Equal(past.spec, profile.normalSpec) }
	switch {
	case p.cluster.paused:
		return stopf(clusterPaused, "the cluster is paused, so %s changes nothing", profile.id)
	case profile.isSuspended():
		return stopf(profilePaused, "%s is paused and changes nothing", profile.id)
	case profile.isPaused() && !isCurrent(): // a pause stops only edits of the profile from reaching the cluster
		return stopf(profilePaused, "%s is paused, so Sveltos does not act on this version of it", profile.id)
	case profile.isDryRun():
		return stopf(dryRun, "%s is a dry run and changes nothing", profile.id)
	case profile.spec.SyncMode == syncOneTime && deployed && (p.earlier != nil && past.complete || !isCurrent()):
		return stopf(deployedOnce, "%s has syncMode OneTime, so Sveltos does not update it", profile.id)
	}
	return nil
}

// startRuns starts each profile after its prerequisites are deployed, and decides the contests that it joins.
func (p *clusterPlan) startRuns(ctx context.Context) error {
	waiting := slices.DeleteFunc(slices.Clone(p.runs), func(r *run) bool { return r.stop != nil })
	for {
		var ready []*run
		waiting = slices.DeleteFunc(waiting, func(r *run) bool {
			isReady := !slices.ContainsFunc(r.prerequisites, func(pre prerequisiteRun) bool { return !p.isDeployed(pre) })
			if isReady {
				ready = append(ready, r)
			}
			return isReady
		})
		if len(ready) == 0 {
			break
		}
		if err := p.start(ctx, ready); err != nil {
			return err
		}
	}
	for _, r := range waiting {
		r.stop = stopf(waitsForPrerequisite, "%s changes nothing, because it waits for %s", r.profile.id, p.awaited(r))
	}
	return nil
}

func (p *clusterPlan) start(ctx context.Context, runs []*run) error {
	changed := map[*contest]bool{}
	for _, r := range runs {
		r.started = true
		for _, claim := range r.allClaims() {
			c := p.contests[claim.key]
			c.claims = append(c.claims, claim)
			changed[c] = true
		}
		for _, c := range p.heldBy[r.profile.id] {
			changed[c] = true
		}
	}
	return p.decideAll(ctx, maps.Keys(changed))
}

// isDeployed reports whether the profiles that depend on a prerequisite can start.
func (p *clusterPlan) isDeployed(pre prerequisiteRun) bool {
	if r := pre.run; r != nil && r.started {
		return r.releases.failure+r.objects.failure == "" && p.firstLost(r.releases) == nil && p.firstLost(r.objects) == nil
	} else if r != nil && r.stop == nil {
		return false
	}
	// Sveltos does not act on the prerequisite, so it is as it was.
	profile := p.profilesByID[pre.id]
	return profile != nil && !profile.isDryRun() && p.past[pre.id].complete && !p.losesHeldItem(pre.id)
}

func (p *clusterPlan) losesHeldItem(id string) bool {
	return slices.ContainsFunc(p.heldBy[id], func(c *contest) bool { return c.result != nil && c.result.owner != id })
}

// firstLost returns the first of a started run's claims that another profile wins, or nil.
func (p *clusterPlan) firstLost(claims claimList) *claim {
	for _, c := range claims.all {
		if p.contests[c.key].result.owner != c.profile.id {
			return c
		}
	}
	return nil
}

// awaited names the first prerequisite of a run that is not deployed, and says why. It is "" if there is none.
func (p *clusterPlan) awaited(r *run) string {
	for _, pre := range r.prerequisites {
		if !p.isDeployed(pre) {
			return pre.id + ", " + p.whyNotDeployed(pre)
		}
	}
	return ""
}

func (p *clusterPlan) whyNotDeployed(pre prerequisiteRun) string {
	switch profile := p.profilesByID[pre.id]; {
	case profile == nil:
		return "which is not in the manifests or is being deleted"
	case profile.err != nil:
		return "which Sveltos refuses"
	case profile.isPaused(), profile.isSuspended():
		return "which is paused"
	case profile.isDryRun():
		return "which is a dry run"
	case pre.run == nil || !pre.run.started:
		return "which is not deployed either"
	}
	if lost := cmp.Or(p.firstLost(pre.run.releases), p.firstLost(pre.run.objects)); lost != nil {
		return fmt.Sprintf("which loses %s to %s", lost.key, p.contests[lost.key].result.owner)
	}
	return "which fails because " + cmp.Or(pre.run.releases.failure, pre.run.objects.failure)
}

// deployments returns what Sveltos remembers about the cluster after this plan.
func (p *clusterPlan) deployments() deployments {
	after := make(deployments, len(p.runs))
	for id, past := range p.past {
		if p.whyNotRemoved(id) != nil || p.runsByID[id] != nil {
			after[id] = past
		}
	}
	for _, r := range p.runs {
		id := r.profile.id
		if r.started || r.stop.code == waitsForPrerequisite {
			after[id] = deployment{r.profile.normalSpec, r.started && p.isDeployed(prerequisiteRun{id, r})}
		}
	}
	return after
}

// whyNotRemoved says why Sveltos removes nothing of a profile that is deleted or does not cover the cluster.
// It returns nil if Sveltos does remove it.
func (p *clusterPlan) whyNotRemoved(id string) *noteText {
	if stop := p.whyFrozen(id); stop != nil {
		return stop
	}
	if dependent := p.neededBy[id]; dependent != "" {
		return stopf(stillNeeded, "Sveltos removes nothing of %s while %s depends on it", id, dependent)
	}
	return nil
}

func (p *clusterPlan) whyFrozen(id string) *noteText {
	profile := p.profilesByID[id]
	if profile == nil && p.earlier != nil {
		profile = p.earlier.unit.profilesByID[id] // a pause or a dry run also holds up its deletion
	}
	switch {
	case p.cluster.paused:
		return stopf(clusterPaused, "the cluster is paused, so %s changes nothing", id)
	case profile == nil:
		return nil
	case profile.err != nil && p.profilesByID[id] != nil:
		return stopf(holderAssumed, "Sveltos refuses this version of %s, so the old one stays in effect", id)
	case profile.isPaused(), profile.isSuspended():
		return stopf(profilePaused, "%s is paused and changes nothing", id)
	case profile.isDryRun():
		return stopf(dryRun, "%s is a dry run and changes nothing", id)
	}
	return nil
}

// findNeeded fills in neededBy.
func (p *clusterPlan) findNeeded() {
	var need func(dependent string, prerequisites []string)
	need = func(dependent string, prerequisites []string) {
		for _, id := range prerequisites {
			if p.neededBy[id] == "" && p.runsByID[id] == nil {
				p.neededBy[id] = dependent
				need(id, p.pastPrerequisites(id))
			}
		}
	}
	for _, r := range p.runs {
		if !r.profile.isPaused() {
			need(r.profile.id, r.profile.prerequisiteIDs)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(p.past)) {
		if p.whyFrozen(id) != nil {
			need(id, p.pastPrerequisites(id))
		}
	}
}

func (p *clusterPlan) pastPrerequisites(id string) (ids []string) {
	for _, name := range p.past[id].spec.Get("dependsOn").All() {
		ids = append(ids, siblingID(id, name.TextAt()))
	}
	return ids
}
