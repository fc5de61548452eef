package history

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/umpire/umpire/internal/decisionlog"
	"github.com/umpire/umpire/server/internal/history/store"
)

// logSink writes records to the decision log.
type logSink struct {
	out io.Writer
	// unwritten is what a failed write left over, as on a full disk. The next write continues from that byte.
	unwritten bytes.Buffer
	// lastID is the newest record that is written or is in unwritten.
	lastID store.ID
}

func (l *logSink) Write(_ context.Context, records []*store.Record) error {
	if _, err := l.unwritten.WriteTo(l.out); err != nil {
		return err
	}
	var lines bytes.Buffer
	for _, r := range records {
		if r.ID.Compare(l.lastID) <= 0 {
			continue // this is a retry
		}
		err := decisionlog.Write(&lines, toDecision(r))
		if err != nil { // rare, so the check of the request is not worth making first
			err = decisionlog.Write(&lines, toJSONSafeDecision(r))
		}
		if err != nil {
			return fmt.Errorf("%w: %w", store.ErrRejected, err)
		}
	}
	l.lastID = records[len(records)-1].ID
	l.unwritten = lines
	_, err := l.unwritten.WriteTo(l.out)
	return err
}
