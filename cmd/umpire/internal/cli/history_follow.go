package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// overlap is how long before the latest printed record a list starts after a reconnection.
	// Several servers do not store their records in the order of their times.
	overlap       = time.Minute
	retryInterval = 250 * time.Millisecond
)

// follower prints each record once. It starts a watch before it lists, so that it misses no record.
// It remembers IDs, because the watch and the list can both give the same record.
type follower struct {
	*historyOptions
	cmd    *cobra.Command
	filter historyfilter.Filter
	feed   *view.Feed

	// started says that the first list has been printed.
	started      bool
	disconnected bool
	// isBehind says that the server last reported that it cannot write to its store.
	isBehind bool
	// firstID is the oldest record within --limit, if the limit left any out. Older ones are never printed.
	firstID string
	// latest is the newest time of any printed record.
	latest time.Time
	// listed has the IDs of the last list, which the watch may repeat.
	listed map[string]bool
	// recent has the times of the printed records that the next list may repeat, by ID.
	recent map[string]time.Time
	// pruneAt is the size of recent above which its old entries are dropped.
	pruneAt int
}

// run follows until ctx ends, and reconnects when it must.
func (f *follower) run(ctx context.Context) error {
	for {
		err := f.remote.wrapUnavailable(f.watch(ctx))
		if ctx.Err() == nil {
			if !f.started || !isTemporary(err) {
				return err
			}
			if !f.disconnected {
				f.cmd.PrintErrf("umpire: %v; reconnecting\n", oneLineError(err))
			}
			f.disconnected = true
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(retryInterval):
		}
	}
}

// isTemporary reports whether the server or its store is down or busy, or has ended the watch.
func isTemporary(err error) bool {
	code := status.Code(err)
	return isUnavailable(err) || errors.Is(err, io.EOF) ||
		code == codes.ResourceExhausted || code == codes.Aborted
}

// watch follows one stream until it fails.
func (f *follower) watch(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(f.remote.timeout, cancel)
	stream, err := f.startWatch(ctx)
	if timedOut := !timer.Stop(); timedOut {
		return status.Errorf(codes.DeadlineExceeded, "the watch did not begin within %s", f.remote.timeout)
	}
	if err != nil {
		return err
	}
	if err := f.catchUp(ctx); err != nil {
		return err
	}
	var missed int64
	for {
		next, err := stream.Recv()
		if err != nil {
			return err
		}
		if next.GetMissed() > missed {
			f.cmd.PrintErrf("umpire: missed %s, which the server evicted or dropped; some may not match the filters\n",
				prose.Count(next.GetMissed()-missed, "record"))
			missed = next.GetMissed()
		}
		f.reportUnwritten(next.GetUnwritten())
		// A watch has no time range, so --since is applied here.
		d := next.GetDecision()
		if d == nil || f.listed[d.GetId()] || !f.filter.MatchesTime(d.GetTime().AsTime()) {
			continue
		}
		if err := f.print(d); err != nil {
			return err
		}
	}
}

// reportUnwritten says when the server starts and stops failing to write.
func (f *follower) reportUnwritten(unwritten int64) {
	switch {
	case unwritten > 0 && !f.isBehind:
		f.cmd.PrintErrf("umpire: the server cannot write to its history store, so new decisions are not shown yet; "+
			"it has %s in its queue\n", prose.Count(unwritten, "record"))
	case unwritten == 0 && f.isBehind:
		f.cmd.PrintErrln("umpire: the server has no more records that it cannot write")
	}
	f.isBehind = unwritten > 0
}

// startWatch returns when the server has confirmed the watch with its first message.
func (f *follower) startWatch(ctx context.Context) (umpirev1.HistoryService_WatchDecisionsClient, error) {
	conn, err := f.remote.connect()
	if err != nil {
		return nil, err
	}
	stream, err := umpirev1.NewHistoryServiceClient(conn).WatchDecisions(ctx, &umpirev1.WatchDecisionsRequest{
		Subject: f.filter.Subject, SubjectPrefix: f.filter.SubjectPrefix, Kind: f.filter.Kind,
		Cluster: f.filter.Cluster, Caller: f.filter.Caller, Outcome: f.filter.Outcome, Warning: f.filter.Warning,
	})
	if err != nil {
		return nil, err
	}
	_, err = stream.Recv()
	return stream, err
}

// catchUp prints the last --limit records. After a reconnection, it prints all that were missed.
func (f *follower) catchUp(ctx context.Context) error {
	limit := f.limit
	if f.started {
		limit = math.MaxInt
	}
	query := proto.CloneOf(&f.query)
	if since := f.latest.Add(-overlap); since.After(f.filter.Since) {
		query.Since = timestamppb.New(since)
	}
	history := &serverHistory{server: &f.remote, query: query}
	records, more, err := history.newest(ctx, limit)
	if err != nil {
		return err
	}
	if f.disconnected {
		f.cmd.PrintErrln("umpire: reconnected")
	}
	// After a reconnection, the history must reach back to the last record that was printed.
	history.reportStart(f.cmd, slices.MaxFunc([]time.Time{f.filter.Since, f.latest}, time.Time.Compare))
	if !f.started && len(records) == 0 {
		explainNoMatch(f.cmd, &f.query, &f.remote, f.file)
	}
	f.started = true
	f.disconnected = false

	slices.Reverse(records)
	if more {
		f.firstID = records[0].GetId()
	}
	records = slices.DeleteFunc(records, func(d *umpirev1.Decision) bool { return d.GetId() < f.firstID })
	f.listed = map[string]bool{}
	for _, d := range records {
		f.listed[d.GetId()] = true
	}
	return f.print(records...)
}

// print skips the records that it has printed before.
func (f *follower) print(records ...*umpirev1.Decision) error {
	var unseen []*umpirev1.Decision
	for _, d := range records {
		if _, seen := f.recent[d.GetId()]; seen {
			continue
		}
		unseen = append(unseen, d)
		t := d.GetTime().AsTime()
		f.recent[d.GetId()] = t
		if t.After(f.latest) {
			f.latest = t
		}
	}
	if len(f.recent) > f.pruneAt {
		maps.DeleteFunc(f.recent, func(_ string, t time.Time) bool { return f.latest.Sub(t) > overlap })
		f.pruneAt = 2 * len(f.recent)
	}
	return f.feed.Add(unseen...)
}
