package decision

import umpirev1 "github.com/umpire/umpire/proto/umpire/v1"

// Scope says which earlier answers of the same subject and kind an answer replaces in the current state.
type Scope int

const (
	// NoScope is for a kind that says nothing about clusters.
	NoScope Scope = iota
	// WholeSubject replaces the earlier answer, whichever clusters it named.
	WholeSubject
	// NamedClusters replaces what was said about the clusters in Effect.Remedies, and leaves the other clusters.
	NamedClusters
)

// Effect is what an answer adds to the current state.
type Effect struct {
	Places   []Place
	Waiting  []Waiting
	Uses     []*umpirev1.ScheduledCluster
	Remedies []*umpirev1.ClusterActions
	// Vacated lists the clusters that the subject, or one of its workloads, leaves completely. A name may repeat.
	Vacated []string
}

// Place is one cluster that a subject, or one of its workloads, is put on.
type Place struct {
	// Workload is empty if the answer is about the subject itself.
	Workload, Cluster string
	// Replicas is 0 if the decision does not count replicas.
	Replicas int32
}

// Waiting is the replicas of a subject, or of one of its workloads, that have no place.
type Waiting struct {
	Workload string
	Replicas int32
	// Resources are those that ran out.
	Resources []string
}

// PlacingNames lists the decisions that put a subject on clusters.
func PlacingNames() (names []string) {
	for _, kind := range All {
		if kind.Scope == WholeSubject {
			names = append(names, kind.Name)
		}
	}
	return names
}

func (e *Effect) addReplicas(workload string, targets []*umpirev1.Assignment) {
	for _, t := range targets {
		if t.GetReplicas() > 0 {
			e.Places = append(e.Places, Place{Workload: workload, Cluster: t.GetName(), Replicas: t.GetReplicas()})
		} else if t.GetDelta() < 0 {
			e.Vacated = append(e.Vacated, t.GetName())
		}
	}
}

func (e *Effect) addWaiting(w Waiting) {
	if w.Replicas > 0 {
		e.Waiting = append(e.Waiting, w)
	}
}
