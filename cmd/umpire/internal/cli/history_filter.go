package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	defaultServer = "127.0.0.1:7600"
	kindPlan      = "plan"
	largestPage   = 1000
)

// filter is the flags that choose decisions.
type filter struct {
	subject, subjectPrefix, kind, cluster, caller, outcome, warning string
	since, until                                                    moment
}

func (f *filter) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	oneOf := func(value *string, name string, allowed ...string) {
		addChoice(cmd, value, name, "", "only this "+name, allowed...)
		*value, flags.Lookup(name).DefValue = "", ""
	}
	var names []string
	for _, k := range decision.All {
		names = append(names, k.Name)
	}
	flags.StringVar(&f.subject, "subject", "", "only this subject")
	flags.StringVar(&f.subjectPrefix, "subject-prefix", "", "only subjects that start with this")
	oneOf(&f.kind, "kind", append(names, kindPlan)...)
	flags.StringVar(&f.cluster, "cluster", "", "only decisions that involve this cluster or target")
	flags.StringVar(&f.caller, "caller", "", "only this caller")
	oneOf(&f.outcome, "outcome", "changed", "unchanged", "refused")
	flags.StringVar(&f.warning, "warning", "", "only decisions with a warning of this `CODE`")
	flags.Var(&f.since, "since", "only from this time on: a duration ago, such as 2h, or RFC 3339")
	flags.Var(&f.until, "until", "only before this time, written likewise")
}

func (f *filter) check() error {
	if f.since.at != nil && f.until.at != nil && !f.since.at.AsTime().Before(f.until.at.AsTime()) {
		return fmt.Errorf("--since (%s) must be before --until (%s)", &f.since, &f.until)
	}
	return nil
}

func (f *filter) spans(d *umpirev1.Decision) bool {
	t := d.GetTime().AsTime()
	return (f.since.at == nil || !t.Before(f.since.at.AsTime())) && (f.until.at == nil || t.Before(f.until.at.AsTime()))
}

// matches does for a decision log what a server does for its history.
func (f *filter) matches(d *umpirev1.Decision) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return is(f.subject, d.GetSubject()) && strings.HasPrefix(d.GetSubject(), f.subjectPrefix) &&
		is(f.kind, d.GetKind()) && is(f.caller, d.GetCaller()) && is(f.outcome, d.GetOutcome()) && f.spans(d) &&
		(f.warning == "" || slices.Contains(d.GetWarnings(), f.warning)) &&
		(f.cluster == "" || involves(d, f.cluster))
}

// list reads a server's matching decisions, newest first, a page at a time. An error ends it.
func (f *filter) list(ctx context.Context, server *remote, pageSize int) iter.Seq2[*umpirev1.Decision, error] {
	return func(yield func(*umpirev1.Decision, error) bool) {
		req := &umpirev1.ListDecisionsRequest{
			Subject: f.subject, SubjectPrefix: f.subjectPrefix, Kind: f.kind, Cluster: f.cluster, Caller: f.caller,
			Outcome: f.outcome, Warning: f.warning, Since: f.since.at, Until: f.until.at, PageSize: int32(min(pageSize, largestPage)),
		}
		for {
			page := &umpirev1.ListDecisionsResponse{}
			if err := server.call(ctx, umpirev1.HistoryService_ListDecisions_FullMethodName, req, page); err != nil {
				yield(nil, err)
				return
			}
			for _, d := range page.GetDecisions() {
				if !yield(d, nil) {
					return
				}
			}
			if req.PageToken = page.GetNextPageToken(); req.PageToken == "" {
				return
			}
		}
	}
}

// newest gives up to limit decisions, newest first, and whether there are more.
func (f *filter) newest(ctx context.Context, server *remote, limit int) (found []*umpirev1.Decision, more bool, err error) {
	for d, err := range f.list(ctx, server, min(limit, largestPage)+1) {
		if err != nil || len(found) == limit {
			return found, err == nil, err
		}
		found = append(found, d)
	}
	return found, false, nil
}

// plainly leaves gRPC's own wording out of an error.
func plainly(err error) error {
	if err == nil || errors.As(err, new(*exit)) {
		return err
	}
	return errors.New(view.Safe(refusal.From(err).Message))
}

// moment is a flag that takes a time, or how long ago it was.
type moment struct{ at *timestamppb.Timestamp }

func (*moment) Type() string { return "time" }

func (m *moment) String() string {
	if m.at == nil {
		return ""
	}
	return m.at.AsTime().Format(time.RFC3339)
}

func (m *moment) Set(text string) error {
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		m.at = timestamppb.New(time.Now().Add(-ago))
	} else if t, err := time.Parse(time.RFC3339, text); err == nil {
		m.at = timestamppb.New(t)
	} else {
		return errors.New("must be a duration ago, such as 90m or 48h, or a time such as 2026-03-01T12:00:00Z")
	}
	return nil
}
