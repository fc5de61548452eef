package client

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/refusal"
)

// The kinds of failure, for [errors.Is].
var (
	// ErrInvalid means that the request is malformed or contradicts itself. Retrying will not help.
	ErrInvalid = errors.New("umpire: invalid request")
	// ErrUnsatisfiable means that the request is valid, but the fleet has too little capacity for it.
	ErrUnsatisfiable = errors.New("umpire: the fleet cannot satisfy the request")
	// ErrLimit means that the request is over a limit. The error's Metadata["limit"] names the limit.
	ErrLimit = errors.New("umpire: the request is over a limit")
	// ErrDenied means that the server does not know the caller, or does not allow the call.
	ErrDenied = errors.New("umpire: access denied")
	// ErrUnavailable means that no server answered in time, or that it was overloaded.
	ErrUnavailable = errors.New("umpire: no server answered")
)

// Error is what every failed call returns, in every mode. Use [errors.As] to read it.
type Error struct {
	// Code is the gRPC code.
	Code codes.Code
	// Reason is stable, such as "INVALID_REQUEST". It is empty if the call failed for another
	// cause, such as a broken connection or a deadline.
	Reason string
	// Message is for people.
	Message string
	// Fields is every bad field of an invalid request.
	Fields []FieldError
	// Metadata has the reason's details, such as "missing", the number of replicas that do not fit.
	Metadata map[string]string
}

// FieldError is one bad field.
type FieldError struct {
	// Path is its JSON path, such as "targets[2].min".
	Path string
	// Cause is what is wrong with it.
	Cause string
	// Code is stable, such as "UNKNOWN_FIELD".
	Code string
	// Suggestion is the name or value that was probably meant, or "".
	Suggestion string
}

func (e *Error) Error() string { return "umpire: " + e.Message }

// Is matches the package's errors, [context.Canceled] and [context.DeadlineExceeded].
func (e *Error) Is(target error) bool {
	overloaded := e.Reason == string(refusal.ReasonOverloaded)
	switch target {
	case ErrInvalid:
		return e.Code == codes.InvalidArgument
	case ErrUnsatisfiable:
		return e.Code == codes.FailedPrecondition
	case ErrLimit:
		return e.Code == codes.ResourceExhausted && !overloaded
	case ErrDenied:
		return e.Code == codes.Unauthenticated || e.Code == codes.PermissionDenied
	case ErrUnavailable:
		return e.Code == codes.Unavailable || e.Code == codes.DeadlineExceeded || overloaded
	case context.DeadlineExceeded:
		return e.Code == codes.DeadlineExceeded
	case context.Canceled:
		return e.Code == codes.Canceled
	}
	return false
}

// GRPCStatus lets package status read the error.
func (e *Error) GRPCStatus() *status.Status {
	r := refusal.Error{Code: e.Code, Reason: notes.Code(e.Reason), Message: e.Message, Metadata: e.Metadata}
	for _, f := range e.Fields {
		r.Fields = append(r.Fields, refusal.Field{
			Path: fieldpath.Parse(f.Path), Code: notes.Code(f.Code), Cause: f.Cause, Suggestion: f.Suggestion,
		})
	}
	return r.GRPCStatus()
}

// asError converts an error of the service, of gRPC or of a context to an *Error.
func asError(err error) error {
	if err == nil {
		return nil
	}
	r := refusal.From(err)
	e := &Error{Code: r.Code, Reason: string(r.Reason), Message: r.Message, Metadata: r.Metadata}
	for _, f := range r.Fields {
		e.Fields = append(e.Fields, FieldError{
			Path: f.Path.String(), Code: string(f.Code), Cause: f.Cause, Suggestion: f.Suggestion,
		})
	}
	return e
}
