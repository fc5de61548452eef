package postgres

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/server/internal/history/store"
)

// snapshot says which transactions had been committed at a time.
type snapshot struct {
	Text string
	// NextXID is the first transaction that had not finished, nor had any after it.
	NextXID int64
	Taken   time.Time
}

// cursor cannot be only an id, because replicas do not commit in the order of ids.
type cursor struct {
	// From is a snapshot by which every committed record has been returned.
	From snapshot
	// To is set while the records that were committed between the two snapshots take several pages.
	To *snapshot
	// XID and ID are then the transaction and the id of the last record that was returned.
	XID, ID string
	// Left is then the number of matching records that remain, so that those which expire can be counted.
	Left int64
}

// committedBetween takes a cursor's From, To, XID and ID. A transaction that stays open delays only its own records.
const committedBetween = `
FROM umpire_decisions
WHERE xid >= greatest(pg_snapshot_xmin($1::text::pg_snapshot), $3::text::xid8)
	AND xid < pg_snapshot_xmax($2::text::pg_snapshot)
	AND (xid >= pg_snapshot_xmax($1::text::pg_snapshot)
		OR xid = ANY (ARRAY(SELECT pg_snapshot_xip($1::text::pg_snapshot))))
	AND pg_visible_in_snapshot(xid, $2::text::pg_snapshot)
	AND (xid > $3::text::xid8 OR id > decode($4, 'hex'))
	AND `

// Tail implements store.Store.
func (s *Store) Tail(ctx context.Context, filter store.Filter, text string, page store.Page) (store.TailPage, error) {
	c, err := s.resume(ctx, text)
	if err != nil {
		return store.TailPage{}, err
	}
	var result store.TailPage
	if c.To.Text == c.From.Text {
		c = cursor{From: *c.To}
	} else {
		result, err = s.advance(ctx, &c, filter, page)
		if err != nil {
			return store.TailPage{}, err
		}
	}
	next, err := json.Marshal(c)
	result.Next = string(next)
	return result, err
}

// resume reads a cursor, and sets its To if it has none.
func (s *Store) resume(ctx context.Context, text string) (c cursor, _ error) {
	if text != "" && json.Unmarshal([]byte(text), &c) != nil {
		return c, fmt.Errorf("%q is not a cursor", text)
	}
	if c.To != nil {
		return c, nil
	}
	now, err := s.snapshot(ctx)
	switch {
	case err != nil:
		return c, err
	case text == "":
		c.From = now
	case now.NextXID < c.From.NextXID:
		// The cursor would hide every new record until the transaction ids reached it again.
		return c, errors.New("the transaction ids have gone back, as they do when a database is replaced")
	case s.retention > 0 && now.Taken.Sub(c.From.Taken) > s.retention:
		return c, store.ErrTooFarBehind
	}
	return cursor{From: c.From, To: &now, XID: "0"}, nil
}

// advance reads a page of the records between the cursor's snapshots, and moves the cursor past it.
func (s *Store) advance(
	ctx context.Context, c *cursor, filter store.Filter, page store.Page,
) (result store.TailPage, _ error) {
	isFirstPage := c.ID == ""
	found, err := s.positions(ctx, c, filter, max(0, page.Records)+1) // an extra one shows that there are more
	if err != nil {
		return result, err
	}
	ids := make([][]byte, len(found))
	for i, p := range found {
		ids[i] = p.ID
	}
	records, used, err := s.readPage(ctx, ids, page)
	if err != nil {
		return result, err
	}
	if isFirstPage && len(found) > 0 {
		c.Left = found[0].Total
	}
	c.Left -= int64(len(records))
	if used == len(found) {
		// After several pages, To is old, and newer records are probably waiting.
		result = store.TailPage{Records: records, More: !isFirstPage, Missed: c.Left}
		*c = cursor{From: *c.To}
		return result, nil
	}
	if used > 0 {
		c.XID, c.ID = found[used-1].XID, hex.EncodeToString(found[used-1].ID)
	}
	return store.TailPage{Records: records, More: true}, nil
}

// position is a record's place in the order of commits.
type position struct {
	XID string
	ID  []byte
	// Total counts the matching records between the snapshots. It is set only on the first page.
	Total int64
}

func (s *Store) positions(ctx context.Context, c *cursor, filter store.Filter, limit int) ([]position, error) {
	total := "0::bigint"
	if c.ID == "" {
		total = "count(*) OVER ()"
	}
	q := query{args: []any{c.From.Text, c.To.Text, c.XID, c.ID}}
	sql := `SELECT xid::text AS transaction, id, ` + total + committedBetween + q.where(filter, store.ID{}) +
		` ORDER BY xid, id LIMIT ` + q.arg(limit)
	return queryRows(ctx, s, pgx.RowToStructByPos[position], sql, q.args...)
}

func (s *Store) snapshot(ctx context.Context) (snapshot, error) {
	const sql = `SELECT s::text, pg_snapshot_xmax(s)::text::bigint FROM pg_current_snapshot() AS s`
	now := snapshot{Taken: time.Now()}
	err := s.withSchema(ctx, func() error { return s.pool.QueryRow(ctx, sql).Scan(&now.Text, &now.NextXID) })
	return now, err
}
