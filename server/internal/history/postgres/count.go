package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/server/internal/history/store"
)

// Each of these takes the filter's condition, and then one parameter.
const (
	// countOutcomes reads a record's time from the first 8 bytes of its id. Its parameter is the buckets' starts.
	countOutcomes = `
SELECT width_bucket(('x' || encode(substr(id, 1, 8), 'hex'))::bit(64)::bigint, %[2]s::bigint[]) - 1, outcome, count(*)
FROM umpire_decisions WHERE %[1]s GROUP BY 1, 2`

	countWarnings = `
SELECT warning, sum(n)::bigint
FROM (SELECT warnings, count(*) AS n FROM umpire_decisions WHERE %s AND warnings <> '{}' GROUP BY 1) AS lists,
	LATERAL (SELECT DISTINCT unnest(warnings)) AS codes (warning)
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %s`

	countFlapping = `
SELECT subject, kind, count(*) - 1, count(DISTINCT answer) FROM (
	SELECT subject, kind, answer, lag(answer) OVER (PARTITION BY subject, kind ORDER BY id) AS previous
	FROM umpire_decisions WHERE %s AND subject <> '' AND answer <> 0
) AS answers WHERE answer IS DISTINCT FROM previous
GROUP BY 1, 2 HAVING count(*) - 1 > count(DISTINCT answer) ORDER BY 3 DESC, 1, 2 LIMIT %s`
)

// Count implements store.Store.
func (s *Store) Count(ctx context.Context, filter store.Filter, step time.Duration) (*store.Counts, error) {
	counts := &store.Counts{Buckets: make([]store.Bucket, store.BucketCount(filter, step))}
	starts := make([]int64, len(counts.Buckets))
	for i := range starts {
		start := filter.Since.Add(time.Duration(i) * step)
		starts[i] = store.NewID(start, 0).Time().UnixNano() // limited as the time in an id is
	}
	var batch pgx.Batch
	queue := func(format string, parameter any) *pgx.QueuedQuery {
		var q query
		sql := fmt.Sprintf(format, q.where(filter, store.ID{}), q.arg(parameter))
		return batch.Queue(sql, q.args...)
	}
	queue(countOutcomes, starts).Query(func(rows pgx.Rows) error { return fillBuckets(counts.Buckets, rows) })
	queue(countWarnings, store.MaxRanked).Query(func(rows pgx.Rows) (err error) {
		counts.Warnings, err = pgx.CollectRows(rows, pgx.RowToStructByPos[store.WarningCount])
		return err
	})
	queue(countFlapping, store.MaxRanked).Query(func(rows pgx.Rows) (err error) {
		counts.Flapping, err = pgx.CollectRows(rows, pgx.RowToStructByPos[store.Flapping])
		return err
	})
	if err := s.withSchema(ctx, func() error { return s.pool.SendBatch(ctx, &batch).Close() }); err != nil {
		return nil, err
	}
	return counts, nil
}

func fillBuckets(buckets []store.Bucket, rows pgx.Rows) error {
	var (
		index   int
		outcome string
		count   int64
	)
	_, err := pgx.ForEachRow(rows, []any{&index, &outcome, &count}, func() error {
		buckets[index].Add(outcome, count)
		return nil
	})
	return err
}
