// Package remedy decides which remedies apply to each cluster.
// It follows Karmada's rules, and adds label selectors, allOf and heldFor.
package remedy

import (
	"context"
	"slices"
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
	return Calculator{}.Calculate(ctx, req)
}

// Calculator is for a caller that calculates often. It remembers the label selectors that it has recently parsed,
// which changes no answer. It is safe for concurrent use.
type Calculator struct{ affinities affinity.Reader }

// NewCalculator returns a Calculator.
func NewCalculator() Calculator { return Calculator{affinity.NewCachingReader()} }

// Calculate gives the same answer as the function Calculate.
func (calculator Calculator) Calculate(
	ctx context.Context, req *umpirev1.CalculateRemedyActionsRequest,
) (*umpirev1.CalculateRemedyActionsResponse, error) {
	rules, err := compile(req, calculator.affinities)
	if err != nil {
		return nil, err
	}
	log := notes.Log{Explaining: req.GetExplain()}
	now := req.GetNow().AsTime()
	results := make([]*umpirev1.ClusterActions, len(req.GetClusters()))
	actions := make([]umpirev1.ClusterActions, len(results)) // one allocation for all
	for i, state := range req.GetClusters() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c := cluster{ClusterState: state, now: now, log: &log}
		c.indexConditions()
		c.warnAboutDuplicates()
		results[i] = &actions[i]
		c.decide(rules, results[i])
	}
	return &umpirev1.CalculateRemedyActionsResponse{
		Clusters: results, Warnings: log.Warnings, Explanation: log.Explanation,
	}, nil
}

// cluster is the decision for one cluster, in progress.
type cluster struct {
	*umpirev1.ClusterState
	// byType has the first condition of each type. It is nil if there are few conditions.
	byType map[string]*umpirev1.Condition
	// warned is the set of condition types that have a warning. Many remedies may test one type.
	warned map[string]bool
	now    time.Time
	log    *notes.Log
}

// maxUnindexed is the most conditions that are searched one by one.
const maxUnindexed = 8

func (c *cluster) indexConditions() {
	if len(c.Conditions) <= maxUnindexed {
		return
	}
	c.byType = make(map[string]*umpirev1.Condition, len(c.Conditions))
	for _, condition := range slices.Backward(c.Conditions) {
		c.byType[condition.GetType()] = condition
	}
}

// condition returns the first condition of a type, or nil.
func (c *cluster) condition(conditionType string) *umpirev1.Condition {
	if c.byType != nil {
		return c.byType[conditionType]
	}
	for _, condition := range c.Conditions {
		if condition.GetType() == conditionType {
			return condition
		}
	}
	return nil
}

func (c *cluster) warnAboutDuplicates() {
	for _, condition := range c.Conditions {
		if first := c.condition(condition.GetType()); first.GetStatus() != condition.GetStatus() {
			c.log.Warnf(codeDuplicateCondition, c.Name, "%s reports %s as both %s and %s. Only the first counts.",
				c.Name, first.GetType(), first.GetStatus(), condition.GetStatus())
		}
	}
}

// decide fills in the cluster's result.
func (c *cluster) decide(rules []rule, result *umpirev1.ClusterActions) {
	result.Name = c.Name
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
		c.log.Explainf(codePending, c.Name, "%s will apply to %s in %s: %s.", r.Name, c.Name, prose.Duration(o.wait), reasons)
	}
}
