package postgres

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

// State implements state.Store.
type State struct {
	// history is the tables of records, which must be there before the state's tables.
	history, tables *schema
	retention       time.Duration
	// wake starts a catch-up now.
	wake          chan struct{}
	lastPutFailed atomic.Bool
}

var _ state.Store = (*State)(nil)

func newState(history *schema, retention time.Duration) *State {
	return &State{
		history:   history,
		tables:    newSchema(stateMigrations, history.pool, history.log),
		retention: retention,
		wake:      make(chan struct{}, 1),
	}
}

const grantsAdvice = `History still works. To let this server's ROLE make the state's tables, run: ` +
	`GRANT CREATE ON SCHEMA public TO ROLE; GRANT REFERENCES, TRIGGER ON umpire_decisions TO ROLE. ` +
	`If another role has made them, run: GRANT SELECT ON umpire_state_migrations TO ROLE; ` +
	`GRANT SELECT, INSERT, UPDATE, DELETE ON umpire_state_answers, umpire_state_places, umpire_state_waiting, ` +
	`umpire_state_uses, umpire_state_forgotten, umpire_state_backlog, umpire_state_backfill TO ROLE`

// withSchema runs queries, after migrating the database if that is needed.
func (s *State) withSchema(ctx context.Context, queries func() error) error {
	return s.history.withSchema(ctx, func() error {
		err := s.tables.withSchema(ctx, queries)
		const insufficientPrivilege = "42501"
		if sqlState(err) == insufficientPrivilege {
			return fmt.Errorf("%w: %w. %s", state.ErrNotSetUp, err, grantsAdvice)
		}
		return err
	})
}

// inTransaction is withSchema for queries that need one transaction.
func (s *State) inTransaction(ctx context.Context, options pgx.TxOptions, queries func(pgx.Tx) error) error {
	return s.withSchema(ctx, func() error { return pgx.BeginTxFunc(ctx, s.tables.pool, options, queries) })
}

// isWritten reports whether this server's answers reach the state without the backlog. The State may be nil.
func (s *State) isWritten() bool {
	return s != nil && s.tables.migrated.Load() && !s.lastPutFailed.Load()
}

// oldest is the smallest stamp that has not expired.
func (s *State) oldest() []byte {
	id := store.NewID(time.Now().Add(-s.retention), 0)
	return id[:]
}

// collect runs a query in a transaction, and reads all of its rows.
func collect[T any](ctx context.Context, tx pgx.Tx, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, err := tx.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}
