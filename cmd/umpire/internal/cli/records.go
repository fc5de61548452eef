package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decisionlog"
	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxPageSize is the most records that a server lists in one reply.
const maxPageSize = 1000

// recordSeq is a sequence of history records. An error ends it.
type recordSeq = iter.Seq2[*umpirev1.Decision, error]

// serverHistory reads the records of a server.
type serverHistory struct {
	server *remote
	query  *umpirev1.ListDecisionsRequest
	// start is where the history begins. It is set when the last page has been read, unless the server is too old.
	start *umpirev1.HistoryStart
}

// records yields the matching records, newest first.
func (h *serverHistory) records(ctx context.Context, pageSize int) recordSeq {
	return func(yield func(*umpirev1.Decision, error) bool) {
		req := proto.CloneOf(h.query)
		req.PageSize = int32(min(pageSize, maxPageSize))
		for {
			page := &umpirev1.ListDecisionsResponse{}
			if err := h.server.call(ctx, umpirev1.HistoryService_ListDecisions_FullMethodName, req, page); err != nil {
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
				h.start = page.GetStart()
				return
			}
		}
	}
}

// newest returns up to limit records, newest first, and whether there are more.
func (h *serverHistory) newest(ctx context.Context, limit int) (records []*umpirev1.Decision, more bool, err error) {
	// One extra record shows whether there are more.
	for d, err := range h.records(ctx, min(limit, maxPageSize)+1) {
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

// reportStart says where the history begins, if that is after a time.
func (h *serverHistory) reportStart(cmd *cobra.Command, after time.Time) {
	if begins := h.start.GetTime(); begins != nil && begins.AsTime().After(after) {
		cmd.PrintErrf("umpire: the server's history begins at %s; earlier decisions may be missing\n", timeFlag{&begins})
	}
	if begins := h.start.GetLargeRecords(); begins != nil && begins.AsTime().After(after) {
		cmd.PrintErrf("umpire: the server has evicted large records from before %s\n", timeFlag{&begins})
	}
}

// badRecords reports the records that cannot be used, so that a command can go on and fail at its end.
type badRecords struct {
	cmd   *cobra.Command
	count int
}

func (b *badRecords) report(err error) {
	const maxReported = 20 // every line of a wrong file is bad
	b.count++
	if b.count <= maxReported {
		b.cmd.PrintErrf("umpire: %s\n", escape.Text(err.Error()))
	}
}

func (b *badRecords) err() error {
	if b.count == 0 {
		return nil
	}
	return fmt.Errorf("the result leaves out %s", prose.Count(b.count, "unreadable record"))
}

// logRecords yields the matching records of a decision log. It reports each bad line, and goes on.
func logRecords(cmd *cobra.Command, path string, filter historyfilter.Filter, bad *badRecords) recordSeq {
	return func(yield func(*umpirev1.Decision, error) bool) {
		file, err := openFile(cmd, path)
		if err != nil {
			yield(nil, readError(err))
			return
		}
		defer file.Close()
		for d, err := range decisionlog.Read(file) {
			line, isBadLine := errors.AsType[*decisionlog.LineError](err)
			if isBadLine {
				err = fmt.Errorf("%s:%d: %w", displayName(path), line.Line, line.Err)
			}
			switch {
			case errors.Is(err, decisionlog.ErrTruncated):
				cmd.PrintErrf("umpire: %s, and is skipped\n", escape.Text(err.Error()))
			case isBadLine:
				bad.report(err)
			case err != nil:
				yield(nil, readError(err))
				return
			case filter.MatchesDecision(d) && !yield(d, nil):
				return
			}
		}
	}
}
