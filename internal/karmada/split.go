package karmada

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/split"
)

// Split divides the binding's replicas among the selected clusters, with the placement's strategy.
func (s *Scheduler) Split(b *Binding, selected []Candidate, log *notes.Log) (*Result, *Failure) {
	result := &Result{Selected: selected}
	if !b.IsWorkload() {
		for _, c := range selected {
			result.Clusters = append(result.Clusters, TargetCluster{Name: c.Name})
			if log.Explaining {
				log.Explainf(clusterSelected, c.Name, "%s is selected. There are no replicas to split.", c.Name)
			}
		}
		return result, nil
	}
	strategy := s.placement.Strategy()
	if strategy == Aggregated && !b.Fresh && len(b.Clusters) > 0 {
		selected = orderForScaleDown(selected, b)
	}
	req := split.Request{Total: int64(b.Replicas), Key: b.UID, Targets: splitTargets(selected), Explain: log.Explaining}
	answer, err := split.Split(strategy.algorithm(b.Fresh), req)
	if tooLittle, ok := errors.AsType[*split.CapacityError](err); ok { // it has no other error
		return nil, failuref(InsufficientRoom, tooLittle.Missing, "%v", err)
	}
	log.Explanation = append(log.Explanation, answer.Explanation...)
	for i, replicas := range answer.Assigned {
		c := selected[i]
		if replicas > 0 {
			result.Clusters = append(result.Clusters, TargetCluster{c.Name, int32(replicas)})
		}
		if replicas > c.Room {
			result.Overfull = append(result.Overfull, Overfull{c, replicas - c.Room})
		}
	}
	if strategy != Duplicated {
		// Karmada stores them in this order, which decides the ties of a later scale-down.
		slices.SortFunc(result.Clusters, func(x, y TargetCluster) int { return cmp.Compare(x.Name, y.Name) })
	}
	return result, nil
}

func (s Strategy) algorithm(fresh bool) split.Strategy {
	return [...]split.Strategy{
		Duplicated:    split.Duplicate{},
		StaticWeight:  split.StaticWeight{},
		DynamicWeight: split.DynamicWeight{Fresh: fresh},
		Aggregated:    split.Aggregated{Fresh: fresh},
	}[s]
}

func splitTargets(selected []Candidate) []split.Target {
	targets := make([]split.Target, len(selected))
	for i, c := range selected {
		t := &targets[i]
		*t = split.NewTarget(c.Name)
		t.Current = int64(c.Current)
		t.Capacity = min(c.Room, math.MaxInt32)
		t.Weight = c.Weight
		t.Tier = c.Tier
	}
	return targets
}

// orderForScaleDown returns a copy in which each tier that loses replicas is in the binding's order.
// That order decides the ties of Aggregated.
func orderForScaleDown(selected []Candidate, b *Binding) []Candidate {
	position := make(map[string]int, len(b.Clusters))
	for i, t := range b.Clusters {
		position[t.Name] = i
	}
	ordered := slices.Clone(selected)
	slices.SortStableFunc(ordered, func(x, y Candidate) int { return cmp.Compare(x.Tier, y.Tier) })
	left := int64(b.Replicas)
	for rest := ordered; len(rest) > 0; {
		var current, room int64
		end := 0
		for ; end < len(rest) && rest[end].Tier == rest[0].Tier; end++ {
			c := rest[end]
			current += int64(c.Current)
			room += max(c.Room, int64(c.Current))
		}
		if current > left {
			slices.SortStableFunc(rest[:end], func(x, y Candidate) int { return position[x.Name] - position[y.Name] })
		}
		left = max(0, left-room)
		rest = rest[end:]
	}
	return ordered
}
