package postgres

import (
	"context"
	"fmt"
	"strings"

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

// Write implements store.Store. It writes all of the records or none.
func (s *Store) Write(ctx context.Context, records []*store.Record) error {
	type record = *store.Record
	return s.withSchema(ctx, func() error {
		_, err := s.pool.Exec(ctx, insert,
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
		if isPermanent(err) {
			return fmt.Errorf("%w: %w", store.ErrRejected, err)
		}
		return err
	})
}

// errorColumn holds the refusal, or the digest of an answer's rendered objects. The first release reads
// that column only for a refusal, and would stop using a schema that had another column.
func errorColumn(r *store.Record) []byte {
	if r.RenderedDigest != "" {
		return []byte(r.RenderedDigest)
	}
	return r.Error
}

func column[T any](records []*store.Record, field func(*store.Record) T) []T {
	values := make([]T, len(records))
	for i, r := range records {
		values[i] = field(r)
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

// isPermanent reports whether the data caused an error, so that no retry can fix it.
func isPermanent(err error) bool {
	const dataException, constraintViolation, limitExceeded = "22", "23", "54"
	state := sqlState(err)
	return strings.HasPrefix(state, dataException) ||
		strings.HasPrefix(state, constraintViolation) ||
		strings.HasPrefix(state, limitExceeded)
}
