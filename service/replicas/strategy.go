package replicas

import (
	"fmt"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// strategy is everything that the rest of this package knows about the strategy of a request.
type strategy struct {
	// name is the strategy's field in the request's JSON.
	name string
	// algorithm is set by check if its options depend on the total.
	algorithm split.Strategy
	// reads is the set of a target's fields that the algorithm reads.
	reads field
	// check adds the bad fields that only this strategy refuses. It may be nil.
	check func(*job)

	// totalOptional says that check decides whether the request needs a total.
	totalOptional bool
	// repeatsTotal says that the answer is not meant to add up to the total.
	repeatsTotal bool
	// keepsBounds says that the answer is the best within all bounds, so the review has no better one to suggest.
	keepsBounds bool
	// proportional says that the strategy aims at shares by weight, so a move towards them is not needless.
	proportional bool
	// fresh says that the caller asked to split again from nothing, so no move is needless.
	fresh bool
	// roundsUp says that the answer may be further from the weights than rounding requires.
	roundsUp bool
}

// strategyOf is the table of strategies. A test checks that it has every strategy of the API.
func strategyOf(req *umpirev1.SplitReplicasRequest) strategy {
	const (
		minMax        = fieldMin | fieldMax
		podState      = fieldReady | fieldReserved | fieldUnschedulable | fieldRecovering
		weighted      = fieldCurrent | minMax | fieldWeight | fieldCapacity | fieldLimit
		dynamicFields = fieldCurrent | fieldCapacity | fieldTier
	)
	switch req.GetStrategy().(type) {
	case nil, *umpirev1.SplitReplicasRequest_Balanced:
		return strategy{
			name: "balanced", reads: weighted | fieldPin | fieldTier | fieldDomain, check: readBalanced, keepsBounds: true,
		}
	case *umpirev1.SplitReplicasRequest_Even:
		return strategy{
			name: "even", algorithm: split.Even{},
			reads: fieldCurrent | fieldPin, check: checkEven, totalOptional: true, proportional: true,
		}
	case *umpirev1.SplitReplicasRequest_Fill:
		return strategy{name: "fill", algorithm: split.Fill{}, reads: minMax}
	case *umpirev1.SplitReplicasRequest_Adaptive:
		return strategy{
			name: "adaptive", algorithm: split.Adaptive{Reserve: req.GetAdaptive().GetReserve()},
			reads: fieldCurrent | minMax | podState,
		}
	case *umpirev1.SplitReplicasRequest_Duplicate:
		return strategy{name: "duplicate", algorithm: split.Duplicate{}, repeatsTotal: true}
	case *umpirev1.SplitReplicasRequest_StaticWeight:
		return strategy{name: "staticWeight", algorithm: split.StaticWeight{}, reads: fieldWeight, proportional: true}
	case *umpirev1.SplitReplicasRequest_DynamicWeight:
		fresh := req.GetDynamicWeight().GetFresh()
		return strategy{
			name: "dynamicWeight", algorithm: split.DynamicWeight{Fresh: fresh},
			reads: dynamicFields, check: checkCapacities, fresh: fresh,
		}
	case *umpirev1.SplitReplicasRequest_Aggregated:
		fresh := req.GetAggregated().GetFresh()
		return strategy{
			name: "aggregated", algorithm: split.Aggregated{Fresh: fresh},
			reads: dynamicFields, check: checkCapacities, fresh: fresh,
		}
	case *umpirev1.SplitReplicasRequest_Preference:
		algorithm := split.Preference{
			AvoidDisruption:   req.GetPreference().GetAvoidDisruption(),
			KeepUnschedulable: req.GetPreference().GetKeepUnschedulable(),
		}
		return strategy{
			name: "preference", algorithm: algorithm,
			reads: weighted, proportional: true, roundsUp: !algorithm.AvoidDisruption,
		}
	default:
		panic(fmt.Sprintf("replicas: the table of strategies lacks %T", req.GetStrategy()))
	}
}

func readBalanced(j *job) {
	for i := range j.Targets {
		conflict := bounds.PinConflict(&j.Targets[i])
		if conflict != nil {
			j.bad.Addf(fieldPin.path(i), "%v", conflict)
		}
	}
	j.balanced = bounds.Reader{Scale: j.scale, Bad: &j.bad}.Read(j.req.GetBalanced(), j.Targets)
	j.strategy.algorithm = &j.balanced // a pointer needs no allocation
}

func checkEven(j *job) {
	var pins int64
	allPinned := true
	for i := range j.Targets {
		if pin := j.Targets[i].Pin; pin == split.NoPin {
			allPinned = false
		} else {
			pins += pin
		}
	}
	switch {
	case j.req.Replicas == nil && !allPinned:
		j.bad.Missing(totalPath, " unless every target is pinned")
	case !j.scale.HasTotal() || len(j.Targets) == 0:
		// There is nothing to compare.
	case pins > j.Total:
		j.bad.Addf(totalPath, "is %d, but the targets' pins add up to %d", j.Total, pins)
	case pins < j.Total && allPinned:
		j.bad.Addf(totalPath, "is %d, but every target is pinned and the pins add up to only %d", j.Total, pins)
	}
}

func checkCapacities(j *job) {
	for i := range j.Targets {
		if j.Targets[i].Capacity == split.Unbounded {
			j.bad.Missing(fieldCapacity.path(i), " by this strategy")
		}
	}
}
