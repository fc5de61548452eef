package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Writers cannot deadlock. A transaction locks its answers in one statement and in the order of their keys, and
// changes their content. Then it locks its departures in the same way.
// Forget excludes those writers by forgetLock, and expiry waits for no lock.

// upsertAnswers follows state.Latest, and returns the keys whose content must be replaced. An answer also
// replaces an unknown one with the same stamp: its record may have been too large to hold the reply.
const upsertAnswers = `
WITH written AS (
	INSERT INTO umpire_state_answers AS kept
		(subject, kind, cluster, stamp, decision_id, digest, unknown, actions, warnings, cause)
	SELECT subject, kind, cluster, stamp, decision_id, digest, unknown, actions::text[], warnings::text[], cause
	FROM unnest($1::text[], $2::text[], $3::text[], $4::bytea[], $5::bytea[], $6::bigint[], $7::boolean[], $8::text[],
		$9::text[], $10::text[])
		AS given (subject, kind, cluster, stamp, decision_id, digest, unknown, actions, warnings, cause)
	WHERE stamp >= $11 AND stamp > ALL (SELECT stamp FROM umpire_state_forgotten
		WHERE subject = given.subject AND kind IN ('', given.kind) AND cluster IN ('', given.cluster))
	ORDER BY subject COLLATE "C", kind COLLATE "C", cluster COLLATE "C"
	ON CONFLICT (subject, kind, cluster) DO UPDATE SET
		stamp = greatest(kept.stamp, excluded.stamp),
		decision_id = greatest(CASE WHEN kept.digest = excluded.digest THEN kept.decision_id END, excluded.decision_id),
		digest = excluded.digest, unknown = excluded.unknown, actions = excluded.actions, cause = excluded.cause,
		warnings = CASE WHEN excluded.stamp >= kept.stamp THEN excluded.warnings ELSE kept.warnings END,
		is_new = kept.digest <> excluded.digest
	WHERE excluded.stamp > kept.stamp
		OR excluded.digest = kept.digest AND excluded.decision_id > kept.decision_id
		OR excluded.stamp = kept.stamp AND kept.unknown AND NOT excluded.unknown
	RETURNING subject, kind, cluster, is_new
)
SELECT subject, kind, cluster FROM written WHERE is_new`

// rowsPerTransaction is where Put starts another transaction, so that a retry after a timeout has less to do.
const rowsPerTransaction = 20_000

// Put implements state.Store. After an error, some of the answers may be stored, each of them whole.
func (s *State) Put(ctx context.Context, answers []*state.Answer) (err error) {
	for len(answers) > 0 && err == nil {
		var count, rows int
		for ; count < len(answers) && rows < rowsPerTransaction; count++ {
			rows += 1 + len(answers[count].Places) + len(answers[count].Waiting) + len(answers[count].Uses)
		}
		err = s.inTransaction(ctx, writing, func(tx pgx.Tx) error { return s.put(ctx, tx, answers[:count]) })
		s.lastPutFailed.Store(err != nil)
		answers = answers[count:]
	}
	return markRejected(err)
}

// put may be called only once in a transaction.
func (s *State) put(ctx context.Context, tx pgx.Tx, answers []*state.Answer) error {
	if len(answers) == 0 {
		return nil
	}
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared($1)`, forgetLock); err != nil {
		return err
	}
	var departures, others []*state.Answer
	for _, a := range answers {
		if a.IsDeparture() {
			departures = append(departures, a)
		} else {
			others = append(others, a)
		}
	}
	changed, err := s.upsert(ctx, tx, others)
	if err != nil {
		return err
	}
	found, err := findDepartures(ctx, tx, changed)
	if err != nil {
		return err
	}
	if err := replaceContent(ctx, tx, changed); err != nil {
		return err
	}
	_, err = s.upsert(ctx, tx, state.Merge(append(departures, found...)))
	return err
}

// upsert returns the answers whose content must be replaced.
func (s *State) upsert(ctx context.Context, tx pgx.Tx, answers []*state.Answer) ([]*state.Answer, error) {
	if len(answers) == 0 {
		return nil, nil
	}
	type answer = *state.Answer
	keys, err := collect(ctx, tx, pgx.RowToStructByPos[state.Key], upsertAnswers,
		column(answers, func(a answer) string { return a.Subject }),
		column(answers, func(a answer) string { return a.Kind }),
		column(answers, func(a answer) string { return a.Cluster }),
		column(answers, func(a answer) []byte { return a.Stamp[:] }),
		column(answers, decisionIDColumn),
		column(answers, func(a answer) int64 { return a.Digest }),
		column(answers, func(a answer) bool { return a.Unknown }),
		column(answers, func(a answer) string { return arrayLiteral(a.Actions) }),
		column(answers, func(a answer) string { return arrayLiteral(a.Warnings) }),
		column(answers, func(a answer) string { return a.Cause }),
		s.oldest())
	byKey := make(map[state.Key]answer, len(answers))
	for _, a := range answers {
		byKey[a.Key] = a
	}
	return column(keys, func(key state.Key) answer { return byKey[key] }), err
}

// selectStoredClusters takes subjects and kinds, and gives the clusters of each pair's places, in the same order.
const selectStoredClusters = `
SELECT ARRAY(SELECT DISTINCT cluster FROM umpire_state_places WHERE subject = given.subject AND kind = given.kind)
FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS given (subject, kind, n) ORDER BY n`

// findDepartures compares answers with the places that they are about to replace.
func findDepartures(ctx context.Context, tx pgx.Tx, answers []*state.Answer) (departures []*state.Answer, _ error) {
	if len(answers) == 0 {
		return nil, nil
	}
	stored, err := collect(ctx, tx, pgx.RowTo[[]string], selectStoredClusters,
		column(answers, func(a *state.Answer) string { return a.Subject }),
		column(answers, func(a *state.Answer) string { return a.Kind }))
	for i, clusters := range stored {
		departures = append(departures, answers[i].DeparturesFrom(clusters)...)
	}
	return departures, err
}

func decisionIDColumn(a *state.Answer) []byte {
	if a.DecisionID == (store.ID{}) {
		return []byte{}
	}
	return a.DecisionID[:]
}

// forgetSubject takes a subject, kinds, a cluster and a stamp. An empty kind or cluster stands for all. Its tombstones
// also cover the answers that it deletes, which are newer than that stamp if another replica's clock is ahead.
const forgetSubject = `
WITH deleted AS (
	DELETE FROM umpire_state_answers WHERE subject = $1 AND ARRAY['', kind] && $2::text[] AND $3 IN ('', cluster)
	RETURNING subject, kind, cluster, stamp, decision_id
), tombstones AS (
	INSERT INTO umpire_state_forgotten AS kept (subject, kind, cluster, stamp)
	SELECT $1, unnest($2::text[]), $3, greatest($4, (SELECT stamp FROM deleted ORDER BY stamp DESC LIMIT 1))
	ON CONFLICT (subject, kind, cluster) DO UPDATE SET stamp = greatest(kept.stamp, excluded.stamp)
)
SELECT * FROM deleted`

// Forget implements state.Store.
func (s *State) Forget(ctx context.Context, key state.Key, now store.ID) (found bool, err error) {
	// The subject's answers may be among the unread records.
	if _, err := s.Gaps(ctx); err != nil {
		return false, err
	}
	oldest := store.ID(s.oldest())
	err = s.inTransaction(ctx, writing, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, forgetLock); err != nil {
			return err
		}
		deleted, err := deleteAnswers(ctx, tx, forgetSubject, key.Subject, key.StoredKinds(), key.Cluster, now[:])
		for _, answer := range deleted {
			found = found || answer.Stamp.Compare(oldest) >= 0
		}
		return err
	})
	return found, err
}

// These take a stamp. The first also takes a batch size.
const (
	deleteOldAnswers = `
DELETE FROM umpire_state_answers WHERE (subject, kind, cluster) IN (
	SELECT subject, kind, cluster FROM umpire_state_answers WHERE stamp < $1 LIMIT $2 FOR UPDATE SKIP LOCKED)
RETURNING subject, kind, cluster, stamp, decision_id`

	deleteOldTombstones = `
DELETE FROM umpire_state_forgotten WHERE (subject, kind, cluster) IN (
	SELECT subject, kind, cluster FROM umpire_state_forgotten WHERE stamp < $1 FOR UPDATE SKIP LOCKED)`
)

// expire deletes the answers and tombstones from before a time, in short transactions.
func (s *State) expire(ctx context.Context, before time.Time) error {
	end := store.NewID(before, 0)
	for count := expiryBatchSize; count == expiryBatchSize; {
		err := s.inTransaction(ctx, writing, func(tx pgx.Tx) error {
			deleted, err := deleteAnswers(ctx, tx, deleteOldAnswers, end[:], expiryBatchSize)
			count = len(deleted)
			return err
		})
		if err != nil {
			return err
		}
	}
	return s.inTransaction(ctx, writing, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, deleteOldTombstones, end[:])
		return err
	})
}

// deleteAnswers runs a statement that deletes and returns answers, and then deletes their content.
func deleteAnswers(ctx context.Context, tx pgx.Tx, sql string, args ...any) ([]*state.Answer, error) {
	deleted, err := collect(ctx, tx, func(row pgx.CollectableRow) (*state.Answer, error) { return scanAnswer(row) },
		sql, args...)
	if err != nil {
		return nil, err
	}
	return deleted, replaceContent(ctx, tx, deleted)
}
