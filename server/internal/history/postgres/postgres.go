// Package postgres keeps decisions and the current state in a PostgreSQL database that replicas share.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/umpire/umpire/server/internal/history/store"
)

const connectTimeout = 5 * time.Second

// noJIT is for queries that take longer to compile than to run.
const noJIT = `SET LOCAL jit = off`

// reading begins a transaction whose queries all see the same rows.
var reading = pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ` + noJIT}

// writing begins a transaction that takes locks. With read committed, a replica that waited for a lock sees what
// the other replica did. The timeout frees the locks of a replica that has frozen or lost its network.
var writing = pgx.TxOptions{
	BeginQuery: `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s'; ` + noJIT,
}

// Options configures a Store.
type Options struct {
	// Retention is how long a record is kept. If it is 0, records never expire.
	Retention time.Duration
	// StateRetention is how long the current state keeps an answer. If it is 0, the Store has no State.
	StateRetention time.Duration
	Logger         *zap.Logger
}

// Store implements store.Store.
type Store struct {
	*schema
	// State is the current state in the same database. It is closed with the Store.
	State *State

	// retention is 0 if records never expire.
	retention  time.Duration
	stop       context.CancelFunc
	background sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// Open fails only on a bad URL. It does not wait for the database, which is migrated when it is first reached.
func Open(url string, o Options) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	// In this mode, PostgreSQL plans each query for its values. No single plan suits both rare and common values.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	ctx, stop := context.WithCancel(context.Background())
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		stop()
		return nil, fmt.Errorf("the PostgreSQL URL has invalid pool settings: %w", err)
	}
	s := &Store{schema: newSchema(historyMigrations, pool, o.Logger), retention: o.Retention, stop: stop}
	if o.StateRetention > 0 {
		s.State = newState(s.schema, o.StateRetention)
		s.background.Go(func() { s.State.runCatchUp(ctx) })
		s.background.Go(func() { s.runExpiry(ctx, "answers", o.StateRetention, s.State.expire) })
	}
	if o.Retention > 0 {
		s.background.Go(func() { s.runExpiry(ctx, "decisions", o.Retention, s.expire) })
	}
	return s, nil
}

// parseURL never returns the driver's message. For a malformed URL, that message may quote the password.
func parseURL(url string) (*pgxpool.Config, error) {
	malformed := errors.New("the PostgreSQL URL is malformed: " +
		"use postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE with valid options, " +
		"and percent-encode any @ / ? # % inside a part")
	// With such a character in it, part of a password would be read as the host or database. Errors quote those.
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, malformed
	}
	config, err := pgxpool.ParseConfig(url)
	if fileErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the PostgreSQL URL names a file that cannot be read: %w", fileErr)
	} else if err != nil {
		return nil, malformed
	}
	return config, nil
}

// Close implements store.Store.
func (s *Store) Close() {
	s.stop()
	s.background.Wait()
	s.pool.Close()
}

// sqlState is the code of an error from the database, or "" for any other error.
func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}
