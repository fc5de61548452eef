package history

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/server/internal/history/store"
)

// logFormat is the version of the decision log's lines.
const logFormat = 1

// decisionLog writes one line of JSON for each record.
type decisionLog struct {
	out io.Writer
	// last is the newest record that is written, or waiting in unwritten. A write
	// that fails midway, on a full disk, goes on from the same byte.
	last      store.ID
	unwritten bytes.Buffer
}

func (l *decisionLog) Write(_ context.Context, records []*store.Record) error {
	if _, err := l.unwritten.WriteTo(l.out); err != nil {
		return err
	}
	var lines bytes.Buffer
	for _, r := range records {
		if r.ID.Compare(l.last) <= 0 {
			continue
		}
		text, err := wire.EncodeJSON(present(r))
		if err == nil {
			fmt.Fprintf(&lines, `{"format":%d,"decision":`, logFormat)
			err = json.Compact(&lines, text)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", store.ErrRejected, err)
		}
		lines.WriteString("}\n")
	}
	l.last, l.unwritten = records[len(records)-1].ID, lines
	_, err := l.unwritten.WriteTo(l.out)
	return err
}
