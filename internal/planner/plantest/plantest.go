// Package plantest loads manifests for the tests of a system.
package plantest

import (
	"testing"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Objects reads manifests as a file named fleet.yaml.
func Objects(t testing.TB, system fleet.System, manifests string) *manifest.Objects {
	t.Helper()
	parsed, err := manifest.Parse(t.Context(), &umpirev1.File{Name: "fleet.yaml", Content: manifests})
	if err != nil || len(parsed.Errors) > 0 {
		t.Fatal(err, parsed.Errors)
	}
	objects, _ := manifest.Collect(parsed.Objects, fleet.ScopeOf(nil, system.Kinds(), parsed.Objects), "default")
	return objects
}

// Load reads manifests, and lets the system load them.
func Load(t testing.TB, system fleet.System, manifests string) *fleet.Fleet {
	t.Helper()
	f := fleet.New(Objects(t, system, manifests))
	system.Load(f)
	return f
}

// Plan plans every unit.
func Plan(t testing.TB, f *fleet.Fleet, s fleet.Scenario) []*fleet.Item {
	t.Helper()
	var items []*fleet.Item
	s.Planned = map[fleet.ItemKey]*fleet.Item{}
	s.Round = &fleet.Round{}
	for _, unit := range f.Units {
		planned, err := unit.Plan(t.Context(), &s)
		if err != nil {
			t.Fatal(err)
		}
		for _, item := range planned {
			s.Planned[item.Key()] = item
		}
		items = append(items, planned...)
	}
	return items
}
