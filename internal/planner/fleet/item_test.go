package fleet_test

import (
	"testing"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestCheckFindsWhatASystemForgot(t *testing.T) {
	item := fleet.NewItem("Test", umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, "v1", manifest.Key{Kind: "Pod", Name: "p"})
	item.Targets = []*umpirev1.PlanTarget{{Name: "east"}}
	if err := item.Check(&fleet.Scenario{Without: []string{"west"}}); err != nil {
		t.Errorf("a correct item fails: %v", err)
	}
	if item.Check(&fleet.Scenario{Without: []string{"east"}}) == nil {
		t.Error("an item on a removed cluster passes")
	}
	item.Answer = umpirev1.PlanAnswer_PLAN_ANSWER_UNSPECIFIED
	if item.Check(&fleet.Scenario{}) == nil {
		t.Error("an item with no kind of answer passes")
	}
}
