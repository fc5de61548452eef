// Package historyfilter selects history records. The server applies it to a store, and the CLI to a decision log.
package historyfilter

import (
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Filter selects records. A record must match each field that is not zero. Its strings are results of CleanText.
type Filter struct {
	Subject, SubjectPrefix, Kind, Cluster, Caller, Outcome, Warning string
	// Since is inclusive and Until is exclusive.
	Since, Until time.Time
}

// Matches reports whether a record with these keys is selected. Every store must select the same records.
func (f *Filter) Matches(keys Keys) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	has := func(want string, got []string) bool { return want == "" || slices.Contains(got, want) }
	return is(f.Subject, keys.Subject) &&
		is(f.Kind, keys.Kind) &&
		is(f.Caller, keys.Caller) &&
		is(f.Outcome, keys.Outcome) &&
		strings.HasPrefix(keys.Subject, f.SubjectPrefix) &&
		has(f.Cluster, keys.Clusters) &&
		has(f.Warning, keys.Warnings) &&
		f.MatchesTime(keys.Time)
}

// MatchesTime checks only Since and Until.
func (f *Filter) MatchesTime(t time.Time) bool {
	return (f.Since.IsZero() || !t.Before(f.Since)) && (f.Until.IsZero() || t.Before(f.Until))
}

// MatchesDecision is Matches for a record in the form that the API and the decision log use.
func (f *Filter) MatchesDecision(d *umpirev1.Decision) bool {
	keys := Keys{
		Time:     d.GetTime().AsTime(),
		Subject:  d.GetSubject(),
		Kind:     d.GetKind(),
		Caller:   d.GetCaller(),
		Outcome:  d.GetOutcome(),
		Clusters: d.GetClusters(),
		Warnings: d.GetWarnings(),
	}
	// A log of the first release does not list the clusters, so they come from its messages.
	if kind := decision.FindRecorded(d.GetKind()); kind != nil && f.Cluster != "" && len(keys.Clusters) == 0 {
		request := unpack(d.GetRequest(), kind.NewRequest())
		reply := unpack(d.GetReply(), kind.NewReplyMessage())
		keys.Clusters = Clusters(kind, request, reply)
	}
	return f.Matches(keys)
}

// unpack returns nil if the message is absent, unreadable or of another type.
func unpack(packed *anypb.Any, into proto.Message) proto.Message {
	if packed.UnmarshalTo(into) != nil {
		return nil
	}
	return into
}
