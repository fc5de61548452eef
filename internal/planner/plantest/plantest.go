// Package plantest loads manifests for the readers' tests.
package plantest

import (
	"testing"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Fleet reads manifests, as a file named fleet.yaml, into a fleet that no reader has loaded yet.
func Fleet(t testing.TB, manifests string) *fleet.Fleet {
	t.Helper()
	parsed, err := manifest.Parse(t.Context(), &umpirev1.File{Name: "fleet.yaml", Content: manifests})
	if err != nil || len(parsed.Errors) > 0 {
		t.Fatal(err, parsed.Errors)
	}
	objects, _ := manifest.Collect(parsed.Objects, manifest.ScopeOf(parsed), "default")
	return &fleet.Fleet{Objects: objects}
}

// Plan plans every unit.
func Plan(t testing.TB, f *fleet.Fleet, s fleet.Scenario) (items []*fleet.Item) {
	t.Helper()
	for _, unit := range f.Units {
		planned, err := unit.Plan(t.Context(), &s)
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, planned...)
	}
	return items
}
