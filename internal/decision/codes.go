package decision

import "github.com/umpire/umpire/internal/notes"

// Warnings of a history record.
const (
	// planFailed means that the record is of a plan whose reply has failed set.
	planFailed notes.Code = "PLAN_FAILED"
)
