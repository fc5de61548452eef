package remedy

import (
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/affinity"
)

const (
	operatorEqual    = "Equal"
	operatorNotEqual = "NotEqual"
)

var (
	remediesPath = fieldpath.New("remedies")
	clustersPath = fieldpath.New("clusters")
)

// rule is a remedy whose affinity is ready to test.
type rule struct {
	*umpirev1.Remedy
	affinity affinity.Affinity
}

// compiler collects what validation finds in a request.
type compiler struct {
	affinities affinity.Reader
	bad        refusal.Fields
	needsNow   bool
}

// compile validates the request and prepares its remedies.
func compile(req *umpirev1.CalculateRemedyActionsRequest, affinities affinity.Reader) ([]rule, error) {
	c := compiler{affinities: affinities}
	refusal.UniqueNames(&c.bad, remediesPath, "name", req.GetRemedies(), (*umpirev1.Remedy).GetName)
	rules := make([]rule, len(req.GetRemedies()))
	for i, remedy := range req.GetRemedies() {
		rules[i] = c.compileRemedy(i, remedy)
	}
	refusal.UniqueNames(&c.bad, clustersPath, "name", req.GetClusters(), (*umpirev1.ClusterState).GetName)
	for i, state := range req.GetClusters() {
		for j, condition := range state.GetConditions() {
			if !refusal.ValidTime(condition.GetLastTransitionTime()) {
				c.bad.Addf(clustersPath.Index(i).Field("conditions").Index(j).Field("lastTransitionTime"), refusal.BadTime)
			}
		}
	}
	if !refusal.ValidTime(req.GetNow()) {
		c.bad.Addf(fieldpath.New("now"), refusal.BadTime)
	} else if c.needsNow && req.GetNow() == nil {
		c.bad.Missing(fieldpath.New("now"), " with heldFor")
	}
	return rules, c.bad.Err()
}

func (c *compiler) compileRemedy(index int, remedy *umpirev1.Remedy) rule {
	selects, err := c.affinities.Read(remedy.GetClusterAffinity())
	if err != nil {
		c.bad.Addf(remediesPath.Index(index).Field("clusterAffinity", "labelSelector"), "%v", err)
	}
	c.checkMatches(index, "anyOf", remedy.GetDecisionMatches().GetAnyOf())
	c.checkMatches(index, "allOf", remedy.GetDecisionMatches().GetAllOf())
	for i, action := range remedy.GetActions() {
		if action == "" {
			c.bad.Addf(remediesPath.Index(index).Field("actions").Index(i), "must not be empty")
		}
	}
	return rule{remedy, selects}
}

// checkMatches validates one list of matches, in the remedy at the index.
func (c *compiler) checkMatches(index int, list string, matches []*umpirev1.ConditionMatch) {
	for i, m := range matches {
		pathOf := func(field string) fieldpath.Path {
			return remediesPath.Index(index).Field("decisionMatches", list).Index(i).Field(field)
		}
		if m.GetConditionType() == "" {
			c.bad.Missing(pathOf("conditionType"), "")
		}
		if operator := m.GetOperator(); operator == "" {
			c.bad.Missing(pathOf("operator"), "; use Equal or NotEqual")
		} else if operator != operatorEqual && operator != operatorNotEqual { // so that a valid match builds no path
			c.bad.CheckOneOf(pathOf("operator"), operator, operatorEqual, operatorNotEqual)
		}
		if m.GetConditionStatus() == "" {
			c.bad.Missing(pathOf("conditionStatus"), "")
		}
		heldFor := m.GetHeldFor()
		if heldFor != nil && (!heldFor.IsValid() || heldFor.AsDuration() < 0) {
			c.bad.Addf(pathOf("heldFor"), "must be a duration of 0s or more")
		}
		c.needsNow = c.needsNow || heldFor.AsDuration() > 0
	}
}
