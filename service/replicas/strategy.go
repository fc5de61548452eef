package replicas

import (
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type strategy struct {
	name  string
	reads fieldSet
	// check adds the bad fields that only this strategy minds. It may be nil.
	check func(*job, *refusal.Fields)
	split func(*job) error
	// proportional says that it aims at shares by weight, as balanced does.
	proportional bool
}

var (
	balanced = strategy{
		name: "balanced", reads: fCurrent | fReplicas | fMin | fMax | fWeight | fCapacity | fLimit | fTier,
		check: checkBalanced, split: splitBalanced, proportional: true,
	}
	even     = strategy{name: "even", reads: fCurrent | fReplicas, check: checkEven, split: splitEven, proportional: true}
	fill     = strategy{name: "fill", reads: fMin | fMax, split: splitFill}
	adaptive = strategy{name: "adaptive", reads: fCurrent | fMin | fMax | fReady | fReserved | fUnschedulable | fRecovering, split: splitAdaptive}

	duplicate     = strategy{name: "duplicate", split: splitDuplicate}
	staticWeight  = strategy{name: "staticWeight", reads: fWeight, split: splitStaticWeight, proportional: true}
	dynamicWeight = strategy{name: "dynamicWeight", reads: fCurrent | fCapacity | fTier, check: checkDynamic, split: splitDynamic}
	aggregated    = strategy{name: "aggregated", reads: fCurrent | fCapacity | fTier, check: checkDynamic, split: splitDynamic}

	preference = strategy{name: "preference", reads: fCurrent | fWeight | fMin | fMax | fCapacity | fLimit, split: splitPreference, proportional: true}
)

func strategyOf(req *umpirev1.SplitReplicasRequest) *strategy {
	switch req.GetStrategy().(type) {
	case *umpirev1.SplitReplicasRequest_Even:
		return &even
	case *umpirev1.SplitReplicasRequest_Fill:
		return &fill
	case *umpirev1.SplitReplicasRequest_Adaptive:
		return &adaptive
	case *umpirev1.SplitReplicasRequest_Duplicate:
		return &duplicate
	case *umpirev1.SplitReplicasRequest_StaticWeight:
		return &staticWeight
	case *umpirev1.SplitReplicasRequest_DynamicWeight:
		return &dynamicWeight
	case *umpirev1.SplitReplicasRequest_Aggregated:
		return &aggregated
	case *umpirev1.SplitReplicasRequest_Preference:
		return &preference
	default:
		return &balanced
	}
}

// fieldSet is a set of a target's fields, in the order of fieldNames.
type fieldSet uint16

const (
	fCurrent fieldSet = 1 << iota
	fReplicas
	fMin
	fMax
	fWeight
	fCapacity
	fLimit
	fTier
	fReady
	fReserved
	fUnschedulable
	fRecovering
)

var fieldNames = [...]string{
	"current", "replicas", "min", "max", "weight", "capacity", "limit", "tier", "ready", "reserved", "unschedulable", "recovering",
}

// fieldsOf is the fields that a target sets.
func fieldsOf(t *umpirev1.Target) fieldSet {
	return when(t.GetCurrent() != 0, fCurrent) | when(given(t.GetReplicas()), fReplicas) |
		when(given(t.GetMin()), fMin) | when(given(t.GetMax()), fMax) |
		when(t.Weight != nil, fWeight) | when(t.Capacity != nil, fCapacity) | when(t.Limit != nil, fLimit) |
		when(t.GetTier() != 0, fTier) | when(t.GetReady() != 0, fReady) | when(t.GetReserved() != 0, fReserved) |
		when(t.GetUnschedulable(), fUnschedulable) | when(t.GetRecovering(), fRecovering)
}

func when(set bool, f fieldSet) fieldSet {
	if set {
		return f
	}
	return 0
}
