package sveltos

import (
	"cmp"
	"maps"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// holder is the profile that has an item on a cluster. The profile itself may be gone.
type holder struct {
	key        manifest.Key
	id         string
	tier       int32
	leaves     bool // its stopMatchingBehavior is LeavePolicies
	apiVersion string
	content    fleet.Content
}

// holders is an item's holder on each cluster. A plan's items carry theirs to the next.
type holders map[string]*holder

func (c *claim) holder() *holder {
	return &holder{c.Key, c.id, c.tier, c.spec.StopMatchingBehavior == leavePolicies, c.apiVersion, c.content}
}

func (l *loader) readSummaries() {
	var strays []string
	for _, o := range l.fleet.Objects.Of(configGroup, "ClusterSummary") {
		var spec summarySpec
		var status summaryStatus
		if l.failed(cmp.Or(o.Decode(&spec, "spec"), o.Decode(&status, "status"))) {
			continue
		}
		name := spec.ClusterNamespace + "/" + spec.ClusterName
		owner, found := ownerOf(o, spec.ClusterNamespace)
		if !found {
			l.fleet.Warn(o.Notef("NO_OWNER", fieldpath.New("metadata", "ownerReferences"), "no profile owns the summary, so it holds nothing."))
			continue
		}
		if l.byName[name] == nil {
			strays = append(strays, prose.Clip(name))
			continue
		}
		if l.held == nil {
			l.held = map[manifest.Key]holders{}
		}
		h := &holder{key: owner, id: owner.String(), tier: cmp.Or(spec.ClusterProfileSpec.Tier, defaultTier), leaves: spec.ClusterProfileSpec.StopMatchingBehavior == leavePolicies}
		for _, release := range status.HelmReleaseSummaries {
			key := releaseKey(release.ReleaseNamespace, release.ReleaseName)
			switch first := l.held[key][name]; {
			case release.Status != "Managing" || first == h:
			case first != nil:
				l.fleet.Warn(o.Notef("SEVERAL_HOLDERS", fieldpath.New("status", "helmReleaseSummaries"), "%s also manages %s on %s, and counts as its holder.", first.id, key, name))
			case l.held[key] == nil:
				l.held[key] = holders{name: h}
			default:
				l.held[key][name] = h
			}
		}
	}
	if len(strays) > 0 {
		l.fleet.Warnf("UNKNOWN_CLUSTER", system, "The ClusterSummaries of clusters that are not given are not used: %s.", prose.List(sets.Of(strays)))
	}
}

func ownerOf(summary *manifest.Object, namespace string) (manifest.Key, bool) {
	for _, ref := range summary.Meta.OwnerReferences {
		switch key := (manifest.Key{Group: configGroup, Kind: ref.Kind, Name: ref.Name}); {
		case ref.Name == "":
		case ref.Kind == "ClusterProfile":
			return key, true
		case ref.Kind == "Profile":
			key.Namespace = namespace
			return key, true
		}
	}
	return manifest.Key{}, false
}

// holdersUnder gives the first plan's owners if there are any, and else those of the summaries.
func (u *unit) holdersUnder(s *fleet.Scenario) map[manifest.Key]holders {
	held := map[manifest.Key]holders{}
	maps.Copy(held, u.held)
	for key := range s.Prior {
		if before := s.Before(system, key.Key); before != nil {
			held[key.Key], _ = before.State.(holders)
		}
	}
	return held
}

// holdsOn reports whether a holder that makes no live claim keeps the item all the same: its
// profile is a dry run or would be refused, so nothing changes, or its claim may be one that cannot be seen.
func (u *unit) holdsOn(h *holder, key manifest.Key, bids map[*profile]*bid, dry []*claim) bool {
	p := u.byID[h.id]
	switch b := bids[p]; {
	case p == nil:
		return false
	case p.fault != nil:
		return true
	case b == nil:
		return len(p.spec.SetRefs) > 0
	case isRelease(key) && b.charts.partial, !isRelease(key) && b.objects.partial:
		return true
	}
	return claimOf(dry, h.id) != nil
}

// leaves reports whether what a holder lets go of stays on the cluster.
func (u *unit) leaves(h *holder) bool {
	if p := u.byID[h.id]; p != nil {
		return p.spec.StopMatchingBehavior == leavePolicies
	}
	return h.leaves
}
