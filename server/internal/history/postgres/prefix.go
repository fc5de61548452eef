package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/server/internal/history/store"
)

// No index gives a range of subjects in order of id, so a prefix is looked for in
// up to three ways. Each takes the span of ids, the range of subjects and a limit.
const (
	// amongRecent suits a prefix that is common now. Its answer counts only if it fills the limit.
	amongRecent = `
SELECT id FROM (SELECT id, subject FROM umpire_decisions WHERE %s ORDER BY id DESC LIMIT 10000) AS recent
WHERE %s ORDER BY id DESC LIMIT %s`

	// bySubject steps through the index from each subject's newest record to the next one's, and then reads
	// only the subjects that can be on the page. It gives up, with no rows, at mostSubjects.
	bySubject = `
WITH RECURSIVE walk AS (
	(SELECT subject, id FROM umpire_decisions WHERE %[1]s AND %[2]s ORDER BY subject DESC, id DESC LIMIT 1)
	UNION ALL
	SELECT next.* FROM walk, LATERAL (
		SELECT subject, id FROM umpire_decisions WHERE %[1]s AND %[2]s AND subject < walk.subject ORDER BY subject DESC, id DESC LIMIT 1) AS next
), heads AS (SELECT * FROM walk LIMIT ` + mostSubjects + `)
SELECT own.id FROM (SELECT subject FROM heads ORDER BY id DESC LIMIT %[3]s) AS best, LATERAL (
	SELECT id FROM umpire_decisions WHERE %[1]s AND subject = ANY (ARRAY[best.subject]) ORDER BY subject DESC, id DESC LIMIT %[3]s) AS own
WHERE (SELECT count(*) FROM heads) < ` + mostSubjects + ` ORDER BY own.id DESC LIMIT %[3]s`
	mostSubjects = "2000"

	// bySorting reads every matching entry of the index.
	bySorting = `
SELECT id FROM (SELECT id FROM umpire_decisions WHERE %s AND %s OFFSET 0) AS matching ORDER BY id DESC LIMIT %s`
)

// newestWithPrefix finds the greatest n ids for a filter of only a prefix and times.
func (s *Store) newestWithPrefix(ctx context.Context, filter store.Filter, before store.ID, n int) ([][]byte, error) {
	var q query
	span, prefix, limit := q.span(filter, before), q.prefix(filter.SubjectPrefix), q.arg(n)
	search := func(way string) ([][]byte, error) {
		return collect(ctx, s, pgx.RowTo[[]byte], fmt.Sprintf(way, span, prefix, limit), q.args...)
	}
	if ids, err := search(amongRecent); err != nil || len(ids) == n {
		return ids, err
	}
	if ids, err := search(bySubject); err != nil || len(ids) > 0 {
		return ids, err
	}
	return search(bySorting)
}
