package postgres

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
)

// inIndexOrder begins a transaction that reads a page from an index, even if out-of-date statistics favor a sort.
var inIndexOrder = pgx.TxOptions{BeginQuery: reading.BeginQuery + `; SET LOCAL enable_sort = off`}

// answerColumns are the columns that scanAnswer reads, of an answer that is called a.
const answerColumns = `a.subject, a.kind, a.cluster, a.stamp, a.decision_id`

// scanAnswer reads an answer without its content, and then any other columns.
func scanAnswer(row pgx.CollectableRow, others ...any) (*state.Answer, error) {
	var (
		a                 state.Answer
		stamp, decisionID []byte
	)
	err := row.Scan(append([]any{&a.Subject, &a.Kind, &a.Cluster, &stamp, &decisionID}, others...)...)
	copy(a.Stamp[:], stamp)
	copy(a.DecisionID[:], decisionID)
	return &a, err
}

// selectPlaces takes the oldest stamp, a condition, an order and a limit.
// OFFSET 0 makes PostgreSQL look up the answer of each place that it reaches, and not join whole tables.
const selectPlaces = `
SELECT p.subject, p.kind, '', a.stamp, a.decision_id, p.workload, p.cluster, p.replicas
FROM umpire_state_places AS p, LATERAL (
	SELECT stamp, decision_id FROM umpire_state_answers
	WHERE subject = p.subject AND kind = p.kind AND cluster = '' AND stamp >= %s OFFSET 0) AS a
WHERE %s ORDER BY %s LIMIT %s`

const (
	placeOrder = `subject, kind, workload, cluster`
	// rowSubject is state.RowSubject.
	rowSubject = `CASE workload WHEN '' THEN subject ELSE subject || '/' || workload END`
)

// afterEveryName sorts after any name that state.CleanName returns.
var afterEveryName = strings.Repeat(string(utf8.MaxRune), state.MaxNameBytes/utf8.UTFMax+1)

// List implements state.Store.
func (s *State) List(
	ctx context.Context, filter state.Filter, after state.Position, limit int,
) (rows []*umpirev1.PlacementRow, err error) {
	var q query
	sql := q.places(filter, after, s.oldest(), limit)
	err = s.inTransaction(ctx, inIndexOrder, func(tx pgx.Tx) error {
		rows, err = collect(ctx, tx, scanPlacement, sql, q.args...)
		return err
	})
	return rows, err
}

func scanPlacement(row pgx.CollectableRow) (*umpirev1.PlacementRow, error) {
	var place decision.Place
	answer, err := scanAnswer(row, &place.Workload, &place.Cluster, &place.Replicas)
	return answer.Row(place), err
}

// places is the query for a page of places.
func (q *query) places(f state.Filter, after state.Position, oldest []byte, limit int) string {
	condition, order := q.placeCondition(f, after)
	oldestArg, limitArg := q.arg(oldest), q.arg(limit)
	page := func(subjects string) string {
		return fmt.Sprintf(selectPlaces, oldestArg, condition+" AND "+subjects, order, limitArg)
	}
	var text, own, workloadEnd string
	switch {
	case f.Subject != "":
		text, own = f.Subject, "subject = "+q.arg(f.Subject)
	case f.SubjectPrefix != "":
		text, own, workloadEnd = f.SubjectPrefix, q.subjectRange(f.SubjectPrefix), afterEveryName
	default:
		return page("true")
	}

	// Any slash in the text may be the one between a schedule's subject and a workload's name.
	var schedules, workloads []string
	for i := range len(text) {
		if text[i] == '/' {
			schedules = append(schedules, text[:i])
			workloads = append(workloads, text[i+1:])
		}
	}
	inSchedule := page("subject = schedule AND workload BETWEEN name AND name || " + q.arg(workloadEnd) + "::text")
	return fmt.Sprintf(`(%s) UNION ALL
		SELECT found.* FROM unnest(%s::text[], %s::text[]) AS cuts (schedule, name), LATERAL (%s) AS found
		ORDER BY %s LIMIT %s`, page(own), q.arg(schedules), q.arg(workloads), inSchedule, placeOrder, limitArg)
}

// placeCondition returns the condition for a filter and a position, and the columns of the index to read.
// As in newestIDs, ANY keeps a column in the order, which forces that column's own index.
func (q *query) placeCondition(f state.Filter, after state.Position) (condition, order string) {
	order = placeOrder
	conditions := []string{"subject >= " + q.arg(after.Subject)}
	// A scan may start at this comparison and not at a prefix, so the first page does without it.
	if after != (state.Position{}) {
		conditions = append(conditions, fmt.Sprintf("(%s) > (%s, %s, %s, %s)",
			placeOrder, q.arg(after.Subject), q.arg(after.Kind), q.arg(after.Workload), q.arg(after.Cluster)))
	}
	if f.Kind != "" {
		conditions = append(conditions, "kind = ANY (ARRAY["+q.arg(f.Kind)+"::text])")
		order = "kind, subject, workload, cluster"
	}
	if f.Cluster != "" {
		conditions = append(conditions, "cluster = ANY (ARRAY["+q.arg(f.Cluster)+"::text])")
		order = "cluster, subject, kind, workload"
	}
	if f.Subject != "" {
		conditions = append(conditions, q.arg(f.Subject)+"::text IN (subject, "+rowSubject+")")
	}
	if f.SubjectPrefix != "" {
		conditions = append(conditions, "starts_with("+rowSubject+", "+q.arg(f.SubjectPrefix)+")")
	}
	return strings.Join(conditions, " AND "), order
}
