package pipeline

import "github.com/umpire/umpire/internal/notes"

// Reasons that only a server gives.
const (
	// reasonStopping means that the server ended a stream because it is stopping. Open the stream again.
	reasonStopping notes.Code = "STOPPING"
)
