package decision

import (
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// SetExplain turns a request's explanation on or off.
func SetExplain(req Request, on bool) {
	m := req.ProtoReflect()
	m.Set(m.Descriptor().Fields().ByName("explain"), protoreflect.ValueOfBool(on))
}

// WithDefaultTime fills in the field now, if the request has that field and leaves it out.
// It then returns a shallow copy, and true. A decision has no clock, so it reads the time there.
func WithDefaultTime[Req Request](req Req, clock func() time.Time) (_ Req, filled bool) {
	original := req.ProtoReflect()
	now := original.Descriptor().Fields().ByName("now")
	if now == nil || original.Has(now) {
		return req, false
	}
	clone := original.New()
	original.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		clone.Set(field, value)
		return true
	})
	clone.SetUnknown(original.GetUnknown())
	clone.Set(now, protoreflect.ValueOfMessage(timestamppb.New(clock()).ProtoReflect()))
	return as[Req](clone.Interface()), true
}
