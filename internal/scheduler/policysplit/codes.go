package policysplit

import "github.com/umpire/umpire/internal/notes"

// Karmada plans.
const (
	// spreadUnmet means that under `umpire/split` a workload's replicas are in fewer groups than a `minGroups` asks for.
	spreadUnmet notes.Code = "SPREAD_UNMET"
)
