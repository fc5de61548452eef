package karmada

import (
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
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
	// deliveries remembers what is rendered only for its counts, because each simulated loss asks for it again.
	deliveries map[deliveryKey]delivery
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
	claimed       bool
	sizes         map[sizeKey]*size
}

func (tm *template) newRenderer(item *fleet.Item, writer replicaWriter) *targetRenderer {
	return &targetRenderer{template: tm, writeReplicas: writer, claimed: item.GetPolicy() != ""}
}

// setRender sets how the item's objects are made. It applies the overrides at once too, to report their problems
// and to find what each target really runs. The writer is nil if every target gets the template's own replicas.
func (tm *template) setRender(item *fleet.Item, writer replicaWriter, s *fleet.Scenario, log *notes.Log) {
	r := tm.newRenderer(item, writer)
	item.Render = func(t *umpirev1.PlanTarget) fleet.Content { return fleet.Content{Object: r.render(t, false).Object} }
	tm.setCurrentSizes(item, s)
	if r.selection == nil && !r.sendsAllReplicas() {
		return
	}
	warned := map[*umpirev1.Note]bool{}
	var unreadable []string
	for _, t := range item.GetTargets() {
		var d delivery
		if s.CountsOnly || r.selection == nil {
			d = r.deliveryTo(t)
		} else {
			result := r.render(t, log.Explaining)
			r.report(result, t.GetName(), warned, log)
			d = r.deliveryOf(result, t)
			if result.BreaksType {
				item.SetCannotRun(t.GetName(), fleet.InvalidObject)
			}
		}
		t.Error = d.err
		r.setSize(item, t, d.size, log)
		if d.isUnreadable {
			unreadable = append(unreadable, t.GetName())
		}
	}
	if len(unreadable) > 0 {
		log.Warnf(sizeUnreadable, r.String(), "After overrides its replicas or requests are not valid on %s. "+
			"The plan counts them as they were before.", prose.List(unreadable))
	}
}

// report logs each warning once, however many clusters have it.
func (r *targetRenderer) report(
	result override.Result, cluster string, warned map[*umpirev1.Note]bool, log *notes.Log,
) {
	for _, finding := range result.Warnings {
		if note := r.overrides.noteOf(finding); !warned[note] {
			warned[note] = true
			log.Warn(note)
		}
	}
	for _, step := range result.Explanation {
		log.Explainf(step.Code, cluster, "%s %s %s.", step.Policy, step.Field, step.Message)
	}
}

func (r *targetRenderer) render(t *umpirev1.PlanTarget, explain bool) override.Result {
	base := override.Template{Object: r.Tree, Claimed: r.claimed}
	if r.writeReplicas != nil {
		base.WriteReplicas = func(draft *jsontree.Draft) { r.writeReplicas(draft, t) }
	}
	cluster := &match.Cluster{Name: t.GetName()} // a binding may name a cluster that is not given
	if c := r.clusters.Find(t.GetName()); c != nil {
		cluster = &c.Cluster
	}
	return r.overrides.renderer.Render(r.selection, base, cluster, explain)
}
