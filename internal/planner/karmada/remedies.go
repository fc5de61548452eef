package karmada

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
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

// clusterRemedies is one cluster under the fleet's remedies.
type clusterRemedies struct {
	*cluster
	remedies []*umpirev1.Remedy
}

func loadRemedies(f *fleet.Fleet, cs *clusters) {
	objects := objectsOf(f.Objects, remedyKind)
	var remedies []*umpirev1.Remedy
	for _, o := range objects {
		f.Warn(o.UnknownFields(remedySpec{})...)
		if r, err := readRemedy(o); err != nil {
			f.Units = append(f.Units, refusedObject{o, err})
		} else {
			remedies = append(remedies, r)
		}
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

func readRemedy(o *manifest.Object) (*umpirev1.Remedy, *umpirev1.Note) {
	var spec remedySpec
	if err := o.Decode(&spec, "spec"); err != nil {
		return nil, err
	}
	r := &umpirev1.Remedy{Name: o.Name, Actions: spec.Actions}
	if spec.Affinity != nil {
		r.ClusterAffinity = &umpirev1.ClusterAffinity{ClusterNames: spec.Affinity.Names}
	}
	if spec.Matches != nil {
		r.DecisionMatches = &umpirev1.DecisionMatches{}
	}
	var matchIndexes []int
	for i, m := range spec.Matches {
		if c := m.Condition; c != nil {
			match := &umpirev1.ConditionMatch{ConditionType: c.Type, Operator: c.Operator, ConditionStatus: c.Status}
			r.DecisionMatches.AnyOf = append(r.DecisionMatches.AnyOf, match)
			matchIndexes = append(matchIndexes, i)
		}
	}
	// With no clusters, the decision only validates the remedy.
	req := &umpirev1.CalculateRemedyActionsRequest{Remedies: []*umpirev1.Remedy{r}}
	if _, err := remedy.Calculate(context.Background(), req); err != nil {
		bad := refusal.From(err).Fields
		for i := range bad {
			bad[i].Path = remedyManifestPath(bad[i].Path, matchIndexes)
		}
		return nil, refusalNote(o, bad)
	}
	return r, nil
}

// remedyManifestPath maps a field of a request to the manifest. matchIndexes has the manifest's index of each match.
func remedyManifestPath(path fieldpath.Path, matchIndexes []int) fieldpath.Path {
	_, inRemedy, _ := path.CutElement(fieldpath.New("remedies"))
	if i, inMatch, found := inRemedy.CutElement(fieldpath.New("decisionMatches", "anyOf")); found {
		return fieldpath.New("spec", "decisionMatches").Index(matchIndexes[i]).Field("clusterConditionMatch").Join(inMatch)
	}
	return fieldpath.New("spec").Join(inRemedy)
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
