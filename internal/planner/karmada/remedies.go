package karmada

import (
	"context"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/remedy"
)

type remedySpec struct {
	Affinity *struct {
		Names []string `json:"clusterNames"`
	} `json:"clusterAffinity"`
	// Matches is nil if it is absent, which differs from empty.
	Matches []struct {
		Condition *struct {
			Type     string `json:"conditionType"`
			Operator string `json:"operator"`
			Status   string `json:"conditionStatus"`
		} `json:"clusterConditionMatch"`
	} `json:"decisionMatches"`
	Actions []string `json:"actions"`
}

// remedied is one cluster under the fleet's remedies.
type remedied struct {
	cluster  *cluster
	remedies []*umpirev1.Remedy
}

func loadRemedies(f *fleet.Fleet, cs *clusters) {
	objects := f.Objects.Of(remedyGroup, "Remedy")
	var remedies []*umpirev1.Remedy
	for _, o := range objects {
		if r, problem := readRemedy(f, o); problem != nil {
			refuse(f, o, problem)
		} else {
			remedies = append(remedies, r)
		}
	}
	for _, c := range cs.all {
		if len(objects) > 0 && !c.deleting {
			f.Units = append(f.Units, remedied{c, remedies})
		} else if len(c.actions) > 0 && !c.deleting {
			f.Warnf("NO_REMEDIES", c.Name, "%s is under %s, but no Remedy is given, so remedies are not planned.", c.Name, prose.List(c.actions))
		}
	}
}

func readRemedy(f *fleet.Fleet, o *manifest.Object) (*umpirev1.Remedy, *umpirev1.Note) {
	var spec remedySpec
	f.Warn(o.UnknownFields(spec)...)
	if problem := o.Decode(&spec, "spec"); problem != nil {
		return nil, problem
	}
	r := &umpirev1.Remedy{Name: o.Name, Actions: spec.Actions}
	if spec.Affinity != nil {
		r.ClusterAffinity = &umpirev1.ClusterAffinity{ClusterNames: spec.Affinity.Names}
	}
	if spec.Matches != nil {
		r.DecisionMatches = &umpirev1.DecisionMatches{}
	}
	var inManifest []string // where each match came from
	for i, m := range spec.Matches {
		if c := m.Condition; c != nil {
			r.DecisionMatches.AnyOf = append(r.DecisionMatches.AnyOf, &umpirev1.ConditionMatch{ConditionType: c.Type, Operator: c.Operator, ConditionStatus: c.Status})
			inManifest = append(inManifest, legacy.At("decisionMatches.anyOf", len(inManifest)/2, ""), legacy.At("decisionMatches", i, "clusterConditionMatch"))
		}
	}
	if _, err := remedy.Calculate(context.Background(), &umpirev1.CalculateRemedyActionsRequest{Remedies: []*umpirev1.Remedy{r}}); err != nil {
		bad := refusal.From(err).Fields[0]
		return nil, o.Notef("POLICY_REFUSED", fieldpath.Parse(strings.NewReplacer(append(inManifest, "remedies[0]", "spec")...).Replace(bad.Path.String())), "%s.", bad.Cause)
	}
	return r, nil
}

func (u remedied) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	c := u.cluster
	if s.Removed(c.Name) {
		return nil, nil
	}
	item := &fleet.Item{PlanItem: &umpirev1.PlanItem{System: system, Answer: umpirev1.PlanAnswer_PLAN_ANSWER_REMEDIES, ApiVersion: clusterGroup + "/v1alpha1", Kind: "Cluster", Name: c.Name}}
	state := &umpirev1.ClusterState{Name: c.Name, CurrentActions: c.actions}
	if before := s.Before(system, item.Key().Key); before != nil {
		state.CurrentActions = before.GetActions()
	}
	supposed := map[string]bool{}
	for _, condition := range slices.Backward(s.Conditions) {
		if condition.Cluster == c.Name && !supposed[condition.Type] {
			supposed[condition.Type] = true
			state.Conditions = append(state.Conditions, &umpirev1.Condition{Type: condition.Type, Status: condition.Status})
		}
	}
	reported := c.conditions
	if c.assumed {
		reported = []condition{{"Ready", "True"}}
	}
	for _, condition := range reported {
		if !supposed[condition.Type] {
			state.Conditions = append(state.Conditions, &umpirev1.Condition{Type: condition.Type, Status: condition.Status})
		}
	}
	reply, err := remedy.Calculate(ctx, &umpirev1.CalculateRemedyActionsRequest{Explain: s.Explain, Remedies: u.remedies, Clusters: []*umpirev1.ClusterState{state}})
	if err != nil {
		return nil, err
	}
	result := reply.GetClusters()[0]
	item.Actions, item.AddedActions, item.RemovedActions = result.GetActions(), result.GetAdded(), result.GetRemoved()
	item.Warnings, item.Explanation = reply.GetWarnings(), reply.GetExplanation()
	return []*fleet.Item{item}, nil
}
