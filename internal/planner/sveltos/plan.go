package sveltos

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const ownersAnswer = umpirev1.PlanAnswer_PLAN_ANSWER_OWNERS

// planner plans a unit under one scenario. It never changes the unit.
type planner struct {
	*unit
	scenario *fleet.Scenario
	items    map[manifest.Key]*draftItem
	// resolutions is the answers of the ownership service, by cacheKey.
	resolutions map[string]*resolution
	// earlier is the outcome of the first plan. It is nil if there is none, or if it had no item.
	earlier, outcome *outcome
}

// itemState is the State that an item passes to a second plan.
type itemState struct {
	owners  holders
	outcome *outcome
}

// draftItem is an item that is filled in cluster by cluster.
type draftItem struct {
	*fleet.Item
	owners                holders
	warnings, explanation clusterNotes
}

// Plan gives an item for each release and object that is claimed or held, and for each profile that would be refused.
func (u *unit) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	p := &planner{unit: u, scenario: s, items: map[manifest.Key]*draftItem{}, resolutions: map[string]*resolution{}}
	p.outcome = &outcome{unit: u, deployments: map[string]deployments{}}
	held := p.holdersByCluster()
	for _, c := range p.clustersToPlan() {
		if s.Removed(c.id) {
			continue
		}
		if err := p.planCluster(ctx, c, held[c.id]); err != nil {
			return nil, err
		}
	}
	for key := range u.summaryHolders {
		p.addItem(key, "") // it is still listed if the scenario removes all its clusters
	}
	p.reportEdits()
	if s.Explain {
		if err := p.explainCoverage(ctx); err != nil {
			return nil, err
		}
	}

	var items []*fleet.Item
	for _, key := range slices.SortedFunc(maps.Keys(p.items), manifest.Key.Compare) {
		items = append(items, p.finishItem(key))
	}
	for _, refused := range u.refused {
		item := fleet.NewItem(systemName, ownersAnswer, refused.APIVersion, refused.Key)
		item.Error = refused.err
		item.State = itemState{outcome: p.outcome}
		items = append(items, item)
	}
	return items, nil
}

// clustersToPlan adds the clusters that only the first plan's clusterRefs name, since they still exist.
func (p *planner) clustersToPlan() []*cluster {
	if p.earlier == nil {
		return p.clusters
	}
	clusters := slices.Clone(p.clusters)
	for _, c := range p.earlier.unit.clusters {
		if c.isOnlyNamed() {
			clusters = append(clusters, &cluster{Key: c.Key, id: c.id})
		}
	}
	slices.SortStableFunc(clusters, func(a, b *cluster) int { return strings.Compare(a.id, b.id) })
	return slices.CompactFunc(clusters, func(a, b *cluster) bool { return a.id == b.id })
}

// pastOn is what Sveltos had deployed on a cluster: the first plan's result, or else what the summaries show.
func (p *planner) pastOn(cluster string) deployments {
	if p.earlier != nil && p.earlier.deployments[cluster] != nil {
		return p.earlier.deployments[cluster]
	}
	return p.summaryDeployments[cluster]
}

// holdersByCluster gives the holder of each item on each cluster, and sets p.earlier.
// An item's holders are its owners in the first plan if it is in one, and otherwise come from the summaries.
func (p *planner) holdersByCluster() map[string]map[manifest.Key]*holder {
	byItem := map[manifest.Key]holders{}
	maps.Copy(byItem, p.summaryHolders)
	for key, before := range p.scenario.Prior {
		if state, isOurs := before.State.(itemState); isOurs {
			byItem[key.Key] = state.owners
			p.earlier = state.outcome
		}
	}
	byCluster := map[string]map[manifest.Key]*holder{}
	for key, itemHolders := range byItem {
		for id, h := range itemHolders {
			if byCluster[id] == nil {
				byCluster[id] = map[manifest.Key]*holder{}
			}
			byCluster[id][key] = h
		}
	}
	return byCluster
}

// addItem returns the item with this key, and starts it if it is new.
func (p *planner) addItem(key manifest.Key, apiVersion string) *draftItem {
	if p.items[key] == nil {
		item := fleet.NewItem(systemName, ownersAnswer, apiVersion, key)
		item.OrphanedOn = map[string]bool{}
		p.items[key] = &draftItem{Item: item, owners: holders{}}
	}
	return p.items[key]
}

func (p *planner) finishItem(key manifest.Key) *fleet.Item {
	item := p.items[key]
	item.Warnings = append(item.warnings.merged(), item.Warnings...)
	item.Explanation = append(item.explanation.merged(), item.Explanation...)
	item.State = itemState{item.owners, p.outcome}
	item.Render = func(target *umpirev1.PlanTarget) fleet.Content {
		if owner := item.owners[target.GetName()]; owner != nil {
			return owner.content
		}
		return fleet.Content{}
	}
	// Summaries list only releases, so the current owners of an object are never known.
	if p.summaryHolders != nil && isRelease(key) {
		held := p.summaryHolders[key]
		var current []*umpirev1.PlanTarget
		for _, id := range slices.Sorted(maps.Keys(held)) {
			current = append(current, &umpirev1.PlanTarget{Name: id, Owner: held[id].id})
		}
		item.SetCurrent(current)
	}
	return item.Item
}

// explainCoverage adds the notes on each profile's coverage to the items that the profile claims.
func (p *planner) explainCoverage(ctx context.Context) error {
	for _, profile := range p.profiles {
		if err := ctx.Err(); err != nil {
			return err
		}
		coverage := p.coverageNotes(profile)
		for key := range profile.claimed {
			if item := p.items[key]; item != nil {
				item.Explanation = append(item.Explanation, coverage...)
			}
		}
	}
	return nil
}

// coverageNotes says where a profile does not apply, and where it applies only as a dependency.
func (p *planner) coverageNotes(profile *profile) []*umpirev1.Note {
	var coverage clusterNotes
	for _, c := range p.clusters {
		if p.scenario.Removed(c.id) {
			continue
		}
		if dependent, covered := profile.covers[c]; !covered {
			coverage.addf(c.id, notCovered, "%s does not apply: %s.", profile.id, profile.whyNotSelected(c))
		} else if dependent != nil {
			coverage.addf(c.id, prerequisite, "%s applies because %s depends on it.", profile.id, dependent.id)
		}
	}
	return coverage.merged()
}
