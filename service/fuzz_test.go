package service_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

func FuzzOwnership(f *testing.F) {
	fuzzDecision(f, decision.Ownership, func(req *umpirev1.ResolveOwnershipRequest, reply *umpirev1.ResolveOwnershipResponse) bool {
		controllers := 0
		for _, ref := range reply.GetOwnerReferences() {
			if ref.GetController() {
				controllers++
			}
		}
		return !req.GetWriteReferences() || controllers <= 1
	})
}

func FuzzRemedy(f *testing.F) {
	fuzzDecision(f, decision.Remedy, func(req *umpirev1.CalculateRemedyActionsRequest, reply *umpirev1.CalculateRemedyActionsResponse) bool {
		return slices.EqualFunc(req.GetClusters(), reply.GetClusters(), func(before *umpirev1.ClusterState, after *umpirev1.ClusterActions) bool {
			had := func(action string) bool { return slices.Contains(before.GetCurrentActions(), action) }
			lacked := func(action string) bool { return !had(action) }
			return before.GetName() == after.GetName() && !slices.ContainsFunc(after.GetAdded(), had) && !slices.ContainsFunc(after.GetRemoved(), lacked)
		})
	})
}

func FuzzSplit(f *testing.F) {
	fuzzDecision(f, decision.Split, func(req *umpirev1.SplitReplicasRequest, reply *umpirev1.SplitReplicasResponse) bool {
		sum := int64(reply.GetUnplaced()) - int64(reply.GetSurplus())
		each := slices.EqualFunc(req.GetTargets(), reply.GetTargets(), func(target *umpirev1.Target, a *umpirev1.Assignment) bool {
			sum += int64(a.GetReplicas())
			return a.GetName() == target.GetName() && a.GetReplicas() >= 0 && a.GetDelta() == a.GetReplicas()-target.GetCurrent()
		})
		return each && reply.GetMoves() >= 0 && (req.Replicas == nil || req.GetDuplicate() != nil || sum == int64(req.GetReplicas()))
	})
}

func FuzzPlacement(f *testing.F) {
	fuzzDecision(f, decision.Placement, func(_ *umpirev1.MergePlacementRequest, reply *umpirev1.MergePlacementResponse) bool {
		placed := func(cluster string) bool { return slices.Contains(reply.GetClusters(), cluster) }
		absent := func(cluster string) bool { return !placed(cluster) }
		return slices.IsSorted(reply.GetClusters()) && !slices.ContainsFunc(reply.GetAdded(), absent) && !slices.ContainsFunc(reply.GetRemoved(), placed)
	})
}

func FuzzConditions(f *testing.F) {
	fuzzDecision(f, decision.Conditions, func(req *umpirev1.UpdateConditionsRequest, reply *umpirev1.UpdateConditionsResponse) bool {
		return !slices.ContainsFunc(reply.GetConditions(), func(c *umpirev1.Condition) bool { return slices.Contains(req.GetRemove(), c.GetType()) })
	})
}

// fuzzDecision reads bytes as the server would, and checks what holds of every decision, then the invariant of this one.
func fuzzDecision[Request decision.Request, Reply decision.Reply](f *testing.F, kind *decision.Kind, invariant func(Request, Reply) bool) {
	for _, seed := range fuzzSeeds(f, kind) {
		f.Add(seed, true)
		if req := kind.NewRequest(); wire.DecodeJSON(seed, req) == nil {
			decision.SetExplain(req, true)
			binary, err := proto.Marshal(req)
			testkit.Must(f, err)
			f.Add(binary, false)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, isJSON bool) {
		req, decode := kind.NewRequest(), wire.Decode
		if isJSON {
			decode = wire.DecodeJSON
		}
		// What can be read of a bad request is still decided, so that one refusal names every fault.
		if err := decode(data, req); err != nil {
			checkFuzzRefusal(t, err)
		}
		m := req.ProtoReflect()
		if now := m.Descriptor().Fields().ByName("now"); now != nil && !m.Has(now) {
			m.Set(now, protoreflect.ValueOfMessage((&timestamppb.Timestamp{Seconds: 1_800_000_000}).ProtoReflect()))
		}
		before := proto.Clone(req)
		reply, err := kind.Decide(t.Context(), service.New(), req)
		again, errAgain := kind.Decide(t.Context(), service.New(), req)
		if !proto.Equal(before, req) {
			t.Fatalf("the request %v became %v", before, req)
		}
		if err != nil || errAgain != nil {
			if err == nil || errAgain == nil || err.Error() != errAgain.Error() {
				t.Fatalf("%v gave %v, then %v", req, err, errAgain)
			}
			checkFuzzRefusal(t, err)
			return
		}
		if !proto.Equal(reply, again) {
			t.Fatalf("%v gave %v, then %v", req, reply, again)
		}
		_, errBinary := proto.Marshal(reply)
		if _, errJSON := wire.EncodeJSON(reply); errBinary != nil || errJSON != nil {
			t.Fatalf("the reply to %v does not encode: %v", req, cmp.Or(errBinary, errJSON))
		}
		typedRequest, _ := req.(Request)
		typedReply, _ := reply.(Reply)
		if !invariant(typedRequest, typedReply) || !req.GetExplain() && len(reply.GetExplanation()) > 0 {
			t.Fatalf("%v gave %v", req, reply)
		}
	})
}

func checkFuzzRefusal(t *testing.T, err error) {
	t.Helper()
	r := refusal.From(err)
	if r.Message == "" || !slices.Contains([]codes.Code{codes.InvalidArgument, codes.FailedPrecondition, codes.ResourceExhausted}, r.Code) {
		t.Fatalf("the refusal is %v: %q", r.Code, r.Message)
	}
}

// fuzzSeeds is the decision's example and a spread of each file of its conformance cases, as JSON.
func fuzzSeeds(f *testing.F, kind *decision.Kind) (seeds [][]byte) {
	example, err := os.ReadFile(filepath.Join(testkit.Root(), "examples", kind.Name+".yaml"))
	testkit.Must(f, err)
	for document := range yamldoc.Read(example) {
		seeds = append(seeds, document.JSON)
	}
	files, err := filepath.Glob(filepath.Join(testkit.Root(), "test/conformance/testdata", kind.Name+"*.jsonl"))
	if err != nil || len(files) == 0 {
		f.Fatalf("no cases for %s: %v", kind.Name, err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		testkit.Must(f, err)
		lines := slices.Collect(bytes.Lines(text))
		for some := range slices.Chunk(lines, len(lines)/10+1) {
			var c struct{ Request json.RawMessage }
			testkit.Must(f, json.Unmarshal(some[0], &c))
			seeds = append(seeds, c.Request)
		}
	}
	return append(seeds, nil, []byte(strings.Repeat(`{"a":[`, 200)))
}
