package karmada

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// resource is an object that some policy matches.
type resource struct {
	*manifest.Object
	rivals     []rival
	clusters   *clusters
	binding    *binding  // nil if none is given
	workload   *workload // nil for a kind that has no replicas
	unreadable *umpirev1.Note
	overrides  *override.Resource
}

// memo is what one plan leaves for the next, as a control plane would store it.
type memo struct {
	policy  manifest.Key
	binding binding
}

// run is one resource being scheduled under one scenario.
type run struct {
	*resource
	scenario *fleet.Scenario
	policy   *policy
	// now is the current state: the binding, or the first plan's result.
	now     binding
	current map[string]int32
	// running is the replicas that the clusters' summaries account for.
	running map[string]int32
	total   int32
	counted bool // it is a workload
	log     *notes.Log
}

func (r *resource) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	item := fleet.NewItem(system, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, r.APIVersion, r.Key)
	n := &run{resource: r, scenario: s, running: r.binding.counts(), log: &notes.Log{Explaining: s.Explain}}
	defer item.AddNotes(n.log)
	claimed := r.claim()
	if r.binding != nil {
		n.now = *r.binding
	}
	if before := s.Before(system, r.Key); before != nil {
		if m, ok := before.State.(*memo); ok {
			claimed, n.now = m.policy, m.binding
		}
	}
	n.current, n.policy = n.now.counts(), r.choosePolicy(claimed, n.log)
	if w := r.workload; w != nil {
		n.total, item.Scalable = w.replicas, w.field != ""
		if scaled, ok := s.Scale[r.Key]; ok && w.completions != nil {
			n.total = min(scaled, *w.completions)
		} else if ok {
			n.total = scaled
		}
		n.counted = n.total > 0 || w.demanding
	}
	item.Policy, item.KeptWithoutPolicy = n.policy.Name, true
	if r.binding != nil {
		item.SetCurrent(targetsOf(r.binding.shares, r.workload != nil))
	}
	n.warn()
	for _, problem := range []*umpirev1.Note{r.unreadable, n.policy.refused, r.overrides.Refused()} {
		if item.Error = problem; problem != nil {
			return []*fleet.Item{item}, nil
		}
	}
	result, failure := n.decide()
	if item.Error = failure; failure == nil {
		n.describe(item, result)
	}
	return []*fleet.Item{item}, ctx.Err()
}

func (n *run) warn() {
	n.log.Warnings = append(n.log.Warnings, n.policy.caveats...)
	custom := strings.Contains(n.Group, ".") && !strings.HasSuffix(n.Group, ".k8s.io")
	if custom && (n.policy.Placement.strategy() != duplicate || n.Tree.Get("spec", "replicas") != nil) {
		n.log.Warnf("NOT_MODELLED", n.String(), "A custom resource counts as having no replicas, but a resource interpreter may give a %s some.", n.Kind)
	}
	if slices.Contains([]string{"karmada-system", "karmada-cluster"}, n.Namespace) || strings.HasPrefix(n.Namespace, "kube-") || strings.HasPrefix(n.Namespace, "karmada-es-") {
		n.log.Warnf("RESERVED_NAMESPACE", n.String(), "By default Karmada propagates nothing from the namespace %s.", n.Namespace)
	}
}

// decide schedules the resource, unless Karmada would leave it as it stands.
func (n *run) decide() (binding, *umpirev1.Note) {
	trigger := n.trigger()
	if trigger != "" {
		if n.log.Explaining && n.current != nil && len(n.now.shares) > 0 {
			n.log.Explainf("RESCHEDULED", "", "It is scheduled again: %s.", trigger)
		}
		return n.schedule()
	}
	n.log.Explainf("LEFT_ALONE", "", "It stays as it stands: its placement is unchanged, and its replicas add up to %d. A new run would go as follows.", n.total)
	trial := *n
	trial.log = &notes.Log{Explaining: n.log.Explaining}
	anew, failure := trial.schedule()
	n.log.Explanation = append(n.log.Explanation, trial.log.Explanation...)
	if failure != nil {
		n.log.Warnf("WOULD_DIFFER", n.String(), "Karmada leaves %s as it stands, but a new run would fail: %s", n.Object, failure.GetMessage())
	} else if !maps.Equal(anew.counts(), n.current) {
		n.log.Warnf("WOULD_DIFFER", n.String(), "Karmada leaves %s as it stands (%s), but a new run would give %s.", n.Object, summary(n.now.shares), summary(anew.shares))
	}
	return n.now, nil
}

// trigger says why the resource is scheduled, or is "" if it is left alone.
func (n *run) trigger() string {
	var sum int64
	for _, s := range n.now.shares {
		sum += int64(s.Replicas)
	}
	switch p := &n.policy.Placement; {
	case !n.counted || p.strategy() == duplicate:
		return "only a workload under Divided is left as it stands"
	case n.now.applied == nil:
		return "its binding records no applied placement"
	case n.now.applied != p && n.now.applied.fingerprint(n.now.observed) != p.fingerprint(n.now.observed):
		return "its policy's placement has changed"
	case sum != int64(n.total):
		return fmt.Sprintf("it has %s and wants %d", prose.Count(sum, "replica"), n.total)
	case n.now.fresh:
		return "a reschedule was asked for"
	}
	for _, s := range n.now.shares {
		if c := n.clusters.find(s.Name); n.scenario.Removed(s.Name) || c != nil && c.deleting {
			return s.Name + " is going away"
		} else if c == nil && !n.clusters.invented && n.running[s.Name] == 0 {
			return s.Name + " is no longer among the clusters" // only the first plan knew it
		}
	}
	return ""
}

func summary(shares []share) string {
	parts := make([]string, len(shares))
	for i, s := range shares {
		parts[i] = fmt.Sprintf("%s=%d", s.Name, s.Replicas)
	}
	slices.Sort(parts)
	return prose.List(parts)
}

// targetsOf lists shares by name.
func targetsOf(shares []share, counted bool) []*umpirev1.PlanTarget {
	block := make([]umpirev1.PlanTarget, len(shares))
	targets := make([]*umpirev1.PlanTarget, len(shares))
	for i := range shares {
		if targets[i], block[i].Name = &block[i], shares[i].Name; counted && shares[i].Replicas > 0 {
			replicas := shares[i].Replicas
			block[i].Replicas = &replicas
		}
	}
	slices.SortFunc(targets, func(a, b *umpirev1.PlanTarget) int { return strings.Compare(a.GetName(), b.GetName()) })
	return targets
}

// describe fills in the item of a resource that is placed.
func (n *run) describe(item *fleet.Item, result binding) {
	p := &n.policy.Placement
	item.Targets = targetsOf(result.shares, n.counted)
	item.State = &memo{n.policy.Key, binding{shares: result.shares, applied: p, observed: result.observed, evicted: n.now.evicted}}
	if n.counted {
		item.Workload = &fleet.Workload{Redundant: p.strategy() == duplicate && len(p.Spread) == 0 && len(result.shares) > 1, Request: n.workload.request, Running: n.running, Free: n.clusters.left}
	}
	n.render(item)
}

func (cs *clusters) left(name string) amounts {
	if c := cs.find(name); c != nil {
		return c.left
	}
	return nil
}
