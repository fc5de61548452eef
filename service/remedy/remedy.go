// Package remedy decides which remedies apply to each cluster, under Karmada's
// rules, with label selectors, allOf and heldFor besides.
package remedy

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Calculate tests every remedy against every cluster. The caller supplies now if
// any match has heldFor. It stops early, with the context's error, once that ends.
func Calculate(ctx context.Context, req *umpirev1.CalculateRemedyActionsRequest) (*umpirev1.CalculateRemedyActionsResponse, error) {
	rules, err := compile(req)
	if err != nil {
		return nil, err
	}
	log := notes.Log{Explaining: req.GetExplain()}
	results := make([]umpirev1.ClusterActions, len(req.GetClusters()))
	reply := &umpirev1.CalculateRemedyActionsResponse{Clusters: make([]*umpirev1.ClusterActions, len(results))}
	c := cluster{now: req.GetNow().AsTime(), log: &log}
	for i, state := range req.GetClusters() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c.load(state)
		c.decide(rules, &results[i])
		reply.Clusters[i] = &results[i]
	}
	reply.Warnings, reply.Explanation = log.Warnings, log.Explanation
	return reply, nil
}

// cluster is the one being decided.
type cluster struct {
	*umpirev1.ClusterState
	// byType is nil unless there are too many conditions to search.
	byType map[string]*umpirev1.Condition
	// warned holds the condition types already warned of, since many remedies may test one.
	warned map[string]bool
	now    time.Time
	log    *notes.Log
}

func (c *cluster) load(state *umpirev1.ClusterState) {
	const few = 8
	c.ClusterState, c.byType, c.warned = state, nil, nil
	if len(state.GetConditions()) > few {
		c.byType = map[string]*umpirev1.Condition{}
		for _, condition := range slices.Backward(state.GetConditions()) {
			c.byType[condition.GetType()] = condition
		}
	}
	for _, condition := range state.GetConditions() {
		kind := condition.GetType()
		if first := c.condition(kind); first.GetStatus() != condition.GetStatus() {
			c.log.Warnf("DUPLICATE_CONDITION", c.GetName(), "%s reports %s as both %s and %s; the first counts.",
				c.GetName(), kind, first.GetStatus(), condition.GetStatus())
		}
	}
}

// condition is the first of a type, or nil.
func (c *cluster) condition(kind string) *umpirev1.Condition {
	if c.byType != nil {
		return c.byType[kind]
	}
	for _, condition := range c.GetConditions() {
		if condition.GetType() == kind {
			return condition
		}
	}
	return nil
}

func (c *cluster) decide(rules []rule, result *umpirev1.ClusterActions) {
	name := c.GetName()
	var actions []string
	recheck := never
	for i := range rules {
		r := &rules[i]
		if why := r.excludes(c.ClusterState); why != "" {
			if c.log.Explaining {
				c.log.Explainf("NOT_COVERED", name, "%s does not cover %s: %s.", r.GetName(), name, why)
			}
			continue
		}
		v := c.test(r.GetDecisionMatches())
		if v.wait == 0 {
			actions = append(actions, r.GetActions()...)
			result.MatchedRemedies = append(result.MatchedRemedies, r.GetName())
		} else {
			recheck = min(recheck, v.wait)
		}
		if c.log.Explaining {
			c.explain(r, v)
		}
	}
	current := sets.Of(c.GetCurrentActions())
	slices.Sort(actions)
	result.Name, result.Actions = name, slices.Compact(actions)
	result.Added, result.Removed = sets.Minus(result.GetActions(), current), sets.Minus(current, result.GetActions())
	if recheck != never {
		result.RecheckAfter = durationpb.New(recheck)
	}
	if c.log.Explaining && len(result.GetRemoved()) > 0 {
		c.log.Explainf("LIFTED", name, "%s comes off %s: no remedy that matches asks for it.", name, prose.List(result.GetRemoved()))
	}
}

func (c *cluster) explain(r *rule, v verdict) {
	switch name := c.GetName(); v.wait {
	case 0:
		c.log.Explainf("MATCHED", name, "%s applies to %s (actions: %s): %s.", r.GetName(), name, prose.List(r.GetActions()), v.why)
	case never:
		c.log.Explainf("NOT_MATCHED", name, "%s does not apply to %s: %s.", r.GetName(), name, v.why)
	default:
		c.log.Explainf("PENDING", name, "%s will apply to %s in %s: %s.", r.GetName(), name, v.wait, v.why)
	}
}
