package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/server/internal/history/store"
)

// The prefixes of the tags in umpire_tags.
const (
	clusterTag = "c:"
	warningTag = "w:"
)

// tagsOfRow selects the tags of a decision. The query must call that decision d.
const tagsOfRow = `LATERAL (
	SELECT '` + clusterTag + `' || unnest(d.clusters)
	UNION SELECT '` + warningTag + `' || unnest(d.warnings)) AS tags (tag)`

// insert takes an array for each column, so a batch is one statement and one round trip.
const insert = `
WITH d AS (
	INSERT INTO umpire_decisions (` + columns + `)
	SELECT id, kind, subject, caller, version, outcome, duration, code, masked, incomplete,
		clusters::text[], warnings::text[], answer, request, reply, error
	FROM unnest($1::bytea[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::bigint[],
		$8::integer[], $9::boolean[], $10::boolean[], $11::text[], $12::text[], $13::bigint[],
		$14::bytea[], $15::bytea[], $16::bytea[]) AS given (` + columns + `)
	ON CONFLICT (id) DO NOTHING
	RETURNING id, clusters, warnings
)
INSERT INTO umpire_tags (tag, id) SELECT tag, id FROM d, ` + tagsOfRow + ` ON CONFLICT DO NOTHING`

// skipBacklog tells the state's trigger that this server writes the state itself.
const skipBacklog = `SELECT set_config('umpire.writes_state', 'on', true)`

// Write implements store.Store. It writes all of the records or none.
func (s *Store) Write(ctx context.Context, records []*store.Record) error {
	type record = *store.Record
	var batch pgx.Batch // a batch is one transaction
	if s.State.isWritten() {
		batch.Queue(skipBacklog)
	}
	batch.Queue(insert,
		column(records, func(r record) []byte { return r.ID[:] }),
		column(records, func(r record) string { return r.Kind }),
		column(records, func(r record) string { return r.Subject }),
		column(records, func(r record) string { return r.Caller }),
		column(records, func(r record) string { return r.Version }),
		column(records, func(r record) string { return r.Outcome }),
		column(records, func(r record) int64 { return int64(r.Duration) }),
		column(records, func(r record) int32 { return r.Code }),
		column(records, func(r record) bool { return r.Masked }),
		column(records, func(r record) bool { return r.Incomplete }),
		column(records, func(r record) string { return arrayLiteral(r.Clusters) }),
		column(records, func(r record) string { return arrayLiteral(r.Warnings) }),
		column(records, func(r record) int64 { return r.Answer }),
		column(records, func(r record) []byte { return r.Request }),
		column(records, func(r record) []byte { return r.Reply }),
		column(records, errorColumn))
	return s.withSchema(ctx, func() error { return markRejected(s.pool.SendBatch(ctx, &batch).Close()) })
}

// errorColumn holds the refusal, or the digest of an answer's rendered objects. The first release reads
// that column only for a refusal, and would stop using a schema that had another column.
func errorColumn(r *store.Record) []byte {
	if r.RenderedDigest != "" {
		return []byte(r.RenderedDigest)
	}
	return r.Error
}

func column[Row, T any](rows []Row, field func(Row) T) []T {
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = field(row)
	}
	return values
}

var elementEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayLiteral writes a list as one string, because an array cannot hold arrays of different lengths.
func arrayLiteral(list []string) string {
	quoted := make([]string, len(list))
	for i, element := range list {
		quoted[i] = `"` + elementEscapes.Replace(element) + `"`
	}
	return "{" + strings.Join(quoted, ",") + "}"
}

// markRejected adds store.ErrRejected to an error that the data caused, so that no retry can fix it.
func markRejected(err error) error {
	const dataException, constraintViolation, limitExceeded = "22", "23", "54"
	for _, class := range []string{dataException, constraintViolation, limitExceeded} {
		if strings.HasPrefix(sqlState(err), class) {
			return fmt.Errorf("%w: %w", store.ErrRejected, err)
		}
	}
	return err
}
