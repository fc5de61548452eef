// Package postgres keeps decisions in a PostgreSQL database that replicas share.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/umpire/umpire/server/internal/history/store"
)

const connectTimeout = 5 * time.Second

// Store implements store.Store.
type Store struct {
	pool *pgxpool.Pool
	log  *zap.Logger
	// retention is 0 if records never expire.
	retention time.Duration
	// migrating is a lock. A caller stops waiting for it when its context ends.
	migrating *semaphore.Weighted
	migrated  atomic.Bool
	stop      context.CancelFunc
	expiring  sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// Open fails only on a bad URL. It does not wait for the database, which is migrated on first use.
// Records older than retention are deleted, unless retention is 0.
func Open(url string, retention time.Duration, log *zap.Logger) (*Store, error) {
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
	s := &Store{pool: pool, log: log, retention: retention, migrating: semaphore.NewWeighted(1), stop: stop}
	if retention > 0 {
		s.expiring.Go(func() { s.runExpiry(ctx, retention) })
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
	s.expiring.Wait()
	s.pool.Close()
}

// withSchema runs queries, after migrating the database if that is needed.
func (s *Store) withSchema(ctx context.Context, queries func() error) error {
	if err := s.ensureMigrated(ctx); err != nil {
		return err
	}
	err := queries()
	const undefinedTable = "42P01"
	if sqlState(err) == undefinedTable { // the database has been replaced by an empty one
		s.migrated.Store(false)
	}
	return err
}

// sqlState is the code of an error from the database, or "" for any other error.
func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}
