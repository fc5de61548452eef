package replay

import (
	"cmp"
	"time"

	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// StrategyEffects is what another strategy would do to the recorded splits, by subject.
type StrategyEffects map[string]*StrategyEffect

// StrategyEffect is what another strategy would do to one subject.
type StrategyEffect struct {
	// Splits counts the records. Different counts those with another answer, and Refused those that
	// only the other strategy refuses.
	Splits, Different, Refused int64
	// Latest is the change to the newest split that at least one of the strategies answers. Changes are
	// not summed: each split starts from its recorded state, so they all repeat the same moves.
	Latest SplitChange

	latestTime time.Time
	latestID   string
}

// SplitChange is how the new answer to a split differs from the recorded one.
type SplitChange struct {
	// Refusal is set if the other strategy refuses the split. The other fields are then empty.
	Refusal *refusal.Error
	// Starts and Stops count replicas.
	Starts, Stops int64
	// Targets has only the targets whose replicas differ.
	Targets []TargetChange
}

// TargetChange is the replicas of a target in the recorded answer and in the new one.
type TargetChange struct {
	Name          string
	Before, After int32
}

// Add counts a split that was decided again with another strategy, and reports whether its answer differs.
// Result.Differs cannot tell, because each reply names its strategy. Records can come in any order.
func (e StrategyEffects) Add(d *umpirev1.Decision, result *Result) (differs bool) {
	effect := e[d.GetSubject()]
	if effect == nil {
		effect = &StrategyEffect{}
		e[d.GetSubject()] = effect
	}
	effect.Splits++
	if result.Recorded == nil && result.Reply == nil {
		return false
	}

	change := compareSplits(result)
	differs = len(change.Targets) > 0 || result.Recorded == nil || result.Reply == nil
	if differs {
		effect.Different++
	}
	if result.Reply == nil {
		effect.Refused++
	}
	if t := d.GetTime().AsTime(); cmp.Or(t.Compare(effect.latestTime), cmp.Compare(d.GetId(), effect.latestID)) >= 0 {
		effect.latestTime, effect.latestID = t, d.GetId()
		effect.Latest = change
	}
	return differs
}

func compareSplits(result *Result) SplitChange {
	recorded, _ := result.Recorded.(*umpirev1.SplitReplicasResponse)
	reply, _ := result.Reply.(*umpirev1.SplitReplicasResponse)
	change := SplitChange{Refusal: result.Refusal}
	for i, target := range reply.GetTargets() {
		after := target.GetReplicas()
		before := after - target.GetDelta() // if the recorded split was refused, the replicas stayed where they were
		if i < len(recorded.GetTargets()) {
			before = recorded.GetTargets()[i].GetReplicas()
		}
		if delta := int64(after) - int64(before); delta != 0 {
			change.Starts += max(delta, 0)
			change.Stops += max(-delta, 0)
			change.Targets = append(change.Targets, TargetChange{Name: target.GetName(), Before: before, After: after})
		}
	}
	return change
}
