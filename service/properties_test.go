package service_test

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

var word = rapid.SampledFrom([]string{"a", "b", "c", "d"})

// decide also checks what holds of every decision: it leaves its request alone, and answers the same twice.
func decide[Reply decision.Reply](t *rapid.T, kind *decision.Kind, req decision.Request) Reply {
	before := proto.Clone(req)
	reply, err := kind.Decide(t.Context(), service.New(), req)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := kind.Decide(t.Context(), service.New(), req); !proto.Equal(before, req) || !proto.Equal(reply, again) {
		t.Fatalf("the request %v became %v, and gave %v then %v", before, req, reply, again)
	}
	typed, _ := reply.(Reply)
	return typed
}

func TestOwnershipHasOneControllerAndSettles(t *testing.T) {
	version := rapid.SampledFrom([]string{"example.com/v1", "example.com/v2", "v1"})
	rapid.Check(t, func(t *rapid.T) {
		req := &umpirev1.ResolveOwnershipRequest{
			Explain: true, WriteReferences: true, Policy: umpirev1.Policy(rapid.Int32Range(0, 3).Draw(t, "policy")),
			Resource: &umpirev1.Resource{Namespace: "shop", OwnerReferences: rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *umpirev1.OwnerReference {
				return &umpirev1.OwnerReference{ApiVersion: version.Draw(t, "v"), Kind: "K", Name: word.Draw(t, "name"), Uid: "old", Controller: rapid.Ptr(rapid.Bool(), true).Draw(t, "controller")}
			}), 0, 4).Draw(t, "references")},
			Claims: rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *umpirev1.Claim {
				return &umpirev1.Claim{
					ApiVersion: version.Draw(t, "v"), Kind: "K", Name: word.Draw(t, "name"), Shared: rapid.Bool().Draw(t, "shared"),
					Namespace: rapid.SampledFrom([]string{"shop", "", "other"}).Draw(t, "namespace"),
					Uid:       rapid.SampledFrom([]string{"old", "new", ""}).Draw(t, "uid"), Tier: rapid.Ptr(rapid.Int32Range(1, 3), true).Draw(t, "tier"),
				}
			}), 0, 5).Draw(t, "claims"),
		}
		reply := decide[*umpirev1.ResolveOwnershipResponse](t, decision.Ownership, req)
		controllers := 0
		for _, ref := range reply.GetOwnerReferences() {
			if ref.GetController() {
				controllers++
			}
		}
		if controllers > 1 || (controllers == 1) != (reply.GetOwner() != nil) {
			t.Fatalf("%d controllers in %v", controllers, reply)
		}
		req.Resource.OwnerReferences = reply.GetOwnerReferences()
		if o := reply.GetOwner(); o != nil {
			req.Holder = &umpirev1.Holder{ApiVersion: o.GetApiVersion(), Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName(), Tier: structpb.NewNumberValue(float64(o.GetTier()))}
		}
		if again := decide[*umpirev1.ResolveOwnershipResponse](t, decision.Ownership, req); again.GetChanged() || len(again.GetRequeue()) > 0 {
			t.Fatalf("%v became %v when fed back", reply, again)
		}
	})
}

func TestRemediesSettle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster := &umpirev1.ClusterState{Name: "east", CurrentActions: rapid.SliceOf(word).Draw(t, "current"), Conditions: []*umpirev1.Condition{{Type: "a", Status: word.Draw(t, "status")}}}
		req := &umpirev1.CalculateRemedyActionsRequest{Explain: true, Clusters: []*umpirev1.ClusterState{cluster}}
		for _, name := range rapid.SliceOfDistinct(word, rapid.ID).Draw(t, "remedies") {
			match := &umpirev1.ConditionMatch{ConditionType: word.Draw(t, "type"), Operator: "NotEqual", ConditionStatus: word.Draw(t, "wanted")}
			req.Remedies = append(req.Remedies, &umpirev1.Remedy{Name: name, Actions: rapid.SliceOf(word).Draw(t, "actions"), DecisionMatches: &umpirev1.DecisionMatches{AnyOf: []*umpirev1.ConditionMatch{match}}})
		}
		cluster.CurrentActions = decide[*umpirev1.CalculateRemedyActionsResponse](t, decision.Remedy, req).GetClusters()[0].GetActions()
		if again := decide[decision.Reply](t, decision.Remedy, req); decision.Remedy.Changed(again) {
			t.Fatalf("changed when fed back: %v", again)
		}
	})
}

func TestPlacementSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := &umpirev1.MergePlacementRequest{Explain: true, Render: true, Spec: &umpirev1.FederatedSpec{TemplateJson: `{"kind":"K","a":{"b":1}}`}}
		for range 3 {
			req.SetPlacements, req.SetOverrides = nil, nil
			for _, controller := range rapid.SliceOfDistinct(word, rapid.ID).Draw(t, "controllers") {
				req.SetPlacements = append(req.SetPlacements, &umpirev1.PlacementUpdate{Controller: controller, Clusters: rapid.SliceOf(word).Draw(t, "clusters")})
				overrides := &umpirev1.ControllerOverrides{Controller: controller}
				for _, cluster := range rapid.SliceOfDistinct(word, rapid.ID).Draw(t, "patched") {
					overrides.Clusters = append(overrides.Clusters, &umpirev1.ClusterPatches{Cluster: cluster, Patches: []*umpirev1.Patch{{Path: "/a/" + word.Draw(t, "key"), ValueJson: "2"}}})
				}
				req.SetOverrides = append(req.SetOverrides, overrides)
			}
			reply := decide[*umpirev1.MergePlacementResponse](t, decision.Placement, req)
			req.Spec.Placements, req.Spec.Overrides = reply.GetPlacements(), reply.GetOverrides()
			if again := decide[*umpirev1.MergePlacementResponse](t, decision.Placement, req); again.GetChanged() || len(again.GetAdded())+len(again.GetRemoved()) > 0 {
				t.Fatalf("changed when fed back: %v", again)
			}
		}
	})
}

func TestConditionsSettle(t *testing.T) {
	condition := rapid.Custom(func(t *rapid.T) *umpirev1.Condition {
		return &umpirev1.Condition{Type: word.Draw(t, "type"), Status: word.Draw(t, "status"), Reason: word.Draw(t, "reason"), ObservedGeneration: rapid.Int64Range(0, 2).Draw(t, "generation")}
	})
	rapid.Check(t, func(t *rapid.T) {
		req := &umpirev1.UpdateConditionsRequest{
			Explain: true, Now: &timestamppb.Timestamp{Seconds: 1}, Conditions: rapid.SliceOf(condition).Draw(t, "conditions"),
			Set: rapid.SliceOfDistinct(condition, (*umpirev1.Condition).GetType).Draw(t, "set"), Remove: rapid.SliceOfN(word, 0, 2).Draw(t, "remove"),
		}
		req.Conditions = decide[*umpirev1.UpdateConditionsResponse](t, decision.Conditions, req).GetConditions()
		req.Now = &timestamppb.Timestamp{Seconds: 2}
		if again := decide[decision.Reply](t, decision.Conditions, req); decision.Conditions.Changed(again) {
			t.Fatalf("changed when fed back: %v", again)
		}
	})
}
