// Package replicas decides how many replicas go where.
//
// A compatible strategy gives the answer of another system, even where that answer is poor.
// The reply then has a warning. No strategy's cost grows with the total, and all arithmetic is exact.
package replicas

import (
	"errors"
	"math"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Split divides the request's replicas among its targets.
func Split(req *umpirev1.SplitReplicasRequest) (*umpirev1.SplitReplicasResponse, error) {
	j := &job{req: req, strategy: strategyOf(req)}
	err := j.read()
	if err != nil {
		return nil, err
	}
	j.result, err = split.Split(j.strategy.algorithm, j.Request)
	if tooLittle, ok := errors.AsType[*split.CapacityError](err); ok {
		err = refusal.Insufficient(tooLittle.Missing, "%v", err)
	}
	if err != nil {
		return nil, err
	}
	j.findLimits()
	j.warnAboutIgnoredFields()
	if j.dividesTotal() {
		j.review()
	}
	return j.reply(), nil
}

// job is one request in progress.
type job struct {
	req      *umpirev1.SplitReplicasRequest
	strategy strategy
	// Request is req as plain values. A field that the strategy does not read
	// has its default here, except Current, which deltas and moves need.
	split.Request
	scale bounds.Scale
	// balanced is the zero value under any other strategy.
	balanced split.Balanced
	// namesDomain says that a target has a domain, and that the strategy reads it.
	namesDomain bool
	// limits is nil unless the reply needs more than each target's own bounds.
	limits *split.Limits
	bad    refusal.Fields
	// ignored lists, for each field that the strategy does not read, the indexes of the targets that set it.
	ignored map[field][]int
	result  split.Result
	log     notes.Log
}

// dividesTotal reports whether the answer is meant to add up to a total.
func (j *job) dividesTotal() bool { return j.req.Replicas != nil && !j.strategy.repeatsTotal }

func (j *job) reply() *umpirev1.SplitReplicasResponse {
	reply := &umpirev1.SplitReplicasResponse{
		Strategy:    j.strategy.name,
		Moves:       bounds.ToInt32(&j.log, j.result.Moves, "moves"),
		Targets:     make([]*umpirev1.Assignment, len(j.Targets)),
		Explanation: j.result.Explanation,
	}
	if j.dividesTotal() {
		reply.Unplaced = int32(max(0, j.Total-j.result.Sum))
		reply.Surplus = bounds.ToInt32(&j.log, max(0, j.result.Sum-j.Total), "surplus")
	}
	assignments := make([]umpirev1.Assignment, len(j.Targets)) // one allocation for all
	for i := range assignments {
		t := &j.Targets[i]
		a := &assignments[i]
		a.Name = t.Name
		a.Replicas = bounds.ToInt32(&j.log, j.result.Assigned[i], t.Name)
		a.Delta = a.Replicas - int32(t.Current)
		if j.Explain {
			j.setBounds(a, i)
		}
		reply.Targets[i] = a
	}
	j.addDomains(reply)
	reply.Warnings = j.log.Warnings
	return reply
}

// setBounds sets the floor and the ceiling of the target at an index. Draining is not shown as a ceiling.
func (j *job) setBounds(a *umpirev1.Assignment, index int) {
	t := &j.Targets[index]
	floor, ceiling := t.Bounds()
	if j.limits != nil {
		floor = j.limits.Targets[index].Floor
	}
	if j.limits != nil && t.Weight > 0 {
		ceiling = j.limits.Targets[index].Ceiling
		if j.limits.Domains != nil {
			ceiling = min(ceiling, j.limits.Domains[j.limits.DomainOf[index]].Ceiling)
		}
	}
	if floor > 0 {
		a.Floor = new(int32(floor))
	}
	if ceiling <= math.MaxInt32 {
		a.Ceiling = new(int32(ceiling))
	}
}
