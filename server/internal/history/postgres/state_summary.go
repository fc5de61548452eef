package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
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
SELECT ` + answerColumns + ` FROM umpire_state_answers AS a
WHERE stamp >= $1 AND subject = ANY ($2) AND kind = '` + state.DepartureKind + `'`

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
		batch  pgx.Batch
		action string
	)
	batch.Queue(selectActions, oldest, names).Query(eachAnswer(func(a *state.Answer) {
		byName[a.Cluster].Actions = append(byName[a.Cluster].Actions, a.Action(action))
	}, &action))
	batch.Queue(selectDepartures, oldest, names).Query(eachAnswer(func(a *state.Answer) {
		byName[a.Cluster].LastDeparture = a.Departure()
	}))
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
