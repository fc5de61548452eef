package karmada

import "github.com/umpire/umpire/internal/notes"

// Karmada plans.
const (
	// umpireDecided means that umpire-scheduler schedules the resource. The message is its Scheduled condition.
	umpireDecided notes.Code = "UMPIRE_DECIDED"
	// runsSurplus means that a workload runs more replicas than its total, because `survive` in `umpire/split` needs them.
	runsSurplus notes.Code = "RUNS_SURPLUS"
	// surplusHandedBack means that a workload with a surplus goes back to Karmada's scheduler, which splits it again.
	surplusHandedBack notes.Code = "SURPLUS_HANDED_BACK"
	// moveHandedBack means that a workload goes back to Karmada's scheduler while umpire-scheduler is moving it.
	moveHandedBack notes.Code = "MOVE_HANDED_BACK"
	// splitIgnored means that an annotation `umpire/split` has no effect. Its key is misspelt, or it is not on a
	// propagation policy, or that policy has another `schedulerName`. With `>` for `|`, a part of it may have none.
	splitIgnored notes.Code = "SPLIT_IGNORED"
)
