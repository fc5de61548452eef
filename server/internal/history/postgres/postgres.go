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

	"github.com/umpire/umpire/server/internal/history/store"
)

const connectTimeout = 5 * time.Second

// Store implements store.Store.
type Store struct {
	pool *pgxpool.Pool
	log  *zap.Logger
	// migrating is a lock that a caller can give up waiting for.
	migrating chan struct{}
	migrated  atomic.Bool
	stop      context.CancelFunc
	expiring  sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// Open fails only on a bad URL: it does not wait for the database, which is migrated on first use.
// Records older than retention are deleted, unless it is 0.
func Open(url string, retention time.Duration, log *zap.Logger) (*Store, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	// Unnamed statements are planned for their values. A generic plan suits rare values or common ones, never both.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	ctx, stop := context.WithCancel(context.Background())
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		stop()
		return nil, fmt.Errorf("the PostgreSQL URL's pool settings: %w", err)
	}
	s := &Store{pool: pool, log: log, migrating: make(chan struct{}, 1), stop: stop}
	if retention > 0 {
		s.expiring.Go(func() { s.keepExpiring(ctx, retention) })
	}
	return s, nil
}

// parse never passes on the driver's message, which may quote a password that it failed to find.
func parse(url string) (*pgxpool.Config, error) {
	malformed := errors.New("the PostgreSQL URL is malformed: want postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, " +
		"with valid options, and any @ / ? # % inside a part percent-encoded")
	// A stray @ means that part of a password would be taken for the host or database, which errors name.
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, malformed
	}
	config, err := pgxpool.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the PostgreSQL URL names a file that cannot be read: %w", file)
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

// use runs queries once the schema is there.
func (s *Store) use(ctx context.Context, queries func() error) error {
	if err := s.ready(ctx); err != nil {
		return err
	}
	err := queries()
	const undefinedTable = "42P01"
	if sqlState(err) == undefinedTable { // the database has been replaced by an empty one
		s.migrated.Store(false)
	}
	return err
}

// sqlState is the code of an error from the database, or empty.
func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}
