// Package replicas decides how many replicas go where.
//
// The compatible strategies give their origin's answer, quirks included, and warn
// where a quirk hurts. No strategy's cost grows with the total, and all arithmetic
// is exact: counts are held as int64, and quotients compared as 128-bit products.
package replicas

import (
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// unbounded is above any count, yet small enough to add up over all targets.
	unbounded = 1 << 32
	// unpinned is the pin of a target that has none.
	unpinned = -1
)

// Split divides the request's replicas among its targets.
func Split(req *umpirev1.SplitReplicasRequest) (*umpirev1.SplitReplicasResponse, error) {
	s := strategyOf(req)
	j, err := read(req, s)
	if err != nil {
		return nil, err
	}
	if err := s.split(j); err != nil {
		return nil, err
	}
	j.review(s)
	return j.reply(s), nil
}

// job is one request being split. A strategy's work is to set each target's got.
type job struct {
	req     *umpirev1.SplitReplicasRequest
	total   int64
	targets []target
	log     notes.Log
}

// target is a request's target in plain numbers. A field that the strategy does
// not read has its default here, except current, which every delta needs.
type target struct {
	*umpirev1.Target
	current, pin, min, max  int64
	weight, capacity, limit int64
	tier, index             int32
	got                     int64
}

// bounds is the least and the most that the request asks for the target.
func (t *target) bounds() (floor, ceiling int64) {
	floor, ceiling = t.min, min(t.max, t.capacity, t.limit)
	if t.pin != unpinned {
		floor, ceiling = t.pin, min(t.pin, ceiling)
	}
	return min(floor, ceiling), ceiling
}

// tally is the answer's sum, and how many running replicas it relocates.
func (j *job) tally() (sum, moves int64) {
	var gains, losses int64
	for i := range j.targets {
		t := &j.targets[i]
		sum += t.got
		gains += max(0, t.got-t.current)
		losses += max(0, t.current-t.got)
	}
	return sum, min(gains, losses)
}

// divides reports whether the answer is meant to add up to the total.
func (j *job) divides() bool { return j.req.Replicas != nil && j.req.GetDuplicate() == nil }

func (j *job) reply(s *strategy) *umpirev1.SplitReplicasResponse {
	sum, moves := j.tally()
	reply := &umpirev1.SplitReplicasResponse{
		Strategy: s.name, Moves: j.narrow(moves, "moves"), Targets: make([]*umpirev1.Assignment, len(j.targets)),
	}
	if j.divides() {
		reply.Unplaced, reply.Surplus = j.narrow(max(0, j.total-sum), "unplaced"), j.narrow(max(0, sum-j.total), "surplus")
	}
	block := make([]umpirev1.Assignment, len(j.targets))
	for i := range j.targets {
		t, a := &j.targets[i], &block[i]
		a.Name, a.Replicas = t.GetName(), j.narrow(t.got, t.GetName())
		a.Delta = a.GetReplicas() - t.GetCurrent()
		if j.log.Explaining {
			floor, ceiling := t.bounds()
			if floor > 0 {
				a.Floor = proto.Int32(j.narrow(floor, t.GetName()))
			}
			if ceiling < unbounded {
				a.Ceiling = proto.Int32(j.narrow(ceiling, t.GetName()))
			}
		}
		reply.Targets[i] = a
	}
	reply.Warnings, reply.Explanation = j.log.Warnings, j.log.Explanation
	return reply
}

// narrow fits a count into the reply. Only a surplus can pass int32.
func (j *job) narrow(n int64, what string) int32 {
	if n > math.MaxInt32 {
		j.log.Warnf("COUNT_CAPPED", what, "The count for %s is %d, which the reply gives as %d, the most that it can hold.", what, n, math.MaxInt32)
		return math.MaxInt32
	}
	return int32(n)
}
