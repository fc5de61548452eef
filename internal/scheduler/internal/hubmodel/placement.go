package hubmodel

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/match"
)

// Placement is a policy's placement. Its methods return a changed copy.
type Placement karmada.Placement

// Duplicated gives every cluster all the replicas.
func Duplicated() Placement {
	return Placement{Scheduling: &karmada.ReplicaScheduling{Type: "Duplicated"}}
}

// Aggregated divides the replicas among as few clusters as it can.
func Aggregated() Placement {
	return Placement{Scheduling: &karmada.ReplicaScheduling{Type: "Divided", Preference: "Aggregated"}}
}

// Dynamic divides the replicas by the clusters' room.
func Dynamic() Placement { return weighted(&karmada.WeightPreference{Dynamic: "AvailableReplicas"}) }

// Static divides the replicas by weights, or equally if there are none.
func Static(weights map[string]int64) Placement {
	if len(weights) == 0 {
		return weighted(nil)
	}
	preference := &karmada.WeightPreference{}
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		rule := karmada.StaticWeightRule{Target: match.Affinity{ClusterNames: []string{name}}, Weight: weights[name]}
		preference.Static = append(preference.Static, rule)
	}
	return weighted(preference)
}

func weighted(weights *karmada.WeightPreference) Placement {
	return Placement{Scheduling: &karmada.ReplicaScheduling{Type: "Divided", Preference: "Weighted", Weights: weights}}
}

// On allows only the named clusters.
func (p Placement) On(names ...string) Placement {
	p.Affinity = &match.Affinity{ClusterNames: names}
	return p
}

// Where allows only the clusters that have a label.
func (p Placement) Where(key, value string) Placement {
	p.Affinity = &match.Affinity{LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}}
	return p
}

// AtMost adds a spread constraint that selects up to that many clusters.
func (p Placement) AtMost(clusters int) Placement {
	p.Spread = []karmada.SpreadConstraint{{Field: karmada.SpreadByCluster, MinGroups: 1, MaxGroups: clusters}}
	return p
}

// Term adds an affinity term for the named clusters. The terms are named term1, term2 and so on.
func (p Placement) Term(names ...string) Placement {
	term := karmada.NamedAffinity{Name: fmt.Sprint("term", len(p.Terms)+1), Affinity: match.Affinity{ClusterNames: names}}
	p.Terms = append(slices.Clone(p.Terms), karmada.AffinityTerm{NamedAffinity: term})
	return p
}
