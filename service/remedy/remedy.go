// Package remedy decides which remedies apply to each cluster.
// It follows Karmada's rules, and adds label selectors, allOf and heldFor.
package remedy

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/affinity"
)

// Calculate tests every remedy against every cluster. The caller must set now if any match has heldFor.
// If the context ends, it stops and returns the context's error.
func Calculate(
	ctx context.Context, req *umpirev1.CalculateRemedyActionsRequest,
) (*umpirev1.CalculateRemedyActionsResponse, error) {
	rules, err := compile(req)
	if err != nil {
		return nil, err
	}
	log := notes.Log{Explaining: req.GetExplain()}
	results := make([]*umpirev1.ClusterActions, len(req.GetClusters()))
	for i, state := range req.GetClusters() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c := cluster{ClusterState: state, now: req.GetNow().AsTime(), log: &log}
		c.indexConditions()
		results[i] = c.decide(rules)
	}
	return &umpirev1.CalculateRemedyActionsResponse{
		Clusters: results, Warnings: log.Warnings, Explanation: log.Explanation,
	}, nil
}

// cluster is the decision for one cluster, in progress.
type cluster struct {
	*umpirev1.ClusterState
	// byType has the first condition of each type.
	byType map[string]*umpirev1.Condition
	// warned is the set of condition types that have a warning. Many remedies may test one type.
	warned map[string]bool
	now    time.Time
	log    *notes.Log
}

func (c *cluster) indexConditions() {
	c.byType = make(map[string]*umpirev1.Condition, len(c.Conditions))
	for _, condition := range c.Conditions {
		if first, seen := c.byType[condition.GetType()]; !seen {
			c.byType[condition.GetType()] = condition
		} else if first.GetStatus() != condition.GetStatus() {
			c.log.Warnf(codeDuplicateCondition, c.Name, "%s reports %s as both %s and %s. Only the first counts.",
				c.Name, first.GetType(), first.GetStatus(), condition.GetStatus())
		}
	}
}

func (c *cluster) decide(rules []rule) *umpirev1.ClusterActions {
	result := &umpirev1.ClusterActions{Name: c.Name}
	var actions []string
	recheckAfter := never
	for _, r := range rules {
		if !c.isCoveredBy(r) {
			continue
		}
		o := c.testMatches(r.DecisionMatches)
		if o.wait == 0 {
			actions = append(actions, r.Actions...)
			result.MatchedRemedies = append(result.MatchedRemedies, r.Name)
		} else {
			recheckAfter = min(recheckAfter, o.wait)
		}
		if c.log.Explaining {
			c.explain(r, o)
		}
	}
	current := sets.Of(c.CurrentActions)
	result.Actions = sets.Of(actions)
	result.Added = sets.Minus(result.Actions, current)
	result.Removed = sets.Minus(current, result.Actions)
	if recheckAfter != never {
		result.RecheckAfter = durationpb.New(recheckAfter)
	}
	if c.log.Explaining && len(result.Removed) > 0 {
		c.log.Explainf(codeLifted, c.Name, "%s no longer has %s: no matching remedy asks for it.",
			c.Name, prose.List(result.Removed))
	}
	return result
}

// isCoveredBy reports whether the rule's affinity selects the cluster.
func (c *cluster) isCoveredBy(r rule) bool {
	var cause, selector string
	switch r.affinity.Test(c.Name, c.Labels) {
	case affinity.Selected:
		return true
	case affinity.Empty:
		cause = "its clusterAffinity is empty, so it covers no cluster"
	case affinity.NotNamed:
		cause = "the cluster is not in its clusterNames"
	case affinity.LabelsDiffer:
		cause = "the cluster's labels do not match "
		selector = strings.TrimSpace(r.ClusterAffinity.LabelSelector)
	}
	if c.log.Explaining {
		c.log.Explainf(codeNotCovered, c.Name, "%s does not cover %s: %s%s.", r.Name, c.Name, cause, prose.Clip(selector))
	}
	return false
}

func (c *cluster) explain(r rule, o outcome) {
	reasons := strings.Join(o.reasons, "; ")
	switch o.wait {
	case 0:
		c.log.Explainf(codeMatched, c.Name, "%s applies to %s (actions: %s): %s.",
			r.Name, c.Name, prose.List(r.Actions), reasons)
	case never:
		c.log.Explainf(codeNotMatched, c.Name, "%s does not apply to %s: %s.", r.Name, c.Name, reasons)
	default:
		c.log.Explainf(codePending, c.Name, "%s will apply to %s in %s: %s.", r.Name, c.Name, o.wait, reasons)
	}
}
