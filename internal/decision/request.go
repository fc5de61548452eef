package decision

import (
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// DryRunField is the field of every request that marks a dry run.
const DryRunField protoreflect.Name = "dry_run"

// SetExplain turns a request's explanation on or off.
func SetExplain(req Request, on bool) { setFlag(req, "explain", on) }

// SetDryRun marks a request as a dry run, or removes the mark.
func SetDryRun(req Request, on bool) { setFlag(req, DryRunField, on) }

func setFlag(req Request, field protoreflect.Name, on bool) {
	m := req.ProtoReflect()
	m.Set(m.Descriptor().Fields().ByName(field), protoreflect.ValueOfBool(on))
}

// WithDefaultTime returns a shallow copy of the request with the field now set, and true. If the request has
// no such field, or sets it already, it returns the request itself. A decision reads the time only from that field.
func WithDefaultTime[Req Request](req Req, clock func() time.Time) (_ Req, filled bool) {
	if timed, ok := Request(req).(interface{ GetNow() *timestamppb.Timestamp }); !ok || timed.GetNow() != nil {
		return req, false
	}
	clone := shallowCopy(req.ProtoReflect())
	now := clone.Descriptor().Fields().ByName("now")
	clone.Set(now, protoreflect.ValueOfMessage(timestamppb.New(clock()).ProtoReflect()))
	return as[Req](clone.Interface()), true
}

func shallowCopy(original protoreflect.Message) protoreflect.Message {
	clone := original.New()
	original.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		clone.Set(field, value)
		return true
	})
	clone.SetUnknown(original.GetUnknown())
	return clone
}
