package refusal

import (
	"errors"
	"maps"
	"strconv"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Domain is the ErrorInfo domain of every refusal.
const Domain = "umpire"

// suggestionKey is the ErrorInfo metadata key for the suggestion of the bad field at this index.
// google.rpc.BadRequest has no place for a suggestion, and a detail of umpire's own type would make
// the status unreadable to tools that do not know that type.
func suggestionKey(index int) string { return "suggestion" + strconv.Itoa(index) }

// GRPCStatus lets gRPC and the gateway send the error with its details.
func (e *Error) GRPCStatus() *status.Status {
	info := &errdetails.ErrorInfo{Reason: string(e.Reason), Domain: Domain, Metadata: map[string]string{}}
	maps.Copy(info.GetMetadata(), e.Metadata)
	bad := &errdetails.BadRequest{}
	for i, field := range e.AsMessage().GetFields() {
		bad.FieldViolations = append(bad.FieldViolations, &errdetails.BadRequest_FieldViolation{
			Field: field.GetField(), Reason: field.GetCode(), Description: field.GetDescription(),
		})
		if field.Suggestion != nil {
			info.Metadata[suggestionKey(i)] = field.GetSuggestion()
		}
	}
	details := []protoadapt.MessageV1{info}
	if len(e.Fields) > 0 {
		details = append(details, bad)
	}
	if e.RetryAfter > 0 {
		details = append(details, &errdetails.RetryInfo{RetryDelay: durationpb.New(e.RetryAfter)})
	}
	plain := status.New(e.Code, validUTF8(e.Message))
	if detailed, err := plain.WithDetails(details...); err == nil {
		return detailed
	}
	return plain
}

// From reads any error as a refusal, whether it was made in this process or came over the network.
func From(err error) *Error {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	st, ok := status.FromError(err)
	if !ok {
		st = status.FromContextError(err)
	}
	e := &Error{Code: st.Code(), Message: st.Message()}
	var violations []*errdetails.BadRequest_FieldViolation
	for _, detail := range st.Details() {
		switch d := detail.(type) {
		case *errdetails.ErrorInfo:
			e.Reason, e.Metadata = notes.Code(d.GetReason()), d.GetMetadata()
		case *errdetails.BadRequest:
			violations = d.GetFieldViolations()
		case *errdetails.RetryInfo:
			e.RetryAfter = d.GetRetryDelay().AsDuration()
		}
	}
	for i, v := range violations {
		e.Fields = append(e.Fields, Field{
			Path: fieldpath.Parse(v.GetField()), Code: notes.Code(v.GetReason()), Cause: v.GetDescription(),
			Suggestion: e.Metadata[suggestionKey(i)],
		})
		delete(e.Metadata, suggestionKey(i))
	}
	if len(e.Metadata) == 0 {
		e.Metadata = nil // as it is in process
	}
	return e
}

// AsMessage gives the refusal as data, for a history record or the result of a batch.
func (e *Error) AsMessage() *umpirev1.Refusal {
	m := &umpirev1.Refusal{
		Code: int32(e.Code), Reason: string(e.Reason), Message: validUTF8(e.Message), Metadata: e.Metadata,
	}
	for _, f := range e.Fields {
		field := &umpirev1.BadField{
			Field: validUTF8(f.Path.String()), Code: string(f.Code), Description: validUTF8(f.Cause),
		}
		if f.Suggestion != "" {
			field.Suggestion = new(validUTF8(f.Suggestion))
		}
		m.Fields = append(m.Fields, field)
	}
	return m
}

// FromMessage is the reverse of AsMessage.
func FromMessage(m *umpirev1.Refusal) *Error {
	e := &Error{
		Code: codes.Code(m.GetCode()), Reason: notes.Code(m.GetReason()), Message: m.GetMessage(), Metadata: m.GetMetadata(),
	}
	for _, f := range m.GetFields() {
		e.Fields = append(e.Fields, Field{
			Path: fieldpath.Parse(f.GetField()), Code: notes.Code(f.GetCode()), Cause: f.GetDescription(),
			Suggestion: f.GetSuggestion(),
		})
	}
	return e
}

// validUTF8 replaces a caller's invalid bytes, which protobuf cannot encode.
func validUTF8(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
