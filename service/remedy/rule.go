package remedy

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	equal    = "Equal"
	notEqual = "NotEqual"
)

// rule is a remedy with its affinity ready to test.
type rule struct {
	*umpirev1.Remedy
	names    []string        // sorted
	selector labels.Selector // nil if it has none
	// unselected is why a cluster fails the selector, worded once for all clusters.
	unselected string
}

// excludes says why the rule does not cover the cluster, or "" if it does.
func (r *rule) excludes(c *umpirev1.ClusterState) string {
	switch {
	case r.GetClusterAffinity() == nil:
		return ""
	case len(r.names) == 0 && r.selector == nil:
		return "its clusterAffinity is empty, so it covers no cluster"
	case len(r.names) > 0 && !sets.Has(r.names, c.GetName()):
		return "the cluster is not in its clusterNames"
	case r.selector != nil && !r.selector.Matches(labels.Set(c.GetLabels())):
		return r.unselected
	}
	return ""
}

// compile validates the request and prepares its remedies.
func compile(req *umpirev1.CalculateRemedyActionsRequest) ([]rule, error) {
	var bad refusal.Fields
	refusal.UniqueNames(&bad, fieldpath.New("remedies"), "name", req.GetRemedies(), (*umpirev1.Remedy).GetName)
	rules := make([]rule, len(req.GetRemedies()))
	timed := false
	for i, remedy := range req.GetRemedies() {
		affinity := remedy.GetClusterAffinity()
		rules[i] = rule{Remedy: remedy, names: sets.Of(affinity.GetClusterNames())}
		if text := strings.TrimSpace(affinity.GetLabelSelector()); text != "" {
			selector, err := parseSelector(text)
			if err != nil {
				bad.Addf(fieldpath.Parse(legacy.At("remedies", i, "clusterAffinity.labelSelector")), "%s is not a selector: %s", prose.Quote(text), prose.Clip(err.Error()))
			}
			if rules[i].selector, rules[i].unselected = selector, "the cluster's labels do not match "; req.GetExplain() {
				rules[i].unselected += prose.Clip(text)
			}
		}
		timed = checkMatches(&bad, i, "decisionMatches.anyOf", remedy.GetDecisionMatches().GetAnyOf()) || timed
		timed = checkMatches(&bad, i, "decisionMatches.allOf", remedy.GetDecisionMatches().GetAllOf()) || timed
		for j, action := range remedy.GetActions() {
			if action == "" {
				bad.Addf(fieldpath.Parse(legacy.At("remedies", i, legacy.At("actions", j, ""))), "must not be empty")
			}
		}
	}
	refusal.UniqueNames(&bad, fieldpath.New("clusters"), "name", req.GetClusters(), (*umpirev1.ClusterState).GetName)
	for i, c := range req.GetClusters() {
		for j, condition := range c.GetConditions() {
			if !refusal.ValidTime(condition.GetLastTransitionTime()) {
				bad.Addf(fieldpath.Parse(legacy.At("clusters", i, legacy.At("conditions", j, "lastTransitionTime"))), refusal.BadTime)
			}
		}
	}
	if !refusal.ValidTime(req.GetNow()) {
		bad.Addf(fieldpath.New("now"), refusal.BadTime)
	} else if timed && req.GetNow() == nil {
		bad.Addf(fieldpath.New("now"), "is required with heldFor")
	}
	return rules, bad.Err()
}

// parseSelector spares the commonest selector, word=word, the library's regular
// expressions, which would cost as much as the rest of the decision.
func parseSelector(text string) (labels.Selector, error) {
	if key, value, _ := strings.Cut(text, "="); isWord(key) && isWord(value) {
		return labels.SelectorFromValidatedSet(labels.Set{key: value}), nil
	}
	return labels.Parse(text)
}

func isWord(s string) bool {
	const longestLabel = 63
	other := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	return s != "" && len(s) <= longestLabel && !strings.ContainsFunc(s, other)
}

// checkMatches validates one list of a remedy's matches, and reports whether any depends on time.
func checkMatches(bad *refusal.Fields, remedy int, list string, matches []*umpirev1.ConditionMatch) (timed bool) {
	for j, m := range matches {
		at := func(field string) string { return legacy.At("remedies", remedy, legacy.At(list, j, field)) }
		if m.GetConditionType() == "" {
			bad.Addf(fieldpath.Parse(at("conditionType")), "is required")
		}
		if op := m.GetOperator(); op != equal && op != notEqual {
			bad.Addf(fieldpath.Parse(at("operator")), "must be Equal or NotEqual, not %s", prose.Quote(op))
		}
		if m.GetConditionStatus() == "" {
			bad.Addf(fieldpath.Parse(at("conditionStatus")), "is required")
		}
		if held := m.GetHeldFor(); held != nil && (!held.IsValid() || held.AsDuration() < 0) {
			bad.Addf(fieldpath.Parse(at("heldFor")), "must be a duration of 0s or more")
		}
		timed = timed || m.GetHeldFor().AsDuration() > 0
	}
	return timed
}
