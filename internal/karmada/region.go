package karmada

import (
	"cmp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/prose"
)

const (
	// maxSearchSteps limits the search for sets of regions. Karmada lists them all, with no limit.
	maxSearchSteps = 200_000
	// scoreUnit makes one cluster or replica count for more than any mean of the clusters' scores.
	scoreUnit = 1000
)

type region struct {
	name     string
	clusters []Candidate // best first
	score    int64
}

func byScore(a, b *region) int {
	return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.name, b.name))
}

// regionSet is some regions, with the sums of their scores and of their clusters.
type regionSet struct {
	regions  []*region
	score    int64
	clusters int
}

// selectByRegion takes the best cluster of each region of the best set, and then the best of their other clusters.
func (s spreader) selectByRegion(ranked []Candidate) ([]Candidate, *Failure) {
	search := regionSearch{spreader: s, regions: s.groupByRegion(ranked)}
	search.extend(regionSet{regions: make([]*region, 0, len(search.regions))}, 0)
	if search.steps > maxSearchSteps {
		return nil, failuref(SearchTooLarge, s.replicas,
			"Karmada tries every way to choose %d to %d of %d regions, and there are too many; "+
				"narrow the affinity or the constraints", s.byRegion.MinGroups, s.byRegion.MaxGroups, len(search.regions))
	}
	if len(search.found) == 0 {
		return nil, failuref(SpreadUnsatisfied, s.replicas,
			"the spread constraints ask for %d to %d regions with at least %s, which the candidates in %s cannot give",
			s.byRegion.MinGroups, s.byRegion.MaxGroups, prose.Count(s.byCluster.MinGroups, "cluster"),
			prose.Count(len(search.regions), "region"))
	}
	var selected, others []Candidate
	for _, r := range bestSet(search.found).regions {
		selected = append(selected, r.clusters[0])
		others = append(others, r.clusters[1:]...)
	}
	slices.SortFunc(others, byRank)
	more := min(len(others), max(0, s.byCluster.MaxGroups-len(selected)))
	return append(selected, others[:more]...), nil
}

// groupByRegion returns the regions in the order that Karmada searches them: those with the fewest clusters first.
func (s spreader) groupByRegion(ranked []Candidate) []*region {
	byName := map[string][]Candidate{}
	for _, c := range ranked {
		byName[c.Region] = append(byName[c.Region], c)
	}
	var regions []*region
	for name, clusters := range byName {
		regions = append(regions, &region{name, clusters, s.scoreRegion(clusters)})
	}
	slices.SortFunc(regions, func(a, b *region) int {
		return cmp.Or(cmp.Compare(len(a.clusters), len(b.clusters)), byScore(a, b))
	})
	return regions
}

func (s spreader) scoreRegion(clusters []Candidate) int64 {
	if s.divided {
		return s.scoreByRoom(clusters)
	}
	// Every cluster gets all the replicas, so only those with room for all of them count.
	var count, scores int64
	for _, c := range clusters {
		if c.Room >= s.replicas {
			count++
			scores += c.score
		}
	}
	return scoreUnit*count + scores/max(1, count)
}

// scoreByRoom counts how much of a region's share of the replicas its best clusters can hold.
func (s spreader) scoreByRoom(clusters []Candidate) int64 {
	regions := int64(s.byRegion.MinGroups)
	share := s.replicas / regions
	if s.replicas%regions > 0 {
		share++
	}
	var count, scores, room int64
	for _, c := range clusters {
		count++
		scores += c.score
		room += c.Room
		if count >= max(regions, int64(s.byCluster.MinGroups)) && room >= share {
			break
		}
	}
	return scoreUnit*min(share, room) + scores/count
}

// regionSearch finds the subsequences of the regions that meet the constraints, but not without their last region.
type regionSearch struct {
	spreader
	regions []*region
	// found is in the order of the search. The regions of each set are sorted by score.
	found []regionSet
	steps int
}

// extend tries the set, and otherwise each way to add regions to it from this index on.
func (s *regionSearch) extend(set regionSet, from int) {
	s.steps++
	missing := s.byRegion.MinGroups - len(set.regions)
	if missing <= 0 && set.clusters >= s.byCluster.MinGroups {
		s.steps += len(set.regions) / 8 // a large set costs more to keep
		set.regions = slices.Clone(set.regions)
		slices.SortFunc(set.regions, byScore)
		s.found = append(s.found, set)
		return
	}
	if len(set.regions) >= s.byRegion.MaxGroups {
		return
	}
	last := len(s.regions) - max(1, missing) // after it, too few regions are left
	for i := from; i <= last && s.steps <= maxSearchSteps; i++ {
		r := s.regions[i]
		s.extend(regionSet{append(set.regions, r), set.score + r.score, set.clusters + len(r.clusters)}, i+1)
	}
}

// bestSet takes the set of the highest rank. It then prefers any lower set that is a proper prefix of the one it has.
func bestSet(found []regionSet) regionSet {
	slices.SortStableFunc(found, func(a, b regionSet) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.clusters, a.clusters))
	})
	best := found[0]
	for _, set := range found[1:] {
		if n := len(set.regions); n < len(best.regions) && slices.Equal(set.regions, best.regions[:n]) {
			best = set
		}
	}
	return best
}
