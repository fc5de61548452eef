package state

import "slices"

// DepartureKind is the kind of an answer with no content, which says that some subject left a cluster.
// Its subject is the cluster's name, so each cluster has one, and it can be forgotten.
const DepartureKind = "departure"

// departures says that the answer took its subject off these clusters. It modifies the list.
func (a *Answer) departures(clusters []string) (answers []*Answer) {
	for _, name := range slices.Compact(cleanSet(clusters)) {
		answers = append(answers, &Answer{
			Key:   Key{Subject: name, Kind: DepartureKind, Cluster: name},
			Stamp: a.Stamp, DecisionID: a.DecisionID,
			Digest: a.Stamp.Time().UnixNano(), // no departure repeats another, so none gets another's record
		})
	}
	return answers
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
