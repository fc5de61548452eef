package karmada_test

import (
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada"
	"github.com/umpire/umpire/internal/planner/plantest"
)

func selectorPolicy(metadata, selector string) string {
	return policyOf("PropagationPolicy", metadata, "resourceSelectors: [{"+selector+"}]")
}

const anyDeployment = "apiVersion: apps/v1, kind: Deployment"

// whyNowhere returns the steps that explain why web is placed nowhere, and the fleet's warnings.
func whyNowhere(t *testing.T, policies string) (steps []string, warnings string) {
	f := plantest.Load(t, karmada.System{}, two+policies+webWith("labels: {app: x}", 1))
	items, err := f.Unselected[webKey].Plan(t.Context(), &fleet.Scenario{})
	if err != nil || len(items[0].GetTargets()) > 0 || items[0].GetError() != nil {
		t.Fatal(err, items)
	}
	for _, step := range items[0].GetExplanation() {
		steps = append(steps, step.GetMessage())
	}
	for _, warning := range f.Warnings {
		warnings += warning.GetMessage()
	}
	return steps, warnings
}

func TestEachFailedTestIsNamed(t *testing.T) {
	for _, c := range []struct {
		metadata, selector, want string
		// inWarning says that the unused policy's warning gives the cause too.
		inWarning bool
	}{
		{"p", anyDeployment + ", labelSelector: {matchLabels: {app: X}}", "app=X, and the resource has app=x", true},
		{"p", anyDeployment + ", labelSelector: {matchLabels: {app: x, a: b}}", "and the resource has no label a", false},
		{"p", anyDeployment + ", name: Web", `the name "Web", and not "web"`, true},
		{"p", anyDeployment + ", name: checkout", `the name "checkout", and not "web"`, false},
		{"p", anyDeployment + `, name: "w*"`, "no wildcard", true},
		{"p, namespace: shop", anyDeployment, `only its own namespace "shop"`, true},
		{"p", "apiVersion: v1, kind: Deployment", `the API version "v1", and not "apps/v1"`, true},
		{"p", "apiVersion: apps/v1, kind: deployment", `the kind "deployment", and not "Deployment"`, true},
		{`p, deletionTimestamp: "2026-01-01T00:00:00Z"`, anyDeployment, "is being deleted", true},
	} {
		steps, warnings := whyNowhere(t, selectorPolicy(c.metadata, c.selector))
		if len(steps) != 2 || !strings.Contains(steps[1], c.want) || strings.Contains(warnings, c.want) != c.inWarning {
			t.Errorf("%s: want %q, got %q and the warnings %q", c.selector, c.want, steps, warnings)
		}
	}
}

func TestTheNearestPoliciesComeFirst(t *testing.T) {
	steps, _ := whyNowhere(t, selectorPolicy("a", "apiVersion: v1, kind: Secret")+
		selectorPolicy("b, namespace: shop", anyDeployment+", name: checkout")+
		selectorPolicy("c", anyDeployment+", name: checkout")+
		selectorPolicy("d", "apiVersion: v1, kind: Secret}, {"+anyDeployment+", name: Web"))
	var names string
	for _, step := range steps[1:] {
		key, _, _ := strings.Cut(step, " ")
		names += key[len(key)-1:]
	}
	if names != "dcb" {
		t.Errorf("got %q", steps)
	}
}

func TestNothingIsUnselectedWithoutAPolicy(t *testing.T) {
	if f := plantest.Load(t, karmada.System{}, two+web(1)); len(f.Unselected) > 0 {
		t.Errorf("got %v", f.Unselected)
	}
}
