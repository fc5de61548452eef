package karmada

import (
	"slices"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// spreader selects among candidates. Only constraints on region and cluster select; the others only filter.
type spreader struct {
	// byRegion may be nil.
	byRegion, byCluster *SpreadConstraint
	replicas            int64
	divided             bool
}

func (p *Placement) constraintOn(field string) *SpreadConstraint {
	if i := slices.IndexFunc(p.Spread, func(c SpreadConstraint) bool { return c.Field == field }); i >= 0 {
		return &p.Spread[i]
	}
	return nil
}

// spread selects among ranked candidates, and returns them in the order selected.
func (p *Placement) spread(ranked []Candidate, replicas int64) ([]Candidate, *Failure) {
	s := spreader{
		byRegion: p.constraintOn(match.Region), byCluster: p.constraintOn(SpreadByCluster),
		replicas: replicas, divided: p.Strategy() != Duplicated,
	}
	switch {
	case s.byCluster == nil || p.IgnoresSpread():
		return ranked, nil
	case s.byRegion != nil:
		return s.selectByRegion(ranked)
	}
	return s.selectByCluster(slices.Clone(ranked))
}

// selectByCluster takes the best candidates. While they have too little room,
// it swaps each one, from the last, for the remaining candidate with the most room.
func (s spreader) selectByCluster(ranked []Candidate) ([]Candidate, *Failure) {
	if len(ranked) < s.byCluster.MinGroups {
		return nil, failuref(SpreadUnsatisfied, s.replicas, "minGroups asks for %d clusters, but the tests leave only %s",
			s.byCluster.MinGroups, prose.Count(len(ranked), "candidate"))
	}
	if s.byCluster.MaxGroups == 0 {
		return nil, failuref(SpreadUnsatisfied, s.replicas, "the spread constraints select no cluster, as maxGroups is 0")
	}
	selected := ranked[:min(s.byCluster.MaxGroups, len(ranked))]
	if !s.divided {
		return selected, nil
	}
	rest := ranked[len(selected):]
	shortfall := s.replicas
	for _, c := range selected {
		shortfall -= c.Room
	}
	for i := len(selected) - 1; i >= 0 && shortfall > 0; i-- {
		largest := &selected[i]
		for j := range rest {
			if rest[j].Room > largest.Room {
				largest = &rest[j]
			}
		}
		shortfall -= largest.Room - selected[i].Room
		selected[i], *largest = *largest, selected[i]
	}
	if shortfall > 0 {
		return nil, failuref(InsufficientRoom, shortfall, "the %s that maxGroups allows can hold %d of %s: %d missing",
			prose.Count(len(selected), "cluster"), s.replicas-shortfall, prose.Count(s.replicas, "replica"), shortfall)
	}
	return selected, nil
}

func explainSpread(ranked, selected []Candidate, log *notes.Log) {
	names := make([]string, len(selected))
	for i, c := range selected {
		names[i] = c.Name
	}
	sorted := sets.Of(names)
	for i, c := range ranked {
		if !sets.Has(sorted, c.Name) {
			log.Explainf(clusterNotSelected, c.Name,
				"%s passes every filter and ranks %d of %d (by tier, then bound clusters first, then room, then name), "+
					"but the spread constraints select %s.", c.Name, i+1, len(ranked), prose.List(names))
		}
	}
}

// explainMinGroups says why fewer groups get replicas than a constraint's minGroups.
func (p *Placement) explainMinGroups(result *Result, log *notes.Log) {
	if p.IgnoresSpread() {
		return
	}
	replicas := ReplicasByCluster(result.Clusters)
	used := map[string][]string{}
	for _, c := range result.Selected {
		if _, isUsed := replicas[c.Name]; isUsed {
			used[SpreadByCluster] = append(used[SpreadByCluster], c.Name)
			used[match.Region] = append(used[match.Region], c.Region)
		}
	}
	for _, constraint := range p.Spread {
		if groups := sets.Of(used[constraint.Field]); len(groups) > 0 && len(groups) < constraint.MinGroups {
			log.Explainf(fewerThanMinGroups, "", "The replicas go to only %s (%s), although minGroups is %d. "+
				"It counts those that are selected, and not those that get replicas.",
				prose.Count(len(groups), constraint.Field), prose.List(groups), constraint.MinGroups)
		}
	}
}
