package sveltos

import (
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// claim is one profile's version of a release or an object.
type claim struct {
	profile    *profile
	key        manifest.Key
	apiVersion string
	content    fleet.Content
}

// claimList is a profile's releases, or its objects, in the order that it deploys them.
type claimList struct {
	all []*claim
	// incomplete says that the profile may claim more than the manifests show.
	incomplete bool
}

// profileClaims is everything that one profile claims on a cluster.
type profileClaims struct {
	profile           *profile
	releases, objects claimList
}

// addClaims adds a profile's claims to each cluster that it covers.
func (l *loader) addClaims(p *profile) {
	releases := l.releaseClaims(p)
	// Clusters with the same sources share their claims, which saves time and memory in a large fleet.
	claimsBySources := map[string]*profileClaims{}
	missing := make(missingSources, len(p.spec.PolicyRefs))
	for _, c := range l.clustersCoveredBy(p) {
		sources := p.sourcesID(c)
		if claimsBySources[sources] == nil {
			claimsBySources[sources] = &profileClaims{profile: p, releases: releases, objects: l.objectClaims(p, c, missing)}
		}
		c.claims = append(c.claims, claimsBySources[sources])
	}
	l.warnMissingSources(p, missing)
}

// sourcesID is equal for two clusters if the profile's policyRefs resolve to the same sources on both.
func (p *profile) sourcesID(c *cluster) string {
	var id strings.Builder
	for _, ref := range p.spec.PolicyRefs {
		key := ref.sourceKey(c)
		id.WriteString(key.Namespace + "\x00" + key.Name + "\x00")
	}
	return id.String()
}

// recordClaims adds the claims to p.claimed, and returns them without repeats.
// Of two claims with the same key, the later one takes the position of the earlier one.
func (p *profile) recordClaims(claims []*claim) []*claim {
	positions := make(map[manifest.Key]int, len(claims))
	var unique []*claim
	for _, c := range claims {
		if i, seen := positions[c.key]; seen {
			unique[i] = c
			continue
		}
		positions[c.key] = len(unique)
		unique = append(unique, c)
		p.claimed[c.key] = true
	}
	return unique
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
