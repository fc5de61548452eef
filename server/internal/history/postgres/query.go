package postgres

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/umpire/umpire/server/internal/history/store"
)

// query collects the parameters of a statement. Users' text reaches the database only as a parameter.
type query struct{ args []any }

// arg adds a parameter and returns its placeholder.
func (q *query) arg(value any) string {
	q.args = append(q.args, value)
	return "$" + strconv.Itoa(len(q.args))
}

// where is the whole filter as a condition on umpire_decisions.
func (q *query) where(f store.Filter, before store.ID) string {
	idRange := q.idRange(f, before)
	conditions := []string{idRange}
	for _, t := range termsOf(f) {
		condition := t.column + " = " + q.arg(t.value)
		if t.table == tagsTable {
			condition = "id IN (SELECT id FROM umpire_tags WHERE " + condition + " AND " + idRange + ")"
		}
		conditions = append(conditions, condition)
	}
	if f.SubjectPrefix != "" {
		conditions = append(conditions, q.subjectRange(f.SubjectPrefix))
	}
	return strings.Join(conditions, " AND ")
}

// idRange is the condition for the filter's times, and for before if that is not zero.
func (q *query) idRange(f store.Filter, before store.ID) string {
	sql := "true"
	add := func(operator string, id store.ID) { sql += " AND id " + operator + " " + q.arg(id[:]) }
	if !f.Since.IsZero() {
		add(">=", store.NewID(f.Since, 0))
	}
	if !f.Until.IsZero() {
		add("<", store.NewID(f.Until, 0))
	}
	if before != (store.ID{}) {
		add("<", before)
	}
	return sql
}

// subjectRange is the condition for a prefix. Unlike LIKE, a range treats no character specially.
func (q *query) subjectRange(prefix string) string {
	sql := "subject >= " + q.arg(prefix)
	// The range ends at the prefix with its last character increased by one.
	end := []rune(strings.TrimRight(prefix, string(utf8.MaxRune)))
	if len(end) == 0 {
		return sql
	}
	last := len(end) - 1
	end[last]++
	for !utf8.ValidRune(end[last]) { // skip the surrogates
		end[last]++
	}
	return sql + " AND subject < " + q.arg(string(end))
}

// term is one part of a filter. An index on (column, id) answers it.
type term struct{ table, column, value string }

const (
	decisionsTable = "umpire_decisions"
	tagsTable      = "umpire_tags"
)

// termsOf lists the parts of a filter that are set, except for the prefix and the times.
func termsOf(f store.Filter) (terms []term) {
	add := func(table, column, prefix, value string) {
		if value != "" {
			terms = append(terms, term{table, column, prefix + value})
		}
	}
	add(decisionsTable, "subject", "", f.Subject)
	add(decisionsTable, "kind", "", f.Kind)
	add(decisionsTable, "caller", "", f.Caller)
	add(decisionsTable, "outcome", "", f.Outcome)
	add(tagsTable, "tag", clusterTag, f.Cluster)
	add(tagsTable, "tag", warningTag, f.Warning)
	return terms
}
