package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/server/internal/history/store"
)

// No index gives a range of subjects in order of id, so a search for a prefix tries up to three queries.
// Each takes the condition on ids, the condition on subjects and a limit.
const (
	// prefixInRecent is fast for a prefix that is common in new records. Its result is complete only if it
	// reaches the limit.
	prefixInRecent = `
SELECT id FROM (SELECT id, subject FROM umpire_decisions WHERE %s ORDER BY id DESC LIMIT 10000) AS recent
WHERE %s ORDER BY id DESC LIMIT %s`

	// prefixBySubject finds the newest record of each subject, with one index lookup each. It then reads only
	// the subjects that can be on the page. It returns no rows if there are maxSubjects or more.
	prefixBySubject = `
WITH RECURSIVE walk AS (
	(SELECT subject, id FROM umpire_decisions WHERE %[1]s AND %[2]s ORDER BY subject DESC, id DESC LIMIT 1)
	UNION ALL
	SELECT next.* FROM walk, LATERAL (
		SELECT subject, id FROM umpire_decisions WHERE %[1]s AND %[2]s AND subject < walk.subject
		ORDER BY subject DESC, id DESC LIMIT 1) AS next
), newest AS (SELECT * FROM walk LIMIT ` + maxSubjects + `)
SELECT found.id FROM (SELECT subject FROM newest ORDER BY id DESC LIMIT %[3]s) AS candidates, LATERAL (
	SELECT id FROM umpire_decisions WHERE %[1]s AND subject = ANY (ARRAY[candidates.subject])
	ORDER BY subject DESC, id DESC LIMIT %[3]s) AS found
WHERE (SELECT count(*) FROM newest) < ` + maxSubjects + ` ORDER BY found.id DESC LIMIT %[3]s`
	maxSubjects = "2000"

	// prefixBySorting reads every matching entry of the index.
	prefixBySorting = `
SELECT id FROM (SELECT id FROM umpire_decisions WHERE %s AND %s OFFSET 0) AS matching ORDER BY id DESC LIMIT %s`
)

// newestIDsWithPrefix is newestIDs for a filter that has only a prefix and times.
func (s *Store) newestIDsWithPrefix(ctx context.Context, f store.Filter, before store.ID, limit int) ([][]byte, error) {
	var q query
	parts := []any{q.idRange(f, before), q.subjectRange(f.SubjectPrefix), q.arg(limit)}
	search := func(format string) ([][]byte, error) {
		return queryRows(ctx, s, pgx.RowTo[[]byte], fmt.Sprintf(format, parts...), q.args...)
	}
	if ids, err := search(prefixInRecent); err != nil || len(ids) == limit {
		return ids, err
	}
	if ids, err := search(prefixBySubject); err != nil || len(ids) > 0 {
		return ids, err
	}
	return search(prefixBySorting)
}
