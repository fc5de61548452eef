package postgres

import (
	"context"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/server/internal/history/store"
)

// A cursor has one of two forms. It cannot be only an id, because replicas do not commit in the order of ids.
//
//   - FROM is a snapshot of the database. Every record that was committed by then has been returned.
//   - FROM/TO/XID/ID is a position among the records that were committed between two snapshots.
//     XID and ID are the transaction and the id of the last record that was returned.
var cursorFormat = regexp.MustCompile(`^(\d+:\d+:[\d,]*)(?:/(\d+:\d+:[\d,]*)/(\d+)/([0-9a-f]{24}))?$`)

// committedBetween takes FROM, TO, XID and ID. A transaction that stays open delays only its own records.
const committedBetween = `
SELECT xid::text AS transaction, id FROM umpire_decisions
WHERE xid >= greatest(pg_snapshot_xmin($1::text::pg_snapshot), $3::text::xid8)
	AND xid < pg_snapshot_xmax($2::text::pg_snapshot)
	AND (xid >= pg_snapshot_xmax($1::text::pg_snapshot)
		OR xid = ANY (ARRAY(SELECT pg_snapshot_xip($1::text::pg_snapshot))))
	AND pg_visible_in_snapshot(xid, $2::text::pg_snapshot)
	AND (xid > $3::text::xid8 OR id > decode($4, 'hex'))
	AND %s
ORDER BY xid, id LIMIT %s`

// Tail implements store.Store.
func (s *Store) Tail(
	ctx context.Context, filter store.Filter, cursor string, page store.Page,
) ([]*store.Record, string, error) {
	if cursor == "" {
		now, err := s.snapshot(ctx)
		return nil, now, err
	}
	parts := cursorFormat.FindStringSubmatch(cursor)
	if parts == nil {
		return nil, "", fmt.Errorf("%q is not a cursor", cursor)
	}
	from, to, xid, id := parts[1], parts[2], parts[3], parts[4]
	if to == "" {
		now, err := s.snapshot(ctx)
		if err != nil || now == from {
			return nil, now, err
		}
		to = now
		xid = "0"
	}

	type position struct {
		XID string
		ID  []byte
	}
	q := query{args: []any{from, to, xid, id}}
	sql := fmt.Sprintf(committedBetween, q.where(filter, store.ID{}), q.arg(max(0, page.Records)+1))
	found, err := queryRows(ctx, s, pgx.RowToStructByPos[position], sql, q.args...)
	if err != nil {
		return nil, "", err
	}
	ids := make([][]byte, len(found))
	for i, p := range found {
		ids[i] = p.ID
	}
	records, used, err := s.readPage(ctx, ids, page)
	switch {
	case err != nil:
		return nil, "", err
	case used == len(found):
		return records, to, nil
	case used == 0:
		return nil, cursor, nil
	}
	last := found[used-1]
	return records, fmt.Sprintf("%s/%s/%s/%x", from, to, last.XID, last.ID), nil
}

func (s *Store) snapshot(ctx context.Context) (snapshot string, err error) {
	err = s.withSchema(ctx, func() error {
		return s.pool.QueryRow(ctx, `SELECT pg_current_snapshot()::text`).Scan(&snapshot)
	})
	return snapshot, err
}
