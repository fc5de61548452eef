package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Each of these takes the filter's condition, and then one parameter.
const (
	// countOutcomes reads a record's time from the first 8 bytes of its id. Its parameter is the buckets' starts.
	countOutcomes = `
SELECT width_bucket(('x' || encode(substr(id, 1, 8), 'hex'))::bit(64)::bigint, %[2]s::bigint[]) - 1, outcome, count(*)
FROM umpire_decisions WHERE %[1]s GROUP BY 1, 2`

	countWarnings = `
SELECT warning AS code, sum(n)::bigint AS count
FROM (SELECT warnings, count(*) AS n FROM umpire_decisions WHERE %s AND warnings <> '{}' GROUP BY 1) AS lists,
	LATERAL (SELECT DISTINCT unnest(warnings)) AS codes (warning)
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %s`

	countFlapping = `
SELECT subject, kind, count(*) - 1 AS switches, count(DISTINCT answer) AS answers FROM (
	SELECT subject, kind, answer, lag(answer) OVER (PARTITION BY subject, kind ORDER BY id) AS previous
	FROM umpire_decisions WHERE %s AND subject <> '' AND answer <> 0
) AS answers WHERE answer IS DISTINCT FROM previous
GROUP BY 1, 2 HAVING count(*) - 1 > count(DISTINCT answer) ORDER BY 3 DESC, 1, 2 LIMIT %s`
)

// Count implements store.Store.
func (s *Store) Count(ctx context.Context, filter store.Filter, step time.Duration) (*store.Counts, error) {
	counts := &store.Counts{Buckets: store.NewBuckets(filter, step)}
	starts := make([]int64, len(counts.Buckets))
	for i, bucket := range counts.Buckets {
		starts[i] = store.NewID(bucket.Start.AsTime(), 0).Time().UnixNano() // limited as the time in an id is
	}
	var batch pgx.Batch
	queue := func(format string, parameter any) *pgx.QueuedQuery {
		var q query
		sql := fmt.Sprintf(format, q.where(filter, store.ID{}), q.arg(parameter))
		return batch.Queue(sql, q.args...)
	}
	queue(countOutcomes, starts).Query(func(rows pgx.Rows) error { return fillBuckets(counts.Buckets, rows) })
	queue(countWarnings, store.MaxRanked).Query(func(rows pgx.Rows) (err error) {
		counts.Warnings, err = pgx.CollectRows(rows, pgx.RowToAddrOfStructByName[umpirev1.WarningCount])
		return err
	})
	queue(countFlapping, store.MaxRanked).Query(func(rows pgx.Rows) (err error) {
		counts.Flapping, err = pgx.CollectRows(rows, pgx.RowToAddrOfStructByName[umpirev1.Flapping])
		return err
	})
	if err := s.withSchema(ctx, func() error { return s.pool.SendBatch(ctx, &batch).Close() }); err != nil {
		return nil, err
	}
	return counts, nil
}

func fillBuckets(buckets []*umpirev1.Bucket, rows pgx.Rows) error {
	var (
		index   int
		outcome string
		count   int64
	)
	_, err := pgx.ForEachRow(rows, []any{&index, &outcome, &count}, func() error {
		store.AddToBucket(buckets[index], outcome, count)
		return nil
	})
	return err
}
