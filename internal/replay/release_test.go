package replay_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/decisionlog"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
	"github.com/umpire/umpire/service/plan"
)

func TestALogOfTheReleaseHasNoDifference(t *testing.T) {
	log, err := os.Open("../decisionlog/testdata/format1.jsonl")
	testkit.Must(t, err)
	defer log.Close()
	decide := func(ctx context.Context, kind string, req proto.Message) (proto.Message, error) {
		if planRequest, ok := req.(*umpirev1.PlanRequest); ok {
			return plan.New().Plan(ctx, planRequest)
		}
		return replay.Decisions(service.New())(ctx, kind, req)
	}
	count := 0
	for d, err := range decisionlog.Read(log) {
		testkit.Must(t, err)
		result, err := replay.Run(t.Context(), d, decide)
		testkit.Must(t, err)
		if result.Differs {
			t.Errorf("recorded:\n%v\ndecided again:\n%v", result.Recorded, result.Reply)
		}
		count++
	}
	if count != 7 {
		t.Errorf("%d records were replayed", count)
	}
}

// fill gives every field of umpire's own messages a value that is not zero.
func fill(m protoreflect.Message) {
	if m.Descriptor().ParentFile().Package() != "umpire.v1" {
		return
	}
	for i := range m.Descriptor().Fields().Len() {
		switch field := m.Descriptor().Fields().Get(i); {
		case field.IsMap():
			entries := m.Mutable(field).Map()
			entries.Set(field.MapKey().Default().MapKey(), nonZero(entries.NewValue()))
		case field.IsList():
			list := m.Mutable(field).List()
			list.Append(nonZero(list.NewElement()))
		default:
			m.Set(field, nonZero(m.NewField(field)))
		}
	}
}

func nonZero(zero protoreflect.Value) protoreflect.Value {
	switch v := zero.Interface().(type) {
	case protoreflect.Message:
		fill(v)
		return zero
	case protoreflect.EnumNumber:
		return protoreflect.ValueOfEnum(1)
	case bool:
		return protoreflect.ValueOfBool(true)
	case int32:
		return protoreflect.ValueOfInt32(1)
	case int64:
		return protoreflect.ValueOfInt64(1)
	case float64:
		return protoreflect.ValueOfFloat64(1)
	}
	return protoreflect.ValueOfString("a")
}

func differs(t *testing.T, kind *decision.Recorded, recorded, reply proto.Message) bool {
	t.Helper()
	packedRequest, err := anypb.New(kind.NewRequest())
	testkit.Must(t, err)
	packedReply, err := anypb.New(recorded)
	testkit.Must(t, err)
	d := &umpirev1.Decision{Kind: kind.Name, Request: packedRequest, Reply: packedReply}
	result, err := replay.Run(t.Context(), d, func(context.Context, string, proto.Message) (proto.Message, error) {
		return reply, nil
	})
	testkit.Must(t, err)
	return result.Differs
}

func TestFieldsAddedAfterTheReleaseAreNoDifference(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testkit.Root(), "api", "proto.binpb"))
	testkit.Must(t, err)
	var set descriptorpb.FileDescriptorSet
	testkit.Must(t, proto.Unmarshal(data, &set))
	releasedAPI, err := protodesc.NewFiles(&set)
	testkit.Must(t, err)

	for _, name := range decision.RecordedNames() {
		kind := decision.FindRecorded(name)
		reply := kind.NewReplyMessage()
		found, _ := releasedAPI.FindDescriptorByName(proto.MessageName(reply))
		releasedType, ok := found.(protoreflect.MessageDescriptor)
		if !ok {
			continue // the whole decision is newer than the release
		}
		fill(reply.ProtoReflect())
		recorded := dynamicpb.NewMessage(releasedType)
		fill(recorded)
		if differs(t, kind, recorded, reply) {
			t.Errorf("the reply of %s has a new field that is not in ignoredFields", name)
		}
		if !differs(t, kind, kind.NewReplyMessage(), reply) {
			t.Errorf("%s: an empty reply counts as the same", name)
		}
	}
}

func TestReplicasAfterOverridesArePartOfTheAnswer(t *testing.T) {
	reply := func(effective *int32) proto.Message {
		target := &umpirev1.PlanTarget{Replicas: new(int32(2)), EffectiveReplicas: effective}
		return &umpirev1.PlanResponse{Items: []*umpirev1.PlanItem{{Targets: []*umpirev1.PlanTarget{target}}}}
	}
	for effective, want := range map[int32]bool{2: false, 0: true} {
		if got := differs(t, &decision.Plan, reply(nil), reply(&effective)); got != want {
			t.Errorf("%d: got %t", effective, got)
		}
	}
}

func TestAnErrorInAReplyDiffersByItsCodeAndTarget(t *testing.T) {
	reply := func(note *umpirev1.Note) proto.Message { return &umpirev1.PlanResponse{Errors: []*umpirev1.Note{note}} }
	recorded := reply(&umpirev1.Note{Code: "A", Target: "east", Message: "old"})
	for note, want := range map[*umpirev1.Note]bool{
		{Code: "A", Target: "east", Message: "new"}: false,
		{Code: "B", Target: "east", Message: "old"}: true,
		{Code: "A", Target: "west", Message: "old"}: true,
	} {
		if got := differs(t, &decision.Plan, recorded, reply(note)); got != want {
			t.Errorf("%v: got %t", note, got)
		}
	}
}
