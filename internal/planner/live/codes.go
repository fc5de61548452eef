package live

import "github.com/umpire/umpire/internal/notes"

// Reading a live control plane.
const (
	// forbidden means that the API server refused a read, so the plan may be incomplete.
	// The message names the permission that is missing.
	forbidden notes.Code = "FORBIDDEN"
	// discoveryFailed means that an API group is installed but does not answer, so the plan may be incomplete.
	discoveryFailed notes.Code = "DISCOVERY_FAILED"
	// notServed means that a policy selects a kind at an API version that the server does not serve.
	notServed notes.Code = "NOT_SERVED"
	// twoVersions means that policies select one object at two API versions. The plan reads it at the first.
	twoVersions notes.Code = "TWO_VERSIONS"
)
