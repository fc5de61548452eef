package planner

// A loss can also harm an item that has no replicas to count, such as a CronJob or a ConfigMap.

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/planner/fleet"

	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func (e entry) runsUncountedPods() bool {
	return !e.Scalable && slices.Contains(kindsThatRunPods, e.GetKind())
}

// addUncounted lists an item that has no replicas. Most fail only if all their clusters are lost,
// so the first cluster is enough to find them.
func (sim *lossSimulator) addUncounted(e entry) {
	if !e.isOnClusters() || e.unit == nil || !sim.isShown(e) {
		return
	}
	for i, t := range e.GetTargets() {
		if i == 0 || e.NeedsSeveralTargets || e.runsUncountedPods() {
			sim.uncounted[t.GetName()] = append(sim.uncounted[t.GetName()], e)
		}
	}
}

func (t *lossTrial) judgeUncounted(ctx context.Context) ([]*umpirev1.Note, error) {
	var casualties []*umpirev1.Note
	judged := map[*fleet.Item]bool{}
	for _, cluster := range t.lost.members {
		for _, e := range t.uncounted[cluster] {
			if judged[e.Item] {
				continue
			}
			judged[e.Item] = true
			cause, err := t.whyItHasNoPlace(ctx, e)
			switch name := e.Key().String(); {
			case err != nil:
				return nil, err
			case cause != nil:
				casualties = append(casualties, doesNotFit(name, cause))
			case e.runsUncountedPods() && t.stopsEveryPod(e):
				casualties = append(casualties, notes.Newf(losesEveryReplica, name,
					"It would be down. Any other cluster that has it is not ready, or does not run it."))
			}
		}
	}
	return casualties, nil
}

func (t *lossTrial) isLost(target *umpirev1.PlanTarget) bool { return t.lost.has(target.GetName()) }

// whyItHasNoPlace returns the item's error after the loss, or nil.
func (t *lossTrial) whyItHasNoPlace(ctx context.Context, e entry) (*umpirev1.Note, error) {
	remains := func(target *umpirev1.PlanTarget) bool { return !t.isLost(target) }
	if !e.NeedsSeveralTargets && slices.ContainsFunc(e.GetTargets(), remains) {
		return nil, nil
	}
	moved, err := e.replan(ctx, &t.scenario)
	if moved == nil {
		return nil, err
	}
	return moved.GetError(), nil
}

// stopsEveryPod reports false for an item that is turned off on the lost clusters too.
func (t *lossTrial) stopsEveryPod(e entry) bool {
	survives := func(target *umpirev1.PlanTarget) bool {
		return !t.isLost(target) && t.canRun(e.Item, target) && !isTurnedOff(e, target)
	}
	stops := func(target *umpirev1.PlanTarget) bool { return t.isLost(target) && !isTurnedOff(e, target) }
	return !slices.ContainsFunc(e.GetTargets(), survives) && slices.ContainsFunc(e.GetTargets(), stops)
}

// isTurnedOff reports whether the target's object is suspended, or has 0 replicas.
func isTurnedOff(e entry, target *umpirev1.PlanTarget) bool {
	if e.Render == nil {
		return false
	}
	object := contentOf(e.Item, target).Object
	suspend := object.Get("spec", "suspend")
	return hasReplicas(object, 0) || suspend != nil && suspend.String() == "true"
}
