package replicas

import "github.com/umpire/umpire/internal/notes"

// Splitting replicas.
const (
	// codeSurplus means that the targets get more replicas than the total.
	codeSurplus notes.Code = "SURPLUS"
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
)
