package sveltos

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// claim is one profile's version of a release or an object.
type claim struct {
	profile    *profile
	key        manifest.Key
	apiVersion string
	content    fleet.Content
	// step is the index in helmCharts or policyRefs.
	step int
	// source and entry are the ConfigMap or Secret that has the object, and the key of its data.
	source manifest.Key
	entry  string
	// warnings apply wherever the claim wins.
	warnings []noteText
}

// claimList is a profile's releases, or its objects, in the order that it deploys them.
type claimList struct {
	all []*claim
	// incomplete says that the profile may claim more than the manifests show.
	incomplete bool
	// failure is why Sveltos cannot deploy the whole list, whatever other profiles do. It is "" if there is no reason.
	failure string
}

// profileClaims is everything that one profile claims on a cluster.
type profileClaims struct {
	profile           *profile
	releases, objects claimList
}

// addClaims adds a profile's claims to each cluster that it covers.
func (l *loader) addClaims(p *profile) {
	// Clusters with the same sources share their claims, which saves time and memory in a large fleet.
	claimsBySources := map[string]*profileClaims{}
	refs := p.references()
	for _, c := range l.clustersCoveredBy(p) {
		sources := sourcesID(refs, c)
		if claimsBySources[sources] == nil {
			patches := l.readPatches(p, c)
			claimsBySources[sources] = &profileClaims{
				profile: p, releases: l.releaseClaims(p, c, patches), objects: l.objectClaims(p, c, patches),
			}
		}
		c.claims = append(c.claims, claimsBySources[sources])
	}
}

// sourcesID is equal for two clusters if the references resolve to the same sources on both.
func sourcesID(refs []reference, c *cluster) string {
	var id strings.Builder
	for _, ref := range refs {
		key := ref.keyOn(c)
		id.WriteString(key.Namespace + "\x00" + key.Name + "\x00")
	}
	return id.String()
}

func (c *claim) warnf(code notes.Code, format string, args ...any) {
	c.warnings = append(c.warnings, noteText{code, fmt.Sprintf(format, args...)})
}

// failAt records that Sveltos fails at a step, and warns about each claim from there to lastStep.
func (list *claimList) failAt(step, lastStep int, cause string) {
	list.failure = cmp.Or(list.failure, cause)
	for _, c := range list.all {
		if step <= c.step && c.step <= lastStep {
			c.warnf(blockedByError, "%s does not install or update it, because %s.", c.profile.id, cause)
		}
	}
}

// removeRepeats leaves one claim for each key, at the position of the first, and adds the keys to profile.claimed.
func (list *claimList) removeRepeats() {
	positions := make(map[manifest.Key]int, len(list.all))
	var unique []*claim
	var firstLost *claim
	for _, c := range list.all {
		c.profile.claimed[c.key] = true
		i, seen := positions[c.key]
		if !seen {
			positions[c.key] = len(unique)
			unique = append(unique, c)
			continue
		}
		unique[i] = chooseRepeat(unique[i], c)
		if unique[i] != c && firstLost == nil {
			firstLost = c
		}
	}
	if firstLost != nil {
		list.failure = cmp.Or(list.failure, fmt.Sprintf("it claims %s twice", firstLost.key))
		for c, verb := range blockedBy(firstLost, list.all) {
			c.warnf(blockedByConflict, "%s %s install or update it. That profile stops at its second claim of %s.",
				c.profile.id, verb, firstLost.key)
		}
	}
	list.all = unique
}

// chooseRepeat returns the claim that is deployed when a profile has two for one item.
func chooseRepeat(first, second *claim) *claim {
	p := first.profile
	switch {
	case first.source == second.source && jsontree.Equal(first.content.Object, second.content.Object):
	case first.source == second.source && first.entry != second.entry:
		second.warnf(claimedTwice, "%s has two versions of it in %s. Sveltos reads the keys in a random order, "+
			"so either one may be deployed.", p.id, first.source)
	case first.source == second.source:
		second.warnf(claimedTwice, "%s has two versions of it. Sveltos deploys both, and the last one stays.", p.id)
	case p.spec.PolicyRefs[second.step].tier() < p.spec.PolicyRefs[first.step].tier():
		second.warnf(claimedTwice, "%s takes it from %s, which has a lower tier than %s. "+
			"Every later update of that profile stops with a conflict at the first of the two.",
			p.id, second.source, first.source)
	default:
		first.warnf(claimedTwice, "%s has it in both %s and %s. Sveltos keeps the first, and reports a conflict.",
			p.id, first.source, second.source)
		return first
	}
	return second
}

// blockedBy yields the claims for other items that Sveltos does not reach after it loses one of them.
// Each comes with "does not", or with "may not" if that depends on the random order of a source's keys.
func blockedBy(lost *claim, claims []*claim) iter.Seq2[*claim, string] {
	continues := lost.profile.spec.ContinueOnConflict
	return func(yield func(*claim, string) bool) {
		isLater := false
		for _, c := range claims {
			isLater = isLater || c == lost
			verb := "does not"
			switch {
			case c.key == lost.key, c.step < lost.step:
				continue
			case continues && (isRelease(c.key) || c.step == lost.step):
				continue // it finishes the charts, but only the current element of policyRefs
			case c.step == lost.step && c.entry != lost.entry:
				verb = "may not"
			case !isLater:
				continue
			}
			if !yield(c, verb) {
				return
			}
		}
	}
}

// findClaim returns the claim of one profile, or nil.
func findClaim(claims []*claim, profileID string) *claim {
	for _, c := range claims {
		if c.profile.id == profileID {
			return c
		}
	}
	return nil
}
