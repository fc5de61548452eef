// Package replicas decides how many replicas go where.
//
// A compatible strategy gives the answer of another system, even where that answer is poor.
// The reply then has a warning. No strategy's cost grows with the total, and all arithmetic is exact.
package replicas

import (
	"errors"
	"math"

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
	bad refusal.Fields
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
		Moves:       j.toInt32(j.result.Moves, "moves"),
		Targets:     make([]*umpirev1.Assignment, len(j.Targets)),
		Explanation: j.result.Explanation,
	}
	if j.dividesTotal() {
		reply.Unplaced = int32(max(0, j.Total-j.result.Sum))
		reply.Surplus = j.toInt32(max(0, j.result.Sum-j.Total), "surplus")
	}
	assignments := make([]umpirev1.Assignment, len(j.Targets)) // one allocation for all
	for i := range assignments {
		t := &j.Targets[i]
		a := &assignments[i]
		a.Name = t.Name
		a.Replicas = j.toInt32(j.result.Assigned[i], t.Name)
		a.Delta = a.Replicas - int32(t.Current)
		if j.Explain {
			setBounds(a, t)
		}
		reply.Targets[i] = a
	}
	reply.Warnings = j.log.Warnings
	return reply
}

func setBounds(a *umpirev1.Assignment, t *split.Target) {
	floor, ceiling := t.Bounds()
	if floor > 0 {
		a.Floor = new(int32(floor))
	}
	if ceiling < split.Unbounded {
		a.Ceiling = new(int32(ceiling))
	}
}

// toInt32 fits a count into the reply. A count can be too large only if the sum is above the total.
func (j *job) toInt32(count int64, name string) int32 {
	if count > math.MaxInt32 {
		j.log.Warnf(codeCountCapped, name, "The count for %s is %d, but the reply can hold at most %d and gives that number.",
			name, count, math.MaxInt32)
	}
	return int32(min(count, math.MaxInt32))
}
