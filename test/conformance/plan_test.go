package conformance_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/service/plan"
)

// TestPlans runs every plan case in process, over gRPC and over REST, and with its objects in reverse.
func TestPlans(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	client := umpirev1.NewPlanServiceClient(s.Dial(t))
	request := func(objects []json.RawMessage) *umpirev1.PlanRequest {
		list, err := json.Marshal(objects)
		testkit.Must(t, err)
		return &umpirev1.PlanRequest{Render: true, Explain: true, Files: []*umpirev1.File{{Name: "case", Content: string(list)}}}
	}
	for _, c := range load(t) {
		if c.kind != nil {
			continue
		}
		req := request(c.Objects)
		local, err := plan.New().Plan(t.Context(), req)
		testkit.Must(t, err)
		if problem := checkPlan(t, c.Want, local); problem != "" {
			t.Errorf("%s: %s", c.Name, problem)
		}
		body, err := wire.EncodeJSON(req)
		testkit.Must(t, err)
		overREST := &umpirev1.PlanResponse{}
		testkit.Must(t, protojson.Unmarshal([]byte(testkit.HTTP(t, "POST", s.URL+"/v1/plan", string(body)).Body), overREST))
		slices.Reverse(c.Objects)
		reversed, err := client.Plan(t.Context(), request(c.Objects))
		if err != nil || !proto.Equal(local, overREST) || !proto.Equal(local, reversed) {
			t.Errorf("%s: the plan differs over REST, or reversed over gRPC (%v)", c.Name, err)
		}
	}
}

// checkPlan compares one item. Its want may have "clusters", "rendered" and "unschedulable", which are views of the item.
func checkPlan(t *testing.T, wantJSON []byte, reply *umpirev1.PlanResponse) string {
	want, _ := parse(wantJSON).(map[string]any)
	at := slices.IndexFunc(reply.GetItems(), func(item *umpirev1.PlanItem) bool {
		return item.GetKind() == want["kind"] && item.GetName() == want["name"] && (want["namespace"] == nil || item.GetNamespace() == want["namespace"])
	})
	if at < 0 && want["policy"] == "" {
		return ""
	} else if at < 0 {
		return "no item"
	}
	asJSON := func(m proto.Message) any {
		text, err := wire.EncodeJSON(m)
		testkit.Must(t, err)
		return parse(text)
	}
	item := reply.GetItems()[at]
	if (want["unschedulable"] == true) != (item.GetError() != nil) {
		return fmt.Sprintf("the item's error is %v", item.GetError())
	}
	delete(want, "unschedulable")
	views := map[string]map[string]any{"clusters": {}, "rendered": {}}
	for _, target := range item.GetTargets() {
		views["clusters"][target.GetName()] = json.Number(fmt.Sprint(target.GetReplicas()))
		if views["rendered"][target.GetName()] = asJSON(target.GetObject()); target.GetError() != nil {
			views["rendered"][target.GetName()] = "error"
		}
	}
	for name, view := range views {
		if problem := mismatch(want[name], view, name+".object"); want[name] != nil && problem != "" {
			return problem
		}
		delete(want, name)
	}
	return mismatch(want, asJSON(item), "")
}
