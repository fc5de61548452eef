// Package refusal is the one place where a refused request becomes a gRPC status.
package refusal

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
)

// Domain is the ErrorInfo domain of every refusal.
const Domain = "umpire"

// The stable reasons of ErrorInfo.
const (
	ReasonInvalid      = "INVALID_REQUEST"
	ReasonInsufficient = "INSUFFICIENT_CAPACITY"
	ReasonLimit        = "LIMIT_EXCEEDED"
	ReasonOverloaded   = "OVERLOADED"
	ReasonInternal     = "INTERNAL"
)

// Error is a request that got no answer, and why.
type Error struct {
	Code     codes.Code
	Reason   string
	Message  string
	Fields   []Field
	Metadata map[string]string
}

// Field is one bad field, by its JSON path.
type Field struct{ Path, Cause string }

func (f Field) String() string {
	if f.Path == "" {
		return f.Cause
	}
	return f.Path + ": " + f.Cause
}

func (e *Error) Error() string { return e.Message }

// GRPCStatus lets gRPC and the gateway send the error with its details.
func (e *Error) GRPCStatus() *status.Status {
	details := []protoadapt.MessageV1{&errdetails.ErrorInfo{Reason: e.Reason, Domain: Domain, Metadata: e.Metadata}}
	if len(e.Fields) > 0 {
		bad := &errdetails.BadRequest{}
		for _, f := range e.Fields {
			bad.FieldViolations = append(bad.FieldViolations,
				&errdetails.BadRequest_FieldViolation{Field: valid(f.Path), Description: valid(f.Cause)})
		}
		details = append(details, bad)
	}
	plain := status.New(e.Code, valid(e.Message))
	if detailed, err := plain.WithDetails(details...); err == nil {
		return detailed
	}
	return plain
}

// valid keeps a caller's bytes from making the status unencodable.
func valid(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// From reads any error as a refusal, whether it was made in process or came over the wire.
func From(err error) *Error {
	var e *Error
	if errors.As(err, &e) {
		return e
	}
	st, ok := status.FromError(err)
	if !ok {
		st = status.FromContextError(err)
	}
	e = &Error{Code: st.Code(), Message: st.Message()}
	for _, detail := range st.Details() {
		switch d := detail.(type) {
		case *errdetails.ErrorInfo:
			e.Reason, e.Metadata = d.GetReason(), d.GetMetadata()
		case *errdetails.BadRequest:
			for _, v := range d.GetFieldViolations() {
				e.Fields = append(e.Fields, Field{v.GetField(), v.GetDescription()})
			}
		}
	}
	return e
}

// Insufficient refuses a valid request that the fleet lacks room for.
func Insufficient(missing int64, format string, args ...any) *Error {
	return &Error{
		Code: codes.FailedPrecondition, Reason: ReasonInsufficient, Message: fmt.Sprintf(format, args...),
		Metadata: map[string]string{"missing": fmt.Sprint(missing)},
	}
}

// Limit refuses a request that is past the named limit. The name is that of the server's flag.
func Limit(name string, most int64, format string, args ...any) *Error {
	return &Error{
		Code: codes.ResourceExhausted, Reason: ReasonLimit,
		Message:  fmt.Sprintf("%s; the limit %s is %d", fmt.Sprintf(format, args...), name, most),
		Metadata: map[string]string{"limit": name, "value": fmt.Sprint(most)},
	}
}
