package replicas

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/split"
)

// warnAboutIgnoredFields warns once for each field, however many targets set it.
func (j *job) warnAboutIgnoredFields() {
	if j.ignored == nil {
		return
	}
	for bit, name := range fieldNames {
		f := field(1) << bit
		indexes := j.ignored[f]
		if len(indexes) == 0 {
			continue
		}
		targets := make([]string, len(indexes))
		for k, i := range indexes {
			targets[k] = j.Targets[i].Name
		}
		effect := "has no effect"
		if f == fieldCurrent {
			effect = "only sets delta and moves"
		}
		note := notes.Newf(split.FieldIgnored, name, "%s does not read %s, so it %s (set on %s).",
			j.strategy.name, name, effect, prose.List(targets))
		j.log.Warn(notes.WithField(note, f.path(indexes[0])))
	}
}

// review warns where the answer is not what the request asked for.
func (j *job) review() {
	if j.strategy.keepsBounds {
		j.warnAboutLoweredFloors()
		j.warnAboutDomains()
		j.warnAboutSum()
		return
	}
	first := len(j.log.Warnings)
	j.warnAboutSum()
	j.warnAboutBrokenBounds()

	// Running balanced costs as much as the split did, so run it only where its answer is used.
	var alternative *split.Result
	mayMoveTooMany := j.result.Moves > 0 && !j.strategy.fresh
	if mayMoveTooMany {
		alternative = j.alternative()
	}
	if alternative != nil && alternative.Moves < j.result.Moves {
		j.warnAboutNeedlessMoves(alternative.Moves)
	} else if j.isUneven() {
		j.log.Warnf(codeUneven, "", "%s gives %s, which follows the weights less closely than balanced.",
			j.strategy.name, j.describe(j.result))
	}
	warnings := j.log.Warnings[first:]
	if len(warnings) > 0 && !mayMoveTooMany {
		alternative = j.alternative()
	}
	if len(warnings) > 0 && alternative != nil {
		advice := j.advice(*alternative)
		for _, warning := range warnings {
			warning.Message += advice
			notes.WithSuggestion(warning, "balanced")
		}
	}
}

func (j *job) warnAboutLoweredFloors() {
	for i := range j.Targets {
		t := &j.Targets[i]
		wanted := max(t.Min, t.Pin)
		if floor, _ := t.Bounds(); floor < wanted {
			j.log.Warnf(bounds.FloorLowered, t.Name, "%s asks for at least %d, but %s.", t.Name, wanted, t.DescribeCeiling())
		}
	}
}

func (j *job) warnAboutSum() {
	switch sum := j.result.Sum; {
	case sum < j.Total:
		j.log.Warnf(split.Unplaced, "", "%s places %d of %s and leaves %d unplaced.",
			j.strategy.name, sum, prose.Count(j.Total, "replica"), j.Total-sum)
	case sum > j.Total && j.balanced.MinAvailable == nil: // survive asks for its surplus
		j.log.Warnf(codeSurplus, "", "%s asks for %s, %d more than the total of %d.",
			j.strategy.name, prose.Count(sum, "replica"), sum-j.Total, j.Total)
	}
}

func (j *job) warnAboutBrokenBounds() {
	for i, assigned := range j.result.Assigned {
		switch t := &j.Targets[i]; {
		case assigned > t.Max:
			j.warnAboutBound(codeMaxExceeded, i, "above its max", t.Max)
		case assigned > t.Capacity:
			j.warnAboutBound(codeCapacityExceeded, i, "above its capacity", t.Capacity)
		case assigned < t.Min:
			j.warnAboutBound(codeMinNotMet, i, "below its min", t.Min)
		}
	}
}

// warnAboutBound does without fmt, because most targets may get this warning.
func (j *job) warnAboutBound(code notes.Code, index int, relation string, bound int64) {
	name := j.Targets[index].Name
	assigned := strconv.FormatInt(j.result.Assigned[index], 10)
	j.log.Warn(notes.New(code, name, name+" gets "+assigned+", "+relation+" of "+strconv.FormatInt(bound, 10)+"."))
}

func (j *job) warnAboutNeedlessMoves(neededMoves int64) {
	needed := "none needs"
	if neededMoves > 0 {
		needed = fmt.Sprintf("only %d would need", neededMoves)
	}
	j.log.Warnf(codeNeedlessMoves, "", "%s moves %s; %s to move.",
		j.strategy.name, prose.Count(j.result.Moves, "running replica"), needed)
}

// alternative is the answer of balanced for the fields that the strategy reads.
// It is nil if balanced would refuse them, because the floors add up to more than the total.
func (j *job) alternative() *split.Result {
	var balanced split.Balanced
	if !j.strategy.proportional {
		balanced.MaxMoves = new(int32(0))
	}
	req := split.Request{Total: j.Total, Key: j.Key, Targets: j.Targets}
	if j.strategy.reads&fieldUnschedulable != 0 {
		req.Targets = slices.Clone(j.Targets)
		for i := range req.Targets {
			if t := &req.Targets[i]; t.Unschedulable {
				t.Capacity = int64(t.Ready)
			}
		}
	}
	result, _ := split.Split(balanced, req) // it cannot fail
	if result.Sum > j.Total {
		return nil
	}
	return &result
}

// isUneven reports whether balanced would move replicas even if it started from this answer.
func (j *job) isUneven() bool {
	return j.strategy.roundsUp && j.result.Sum == j.Total && split.BalancedWouldMove(j.Targets, j.result.Assigned)
}

// advice is the sentence that ends each warning, and says what balanced would give.
func (j *job) advice(alternative split.Result) string {
	switch {
	case slices.Equal(alternative.Assigned, j.result.Assigned):
		return " The balanced strategy would give the same."
	case j.strategy.proportional:
		return " The balanced strategy would give " + j.describe(alternative) + "."
	default:
		return " The balanced strategy with maxMoves 0 would give " + j.describe(alternative) + "."
	}
}

// describe writes an answer as "east=2, west=1 and north=1".
func (j *job) describe(result split.Result) string {
	return prose.ListOf(len(j.Targets), func(out []byte, i int) []byte {
		out = append(out, j.Targets[i].Name...)
		out = append(out, '=')
		return strconv.AppendInt(out, result.Assigned[i], 10)
	})
}
