package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/decisionlog"
	"github.com/umpire/umpire/internal/historyfilter"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxPageSize is the most records that a server lists in one reply.
const maxPageSize = 1000

// recordSeq is a sequence of history records. An error ends it.
type recordSeq = iter.Seq2[*umpirev1.Decision, error]

// serverRecords yields a server's matching records, newest first.
func serverRecords(ctx context.Context, server *remote, query *umpirev1.ListDecisionsRequest, pageSize int) recordSeq {
	return func(yield func(*umpirev1.Decision, error) bool) {
		req := proto.CloneOf(query)
		req.PageSize = int32(min(pageSize, maxPageSize))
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
			req.PageToken = page.GetNextPageToken()
			if req.GetPageToken() == "" {
				return
			}
		}
	}
}

// newestRecords returns up to limit records, newest first, and whether there are more.
func newestRecords(
	ctx context.Context, server *remote, query *umpirev1.ListDecisionsRequest, limit int,
) (records []*umpirev1.Decision, more bool, err error) {
	// One extra record shows whether there are more.
	for d, err := range serverRecords(ctx, server, query, min(limit, maxPageSize)+1) {
		if err != nil {
			return nil, false, err
		}
		if len(records) == limit {
			return records, true, nil
		}
		records = append(records, d)
	}
	return records, false, nil
}

// logRecords yields the matching records of a decision log.
func logRecords(cmd *cobra.Command, path string, filter historyfilter.Filter) recordSeq {
	return func(yield func(*umpirev1.Decision, error) bool) {
		file, err := openFile(cmd, path)
		if err != nil {
			yield(nil, readError(err))
			return
		}
		defer file.Close()
		for d, err := range decisionlog.Read(file) {
			if bad, ok := errors.AsType[*decisionlog.LineError](err); ok {
				err = fmt.Errorf("%s:%d: %w", displayName(path), bad.Line, bad.Err)
			}
			switch {
			case errors.Is(err, decisionlog.ErrTruncated):
				cmd.PrintErrf("umpire: %s, and is skipped\n", view.Safe(err.Error()))
			case err != nil:
				yield(nil, readError(err))
				return
			case filter.MatchesDecision(d) && !yield(d, nil):
				return
			}
		}
	}
}
