package karmada

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada/admit"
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
		Condition *conditionMatch `json:"clusterConditionMatch"`
	} `json:"decisionMatches"`
	Actions []string `json:"actions"`
}

type conditionMatch struct {
	Type     string `json:"conditionType"`
	Operator string `json:"operator"`
	Status   string `json:"conditionStatus"`
}

// clusterRemedies is one cluster under the fleet's remedies.
type clusterRemedies struct {
	*cluster
	remedies []*umpirev1.Remedy
}

func loadRemedies(f *fleet.Fleet, cs *clusters) {
	objects := manifest.OfKinds(f.Objects, remedyKind)
	var remedies []*umpirev1.Remedy
	for _, o := range objects {
		f.Warn(o.UnknownFields(remedySpec{})...)
		admitted := admit.Remedy(o)
		var spec remedySpec
		admitted.Decode(&spec)
		if refused := refusalNote(o, admitted.Refused.List()); refused != nil {
			f.Units = append(f.Units, refusedObject{o, refused})
			continue
		}
		remedies = append(remedies, spec.remedy(o.Name, &admitted.Unusable))
		f.Warn(unusableNotes(o, admitted.Unusable.List())...)
	}
	for _, c := range cs.all {
		switch {
		case c.Deleting:
			continue
		case len(objects) > 0:
			f.Units = append(f.Units, clusterRemedies{c, remedies})
		case len(c.RemedyActions) > 0:
			f.Warnf(fleet.NoRemedies, c.Name, "%s is under %s, but no Remedy is given, so remedies are not planned.",
				c.Name, prose.List(c.RemedyActions))
		}
	}
}

// remedy converts a spec that Karmada accepts. Karmada accepts empty strings, and the remedy decision does not.
func (spec *remedySpec) remedy(name string, unusable *refusal.Fields) *umpirev1.Remedy {
	r := &umpirev1.Remedy{Name: name}
	for i, action := range spec.Actions {
		if action == "" {
			unusable.Addf(fieldpath.New("spec", "actions").Index(i), "is empty, so the plan leaves it out")
		} else {
			r.Actions = append(r.Actions, action)
		}
	}
	if spec.Affinity != nil {
		r.ClusterAffinity = &umpirev1.ClusterAffinity{ClusterNames: spec.Affinity.Names}
	}
	if spec.Matches != nil {
		r.DecisionMatches = &umpirev1.DecisionMatches{}
	}
	for i, m := range spec.Matches {
		if m.Condition != nil {
			path := fieldpath.New("spec", "decisionMatches").Index(i).Field("clusterConditionMatch")
			r.DecisionMatches.AnyOf = append(r.DecisionMatches.AnyOf, m.Condition.anyOf(path, unusable)...)
		}
	}
	return r
}

// anyOf returns matches of which one holds exactly when m does.
func (m *conditionMatch) anyOf(path fieldpath.Path, unusable *refusal.Fields) []*umpirev1.ConditionMatch {
	with := func(operator, status string) *umpirev1.ConditionMatch {
		return &umpirev1.ConditionMatch{ConditionType: m.Type, Operator: operator, ConditionStatus: status}
	}
	switch {
	case m.Type == "":
		unusable.Addf(path.Field("conditionType"), "is empty, so the match never holds")
		return nil
	case m.Status != "":
		return []*umpirev1.ConditionMatch{with(m.Operator, m.Status)}
	case m.Operator == "Equal":
		unusable.Addf(path.Field("conditionStatus"), "is empty, so the match never holds")
		return nil
	}
	unusable.Addf(path.Field("conditionStatus"), "is empty, so the match holds for any status of the condition")
	return []*umpirev1.ConditionMatch{with("Equal", "True"), with("NotEqual", "True")}
}

// Plan implements fleet.Unit.
func (c clusterRemedies) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	if s.Removed(c.Name) {
		return nil, nil
	}
	key := manifest.Key{Group: clusterGroup, Kind: clusterKind.Kind, Name: c.Name}
	state := &umpirev1.ClusterState{Name: c.Name, CurrentActions: c.RemedyActions, Conditions: c.conditionsIn(s)}
	if before := s.Before(systemName, key); before != nil {
		state.CurrentActions = before.GetActions()
	}
	reply, err := remedy.Calculate(ctx, &umpirev1.CalculateRemedyActionsRequest{
		Explain: s.Explain, Remedies: c.remedies, Clusters: []*umpirev1.ClusterState{state},
	})
	if err != nil {
		return nil, err
	}
	result := reply.GetClusters()[0]
	item := fleet.NewItem(systemName, umpirev1.PlanAnswer_PLAN_ANSWER_REMEDIES, clusterGroup+"/v1alpha1", key)
	item.Actions = result.GetActions()
	item.AddedActions = result.GetAdded()
	item.RemovedActions = result.GetRemoved()
	item.Warnings = reply.GetWarnings()
	item.Explanation = reply.GetExplanation()
	return []*fleet.Item{item}, nil
}

// conditionsIn replaces the reported conditions with the simulated ones. Of two for one type, the last counts.
func (c *cluster) conditionsIn(s *fleet.Scenario) []*umpirev1.Condition {
	var conditions []*umpirev1.Condition
	isSimulated := map[string]bool{}
	for _, simulated := range slices.Backward(s.Conditions) {
		if simulated.Cluster == c.Name && !isSimulated[simulated.Type] {
			isSimulated[simulated.Type] = true
			conditions = append(conditions, &umpirev1.Condition{Type: simulated.Type, Status: simulated.Status})
		}
	}
	for _, reported := range c.Conditions {
		if !isSimulated[reported.Type] {
			conditions = append(conditions, &umpirev1.Condition{Type: reported.Type, Status: reported.Status})
		}
	}
	return conditions
}
