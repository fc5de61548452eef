package replicas

import (
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const isNegative = "must not be negative, but is %d"

// read validates the request, and converts it to j.Request with percentages and defaults resolved.
func (j *job) read() error {
	sources := j.req.GetTargets()
	j.Request = split.Request{
		Total:   int64(j.req.GetReplicas()),
		Key:     j.req.GetKey(),
		Targets: make([]split.Target, len(sources)),
		Explain: j.req.GetExplain(),
	}
	if j.Total < 0 {
		j.bad.Addf(totalPath, isNegative, j.Total)
	} else if j.req.Replicas == nil && !j.strategy.totalOptional {
		j.bad.Missing(totalPath, " by "+j.strategy.name)
	}
	if len(sources) == 0 {
		j.bad.Missing(targetsPath, "; give at least one target")
	}
	refusal.UniqueNames(&j.bad, targetsPath, "name", sources, (*umpirev1.Target).GetName)
	for i, source := range sources {
		j.Targets[i] = split.NewTarget(source.GetName())
		if source != nil {
			targetReader{j, i}.read(source, &j.Targets[i])
		}
	}
	if j.strategy.check != nil {
		j.strategy.check(j)
	}
	return j.bad.Err()
}

func (j *job) hasValidTotal() bool { return j.req.Replicas != nil && j.Total >= 0 }

// targetReader reads the target at an index.
type targetReader struct {
	*job
	index int
}

// read validates every field that source sets, and copies to t those that the strategy reads.
func (r targetReader) read(source *umpirev1.Target, t *split.Target) {
	r.count(fieldCurrent, source.GetCurrent())
	t.Current = int64(source.GetCurrent())
	readOptional(r, fieldWeight, source.Weight, &t.Weight)
	readOptional(r, fieldCapacity, source.Capacity, &t.Capacity)
	readOptional(r, fieldLimit, source.Limit, &t.Limit)
	t.Tier = r.count(fieldTier, source.GetTier())
	t.Ready = r.count(fieldReady, source.GetReady())
	t.Reserved = r.count(fieldReserved, source.GetReserved())
	t.Unschedulable = source.GetUnschedulable() && r.accept(fieldUnschedulable)
	t.Recovering = source.GetRecovering() && r.accept(fieldRecovering)
	r.readAmount(fieldPin, source.GetReplicas(), &t.Pin)
	floor := r.readAmount(fieldMin, source.GetMin(), &t.Min)
	ceiling := r.readAmount(fieldMax, source.GetMax(), &t.Max)
	if floor > ceiling {
		r.reject(fieldMin, "is %d, above the max of %d", floor, ceiling)
	}
}

func (r targetReader) reject(f field, format string, args ...any) {
	r.bad.Addf(f.path(r.index), format, args...)
}

// acceptCount is accept for a field that must not be negative.
func (r targetReader) acceptCount(f field, value int64) bool {
	if value < 0 {
		r.reject(f, isNegative, value)
	}
	return r.accept(f)
}

// accept reports whether the strategy reads a field that the target sets. If not, it records the field as ignored.
func (r targetReader) accept(f field) bool {
	if r.strategy.reads&f != 0 {
		return true
	}
	if r.ignored == nil {
		r.ignored = map[field][]int{}
	}
	r.ignored[f] = append(r.ignored[f], r.index)
	return false
}

// count returns the value of a field whose default is 0, or 0 if the strategy does not read it.
func (r targetReader) count(f field, value int32) int32 {
	if value != 0 && r.acceptCount(f, int64(value)) {
		return value
	}
	return 0
}

// readOptional stores a field in result, if it is set and the strategy reads it.
func readOptional[N int32 | int64](r targetReader, f field, value *N, result *int64) {
	if value != nil && r.acceptCount(f, int64(*value)) {
		*result = int64(*value)
	}
}

// readAmount stores a count or a percentage in result, if the strategy reads it.
// It returns the amount in any case, or the default in result if the field is absent or bad.
func (r targetReader) readAmount(f field, value *structpb.Value, result *int64) int64 {
	if value == nil {
		return *result
	}
	amount := *result
	switch kind := value.GetKind().(type) {
	case *structpb.Value_NullValue:
		return amount // null means absent, as in Kubernetes
	case *structpb.Value_NumberValue:
		if n := kind.NumberValue; n >= 0 && n <= math.MaxInt32 && n == math.Trunc(n) {
			amount = int64(n)
		} else {
			r.reject(f, "must be a whole number from 0 to %d, not %s",
				math.MaxInt32, prose.Clip(strconv.FormatFloat(n, 'f', -1, 64)))
		}
	case *structpb.Value_StringValue:
		amount = r.percentOfTotal(f, kind.StringValue, amount)
	default:
		r.reject(f, `must be a count such as 3, or a percentage such as "50%%"`)
	}
	if r.accept(f) {
		*result = amount
	}
	return amount
}

// percentOfTotal resolves a percentage, rounded half up. It returns the fallback if it cannot.
func (r targetReader) percentOfTotal(f field, text string, fallback int64) int64 {
	digits, hasPercentSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseUint(digits, 10, 32)
	switch {
	case err == nil && !hasPercentSign:
		r.reject(f, `is the text "%d"; write the count %[1]d without quotes, or a percentage with %%`, percent)
	case err != nil || percent > 100:
		r.reject(f, `must be a count, or a whole percentage from "0%%" to "100%%", not %s`, prose.Quote(text))
	case r.req.Replicas == nil:
		r.reject(f, "is a percentage of replicas, but the request does not set replicas")
	case r.hasValidTotal():
		return (r.Total*int64(percent) + 50) / 100
	}
	return fallback
}
