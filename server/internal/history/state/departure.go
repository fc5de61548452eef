package state

import (
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// A departure is an answer with no content. Its subject is a cluster's name, so each cluster has one of each kind.
const (
	// DepartureKind says that some subject left the cluster.
	DepartureKind = "departure"
	// LeftOutKind says that a schedule left the cluster, and that its request did not list it.
	LeftOutKind = "left out"
)

// IsDeparture reports whether the key is that of a departure.
func (k Key) IsDeparture() bool { return k.Kind == DepartureKind || k.Kind == LeftOutKind }

// departures says that the answer took its subject off these clusters. It modifies the list.
func (a *Answer) departures(clusters []string) (answers []*Answer) {
	for _, name := range slices.Compact(cleanSet(clusters)) {
		answers = append(answers, a.event(Key{Subject: name, Kind: DepartureKind, Cluster: name}, a.Subject))
		if a.leavesOut(name) {
			answers = append(answers, a.event(Key{Subject: name, Kind: LeftOutKind, Cluster: name}, a.Subject))
		}
	}
	return answers
}

// event is a departure or a refusal, with the answer's time and record.
func (a *Answer) event(key Key, cause string) *Answer {
	return &Answer{
		Key: key, Stamp: a.Stamp, DecisionID: a.DecisionID, Cause: cause,
		Digest: a.Stamp.Time().UnixNano(), // no event repeats another, so none gets another's record
	}
}

func (a *Answer) leavesOut(cluster string) bool {
	_, isListed := slices.BinarySearchFunc(a.Uses, cluster, func(use *umpirev1.ScheduledCluster, name string) int {
		return strings.Compare(use.GetName(), name)
	})
	return a.Kind == decision.Schedule.Name && !a.Unknown && !isListed
}

// DeparturesFrom takes the clusters of the answer that this one replaces, and returns a departure for each that has
// lost its rows. The reply does not show those if its request left out where the subject ran. It modifies the list.
func (a *Answer) DeparturesFrom(before []string) []*Answer {
	if a.Unknown {
		return nil
	}
	now := a.clusters()
	return a.departures(slices.DeleteFunc(before, func(cluster string) bool {
		_, isKept := slices.BinarySearch(now, cluster)
		return isKept
	}))
}

// clusters lists the clusters of the answer's places, as a sorted set.
func (a *Answer) clusters() []string {
	clusters := make([]string, len(a.Places))
	for i, place := range a.Places {
		clusters[i] = place.Cluster
	}
	slices.Sort(clusters)
	return slices.Compact(clusters)
}
