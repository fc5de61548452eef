package auth

import "github.com/umpire/umpire/internal/notes"

// Reasons that only a server gives.
const (
	// reasonUnauthenticated means that the call has no valid bearer token or client certificate.
	reasonUnauthenticated notes.Code = "UNAUTHENTICATED"
	// reasonPermissionDenied means that the caller is known, but lacks a permission.
	// The metadata "permission" names it.
	reasonPermissionDenied notes.Code = "PERMISSION_DENIED"
	// reasonReviewUnavailable means that the server could not check the token with the Kubernetes API server.
	// Its log has the cause.
	reasonReviewUnavailable notes.Code = "TOKEN_REVIEW_UNAVAILABLE"
)
