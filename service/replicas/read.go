package replicas

import (
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// read validates the request and resolves its percentages and defaults.
func read(req *umpirev1.SplitReplicasRequest, s *strategy) (*job, error) {
	j := &job{
		req: req, total: max(0, int64(req.GetReplicas())), targets: make([]target, len(req.GetTargets())),
		log: notes.Log{Explaining: req.GetExplain()},
	}
	var bad refusal.Fields
	if req.GetReplicas() < 0 {
		bad.Addf(fieldpath.New("replicas"), "must not be negative, but is %d", req.GetReplicas())
	} else if req.Replicas == nil && s != &even {
		bad.Addf(fieldpath.New("replicas"), "is required by %s", s.name)
	}
	if len(j.targets) == 0 {
		bad.Addf(fieldpath.New("targets"), "needs at least one target")
	}
	refusal.UniqueNames(&bad, fieldpath.New("targets"), "name", req.GetTargets(), (*umpirev1.Target).GetName)
	var used fieldSet
	for i, source := range req.GetTargets() {
		if source == nil {
			source = &umpirev1.Target{}
		}
		used |= targetReader{j, &bad, i}.read(&j.targets[i], source, s.reads)
	}
	if s.check != nil {
		s.check(j, &bad)
	}
	if err := bad.Err(); err != nil {
		return nil, err
	}
	j.warnUnread(s, used&^s.reads)
	return j, nil
}

// hasTotal reports whether the request's total can be reckoned with.
func (j *job) hasTotal() bool { return j.req.Replicas != nil && j.req.GetReplicas() >= 0 }

type targetReader struct {
	job   *job
	bad   *refusal.Fields
	index int
}

// read checks every field that source sets, and keeps those that the strategy reads.
func (r targetReader) read(t *target, source *umpirev1.Target, reads fieldSet) fieldSet {
	set := fieldsOf(source)
	keep := func(f fieldSet, value, otherwise int64) int64 {
		if set&reads&f == 0 {
			return otherwise
		}
		return value
	}
	if source.GetCurrent()|source.GetCapacity()|source.GetLimit()|source.GetTier()|source.GetReady()|source.GetReserved() < 0 || source.GetWeight() < 0 {
		r.rejectNegatives(source)
	}
	t.Target, t.index, t.current = source, int32(r.index), int64(source.GetCurrent())
	pin, floor, ceiling := int64(unpinned), int64(0), int64(unbounded)
	if set&(fReplicas|fMin|fMax) != 0 {
		pin, floor, ceiling = r.amount("replicas", source.GetReplicas(), pin), r.amount("min", source.GetMin(), floor), r.amount("max", source.GetMax(), ceiling)
		if floor > ceiling {
			r.reject("min", "is %d, above the max of %d", floor, ceiling)
		}
	}
	t.pin, t.min, t.max = keep(fReplicas, pin, unpinned), keep(fMin, floor, 0), keep(fMax, ceiling, unbounded)
	t.weight, t.tier = keep(fWeight, source.GetWeight(), 1), int32(keep(fTier, int64(source.GetTier()), 0))
	t.capacity, t.limit = keep(fCapacity, int64(source.GetCapacity()), unbounded), keep(fLimit, int64(source.GetLimit()), unbounded)
	return set
}

func (r targetReader) reject(field, format string, args ...any) {
	r.bad.Addf(fieldpath.Parse(legacy.At("targets", r.index, field)), format, args...)
}

func (r targetReader) rejectNegatives(t *umpirev1.Target) {
	check := func(field string, n int64) {
		if n < 0 {
			r.reject(field, "must not be negative, but is %d", n)
		}
	}
	check("current", int64(t.GetCurrent()))
	check("weight", t.GetWeight())
	check("capacity", int64(t.GetCapacity()))
	check("limit", int64(t.GetLimit()))
	check("tier", int64(t.GetTier()))
	check("ready", int64(t.GetReady()))
	check("reserved", int64(t.GetReserved()))
}

// given treats null as absent, as Kubernetes does.
func given(v *structpb.Value) bool {
	if v == nil {
		return false
	}
	_, null := v.GetKind().(*structpb.Value_NullValue)
	return !null
}

// amount reads an int-or-string. One that is absent or bad gives otherwise.
func (r targetReader) amount(field string, v *structpb.Value, otherwise int64) int64 {
	if !given(v) {
		return otherwise
	}
	switch kind := v.GetKind().(type) {
	case *structpb.Value_NumberValue:
		n := kind.NumberValue
		if n >= 0 && n <= math.MaxInt32 && n == math.Trunc(n) {
			return int64(n)
		}
		r.reject(field, "must be a whole number from 0 to %d, not %s", math.MaxInt32, prose.Clip(strconv.FormatFloat(n, 'f', -1, 64)))
	case *structpb.Value_StringValue:
		digits, isPercent := strings.CutSuffix(kind.StringValue, "%")
		percent, err := strconv.ParseUint(digits, 10, 32)
		switch {
		case err == nil && !isPercent:
			r.reject(field, `is the text "%d"; write the count %[1]d without quotes, or a percentage with %%`, percent)
		case err != nil || percent > 100:
			r.reject(field, `must be a count, or a whole percentage from "0%%" to "100%%", not %s`, prose.Quote(kind.StringValue))
		case r.job.req.Replicas == nil:
			r.reject(field, "is a percentage, but the request has no replicas to take it of")
		case r.job.hasTotal():
			return (r.job.total*int64(percent) + 50) / 100
		}
	default:
		r.reject(field, `must be a count such as 3, or a percentage such as "50%%"`)
	}
	return otherwise
}

// warnUnread warns once for each field, however many targets set it.
func (j *job) warnUnread(s *strategy, unread fieldSet) {
	for bit, field := range fieldNames {
		f := fieldSet(1) << bit
		if unread&f == 0 {
			continue
		}
		var names []string
		for i := range j.targets {
			if t := &j.targets[i]; fieldsOf(t.Target)&f != 0 {
				names = append(names, t.GetName())
			}
		}
		effect := "has no effect"
		if f == fCurrent {
			effect = "only sets delta and moves"
		}
		j.log.Warnf("FIELD_IGNORED", field, "%s does not read %s, so it %s (set on %s).", s.name, field, effect, prose.List(names))
	}
}
