package karmada

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// FailureReason is why a term cannot place a binding.
type FailureReason string

const (
	// NoCandidate says that every cluster fails a filter.
	NoCandidate FailureReason = "NoCandidate"
	// SpreadUnsatisfied says that the candidates cannot meet the spread constraints.
	SpreadUnsatisfied FailureReason = "SpreadUnsatisfied"
	// SearchTooLarge says that there are too many sets of regions to try.
	SearchTooLarge FailureReason = "SearchTooLarge"
	// InsufficientRoom says that the selected clusters cannot hold the replicas.
	InsufficientRoom FailureReason = "InsufficientRoom"
)

// Failure is why one term cannot place a binding.
type Failure struct {
	Reason FailureReason
	// Term is the term's name. Only Schedule sets it.
	Term string
	// Shortfall is the number of replicas that do not fit. It is all of them, unless the reason is InsufficientRoom.
	Shortfall int64
	// Rejections has an entry for each cluster, if the reason is NoCandidate.
	// For another reason, ask Scheduler.Rejections.
	Rejections map[string]*Rejection

	message string
}

func failuref(reason FailureReason, shortfall int64, format string, args ...any) *Failure {
	return &Failure{Reason: reason, Shortfall: shortfall, message: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string {
	if f.Reason != NoCandidate {
		return f.message
	}
	if len(f.Rejections) == 0 {
		return "there is no cluster"
	}
	clustersByCause := map[string][]string{}
	for name, rejection := range f.Rejections {
		cause := rejection.String()
		clustersByCause[cause] = append(clustersByCause[cause], name)
	}
	var parts []string
	for _, cause := range slices.Sorted(maps.Keys(clustersByCause)) {
		parts = append(parts, fmt.Sprintf("%s (%s)", prose.List(sets.Of(clustersByCause[cause])), cause))
	}
	return "no cluster passes the policy's filters: " + prose.List(parts)
}

// UnschedulableError says that no term can place a binding.
type UnschedulableError struct {
	// Failures has an element for each term that was tried, and at least one.
	Failures []*Failure
}

// Shortfall is the number of replicas that do not fit under the term that comes closest.
func (e *UnschedulableError) Shortfall() int64 {
	shortfall := e.Failures[0].Shortfall
	for _, f := range e.Failures {
		shortfall = min(shortfall, f.Shortfall)
	}
	return shortfall
}

// EmptiesBinding reports whether Karmada removes the resource from every cluster. After any other failure it stays.
// Only the first term that was tried decides.
func (e *UnschedulableError) EmptiesBinding() bool { return e.Failures[0].Reason == NoCandidate }

func (e *UnschedulableError) Error() string {
	causes := make([]string, len(e.Failures))
	for i, f := range e.Failures {
		causes[i] = f.Error()
		if f.Term != "" {
			causes[i] = "under the term " + f.Term + ", " + causes[i]
		}
	}
	return strings.Join(causes, "; ")
}
