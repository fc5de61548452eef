package replicas

import "github.com/umpire/umpire/internal/notes"

// Splitting replicas.
const (
	// codeSurplus means that the targets get more replicas than the total.
	codeSurplus notes.Code = "SURPLUS"
	// codeFloorLowered means that a target gets less than its pin or min, because its capacity or limit is lower.
	codeFloorLowered notes.Code = "FLOOR_LOWERED"
	// codeMaxExceeded means that a compatible strategy gives a target more than its max.
	codeMaxExceeded notes.Code = "MAX_EXCEEDED"
	// codeCapacityExceeded means that a compatible strategy gives a target more than its capacity.
	codeCapacityExceeded notes.Code = "CAPACITY_EXCEEDED"
	// codeMinNotMet means that a compatible strategy gives a target less than its min.
	codeMinNotMet notes.Code = "MIN_NOT_MET"
	// codeNeedlessMoves means that `balanced` would move fewer running replicas.
	codeNeedlessMoves notes.Code = "NEEDLESS_MOVES"
	// codeUneven means that `balanced` would follow the weights more closely.
	codeUneven notes.Code = "UNEVEN"
	// codeCountCapped means that a count is too large for the reply, which gives it as 2147483647.
	codeCountCapped notes.Code = "COUNT_CAPPED"
)
