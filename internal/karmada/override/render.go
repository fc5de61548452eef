package override

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Render applies the policies to base, which it leaves as it is, for one cluster.
// The note is that cluster's error. Warnings do not name the cluster, and notes may be shared between calls.
func (r *Resource) Render(base *jsontree.Node, c *match.Cluster, log *notes.Log) (*jsontree.Node, *umpirev1.Note) {
	if r == nil {
		return base, nil
	}
	work := &rendering{Draft: jsontree.Draft{Root: base}, cluster: c, log: log}
	if failure := work.run(r.clusterWide); failure != nil {
		return nil, failure
	}
	namespaced := r.namespaced
	if r.rematch && work.policy != nil {
		now := identify(work.Root)
		namespaced = selecting(r.policies.byNamespace[now.Namespace], now)
	}
	if failure := work.run(namespaced); failure != nil {
		return nil, failure
	}
	return work.Root, nil
}

// rendering is one cluster's object while it is being overridden.
type rendering struct {
	jsontree.Draft
	cluster *match.Cluster
	log     *notes.Log
	// policy and field are the overrider at work, or nil and "" before the first.
	policy  *policy
	field   string
	authors authors
}

func (r *rendering) run(policies []*policy) *umpirev1.Note {
	for _, p := range policies {
		if p.refused != nil {
			return p.refused
		}
		for _, rule := range p.rules {
			rejected := rule.target.Rejects(r.cluster)
			if r.log.Explaining {
				r.explain(p, rule, rejected)
			}
			if rejected != "" {
				continue
			}
			for _, s := range rule.steps {
				if r.policy == nil {
					r.Root = r.Root.Snapshot() // or else edits would reach a base that is itself a draft
				}
				r.policy, r.field = p, s.field
				if err := s.apply(r); err != nil {
					return p.note(remark{"OVERRIDE_FAILED", s.field, err.Error()})
				}
			}
		}
	}
	return nil
}

func (r *rendering) explain(p *policy, rule rule, rejected string) {
	name := r.cluster.Name
	if rejected != "" {
		r.log.Explainf("OVERRIDE_SKIPPED", name, "%s %s does not apply to %s: %s.", p, rule.field, name, rejected)
	} else {
		r.log.Explainf("OVERRIDE_APPLIED", name, "%s %s applies %s to %s.", p, rule.field, prose.Count(len(rule.steps), "overrider"), name)
	}
}

// warnf warns about the overrider at work.
func (r *rendering) warnf(code, format string, args ...any) {
	r.log.Warnings = append(r.log.Warnings, r.policy.note(remark{code, r.field, fmt.Sprintf(format, args...)}))
}

// wrote records that the overrider at work put next in place of old, and warns if that undoes another policy's work.
// Old is nil if nothing is displaced. The path may go on into a string, to name a part of it.
func (r *rendering) wrote(path jsontree.Pointer, old, next *jsontree.Node) {
	r.overwrote(path, r.authors.write(path, old, next, r.policy))
}

func (r *rendering) overwrote(path jsontree.Pointer, losers []*policy) {
	for _, earlier := range losers {
		r.warnf("OVERWRITTEN", "overwrites what %s set at %s", earlier, prose.Clip(path.String()))
	}
}

// below is a longer path that shares no memory with the first.
func below(path jsontree.Pointer, tokens ...string) jsontree.Pointer {
	return slices.Concat(path, tokens)
}
