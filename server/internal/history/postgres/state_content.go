package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
)

// replaceRows takes a table, its columns, and a query for the new rows, in which "answer" is an index into
// the arrays of subjects and kinds. It leaves the rows that are the same, which most of a large schedule's are.
// A full join is never a nested loop, whatever the statistics say. Counting the deleted rows deletes them first.
const replaceRows = `
WITH answers AS (
	SELECT * FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS answers (subject, kind, answer)
), different AS MATERIALIZED (
	SELECT stored.ctid AS stored_at, subject, kind, %[2]s
	FROM (
		SELECT found.* FROM answers, LATERAL (
			SELECT ctid, * FROM %[1]s WHERE subject = answers.subject AND kind = answers.kind OFFSET 0) AS found
	) AS stored
	FULL JOIN (SELECT * FROM answers JOIN (%[3]s) AS given (answer, %[2]s) USING (answer)) AS given
		USING (subject, kind, %[2]s)
	WHERE stored.ctid IS NULL OR given.answer IS NULL
), deleted AS (
	DELETE FROM %[1]s WHERE ctid = ANY (ARRAY(SELECT stored_at FROM different WHERE stored_at IS NOT NULL)) RETURNING 1
)
INSERT INTO %[1]s (subject, kind, %[2]s)
SELECT subject, kind, %[2]s FROM different WHERE stored_at IS NULL AND (SELECT count(*) FROM deleted) >= 0`

var (
	replacePlaces = fmt.Sprintf(replaceRows, "umpire_state_places", "workload, cluster, replicas",
		`SELECT * FROM unnest($3::bigint[], $4::text[], $5::text[], $6::integer[])`)
	replaceWaiting = fmt.Sprintf(replaceRows, "umpire_state_waiting", "workload, replicas, waits_for",
		`SELECT a, w, r, f::text[] FROM unnest($3::bigint[], $4::text[], $5::integer[], $6::text[]) AS t (a, w, r, f)`)
	replaceUses = fmt.Sprintf(replaceRows, "umpire_state_uses", "cluster, used, free, numbers",
		`SELECT * FROM unnest($3::bigint[], $4::text[], $5::jsonb[], $6::jsonb[], $7::jsonb[])`)
)

// replaceContent makes the stored content that of the answers. The transaction must have locked them.
func replaceContent(ctx context.Context, tx pgx.Tx, answers []*state.Answer) error {
	if len(answers) == 0 {
		return nil
	}
	type (
		answer = *state.Answer
		use    = *umpirev1.ScheduledCluster
	)
	subjects := column(answers, func(a answer) string { return a.Subject })
	kinds := column(answers, func(a answer) string { return a.Kind })
	var batch pgx.Batch

	owners, places := flatten(answers, func(a answer) []decision.Place { return a.Places })
	batch.Queue(replacePlaces, subjects, kinds, owners,
		column(places, func(p decision.Place) string { return p.Workload }),
		column(places, func(p decision.Place) string { return p.Cluster }),
		column(places, func(p decision.Place) int32 { return p.Replicas }))

	owners, waiting := flatten(answers, func(a answer) []decision.Waiting { return a.Waiting })
	batch.Queue(replaceWaiting, subjects, kinds, owners,
		column(waiting, func(w decision.Waiting) string { return w.Workload }),
		column(waiting, func(w decision.Waiting) int32 { return w.Replicas }),
		column(waiting, func(w decision.Waiting) string { return arrayLiteral(w.Resources) }))

	owners, uses := flatten(answers, func(a answer) []use { return a.Uses })
	batch.Queue(replaceUses, subjects, kinds, owners,
		column(uses, use.GetName), column(uses, use.GetUsed), column(uses, use.GetFree), column(uses, numbersOf))

	return tx.SendBatch(ctx, &batch).Close()
}

// flatten lists the parts of all answers. For each part it gives the place of its answer, counted from 1.
func flatten[T any](answers []*state.Answer, partsOf func(*state.Answer) []T) (owners []int64, parts []T) {
	for i, answer := range answers {
		for _, part := range partsOf(answer) {
			owners = append(owners, int64(i+1))
			parts = append(parts, part)
		}
	}
	return owners, parts
}

// numbers is a resource's use, for those who read the views. Free is nil if the cluster does not list the resource.
type numbers struct {
	Used float64  `json:"used"`
	Free *float64 `json:"free,omitempty"`
}

// numbersOf leaves out an amount that is not a quantity. A schedule gives none.
func numbersOf(use *umpirev1.ScheduledCluster) map[string]numbers {
	all := map[string]numbers{}
	for name, text := range use.GetUsed() {
		if used, err := resource.ParseQuantity(text); err == nil {
			all[name] = numbers{Used: used.AsFloat64Slow()}
		}
	}
	for name, text := range use.GetFree() {
		if free, err := resource.ParseQuantity(text); err == nil {
			all[name] = numbers{Used: all[name].Used, Free: new(free.AsFloat64Slow())}
		}
	}
	return all
}
