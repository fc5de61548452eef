package replay_test

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

func TestOnlyTheAnswerCountsAsADifference(t *testing.T) {
	pack := func(m proto.Message) *anypb.Any {
		packed, err := anypb.New(m)
		testkit.Must(t, err)
		return packed
	}
	reply := func(replicas int32) *anypb.Any {
		return pack(&umpirev1.SplitReplicasResponse{
			Strategy: "balanced", Warnings: []*umpirev1.Note{{Code: "OLD"}}, Targets: []*umpirev1.Assignment{{Name: "a", Replicas: replicas, Delta: replicas, Floor: proto.Int32(1)}},
		})
	}
	for d, want := range map[*umpirev1.Decision]bool{{Reply: reply(2)}: false, {Reply: reply(3)}: true, {Error: &umpirev1.Refusal{Code: 3}}: true} {
		d.Kind, d.Request = "split", pack(&umpirev1.SplitReplicasRequest{Replicas: proto.Int32(2), Targets: []*umpirev1.Target{{Name: "a"}}})
		if got, err := replay.Again(t.Context(), d, replay.Decisions(service.New())); err != nil || got.Differs != want {
			t.Errorf("%v: got %+v, %v", d, got, err)
		}
	}
}
