package replay

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/decision"
)

// ignoredFields describe an answer but are not part of it. Most of them are absent from the records of
// an older version. A test fails if a released reply gains a field that is not listed here.
var ignoredFields = map[protoreflect.FullName]bool{
	"umpire.v1.Note.message":                     true,
	"umpire.v1.Note.field":                       true,
	"umpire.v1.Note.suggestion":                  true,
	"umpire.v1.Note.source":                      true,
	"umpire.v1.PlanItem.answer":                  true,
	"umpire.v1.PlanTarget.diff_is_replicas_only": true,
	"umpire.v1.PlanResponse.placement_clusters":  true,
}

// answerOnly copies a reply without its warnings, its explanations and the ignored fields.
func answerOnly(kind *decision.Recorded, reply proto.Message) proto.Message {
	reply = proto.Clone(reply)
	kind.ClearExplained(reply)
	// Range fails only if the function fails.
	_ = protorange.Range(reply.ProtoReflect(), func(path protopath.Values) error {
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			for field := range message.Range {
				if field.Name() == "warnings" || field.Name() == "explanation" || ignoredFields[field.FullName()] {
					message.Clear(field)
				}
			}
		}
		return nil
	})
	return reply
}
