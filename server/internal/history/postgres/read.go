package postgres

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/server/internal/history/store"
)

const columns = `id, kind, subject, caller, version, outcome, duration, code, masked, incomplete, clusters, warnings, answer, request, reply, error`

func scanRecord(row pgx.CollectableRow) (*store.Record, error) {
	var (
		r     store.Record
		id    []byte
		nanos int64
	)
	err := row.Scan(&id, &r.Kind, &r.Subject, &r.Caller, &r.Version, &r.Outcome, &nanos, &r.Code, &r.Masked, &r.Incomplete,
		&r.Clusters, &r.Warnings, &r.Answer, &r.Request, &r.Reply, &r.Error)
	copy(r.ID[:], id)
	r.Duration = time.Duration(nanos)
	return &r, err
}

// collect runs a query and reads all of its rows.
func collect[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], sql string, args ...any) (all []T, err error) {
	err = s.use(ctx, func() error {
		rows, err := s.pool.Query(ctx, sql, args...)
		if err == nil {
			all, err = pgx.CollectRows(rows, scan)
		}
		return err
	})
	return all, err
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, id store.ID) (*store.Record, error) {
	records, err := collect(ctx, s, scanRecord, `SELECT `+columns+` FROM umpire_decisions WHERE id = $1`, id[:])
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, store.ErrNotFound
	}
	return records[0], nil
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, filter store.Filter, page store.Page) ([]*store.Record, bool, error) {
	ids, err := s.newest(ctx, filter, page.Before, max(0, page.Records)+1)
	if err != nil {
		return nil, false, err
	}
	records, used, err := s.fetch(ctx, ids, page)
	return records, used < len(ids), err
}

// newest finds the greatest n ids that match. The planner takes values to be spread evenly over time, and
// would read every newer record to find one that used to be common, so a lone filter is held to its index.
func (s *Store) newest(ctx context.Context, filter store.Filter, before store.ID, n int) ([][]byte, error) {
	var (
		q   query
		sql string
	)
	switch set := terms(filter); {
	case len(set) == 0 && filter.SubjectPrefix != "":
		return s.newestWithPrefix(ctx, filter, before, n)
	case len(set) == 1 && filter.SubjectPrefix == "":
		// With ANY the column stays in the ordering, which only its own index gives.
		sql = fmt.Sprintf(`SELECT id FROM %s WHERE %s = ANY (ARRAY[%s::text]) AND %s ORDER BY %[2]s DESC, id DESC`,
			set[0].table, set[0].column, q.arg(set[0].value), q.span(filter, before))
	default:
		sql = `SELECT id FROM umpire_decisions WHERE ` + q.where(filter, before) + ` ORDER BY id DESC`
	}
	sql += ` LIMIT ` + q.arg(n)
	return collect(ctx, s, pgx.RowTo[[]byte], sql, q.args...)
}

// selectPage leaves what is past the bound in the database: octet_length does not read the value.
const selectPage = `
SELECT ` + columns + ` FROM (
	SELECT *, sum(size) OVER (ORDER BY place) - size AS earlier
	FROM unnest($1::bytea[]) WITH ORDINALITY AS wanted (id, place) JOIN umpire_decisions USING (id),
		LATERAL (SELECT coalesce(octet_length(request), 0) + coalesce(octet_length(reply), 0)) AS sizes (size)
) AS sized WHERE earlier < $2 ORDER BY place`

// fetch reads a page of records in the order of ids, and says how many ids that used up. Some may have expired.
func (s *Store) fetch(ctx context.Context, ids [][]byte, page store.Page) (records []*store.Record, used int, err error) {
	if ids = ids[:min(len(ids), max(0, page.Records))]; len(ids) == 0 || page.Bytes <= 0 {
		return nil, 0, nil
	}
	if records, err = collect(ctx, s, scanRecord, selectPage, ids, page.Bytes); err != nil {
		return nil, 0, err
	}
	for _, r := range records {
		if page.Bytes -= len(r.Request) + len(r.Reply); page.Bytes <= 0 {
			return records, 1 + slices.IndexFunc(ids, func(id []byte) bool { return store.ID(id) == r.ID }), nil
		}
	}
	return records, len(ids), nil
}
