package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// addSweeps answers each scale that is a range.
func (j *job) addSweeps(ctx context.Context, scales []scale, start *pass) error {
	for _, sc := range scales {
		if !sc.isRange {
			continue
		}
		i := slices.IndexFunc(start.entries, func(e entry) bool { return e.Key() == sc.key })
		result, err := j.sweep(ctx, sc, start.entries[i], start.next())
		if err != nil {
			return err
		}
		j.reply.Sweeps = append(j.reply.Sweeps, result)
	}
	return nil
}

// sweep scales a workload through its range, one replica at a time, as an autoscaler would.
func (j *job) sweep(ctx context.Context, sc scale, workload entry, s fleet.Scenario) (*umpirev1.Sweep, error) {
	result := &umpirev1.Sweep{Item: sc.key.String(), From: sc.from, To: sc.to}
	otherScales := s.Scale
	s.Scale = map[manifest.Key]int32{}
	maps.Copy(s.Scale, otherScales)

	var failures []failureRange
	var previous *fleet.Item
	steps := int(sc.to-sc.from) + 1
	for step := range steps {
		j.Progress("sweeping", step, steps)
		total := sc.from + int32(step)
		s.Scale[sc.key.Key] = total
		s.Round = fleet.RoundOf(sc.key.Key)
		item, err := workload.replan(ctx, &s)
		if err != nil || item == nil {
			return result, err
		}
		switch cause := item.GetError(); {
		case cause == nil:
			if shrunk := shrunkTargets(previous, item); len(shrunk) > 0 {
				result.Shrinks = append(result.Shrinks, notes.Newf(shrinks, strconv.Itoa(int(total)),
					"Going from %d to %d replicas shrinks %s.", total-1, total, prose.List(shrunk)))
			}
			s.Prior[sc.key] = item
		case previous != nil && previous.GetError().GetCode() == cause.GetCode():
			failures[len(failures)-1].to = total
		default:
			failures = append(failures, failureRange{from: total, to: total, cause: cause})
		}
		previous = item
	}
	for _, failure := range failures {
		result.Failures = append(result.Failures, failure.note())
	}
	return result, nil
}

// failureRange is totals in a row that fail with one code. The cause is that of the first total.
type failureRange struct {
	from, to int32
	cause    *umpirev1.Note
}

func (f failureRange) note() *umpirev1.Note {
	code := notes.Code(f.cause.GetCode())
	if f.from == f.to {
		return notes.Newf(code, strconv.Itoa(int(f.from)), "At %s: %s", prose.Count(f.from, "replica"), f.cause.GetMessage())
	}
	totals := fmt.Sprintf("%d..%d", f.from, f.to)
	return notes.Newf(code, totals, "At %s replicas it fails. At %d: %s", totals, f.from, f.cause.GetMessage())
}

func shrunkTargets(previous, next *fleet.Item) []string {
	if previous == nil {
		return nil
	}
	var shrunk []string
	targets := targetsByName(next.GetTargets())
	for _, was := range previous.GetTargets() {
		if n := targets[was.GetName()].GetReplicas(); n < was.GetReplicas() {
			shrunk = append(shrunk, fmt.Sprintf("%s from %d to %d", was.GetName(), was.GetReplicas(), n))
		}
	}
	return shrunk
}
