package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

const columns = `id, kind, subject, caller, version, outcome, duration, code, masked, incomplete,
	clusters, warnings, answer, request, reply, error`

func scanRecord(row pgx.CollectableRow) (*store.Record, error) {
	var (
		r  store.Record
		id []byte
	)
	err := row.Scan(&id, &r.Kind, &r.Subject, &r.Caller, &r.Version, &r.Outcome, (*int64)(&r.Duration), &r.Code,
		&r.Masked, &r.Incomplete, &r.Clusters, &r.Warnings, &r.Answer, &r.Request, &r.Reply, &r.Error)
	copy(r.ID[:], id)
	if r.Code == 0 { // see errorColumn
		r.RenderedDigest, r.Error = string(r.Error), nil
	}
	return &r, err
}

// queryRows runs a query and reads all of its rows.
func queryRows[T any](
	ctx context.Context, s *Store, scan pgx.RowToFunc[T], sql string, args ...any,
) (all []T, err error) {
	err = s.withSchema(ctx, func() error {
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
	records, err := queryRows(ctx, s, scanRecord, `SELECT `+columns+` FROM umpire_decisions WHERE id = $1`, id[:])
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, store.ErrNotFound
	}
	return records[0], nil
}

// Start implements store.Store. The history begins with its oldest record, or now if it has none.
func (s *Store) Start(ctx context.Context) (*umpirev1.HistoryStart, error) {
	oldest, err := queryRows(ctx, s, pgx.RowTo[[]byte], `SELECT id FROM umpire_decisions ORDER BY id LIMIT 1`)
	if err != nil {
		return nil, err
	}
	if len(oldest) == 0 {
		return &umpirev1.HistoryStart{Time: timestamppb.Now()}, nil
	}
	return &umpirev1.HistoryStart{Time: timestamppb.New(store.ID(oldest[0]).Time())}, nil
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, filter store.Filter, page store.Page) ([]*store.Record, bool, error) {
	ids, err := s.newestIDs(ctx, filter, page.Before, max(0, page.Records)+1) // an extra id shows that there are more
	if err != nil {
		return nil, false, err
	}
	records, used, err := s.readPage(ctx, ids, page)
	return records, used < len(ids), err
}

// newestIDs returns the ids of the newest matching records.
func (s *Store) newestIDs(ctx context.Context, f store.Filter, before store.ID, limit int) ([][]byte, error) {
	var (
		q   query
		sql string
	)
	switch terms := termsOf(f); {
	case len(terms) == 0 && f.SubjectPrefix != "":
		return s.newestIDsWithPrefix(ctx, f, before, limit)
	case len(terms) == 1 && f.SubjectPrefix == "":
		// PostgreSQL assumes that values are spread evenly over time. To find a value that was common only
		// long ago, it would read every newer record. ANY keeps the column in the ORDER BY, which forces
		// the column's own index.
		sql = fmt.Sprintf(`SELECT id FROM %s WHERE %s = ANY (ARRAY[%s::text]) AND %s ORDER BY %[2]s DESC, id DESC`,
			terms[0].table, terms[0].column, q.arg(terms[0].value), q.idRange(f, before))
	default:
		sql = `SELECT id FROM umpire_decisions WHERE ` + q.where(f, before) + ` ORDER BY id DESC`
	}
	sql += ` LIMIT ` + q.arg(limit)
	return queryRows(ctx, s, pgx.RowTo[[]byte], sql, q.args...)
}

// selectPage takes ids and a size limit. It reads no message past that limit: octet_length does not read the value.
const selectPage = `
SELECT ` + columns + ` FROM (
	SELECT *, sum(size) OVER (ORDER BY place) - size AS earlier
	FROM unnest($1::bytea[]) WITH ORDINALITY AS wanted (id, place) JOIN umpire_decisions USING (id),
		LATERAL (SELECT coalesce(octet_length(request), 0) + coalesce(octet_length(reply), 0)) AS sizes (size)
) AS sized WHERE earlier < $2 ORDER BY place`

// readPage reads one page of records, in the order of ids. It also returns how many of the ids the page covers.
// That can be more than the records, because a record may have expired.
func (s *Store) readPage(ctx context.Context, ids [][]byte, page store.Page) (_ []*store.Record, used int, _ error) {
	if len(ids) == 0 || page.Full() {
		return nil, 0, nil
	}
	ids = ids[:min(len(ids), page.Records)]
	records, err := queryRows(ctx, s, scanRecord, selectPage, ids, page.Bytes)
	if err != nil {
		return nil, 0, err
	}
	for _, r := range records {
		page.Consume(r)
		if page.Full() {
			return records, 1 + slices.IndexFunc(ids, func(id []byte) bool { return store.ID(id) == r.ID }), nil
		}
	}
	return records, len(ids), nil
}
