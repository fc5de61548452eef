package historyfilter

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
)

// Request is a request to list, count or watch decisions.
type Request interface {
	GetSubject() string
	GetSubjectPrefix() string
	GetKind() string
	GetCluster() string
	GetCaller() string
	GetOutcome() string
	GetWarning() string
}

// timeRange is the part of a Request that a watch does not have.
type timeRange interface {
	GetSince() *timestamppb.Timestamp
	GetUntil() *timestamppb.Timestamp
}

// FromRequest reads the filter of a request, and adds each field that is wrong to bad.
func FromRequest(req Request, bad *refusal.Fields) Filter {
	f := Filter{
		Subject:       CleanText(req.GetSubject()),
		SubjectPrefix: CleanText(req.GetSubjectPrefix()),
		Kind:          req.GetKind(),
		Cluster:       CleanText(req.GetCluster()),
		Caller:        CleanText(req.GetCaller()),
		Outcome:       req.GetOutcome(),
		Warning:       CleanText(req.GetWarning()),
	}
	// A mistyped word would match nothing, and that would look like a true answer.
	if f.Kind != "" {
		bad.CheckOneOf(fieldpath.New("kind"), f.Kind, decision.RecordedNames()...)
	}
	if f.Outcome != "" {
		bad.CheckOneOf(fieldpath.New("outcome"), f.Outcome, decision.Outcomes...)
	}
	if times, ok := req.(timeRange); ok {
		f.Since = readTime("since", times.GetSince(), bad)
		f.Until = readTime("until", times.GetUntil(), bad)
	}
	if !f.Until.IsZero() && f.Until.Before(f.Since) {
		bad.Addf(fieldpath.New("until"), "must not be before since")
	}
	return f
}

// readTime limits a time to those that a record can have: from 1970 to 2262, which is the longest time.Duration.
func readTime(field string, t *timestamppb.Timestamp, bad *refusal.Fields) time.Time {
	if t == nil {
		return time.Time{}
	}
	if !t.IsValid() {
		bad.Addf(fieldpath.New(field), refusal.BadTime)
	}
	epoch := time.Unix(0, 0).UTC()
	return epoch.Add(max(0, t.AsTime().Sub(epoch)))
}
