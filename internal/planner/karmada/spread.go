package karmada

import (
	"errors"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// spread selects among ranked candidates, and returns them in the order selected.
func (n *run) spread(ranked []candidate) (selected []candidate, err error) {
	p := &n.policy.Placement
	byCluster, byRegion := p.constraint("cluster"), p.constraint("region")
	switch {
	case byCluster == nil || p.ignoresSpread():
		return ranked, nil
	case byRegion != nil:
		selected, err = n.spreadByRegion(ranked, byRegion, byCluster)
	default:
		selected, err = n.spreadByCluster(slices.Clone(ranked), byCluster)
	}
	if err == nil && len(selected) == 0 {
		err = errors.New("the spread constraints select no cluster, as maxGroups is 0")
	}
	if err == nil && n.log.Explaining {
		n.explainSpread(ranked, selected)
	}
	return selected, err
}

func room(clusters []candidate) (sum int64) {
	for _, c := range clusters {
		sum += c.room
	}
	return sum
}

func (n *run) spreadByCluster(ranked []candidate, limits *constraint) ([]candidate, error) {
	if len(ranked) < limits.Min {
		return nil, fmt.Errorf("minGroups asks for %d clusters, but there is only %s", limits.Min, prose.Count(len(ranked), "candidate"))
	}
	chosen := ranked[:min(limits.Max, len(ranked))]
	if n.policy.Placement.strategy() == duplicate || len(chosen) == 0 {
		return chosen, nil
	}
	rest, short := ranked[len(chosen):], int64(n.total)-room(chosen)
	for i := len(chosen) - 1; i >= 0 && short > 0; i-- {
		roomiest := &chosen[i]
		for j := range rest {
			if rest[j].room > roomiest.room {
				roomiest = &rest[j]
			}
		}
		short -= roomiest.room - chosen[i].room
		chosen[i], *roomiest = *roomiest, chosen[i]
	}
	if short > 0 {
		return nil, fmt.Errorf("the %s that maxGroups allows can hold %d of %s: %d missing", prose.Count(len(chosen), "cluster"), room(chosen), prose.Count(n.total, "replica"), short)
	}
	return chosen, nil
}

func (n *run) explainSpread(ranked, selected []candidate) {
	names := make([]string, len(selected))
	for i, c := range selected {
		names[i] = c.Name
	}
	chosen := sets.Of(names)
	for i, c := range ranked {
		if !sets.Has(chosen, c.Name) {
			n.log.Explainf("NOT_SELECTED", c.Name, "%s passes every test and ranks %d of %d (by tier, being bound, room, then name), but the spread constraints select %s.",
				c.Name, i+1, len(ranked), prose.List(names))
		}
	}
}
