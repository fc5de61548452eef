package planner

import (
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// foreignSystem is a multi-cluster system that umpire cannot plan.
type foreignSystem struct {
	name string
	// domain is its API group, or the end of each of its API groups.
	domain string
	// kinds is empty if every kind of those groups is its own.
	kinds []string
}

var foreignSystems = []foreignSystem{
	{name: "Argo CD", domain: "argoproj.io", kinds: []string{"Application", "ApplicationSet", "AppProject"}},
	{name: "Fleet", domain: "fleet.cattle.io"},
	{name: "Flux", domain: "toolkit.fluxcd.io"},
	{name: "KubeFed", domain: "kubefed.io"},
	{name: "KubeFleet", domain: "kubernetes-fleet.io"},
	{name: "Open Cluster Management", domain: "open-cluster-management.io"},
}

func (s foreignSystem) owns(o *manifest.Object) bool {
	inDomain := o.Group == s.domain || strings.HasSuffix(o.Group, "."+s.domain)
	return inDomain && (len(s.kinds) == 0 || slices.Contains(s.kinds, o.Kind))
}

// foreignWarnings names the objects of such systems, apart from those that a planned system delivers or reads.
func foreignWarnings(p *pass) []*umpirev1.Note {
	var warnings []*umpirev1.Note
	for _, system := range foreignSystems {
		var names []string
		for _, o := range p.fleet.Objects.All() {
			if system.owns(o) && !p.uses(o.Key) {
				names = append(names, o.String())
			}
		}
		if len(names) > 0 {
			warnings = append(warnings, notes.Newf(systemNotPlanned, system.name,
				"%s is not planned, so the plan leaves out whatever these deploy: %s.", system.name, prose.List(names)))
		}
	}
	return warnings
}
