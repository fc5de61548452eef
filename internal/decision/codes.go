package decision

import "github.com/umpire/umpire/internal/notes"

// History.
const (
	// planFailed means that a recorded plan failed. History adds this code to the warnings of the record.
	planFailed notes.Code = "PLAN_FAILED"
)
