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

// These tests send each answer back as the current state. The next answer must change nothing,
// or a controller would write forever.

var (
	word          = rapid.SampledFrom([]string{"a", "b", "c", "d"})
	words         = rapid.SliceOf(word)
	distinctWords = rapid.SliceOfDistinct(word, rapid.ID)
	apiVersion    = rapid.SampledFrom([]string{"example.com/v1", "example.com/v2", "v1"})
)

// decide also checks what is true of every decision: it does not change its request, and it answers the same twice.
func decide[Reply decision.Reply](t *rapid.T, kind *decision.Kind, req decision.Request) Reply {
	before := proto.Clone(req)
	reply, err := kind.Decide(t.Context(), service.New(), req)
	if err != nil {
		t.Fatal(err)
	}
	again, _ := kind.Decide(t.Context(), service.New(), req)
	if !proto.Equal(before, req) || !proto.Equal(reply, again) {
		t.Fatalf("the request %v became %v, and gave %v then %v", before, req, reply, again)
	}
	typed, _ := reply.(Reply)
	return typed
}

func drawReference(t *rapid.T) *umpirev1.OwnerReference {
	return &umpirev1.OwnerReference{
		ApiVersion: apiVersion.Draw(t, "apiVersion"),
		Kind:       "K",
		Name:       word.Draw(t, "name"),
		Uid:        "old",
		Controller: rapid.Ptr(rapid.Bool(), true).Draw(t, "controller"),
	}
}

func drawClaim(t *rapid.T) *umpirev1.Claim {
	return &umpirev1.Claim{
		ApiVersion: apiVersion.Draw(t, "apiVersion"),
		Kind:       "K",
		Namespace:  rapid.SampledFrom([]string{"shop", "", "other"}).Draw(t, "namespace"),
		Name:       word.Draw(t, "name"),
		Uid:        rapid.SampledFrom([]string{"old", "new", ""}).Draw(t, "uid"),
		Tier:       rapid.Ptr(rapid.Int32Range(1, 3), true).Draw(t, "tier"),
		Shared:     rapid.Bool().Draw(t, "shared"),
	}
}

func TestOwnershipHasOneControllerAndSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		references := rapid.SliceOfN(rapid.Custom(drawReference), 0, 4).Draw(t, "references")
		req := &umpirev1.ResolveOwnershipRequest{
			Explain:         true,
			WriteReferences: true,
			Policy:          umpirev1.Policy(rapid.Int32Range(0, 3).Draw(t, "policy")),
			Resource:        &umpirev1.Resource{Namespace: "shop", OwnerReferences: references},
			Claims:          rapid.SliceOfN(rapid.Custom(drawClaim), 0, 5).Draw(t, "claims"),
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
			req.Holder = &umpirev1.Holder{
				ApiVersion: o.GetApiVersion(), Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName(),
				Tier: structpb.NewNumberValue(float64(o.GetTier())),
			}
		}
		again := decide[*umpirev1.ResolveOwnershipResponse](t, decision.Ownership, req)
		if again.GetChanged() || len(again.GetRequeue()) > 0 {
			t.Fatalf("%v became %v when fed back", reply, again)
		}
	})
}

func TestRemediesSettle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster := &umpirev1.ClusterState{
			Name:           "east",
			CurrentActions: words.Draw(t, "current"),
			Conditions:     []*umpirev1.Condition{{Type: "a", Status: word.Draw(t, "status")}},
		}
		req := &umpirev1.CalculateRemedyActionsRequest{Explain: true, Clusters: []*umpirev1.ClusterState{cluster}}
		for _, name := range distinctWords.Draw(t, "remedies") {
			match := &umpirev1.ConditionMatch{
				ConditionType: word.Draw(t, "type"), Operator: "NotEqual", ConditionStatus: word.Draw(t, "wanted"),
			}
			req.Remedies = append(req.Remedies, &umpirev1.Remedy{
				Name:            name,
				Actions:         words.Draw(t, "actions"),
				DecisionMatches: &umpirev1.DecisionMatches{AnyOf: []*umpirev1.ConditionMatch{match}},
			})
		}
		reply := decide[*umpirev1.CalculateRemedyActionsResponse](t, decision.Remedy, req)
		cluster.CurrentActions = reply.GetClusters()[0].GetActions()
		if again := decide[decision.Reply](t, decision.Remedy, req); decision.Remedy.Changed(again) {
			t.Fatalf("changed when fed back: %v", again)
		}
	})
}

func drawOverrides(t *rapid.T, controller string) *umpirev1.ControllerOverrides {
	overrides := &umpirev1.ControllerOverrides{Controller: controller}
	for _, cluster := range distinctWords.Draw(t, "patched") {
		patches := []*umpirev1.Patch{{Path: "/a/" + word.Draw(t, "key"), ValueJson: "2"}}
		overrides.Clusters = append(overrides.Clusters, &umpirev1.ClusterPatches{Cluster: cluster, Patches: patches})
	}
	return overrides
}

func TestPlacementSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := &umpirev1.FederatedSpec{TemplateJson: `{"kind":"K","a":{"b":1}}`}
		for range 3 {
			req := &umpirev1.MergePlacementRequest{Explain: true, Render: true, Spec: spec}
			for _, controller := range distinctWords.Draw(t, "controllers") {
				update := &umpirev1.PlacementUpdate{Controller: controller, Clusters: words.Draw(t, "clusters")}
				req.SetPlacements = append(req.SetPlacements, update)
				req.SetOverrides = append(req.SetOverrides, drawOverrides(t, controller))
			}
			reply := decide[*umpirev1.MergePlacementResponse](t, decision.Placement, req)
			spec.Placements = reply.GetPlacements()
			spec.Overrides = reply.GetOverrides()
			again := decide[*umpirev1.MergePlacementResponse](t, decision.Placement, req)
			if again.GetChanged() || len(again.GetAdded())+len(again.GetRemoved()) > 0 {
				t.Fatalf("changed when fed back: %v", again)
			}
		}
	})
}

func TestConditionsSettle(t *testing.T) {
	condition := rapid.Custom(func(t *rapid.T) *umpirev1.Condition {
		return &umpirev1.Condition{
			Type:               word.Draw(t, "type"),
			Status:             word.Draw(t, "status"),
			Reason:             word.Draw(t, "reason"),
			ObservedGeneration: rapid.Int64Range(0, 2).Draw(t, "generation"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		req := &umpirev1.UpdateConditionsRequest{
			Explain:    true,
			Now:        &timestamppb.Timestamp{Seconds: 1},
			Conditions: rapid.SliceOf(condition).Draw(t, "conditions"),
			Set:        rapid.SliceOfDistinct(condition, (*umpirev1.Condition).GetType).Draw(t, "set"),
			Remove:     rapid.SliceOfN(word, 0, 2).Draw(t, "remove"),
		}
		req.Conditions = decide[*umpirev1.UpdateConditionsResponse](t, decision.Conditions, req).GetConditions()
		req.Now = &timestamppb.Timestamp{Seconds: 2}
		if again := decide[decision.Reply](t, decision.Conditions, req); decision.Conditions.Changed(again) {
			t.Fatalf("changed when fed back: %v", again)
		}
	})
}
