// Package split divides replicas among targets, with one of nine strategies. docs/strategies.md has their rules.
//
// It works on plain values and validates nothing. It has no state and never changes
// its input, so goroutines may share a Request.
//
// No strategy's cost grows with the total. All arithmetic is exact: counts are int64,
// and quotients are compared as 128-bit products.
package split

import (
	"fmt"
	"iter"
	"sort"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Strategy is a way to split, with its options.
// All but Balanced give the answer of another system, even where that answer is poor.
type Strategy interface {
	// assign sets j.assigned. If j.Explain is set, it also gives each target a reason.
	assign(j job) error
}

// Request is what to split.
type Request struct {
	// Total is from 0 to math.MaxInt32.
	Total int64
	// Key decides ties. It should be stable for the workload.
	Key string
	// Targets have unique names.
	Targets []Target
	// Explain asks for Result.Explanation.
	Explain bool
}

// Result is the answer to a Request.
type Result struct {
	// Assigned is the number of replicas for each target, in the request's order.
	Assigned []int64
	// Sum is the sum of Assigned. Some strategies give less or more than the total.
	Sum int64
	// Moves is how many running replicas move: the smaller of all gains and all losses.
	Moves int64
	// Explanation has one note for each target, if the request asked for it.
	// Notes about the whole answer, such as its worst loss, come after those.
	Explanation []*umpirev1.Note
}

// CapacityError says that the targets have too little room for the total.
type CapacityError struct {
	Total int64
	// Missing is how many of the replicas do not fit.
	Missing int64
}

func (e *CapacityError) Error() string {
	return fmt.Sprintf("the targets have room for %d of %s: %d missing",
		e.Total-e.Missing, prose.Count(e.Total, "replica"), e.Missing)
}

// Split divides the total among the targets.
// Only DynamicWeight and Aggregated can fail, and their error is a *CapacityError.
func Split(strategy Strategy, req Request) (Result, error) {
	j := job{Request: req, assigned: make([]int64, len(req.Targets))}
	if req.Explain {
		j.reasons = make([]reason, len(req.Targets))
		j.summary = new([]*umpirev1.Note)
	}
	if err := strategy.assign(j); err != nil {
		return Result{}, err
	}
	result := Result{Assigned: j.assigned}
	var gains, losses int64
	for i, assigned := range j.assigned {
		change := assigned - req.Targets[i].Current
		gains += max(0, change)
		losses += max(0, -change)
		result.Sum += assigned
	}
	result.Moves = min(gains, losses)
	for i, r := range j.reasons {
		name := req.Targets[i].Name
		note := notes.Newf(r.code, name, "%s gets %d: %s.", name, j.assigned[i], r.text)
		result.Explanation = append(result.Explanation, note)
	}
	if req.Explain {
		result.Explanation = append(result.Explanation, *j.summary...)
	}
	return result, nil
}

// job is a split in progress. Its slices have one element for each target, and copies of the job share them.
type job struct {
	Request
	assigned []int64
	reasons  []reason // nil unless Explain is set
	// summary has the notes about the whole answer. It is nil unless Explain is set.
	summary *[]*umpirev1.Note
}

// reason says why a target gets its replicas.
type reason struct {
	code notes.Code
	text string
}

// explain sets the reason of target i. Call it only if j.Explain is set.
func (j *job) explain(i int, code notes.Code, format string, args ...any) {
	j.reasons[i] = reason{code, fmt.Sprintf(format, args...)}
}

// newShares makes a share for each target, with the target's weight and no bounds.
func (j *job) newShares() []share {
	shares := make([]share, len(j.Targets))
	for i := range shares {
		shares[i] = share{index: i, weight: j.Targets[i].Weight, ceiling: Unbounded}
	}
	return shares
}

// groups yields each run of shares that compare as equal. The shares are sorted by compare.
func groups(shares []share, compare func(a, b share) int) iter.Seq[[]share] {
	return func(yield func([]share) bool) {
		for rest := shares; len(rest) > 0; {
			n := len(rest)
			if compare(rest[0], rest[n-1]) != 0 {
				n = sort.Search(n, func(i int) bool { return compare(rest[0], rest[i]) != 0 })
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// trueFirst is a comparison that sorts true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
