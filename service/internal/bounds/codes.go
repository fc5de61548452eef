package bounds

import "github.com/umpire/umpire/internal/notes"

// Splitting replicas.
const (
	// FloorLowered means that a target or a domain gets less than its pin or min, because it cannot hold that many.
	FloorLowered notes.Code = "FLOOR_LOWERED"
	// CannotSurvive means that fewer replicas than `minAvailable` are sure to run after the loss of one domain.
	CannotSurvive notes.Code = "CANNOT_SURVIVE"
	// CountCapped means that a count is too large for the reply, which gives it as 2147483647.
	CountCapped notes.Code = "COUNT_CAPPED"
)
