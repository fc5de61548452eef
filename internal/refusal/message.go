package refusal

import (
	"google.golang.org/grpc/codes"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// AsMessage gives the refusal as data, for a record or a batch's result.
func (e *Error) AsMessage() *umpirev1.Refusal {
	m := &umpirev1.Refusal{Code: int32(e.Code), Reason: e.Reason, Message: valid(e.Message), Metadata: e.Metadata}
	for _, f := range e.Fields {
		m.Fields = append(m.Fields, &umpirev1.BadField{Field: valid(f.Path), Description: valid(f.Cause)})
	}
	return m
}

// FromMessage is the reverse of AsMessage.
func FromMessage(m *umpirev1.Refusal) *Error {
	e := &Error{Code: codes.Code(m.GetCode()), Reason: m.GetReason(), Message: m.GetMessage(), Metadata: m.GetMetadata()}
	for _, f := range m.GetFields() {
		e.Fields = append(e.Fields, Field{f.GetField(), f.GetDescription()})
	}
	return e
}
