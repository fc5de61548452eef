package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// overlap is how far back a catch-up starts: replicas do not store records in the order of their times.
	overlap    = time.Minute
	retryEvery = 250 * time.Millisecond
)

// follower prints each decision once. It starts to watch before it lists, so the
// two overlap and leave no gap, and it remembers ids to leave out the overlap.
type follower struct {
	*historyOptions
	feed *view.Feed
	errs io.Writer

	started, lost bool
	// firstID is the oldest decision that --limit let in, if it left any out.
	firstID string
	latest  time.Time
	// listed is the last list, which the stream may repeat. recent is what the next list may repeat.
	listed  map[string]bool
	recent  map[string]time.Time
	pruneAt int
}

func newFollower(cmd *cobra.Command, o *historyOptions) *follower {
	return &follower{historyOptions: o, feed: view.New(cmd.OutOrStdout()).Feed(o.output), errs: cmd.ErrOrStderr(), recent: map[string]time.Time{}}
}

func (f *follower) run(ctx context.Context) error {
	for {
		err := f.remote.explain(f.watch(ctx))
		if ctx.Err() == nil {
			if !f.started || !passing(err) {
				return err
			}
			if !f.lost {
				fmt.Fprintf(f.errs, "umpire: %v; reconnecting\n", plainly(err))
			}
			f.lost = true
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(retryEvery):
		}
	}
}

// passing is true of a server that has gone, or has cut off a watcher that fell behind.
func passing(err error) bool {
	code := status.Code(err)
	return errors.Is(err, errNoAnswer) || errors.Is(err, io.EOF) || code == codes.ResourceExhausted || code == codes.Aborted
}

// watch follows one stream to its end.
func (f *follower) watch(ctx context.Context) error {
	conn, err := f.remote.connect()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	patience := time.AfterFunc(f.remote.timeout, cancel)
	stream, err := umpirev1.NewHistoryServiceClient(conn).WatchDecisions(ctx, &umpirev1.WatchDecisionsRequest{
		Subject: f.filter.subject, SubjectPrefix: f.filter.subjectPrefix, Kind: f.filter.kind, Cluster: f.filter.cluster,
		Caller: f.filter.caller, Outcome: f.filter.outcome, Warning: f.filter.warning,
	})
	if err == nil {
		_, err = stream.Recv() // says that the watch has begun
	}
	if !patience.Stop() {
		return status.Errorf(codes.DeadlineExceeded, "the watch did not begin within %s", f.remote.timeout)
	}
	if err == nil {
		err = f.catchUp(ctx)
	}
	for err == nil {
		var next *umpirev1.WatchDecisionsResponse
		next, err = stream.Recv()
		if d := next.GetDecision(); d != nil && !f.listed[d.GetId()] && f.filter.spans(d) {
			err = f.print(d)
		}
	}
	return err
}

// catchUp lists the last --limit decisions, or after a break all that were missed.
func (f *follower) catchUp(ctx context.Context) error {
	wanted, limit := f.filter, f.limit
	if f.started {
		limit = math.MaxInt
	}
	if from := f.latest.Add(-overlap); !f.latest.IsZero() && from.After(wanted.since.at.AsTime()) {
		wanted.since.at = timestamppb.New(from)
	}
	found, more, err := wanted.newest(ctx, &f.remote, limit)
	if err != nil {
		return err
	}
	if f.lost {
		fmt.Fprintln(f.errs, "umpire: reconnected")
	}
	slices.Reverse(found)
	if more {
		f.firstID = found[0].GetId()
	}
	f.started, f.lost, f.listed = true, false, map[string]bool{}
	found = slices.DeleteFunc(found, func(d *umpirev1.Decision) bool { return d.GetId() < f.firstID })
	for _, d := range found {
		f.listed[d.GetId()] = true
	}
	return f.print(found...)
}

// print leaves out what it has printed before.
func (f *follower) print(decisions ...*umpirev1.Decision) error {
	var fresh []*umpirev1.Decision
	for _, d := range decisions {
		if _, seen := f.recent[d.GetId()]; seen {
			continue
		}
		at := d.GetTime().AsTime()
		if f.recent[d.GetId()], fresh = at, append(fresh, d); at.After(f.latest) {
			f.latest = at
		}
	}
	if len(f.recent) > f.pruneAt {
		maps.DeleteFunc(f.recent, func(_ string, at time.Time) bool { return f.latest.Sub(at) > overlap })
		f.pruneAt = 2 * len(f.recent)
	}
	return f.feed.Add(fresh...)
}
