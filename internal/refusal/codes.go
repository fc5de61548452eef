package refusal

import "github.com/umpire/umpire/internal/notes"

// Reasons for refusing any request.
const (
	// ReasonInvalid means that the request is malformed or contradicts itself. The error lists each bad field.
	ReasonInvalid notes.Code = "INVALID_REQUEST"
	// ReasonInsufficient means that the request is valid, but the targets have too little room.
	// The metadata "missing" is the number of replicas that do not fit.
	ReasonInsufficient notes.Code = "INSUFFICIENT_CAPACITY"
	// ReasonLimit means that the request is over a limit. The metadata "limit" and "value" give its flag and value.
	ReasonLimit notes.Code = "LIMIT_EXCEEDED"
	// ReasonOverloaded means that the server is too busy. Try again later, or on another server.
	ReasonOverloaded notes.Code = "OVERLOADED"
	// ReasonInternal means that the server failed on this request. Its log has the cause.
	ReasonInternal notes.Code = "INTERNAL"
)

// Bad fields, in a request or in a manifest.
const (
	// InvalidField means that a field has a value of the wrong type, or one that is not allowed.
	InvalidField notes.Code = "INVALID_FIELD"
	// MissingField means that a request lacks a required field.
	MissingField notes.Code = "MISSING_FIELD"
	// UnknownField means that no field has this name. The suggestion is the closest name.
	UnknownField notes.Code = "UNKNOWN_FIELD"
	// UnknownValue means that a value in a request is not one of the allowed words or known names.
	// The suggestion is the closest one.
	UnknownValue notes.Code = "UNKNOWN_VALUE"
	// DuplicateValue means that a name in a request must be unique, but an earlier element has it too.
	DuplicateValue notes.Code = "DUPLICATE_VALUE"
)
