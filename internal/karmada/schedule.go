// Package karmada schedules a binding as Karmada does at f8fdd02df with default flags.
// It filters the clusters, ranks them, selects among them by the spread constraints, and splits the replicas.
//
// Make a Snapshot of the clusters, and a Scheduler for each placement. Trigger says whether a binding needs
// scheduling, and Schedule schedules it. To split in another way, call Select for each of its Terms.
//
// Nothing here changes its arguments or guesses what a cluster has not reported. Goroutines may share
// everything but the notes.Log, which must not be nil. It receives the explanation if it asks for one.
package karmada

import "github.com/umpire/umpire/internal/notes"

// Result is where a binding is placed.
type Result struct {
	// Clusters leaves out a cluster that gets none of a workload's replicas.
	Clusters []TargetCluster
	// Term names the term that succeeded. Only Schedule sets it.
	Term string
	// Selected is the candidates that the replicas were split among.
	Selected []Candidate
	// Overfull lists the clusters that get more replicas than they have room for.
	// Karmada's Duplicated and static weights do not look at room.
	Overfull []Overfull
}

// Overfull is a cluster that gets more replicas than fit there.
type Overfull struct {
	Candidate
	// Excess is the number of replicas beyond its room.
	Excess int64
}

// Schedule tries each term in turn, and takes the first that succeeds. The error is an *UnschedulableError.
func (s *Scheduler) Schedule(b *Binding, log *notes.Log) (*Result, error) {
	var failures []*Failure
	for _, term := range s.Terms(b) {
		explaining := log.Explaining && term.Name != ""
		if explaining {
			log.Explainf(termTried, term.Name, "The affinity term %s is tried.", term.Name)
		}
		result, failure := s.tryTerm(b, term, log)
		if failure == nil {
			result.Term = term.Name
			return result, nil
		}
		if explaining {
			log.Explainf(termFailed, term.Name, "The affinity term %s fails: %s.", term.Name, failure)
		}
		failure.Term = term.Name
		failures = append(failures, failure)
	}
	return nil, &UnschedulableError{failures}
}

func (s *Scheduler) tryTerm(b *Binding, term *Term, log *notes.Log) (*Result, *Failure) {
	selected, failure := s.Select(b, term, log)
	if failure != nil {
		return nil, failure
	}
	result, failure := s.Split(b, selected, log)
	if failure == nil && log.Explaining {
		s.placement.explainMinGroups(result, log)
	}
	return result, failure
}

// Terms returns the terms to try, in order. Karmada goes back to a term before the observed one
// only for a fresh binding. The caller must not change the slice.
func (s *Scheduler) Terms(b *Binding) []*Term {
	if b.Fresh {
		return s.terms
	}
	return s.terms[max(0, s.placement.termIndex(b.ObservedTerm)):]
}

// Select returns the clusters that one of the scheduler's terms selects, in the order selected. There is at least one.
func (s *Scheduler) Select(b *Binding, term *Term, log *notes.Log) ([]Candidate, *Failure) {
	ranked, failure := s.rankCandidates(b, term, log)
	if failure != nil {
		return nil, failure
	}
	selected, failure := s.placement.spread(ranked, int64(b.Replicas))
	if failure == nil && log.Explaining {
		explainSpread(ranked, selected, log)
	}
	return selected, failure
}
