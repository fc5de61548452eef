package service_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

func FuzzOwnership(f *testing.F) { fuzzDecision(f, decision.Ownership, hasOneController) }

func hasOneController(req *umpirev1.ResolveOwnershipRequest, reply *umpirev1.ResolveOwnershipResponse) bool {
	controllers := 0
	for _, ref := range reply.GetOwnerReferences() {
		if ref.GetController() {
			controllers++
		}
	}
	return !req.GetWriteReferences() || controllers <= 1
}

func FuzzRemedy(f *testing.F) { fuzzDecision(f, decision.Remedy, changesOnlyWhatDiffers) }

func changesOnlyWhatDiffers(
	req *umpirev1.CalculateRemedyActionsRequest, reply *umpirev1.CalculateRemedyActionsResponse,
) bool {
	isConsistent := func(before *umpirev1.ClusterState, after *umpirev1.ClusterActions) bool {
		had := func(action string) bool { return slices.Contains(before.GetCurrentActions(), action) }
		lacked := func(action string) bool { return !had(action) }
		return before.GetName() == after.GetName() &&
			!slices.ContainsFunc(after.GetAdded(), had) && !slices.ContainsFunc(after.GetRemoved(), lacked)
	}
	return slices.EqualFunc(req.GetClusters(), reply.GetClusters(), isConsistent)
}

func FuzzSplit(f *testing.F) { fuzzDecision(f, decision.Split, accountsForEveryReplica) }

func accountsForEveryReplica(req *umpirev1.SplitReplicasRequest, reply *umpirev1.SplitReplicasResponse) bool {
	isConsistent := func(target *umpirev1.Target, a *umpirev1.Assignment) bool {
		return a.GetName() == target.GetName() && a.GetReplicas() >= 0 && a.GetDelta() == a.GetReplicas()-target.GetCurrent()
	}
	total := int64(reply.GetUnplaced()) - int64(reply.GetSurplus())
	for _, a := range reply.GetTargets() {
		total += int64(a.GetReplicas())
	}
	addsUp := req.Replicas == nil || req.GetDuplicate() != nil || total == int64(req.GetReplicas())
	return addsUp && reply.GetMoves() >= 0 && slices.EqualFunc(req.GetTargets(), reply.GetTargets(), isConsistent)
}

func FuzzPlacement(f *testing.F) { fuzzDecision(f, decision.Placement, listsClustersConsistently) }

func listsClustersConsistently(_ *umpirev1.MergePlacementRequest, reply *umpirev1.MergePlacementResponse) bool {
	placed := func(cluster string) bool { return slices.Contains(reply.GetClusters(), cluster) }
	absent := func(cluster string) bool { return !placed(cluster) }
	return slices.IsSorted(reply.GetClusters()) &&
		!slices.ContainsFunc(reply.GetAdded(), absent) && !slices.ContainsFunc(reply.GetRemoved(), placed)
}

func FuzzConditions(f *testing.F) { fuzzDecision(f, decision.Conditions, keepsNoRemovedCondition) }

func keepsNoRemovedCondition(req *umpirev1.UpdateConditionsRequest, reply *umpirev1.UpdateConditionsResponse) bool {
	isRemoved := func(c *umpirev1.Condition) bool { return slices.Contains(req.GetRemove(), c.GetType()) }
	return !slices.ContainsFunc(reply.GetConditions(), isRemoved)
}

func FuzzSchedule(f *testing.F) { fuzzDecision(f, decision.Schedule, accountsForEveryWorkload) }

func accountsForEveryWorkload(req *umpirev1.ScheduleFleetRequest, reply *umpirev1.ScheduleFleetResponse) bool {
	addsUp := func(w *umpirev1.Workload, answer *umpirev1.ScheduledWorkload) bool {
		total := int64(answer.GetUnplaced()) - int64(answer.GetSurplus())
		for _, a := range answer.GetTargets() {
			total += int64(a.GetReplicas())
		}
		return answer.GetName() == w.GetName() && total == int64(w.GetReplicas())
	}
	return slices.EqualFunc(req.GetWorkloads(), reply.GetWorkloads(), addsUp)
}

// fuzzDecision reads bytes as the server does. It checks what is true of every decision, and then the invariant.
func fuzzDecision[Request decision.Request, Reply decision.Reply](
	f *testing.F, kind *decision.Kind, invariant func(Request, Reply) bool,
) {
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
		decode := wire.Decode
		if isJSON {
			decode = wire.DecodeJSON
		}
		// The decoded part of a bad request is still decided, so that one refusal names every bad field.
		req := kind.NewRequest()
		if err := decode(data, req); err != nil {
			checkFuzzRefusal(t, err)
		}
		req, _ = decision.WithDefaultTime(req, func() time.Time { return time.Unix(1_800_000_000, 0) })
		reply, err := decideTwice(t, kind, req)
		if err != nil {
			checkFuzzRefusal(t, err)
			return
		}
		_, binaryErr := proto.Marshal(reply)
		_, jsonErr := wire.EncodeJSON(reply)
		if err := cmp.Or(binaryErr, jsonErr); err != nil {
			t.Fatalf("the reply to %v does not encode: %v", req, err)
		}
		typedRequest, _ := req.(Request)
		typedReply, _ := reply.(Reply)
		if !invariant(typedRequest, typedReply) || !req.GetExplain() && len(reply.GetExplanation()) > 0 {
			t.Fatalf("%v gave %v", req, reply)
		}
	})
}

// decideTwice checks that a decision does not modify its request, and gives the same answer again.
func decideTwice(t *testing.T, kind *decision.Kind, req decision.Request) (decision.Reply, error) {
	before := proto.Clone(req)
	reply, err := kind.Decide(t.Context(), service.New(), req)
	secondReply, secondErr := kind.Decide(t.Context(), service.New(), req)
	if !proto.Equal(before, req) {
		t.Fatalf("the request %v became %v", before, req)
	}
	if fmt.Sprint(err) != fmt.Sprint(secondErr) || !proto.Equal(reply, secondReply) {
		t.Fatalf("%v gave %v, %v, and then %v, %v", req, reply, err, secondReply, secondErr)
	}
	return reply, err
}

func checkFuzzRefusal(t *testing.T, err error) {
	t.Helper()
	allowed := []codes.Code{codes.InvalidArgument, codes.FailedPrecondition, codes.ResourceExhausted}
	if r := refusal.From(err); r.Message == "" || !slices.Contains(allowed, r.Code) {
		t.Fatalf("the refusal is %v: %q", r.Code, r.Message)
	}
}

// fuzzSeeds is the decision's example, its seeds in testdata, and about ten cases from each of its conformance files,
// as JSON. The example alone is too little.
func fuzzSeeds(f *testing.F, kind *decision.Kind) (seeds [][]byte) {
	written, err := filepath.Glob(filepath.Join("testdata", kind.Name+"-seeds.yaml"))
	testkit.Must(f, err)
	files, err := filepath.Glob(filepath.Join(testkit.Root(), "test/conformance/testdata", kind.Name+"*.jsonl"))
	testkit.Must(f, err)
	if len(written)+len(files) == 0 {
		f.Fatalf("no seeds or conformance cases for %s", kind.Name)
	}
	for _, file := range append(written, filepath.Join(testkit.Root(), "examples", kind.Name+".yaml")) {
		text, err := os.ReadFile(file)
		testkit.Must(f, err)
		for document := range yamldoc.Read(text) {
			seeds = append(seeds, document.JSON)
		}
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
