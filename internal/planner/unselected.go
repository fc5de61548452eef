package planner

import (
	"context"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// addUnselected gives an entry to each object that the request asks to explain, and that nothing places.
func (j *job) addUnselected(ctx context.Context, whatIf *whatIfOptions, p *pass) error {
	if !whatIf.explain || len(whatIf.only) == 0 {
		return nil
	}
	for _, o := range p.fleet.Objects.All() {
		if p.hasItem[o.Key] || !whatIf.names(o.Key) {
			continue
		}
		unit := p.fleet.Unselected[o.Key]
		if unit == nil {
			unit = unplacedObject{o}
		}
		items, err := unit.Plan(ctx, &p.scenario)
		if err != nil {
			return err
		}
		for _, item := range items {
			p.entries = append(p.entries, entry{Item: item, unit: unit})
		}
	}
	return nil
}

// unplacedObject is an object about which no system has anything to say.
type unplacedObject struct{ *manifest.Object }

func (o unplacedObject) Plan(context.Context, *fleet.Scenario) ([]*fleet.Item, error) {
	item := fleet.NewItem("", umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, o.APIVersion, o.Key)
	item.Explanation = append(item.Explanation, notes.Newf(fleet.NoPolicy, o.String(),
		"It is placed nowhere: no policy of %s in the manifests selects it.", prose.Choices(SystemNames())))
	return []*fleet.Item{item}, nil
}
