package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

// withAnswer joins content that is called c to its answer, unless that is older than $1.
const withAnswer = `AS c JOIN umpire_state_answers AS a
	ON a.subject = c.subject AND a.kind = c.kind AND a.cluster = '' AND a.stamp >= $1`

// Each of these takes the oldest stamp first.
const (
	// selectTotals then takes the only cluster or '', the name to start after, and a limit.
	selectTotals = `
SELECT cluster, sum(subjects)::bigint, sum(replicas)::bigint, sum(schedules)::bigint, max(nanos) FROM (
	SELECT c.cluster, count(*) FILTER (WHERE workload <> '') + count(DISTINCT c.subject) FILTER (WHERE workload = ''),
		sum(replicas), 0, max(nanos)
	FROM umpire_state_places ` + withAnswer + ` GROUP BY c.cluster
	UNION ALL SELECT c.cluster, 0, 0, 1, nanos FROM umpire_state_uses ` + withAnswer + `
	UNION ALL SELECT cluster, 0, 0, 0, nanos FROM umpire_state_answers WHERE cluster <> '' AND stamp >= $1
) AS parts (cluster, subjects, replicas, schedules, nanos)
WHERE ($2 = '' OR cluster = $2) AND cluster > $3 GROUP BY cluster ORDER BY cluster LIMIT $4`

	// selectActions then takes clusters.
	selectActions = `
SELECT DISTINCT ON (cluster, action) ` + answerColumns + `, action
FROM umpire_state_answers AS a, unnest(actions) AS action WHERE stamp >= $1 AND cluster = ANY ($2) AND cluster <> ''
ORDER BY cluster, action, stamp DESC, subject DESC`

	// selectDepartures then takes clusters.
	selectDepartures = `
SELECT ` + answerColumns + `, cause FROM umpire_state_answers AS a
WHERE stamp >= $1 AND subject = ANY ($2) AND kind IN ('` + state.DepartureKind + `', '` + state.LeftOutKind + `')`

	// selectUses then takes clusters, and a limit for each.
	selectUses = `
SELECT subject, kind, '', stamp, decision_id, cluster, used, free FROM (
	SELECT c.*, stamp, decision_id, row_number() OVER (PARTITION BY c.cluster ORDER BY stamp DESC) AS place
	FROM umpire_state_uses ` + withAnswer + ` WHERE c.cluster = ANY ($2)
) AS ranked WHERE place <= $3 ORDER BY cluster, place`

	// selectWaiting then takes a limit.
	selectWaiting = `
SELECT ` + answerColumns + `, workload, replicas, waits_for, count(*) OVER (), sum(replicas) OVER ()
FROM umpire_state_waiting ` + withAnswer + ` ORDER BY replicas DESC, c.subject, c.kind, workload LIMIT $2`

	// selectRefused then takes a limit.
	selectRefused = `
SELECT ` + answerColumns + `, a.cause, last.stamp, count(*) OVER ()
FROM umpire_state_answers AS a LEFT JOIN umpire_state_answers AS last
	ON last.subject = a.subject AND last.kind = replace(a.kind, 'refused ', '') AND last.cluster = '' AND last.stamp >= $1
WHERE a.kind LIKE 'refused %' AND a.stamp >= $1 AND a.stamp > coalesce(last.stamp, '') ORDER BY a.stamp DESC LIMIT $2`

	// selectWarnings then takes a limit for each code.
	selectWarnings = `
SELECT ` + answerColumns + `, code, subjects FROM (
	SELECT *, count(*) OVER (PARTITION BY code) AS subjects,
		row_number() OVER (PARTITION BY code ORDER BY stamp DESC, subject) AS place
	FROM (
		SELECT DISTINCT ON (code, subject) code, ` + answerColumns + `
		FROM umpire_state_answers AS a, unnest(warnings) AS code WHERE warnings <> '{}' AND stamp >= $1
		ORDER BY code, subject, stamp DESC
	) AS newest
) AS a WHERE place <= $2 ORDER BY code, place`
)

// Clusters implements state.Store.
func (s *State) Clusters(
	ctx context.Context, only, after string, limit int,
) (summaries []*umpirev1.ClusterSummary, err error) {
	oldest := s.oldest()
	err = s.inTransaction(ctx, reading, func(tx pgx.Tx) error {
		summaries, err = collect(ctx, tx, scanTotals, selectTotals, oldest, only, after, limit)
		if err != nil {
			return err
		}
		return addDetails(ctx, tx, summaries, oldest)
	})
	return summaries, err
}

func scanTotals(row pgx.CollectableRow) (*umpirev1.ClusterSummary, error) {
	var (
		summary umpirev1.ClusterSummary
		nanos   int64
	)
	err := row.Scan(&summary.Name, &summary.Subjects, &summary.Replicas, &summary.Schedules, &nanos)
	summary.Time = timestamppb.New(time.Unix(0, nanos))
	return &summary, err
}

func addDetails(ctx context.Context, tx pgx.Tx, summaries []*umpirev1.ClusterSummary, oldest []byte) error {
	names := column(summaries, (*umpirev1.ClusterSummary).GetName)
	byName := make(map[string]*umpirev1.ClusterSummary, len(summaries))
	for _, summary := range summaries {
		byName[summary.GetName()] = summary
	}
	var (
		batch         pgx.Batch
		action, cause string
	)
	batch.Queue(selectActions, oldest, names).Query(eachAnswer(func(a *state.Answer) {
		byName[a.Cluster].Actions = append(byName[a.Cluster].Actions, a.Action(action))
	}, &action))
	batch.Queue(selectDepartures, oldest, names).Query(eachAnswer(func(a *state.Answer) {
		a.Cause = cause
		a.SetDeparture(byName[a.Cluster])
	}, &cause))
	var use umpirev1.ScheduledCluster
	batch.Queue(selectUses, oldest, names, state.MaxUses).Query(eachAnswer(func(a *state.Answer) {
		byName[use.GetName()].Uses = append(byName[use.GetName()].Uses, a.Use(&use))
		use.Reset() // so that the next row gets its own maps
	}, &use.Name, &use.Used, &use.Free))
	return tx.SendBatch(ctx, &batch).Close()
}

// eachAnswer calls add for each row, after it has read the row's other columns into their variables.
func eachAnswer(add func(*state.Answer), others ...any) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		for rows.Next() {
			answer, err := scanAnswer(rows, others...)
			if err != nil {
				return err
			}
			add(answer)
		}
		return rows.Err()
	}
}

// Waiting implements state.Store.
func (s *State) Waiting(ctx context.Context) (result state.Waiting, err error) {
	scan := func(row pgx.CollectableRow) (*umpirev1.WaitingSubject, error) {
		var w decision.Waiting
		answer, err := scanAnswer(row, &w.Workload, &w.Replicas, &w.Resources, &result.Subjects, &result.Replicas)
		return answer.WaitingSubject(w), err
	}
	err = s.inTransaction(ctx, reading, func(tx pgx.Tx) error {
		result.Largest, err = collect(ctx, tx, scan, selectWaiting, s.oldest(), state.MaxWaiting)
		return err
	})
	return result, err
}

// Refused implements state.Store.
func (s *State) Refused(ctx context.Context) (result state.Refused, err error) {
	scan := func(row pgx.CollectableRow) (*umpirev1.RefusedSubject, error) {
		var (
			reason     string
			stamp      []byte
			lastAnswer store.ID
		)
		answer, err := scanAnswer(row, &reason, &stamp, &result.Subjects)
		answer.Cause = reason
		copy(lastAnswer[:], stamp)
		return answer.RefusedSubject(lastAnswer), err
	}
	err = s.inTransaction(ctx, reading, func(tx pgx.Tx) error {
		result.Newest, err = collect(ctx, tx, scan, selectRefused, s.oldest(), state.MaxRefused)
		return err
	})
	return result, err
}

// Warnings implements state.Store.
func (s *State) Warnings(ctx context.Context) (warnings []*umpirev1.AnswerWarning, err error) {
	// Each row is a warning with one example.
	scan := func(row pgx.CollectableRow) (*umpirev1.AnswerWarning, error) {
		var warning umpirev1.AnswerWarning
		answer, err := scanAnswer(row, &warning.Code, &warning.Subjects)
		warning.Examples = append(warning.Examples, answer.WarnedSubject())
		return &warning, err
	}
	var rows []*umpirev1.AnswerWarning
	err = s.inTransaction(ctx, reading, func(tx pgx.Tx) error {
		rows, err = collect(ctx, tx, scan, selectWarnings, s.oldest(), state.MaxExamples)
		return err
	})
	for _, row := range rows {
		if last := len(warnings) - 1; last >= 0 && warnings[last].GetCode() == row.GetCode() {
			warnings[last].Examples = append(warnings[last].Examples, row.GetExamples()...)
		} else {
			warnings = append(warnings, row)
		}
	}
	return warnings, err
}
