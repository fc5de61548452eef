package replay

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"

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
	"umpire.v1.PlanResponse.skipped_files":       true,
	// These follow from the items, or show in failed.
	"umpire.v1.PlanItem.deleted_everywhere":           true,
	"umpire.v1.PlanTarget.current_effective_replicas": true,
	"umpire.v1.PlanResponse.cluster_use":              true,
	"umpire.v1.PlanResponse.other_changes":            true,
	"umpire.v1.PlanResponse.removal":                  true,
	"umpire.v1.Loss.clusters":                         true,
	// These follow from the targets.
	"umpire.v1.SplitReplicasResponse.survivors": true,
	"umpire.v1.SplitReplicasResponse.domains":   true,
}

// answerOnly copies a reply without its warnings, its explanations and the ignored fields.
func answerOnly(kind *decision.Recorded, reply proto.Message) proto.Message {
	reply = proto.Clone(reply)
	kind.ClearExplained(reply)
	// Range fails only if the function fails.
	_ = protorange.Range(reply.ProtoReflect(), func(path protopath.Values) error {
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			normalize(message.Interface())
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

// normalize removes the differences in how versions write the same answer.
func normalize(message proto.Message) {
	switch m := message.(type) {
	case *umpirev1.PlanResponse:
		m.Failed = m.GetFailed() || len(m.GetErrors()) > 0
	case *umpirev1.PlanTarget:
		if m.GetEffectiveReplicas() == m.GetReplicas() {
			m.EffectiveReplicas = nil
		}
	}
}
