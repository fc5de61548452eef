package karmada

import "github.com/umpire/umpire/internal/notes"

// Karmada plans.
const (
	// runsOtherSize means that a cluster runs other replicas than were scheduled, or gives them other requests.
	runsOtherSize notes.Code = "RUNS_OTHER_SIZE"
	// sizeUnreadable means that overrides leave a workload with replicas or requests that are not valid.
	sizeUnreadable notes.Code = "SIZE_UNREADABLE"
)
