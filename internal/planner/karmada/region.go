package karmada

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/prose"
)

// mostSteps bounds the search for sets of regions, which Karmada enumerates.
const mostSteps = 200_000

type region struct {
	name     string
	clusters []candidate // in rank
	score    int64
}

// option is a set of regions that meets the constraints, listed by highest score.
type option struct {
	regions  []*region
	score    int64
	clusters int
}

func (n *run) spreadByRegion(ranked []candidate, byRegion, byCluster *constraint) ([]candidate, error) {
	var regions []*region
	named := map[string]*region{}
	for _, c := range ranked {
		if named[c.Region] == nil {
			named[c.Region] = &region{name: c.Region}
			regions = append(regions, named[c.Region])
		}
		named[c.Region].clusters = append(named[c.Region].clusters, c)
	}
	for _, r := range regions {
		r.score = n.scoreRegion(r.clusters, byRegion, byCluster)
	}
	slices.SortFunc(regions, func(a, b *region) int { return cmp.Or(cmp.Compare(len(a.clusters), len(b.clusters)), byScore(a, b)) })
	options, complete := findOptions(regions, byRegion, byCluster.Min)
	if !complete {
		return nil, fmt.Errorf("there are too many ways to choose %d to %d of %d regions to try them all, as Karmada does; narrow the affinity or the constraints", byRegion.Min, byRegion.Max, len(regions))
	}
	if len(options) == 0 {
		return nil, fmt.Errorf("no %d to %d of the candidates' %s have the %s that the spread constraints ask for",
			byRegion.Min, byRegion.Max, prose.Count(len(regions), "region"), prose.Count(byCluster.Min, "cluster"))
	}
	var selected, others []candidate
	for _, r := range bestOption(options).regions {
		selected, others = append(selected, r.clusters[0]), append(others, r.clusters[1:]...)
	}
	slices.SortFunc(others, byRank)
	return append(selected, others[:min(len(others), max(0, byCluster.Max-len(selected)))]...), nil
}

func byScore(a, b *region) int {
	return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.name, b.name))
}

func (n *run) scoreRegion(clusters []candidate, byRegion, byCluster *constraint) int64 {
	const unit = 1000
	var count, scores, room int64
	if n.policy.Placement.strategy() == duplicate {
		for _, c := range clusters {
			if c.room >= int64(n.total) {
				count, scores = count+1, scores+c.score
			}
		}
		return unit*count + scores/max(1, count)
	}
	want := int64(n.total) / int64(byRegion.Min)
	if int64(n.total)%int64(byRegion.Min) > 0 {
		want++
	}
	for _, c := range clusters {
		count, scores, room = count+1, scores+c.score, room+c.room
		if count >= int64(max(byRegion.Min, byCluster.Min)) && room >= want {
			break
		}
	}
	return unit*min(want, room) + scores/count
}

// findOptions lists, in order of position, the subsequences that first meet the constraints with their last region.
func findOptions(regions []*region, limits *constraint, leastClusters int) (options []option, complete bool) {
	steps := 0
	var extend func(o option, from int)
	extend = func(o option, from int) {
		if steps++; len(o.regions) >= limits.Min && o.clusters >= leastClusters {
			steps += len(o.regions) / 8 // a long option costs more to keep
			o.regions = slices.Clone(o.regions)
			slices.SortFunc(o.regions, byScore)
			options = append(options, o)
			return
		}
		for i := from; i < len(regions) && len(o.regions) < limits.Max && len(o.regions)+len(regions)-i >= limits.Min && steps <= mostSteps; i++ {
			r := regions[i]
			extend(option{append(o.regions, r), o.score + r.score, o.clusters + len(r.clusters)}, i+1)
		}
	}
	extend(option{regions: make([]*region, 0, len(regions))}, 0)
	return options, steps <= mostSteps
}

// bestOption takes the best-ranked option, then any lower one that is a proper prefix of it.
func bestOption(options []option) option {
	slices.SortStableFunc(options, func(a, b option) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.clusters, a.clusters))
	})
	best := options[0]
	for _, o := range options[1:] {
		if len(o.regions) < len(best.regions) && slices.Equal(o.regions, best.regions[:len(o.regions)]) {
			best = o
		}
	}
	return best
}
