package postgres

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/umpire/umpire/server/internal/history/store"
)

// query collects a statement's parameters. Users' text reaches the database in no other way.
type query struct{ args []any }

// arg adds a parameter and returns its placeholder.
func (q *query) arg(value any) string {
	q.args = append(q.args, value)
	return "$" + strconv.Itoa(len(q.args))
}

// span is the condition on id for the filter's times, and for before unless it is zero.
func (q *query) span(f store.Filter, before store.ID) string {
	sql := "true"
	bound := func(operator string, id store.ID) { sql += " AND id " + operator + " " + q.arg(id[:]) }
	if !f.Since.IsZero() {
		bound(">=", store.NewID(f.Since, 0))
	}
	if !f.Until.IsZero() {
		bound("<", store.NewID(f.Until, 0))
	}
	if before != (store.ID{}) {
		bound("<", before)
	}
	return sql
}

// term is a filter that an index on (column, id) answers.
type term struct{ table, column, value string }

const (
	decisions = "umpire_decisions"
	tags      = "umpire_tags"
)

// terms lists the filters that are set, except for the prefix and the times.
func terms(f store.Filter) (set []term) {
	add := func(table, column, prefix, value string) {
		if value != "" {
			set = append(set, term{table, column, prefix + value})
		}
	}
	add(decisions, "subject", "", f.Subject)
	add(decisions, "kind", "", f.Kind)
	add(decisions, "caller", "", f.Caller)
	add(decisions, "outcome", "", f.Outcome)
	add(tags, "tag", clusterTag, f.Cluster)
	add(tags, "tag", warningTag, f.Warning)
	return set
}

// where is the whole filter as a condition on umpire_decisions.
func (q *query) where(f store.Filter, before store.ID) string {
	span := q.span(f, before)
	conditions := []string{span}
	for _, t := range terms(f) {
		condition := t.column + " = " + q.arg(t.value)
		if t.table == tags {
			condition = "id IN (SELECT id FROM umpire_tags WHERE " + condition + " AND " + span + ")"
		}
		conditions = append(conditions, condition)
	}
	if f.SubjectPrefix != "" {
		conditions = append(conditions, q.prefix(f.SubjectPrefix))
	}
	return strings.Join(conditions, " AND ")
}

// prefix is a range of subjects. Unlike a pattern, it has no characters with a meaning.
func (q *query) prefix(prefix string) string {
	sql := "subject >= " + q.arg(prefix)
	runes := []rune(strings.TrimRight(prefix, string(utf8.MaxRune)))
	if len(runes) == 0 {
		return sql
	}
	last := &runes[len(runes)-1]
	for *last++; !utf8.ValidRune(*last); { // skip the surrogates
		*last++
	}
	return sql + " AND subject < " + q.arg(string(runes))
}
