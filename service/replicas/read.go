package replicas

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// read validates the request, and converts it to j.Request with percentages and defaults resolved.
func (j *job) read() error {
	sources := j.req.GetTargets()
	j.Request = split.Request{
		Total:   int64(j.req.GetReplicas()),
		Key:     j.req.GetKey(),
		Targets: make([]split.Target, len(sources)),
		Explain: j.req.GetExplain(),
	}
	j.scale = bounds.NewScale(j.req.Replicas, j.req.GetBalanced().GetElastic())
	if j.Total < 0 {
		j.bad.Addf(totalPath, bounds.IsNegative, j.Total)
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
	if source.GetDomain() != "" && r.accept(fieldDomain) {
		t.Domain = source.GetDomain()
		r.namesDomain = true
	}
	if source.GetReplicas() != nil || source.GetMin() != nil || source.GetMax() != nil {
		r.readBounds(source, t)
	}
}

// readBounds reads the pin, the min and the max.
func (r targetReader) readBounds(source *umpirev1.Target, t *split.Target) {
	amounts := bounds.Target{
		Pin: r.readAmount(fieldPin, source.GetReplicas()),
		Min: r.readAmount(fieldMin, source.GetMin()),
		Max: r.readAmount(fieldMax, source.GetMax()),
	}
	r.scale.Resolve(amounts, t)
	conflict := bounds.MinConflict(t.Min, t.Max)
	if conflict != nil {
		r.reject(fieldMin, "%v", conflict)
	}
	if r.strategy.reads&fieldPin == 0 {
		t.Pin = split.NoPin
	}
	if r.strategy.reads&fieldMin == 0 {
		t.Min = 0
	}
	if r.strategy.reads&fieldMax == 0 {
		t.Max = split.Unbounded
	}
}

func (r targetReader) reject(f field, format string, args ...any) {
	r.bad.Addf(f.path(r.index), format, args...)
}

// acceptCount is accept for a field that must not be negative.
func (r targetReader) acceptCount(f field, value int64) bool {
	if value < 0 {
		r.reject(f, bounds.IsNegative, value)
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

// readAmount reads a count or a percentage, even if the strategy does not read the field. A bad one counts as absent.
func (r targetReader) readAmount(f field, value *structpb.Value) bounds.Amount {
	if !bounds.IsSet(value) {
		return bounds.Amount{}
	}
	r.accept(f)
	amount, err := bounds.ReadAmount(value)
	if err != nil {
		r.reject(f, "%v", err)
	} else if amount.IsPercent() && r.req.Replicas == nil {
		r.reject(f, "is a percentage of replicas, but the request does not set replicas")
	}
	return amount
}
