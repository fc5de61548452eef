package conformance_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/service/plan"
)

// TestPlans checks each plan in process. REST must give the same plan, and so must gRPC with the objects in reverse.
func TestPlans(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	client := umpirev1.NewPlanServiceClient(s.Dial(t))
	forEachCase(t, testCase.isPlan, func(t *testing.T, c testCase) {
		req := planRequest(t, c.Objects)
		local, err := plan.New().Plan(t.Context(), req)
		testkit.Must(t, err)
		t.Run("in-process", func(t *testing.T) { checkPlan(t, c.Want, local) })
		t.Run("gRPC", func(t *testing.T) {
			reversed := slices.Clone(c.Objects)
			slices.Reverse(reversed)
			reply, err := client.Plan(t.Context(), planRequest(t, reversed))
			testkit.Must(t, err)
			checkSame(t, local, reply)
		})
		t.Run("REST", func(t *testing.T) {
			body, err := protojson.Marshal(req)
			testkit.Must(t, err)
			response := testkit.HTTP(t, "POST", s.URL+decision.Plan.Route, string(body))
			reply := &umpirev1.PlanResponse{}
			testkit.Must(t, protojson.Unmarshal([]byte(response.Body), reply))
			checkSame(t, local, reply)
		})
	})
}

func planRequest(t *testing.T, objects []json.RawMessage) *umpirev1.PlanRequest {
	list, err := json.Marshal(objects)
	testkit.Must(t, err)
	file := &umpirev1.File{Name: "case", Content: string(list)}
	return &umpirev1.PlanRequest{Render: true, Explain: true, Files: []*umpirev1.File{file}}
}

// checkPlan checks the one item that a case is about.
func checkPlan(t *testing.T, wantJSON []byte, reply *umpirev1.PlanResponse) {
	want, _ := parse(t, wantJSON).(map[string]any)
	index := slices.IndexFunc(reply.GetItems(), func(item *umpirev1.PlanItem) bool {
		inNamespace := want["namespace"] == nil || item.GetNamespace() == want["namespace"]
		return inNamespace && item.GetKind() == want["kind"] && item.GetName() == want["name"]
	})
	var item *umpirev1.PlanItem
	if index >= 0 {
		item = reply.GetItems()[index]
	}
	clusters, hasClusters := want["clusters"].(map[string]any)
	switch {
	case want["refused"] != nil:
		if refused := item.GetError().GetCode() == "POLICY_REFUSED"; refused != want["refused"] {
			t.Errorf("refused must be %v, but the error is %v", want["refused"], item.GetError())
		}
	case hasClusters && len(clusters) == 0 && want["policy"] == nil:
		if len(item.GetTargets()) > 0 {
			t.Errorf("it must be nowhere, but is on %v", item.GetTargets())
		}
	case item != nil:
		checkItem(t, want, item)
	case want["policy"] != "": // an object that no policy selects may have no item
		t.Error("the plan has no such item")
	}
}

func checkItem(t *testing.T, want map[string]any, item *umpirev1.PlanItem) {
	if (want["unschedulable"] == true) != (item.GetError() != nil) {
		t.Fatalf("the item's error is %v", item.GetError())
	}
	delete(want, "unschedulable")
	for name, view := range targetViews(t, item) {
		if want[name] != nil {
			testkit.Must(t, matchExactly(want[name], view, name))
		}
		delete(want, name)
	}
	testkit.Must(t, match(want, toJSONValue(t, item), ""))
}

// targetViews gives an item's targets in the two forms that a case may use.
func targetViews(t *testing.T, item *umpirev1.PlanItem) map[string]map[string]any {
	replicas := map[string]any{}
	rendered := map[string]any{}
	for _, target := range item.GetTargets() {
		replicas[target.GetName()] = json.Number(fmt.Sprint(target.GetReplicas()))
		if target.GetError() != nil {
			rendered[target.GetName()] = "error"
		} else {
			object := proto.CloneOf(target.GetObject())
			delete(object.GetFields()["metadata"].GetStructValue().GetFields(), "uid")
			rendered[target.GetName()] = toJSONValue(t, object)
		}
	}
	return map[string]map[string]any{"clusters": replicas, "rendered": rendered}
}
