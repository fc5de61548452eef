package karmada

import (
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// template is an object that Karmada sends to clusters, with what shapes each cluster's copy.
type template struct {
	*manifest.Object
	clusters  *clusters
	overrides *overrides
	workload  *workload           // nil for a kind that has no replicas, or with a decodeErr
	selection *override.Selection // nil if no override policy selects it
	// warnings go on its item.
	warnings []*umpirev1.Note

	decodeErr, overrideErr *umpirev1.Note
}

func (h *hub) newTemplate(o *manifest.Object) *template {
	t := &template{Object: o, clusters: h.clusters, overrides: h.overrides}
	t.selection, t.overrideErr = h.overrides.of(o)
	t.workload, t.warnings, t.decodeErr = h.workloads.read(o)
	return t
}

// targetRenderer makes the object that each target of one item receives.
type targetRenderer struct {
	*template
	writeReplicas replicaWriter
}

// setRender sets how the item's objects are made. It applies the overrides at once too, to report their problems.
// The writer is nil if every target gets the template's own replicas.
func (tm *template) setRender(item *fleet.Item, writer replicaWriter, s *fleet.Scenario, log *notes.Log) {
	r := &targetRenderer{tm, writer}
	item.Render = func(t *umpirev1.PlanTarget) fleet.Content { return fleet.Content{Object: r.render(t, false).Object} }
	if r.selection == nil || s.CountsOnly {
		return
	}
	warned := map[*umpirev1.Note]bool{}
	for _, t := range item.GetTargets() {
		result := r.render(t, log.Explaining)
		t.Error = r.overrides.errorOf(result)
		for _, finding := range result.Warnings {
			if note := r.overrides.noteOf(finding); !warned[note] {
				warned[note] = true
				log.Warn(note)
			}
		}
		for _, step := range result.Explanation {
			log.Explainf(step.Code, t.GetName(), "%s %s %s.", step.Policy, step.Field, step.Message)
		}
	}
}

func (r *targetRenderer) render(t *umpirev1.PlanTarget, explain bool) override.Result {
	draft := jsontree.Draft{Root: r.Tree}
	if r.writeReplicas != nil {
		r.writeReplicas(&draft, t)
	}
	if r.selection == nil {
		return override.Result{Object: draft.Root}
	}
	cluster := &match.Cluster{Name: t.GetName()} // a binding may name a cluster that is not given
	if c := r.clusters.Find(t.GetName()); c != nil {
		cluster = &c.Cluster
	}
	return r.overrides.renderer.Render(r.selection, draft.Root, cluster, explain)
}
