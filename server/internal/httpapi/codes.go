package httpapi

import "github.com/umpire/umpire/internal/notes"

// Reasons that only a server gives.
const (
	// reasonForeignHost means that the server has no authentication, and the request's Host is not a loopback name.
	// The flag --insecure allows any name.
	reasonForeignHost notes.Code = "FOREIGN_HOST"
	// reasonCrossSite means that a browser sent the request from a page of another site.
	reasonCrossSite notes.Code = "CROSS_SITE"
)
