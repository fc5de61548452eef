package karmada

import (
	"cmp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/notes"
)

// boundScore is the score of a cluster that is in the binding. Any other cluster has 0.
const boundScore = 100

// Candidate is a cluster that has passed every filter.
type Candidate struct {
	*Cluster
	// Tier is 0, or the position of the overflow affinity that admits the cluster, from 1.
	Tier int32
	// Current is the replicas that the binding has there.
	Current int32
	// Room is how many of the binding's replicas fit there, including those that are running.
	Room int64
	// Weight is the largest static weight among the rules that the cluster matches, or 0.
	Weight int64

	score int64
}

// byRank is the order in which Karmada prefers candidates.
func byRank(a, b Candidate) int {
	order := cmp.Or(cmp.Compare(a.Tier, b.Tier), cmp.Compare(b.score, a.score), cmp.Compare(b.Room, a.Room))
	if order != 0 {
		return order // without comparing the names, which is slower
	}
	return strings.Compare(a.Name, b.Name)
}

// rankCandidates returns the clusters that pass every filter under one term, best first.
func (s *Scheduler) rankCandidates(b *Binding, term *Term, log *notes.Log) ([]Candidate, *Failure) {
	needs := b.Needs()
	results := term.results()
	currentByCluster := ReplicasByCluster(b.Clusters)
	running := b.Running
	if running == nil {
		running = currentByCluster
	}
	candidates := make([]Candidate, 0, len(results))
	for i, c := range s.snapshot.sorted {
		current, bound := currentByCluster[c.Name]
		if r := b.reject(c, &results[i], bound); r != nil {
			if log.Explaining {
				log.Explainf(rejectionCodes[r.Filter], c.Name, "%s fails the %s filter: %s.", c.Name, r.Filter, r)
			}
			continue
		}
		candidate := Candidate{Cluster: c, Tier: results[i].tier, Current: current, Weight: results[i].weight}
		if bound {
			candidate.score = boundScore
		}
		if b.Replicas == 0 || c.UnlimitedRoom {
			candidate.Room = unlimitedReplicas + int64(current)
		} else {
			candidate.Room = c.availableReplicas(needs, b.Requirements != nil) + int64(running[c.Name])
		}
		limit, isCapped := b.Caps[c.Name]
		if isCapped {
			candidate.Room, candidate.Current = min(candidate.Room, int64(limit)), min(current, limit)
		}
		candidates = append(candidates, candidate)
	}
	if len(candidates) > 0 {
		slices.SortFunc(candidates, byRank)
		return candidates, nil
	}
	return nil, &Failure{Reason: NoCandidate, Shortfall: int64(b.Replicas), Rejections: s.Rejections(b, term)}
}

// Rejections says, by cluster, why each one that is not a candidate under a term fails.
func (s *Scheduler) Rejections(b *Binding, term *Term) map[string]*Rejection {
	results := term.results()
	currentByCluster := ReplicasByCluster(b.Clusters)
	rejections := map[string]*Rejection{}
	for i, c := range s.snapshot.sorted {
		_, bound := currentByCluster[c.Name]
		if r := b.reject(c, &results[i], bound); r != nil {
			rejections[c.Name] = r
		}
	}
	return rejections
}
