package postgres

import (
	"context"
	_ "embed"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"
)

var (
	//go:embed migrations/001_decisions.sql
	historyVersion1 string
	//go:embed migrations/state_001_answers.sql
	stateVersion1 string
)

// The keys of advisory locks. Each is "umpire" in ASCII, and then a number.
const (
	historyMigrationLock int64 = 0x756d70697265_01
	expiryLock           int64 = 0x756d70697265_02
	stateMigrationLock   int64 = 0x756d70697265_03
	forgetLock           int64 = 0x756d70697265_04
	catchUpLock          int64 = 0x756d70697265_05
)

// migrations makes one set of tables.
type migrations struct {
	name, versionTable string
	lock               int64
	// settings runs before anything is created.
	settings string
	// steps[n] takes the tables from version n to n+1. A released step never changes.
	steps []string
}

var (
	historyMigrations = migrations{
		name: "the history database", versionTable: "umpire_migrations", lock: historyMigrationLock,
		steps: []string{historyVersion1},
	}
	// The state has its own versions, because the first release refuses a history version above 1.
	stateMigrations = migrations{
		name: "the current state", versionTable: "umpire_state_migrations", lock: stateMigrationLock,
		// The state's trigger looks for its table beside umpire_decisions. While a migration waits for a lock
		// on that table, writers wait behind it. The limit is above the second in which autovacuum gives way.
		settings: `
SELECT set_config('search_path', relnamespace::regnamespace::text, true), set_config('lock_timeout', '2s', true)
FROM pg_class WHERE oid = 'umpire_decisions'::regclass`,
		steps: []string{stateVersion1},
	}
)

const (
	hasTable = `
SELECT EXISTS (SELECT FROM pg_tables WHERE tablename = $1 AND schemaname = ANY (current_schemas(false)))`

	createVersionTable = `
CREATE TABLE %s (
	version integer PRIMARY KEY CHECK (version > 0),
	applied timestamptz NOT NULL DEFAULT now())`
)

// schema is a set of tables that is migrated on first use.
type schema struct {
	migrations
	pool *pgxpool.Pool
	log  *zap.Logger
	// migrating is a lock. A caller stops waiting for it when its context ends.
	migrating *semaphore.Weighted
	migrated  atomic.Bool
}

func newSchema(m migrations, pool *pgxpool.Pool, log *zap.Logger) *schema {
	return &schema{migrations: m, pool: pool, log: log, migrating: semaphore.NewWeighted(1)}
}

// withSchema runs queries, after migrating the tables if that is needed.
func (s *schema) withSchema(ctx context.Context, queries func() error) error {
	if err := s.ensureMigrated(ctx); err != nil {
		return err
	}
	err := queries()
	const undefinedTable = "42P01"
	if sqlState(err) == undefinedTable { // the database has been replaced by an empty or an older one
		s.migrated.Store(false)
	}
	return err
}

// ensureMigrated migrates the tables, unless that is done. After a failure, the next call tries again.
func (s *schema) ensureMigrated(ctx context.Context) error {
	if s.migrated.Load() {
		return nil
	}
	if err := s.migrating.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.migrating.Release(1)
	if s.migrated.Load() {
		return nil
	}
	if err := s.migrate(ctx); err != nil {
		return fmt.Errorf("preparing %s: %w", s.name, err)
	}
	s.migrated.Store(true)
	return nil
}

// migrate applies the missing steps in one transaction. If none is missing, it needs no right to create tables.
func (s *schema) migrate(ctx context.Context) error {
	var version int
	err := pgx.BeginTxFunc(ctx, s.pool, writing, func(tx pgx.Tx) (err error) {
		version, err = s.lockAndReadVersion(ctx, tx)
		if err != nil {
			return err
		}
		return s.applySteps(ctx, tx, version)
	})
	if err == nil && version < len(s.steps) {
		s.log.Info("migrated "+s.name, zap.Int("from", version), zap.Int("to", len(s.steps)))
	}
	return err
}

// lockAndReadVersion creates the table of versions if there is none.
func (m migrations) lockAndReadVersion(ctx context.Context, tx pgx.Tx) (version int, err error) {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, m.lock); err != nil {
		return 0, err
	}
	if _, err := tx.Exec(ctx, m.settings); err != nil {
		return 0, err
	}
	var exists bool
	if err := tx.QueryRow(ctx, hasTable, m.versionTable).Scan(&exists); err != nil {
		return 0, err
	}
	if !exists {
		_, err = tx.Exec(ctx, fmt.Sprintf(createVersionTable, m.versionTable))
		return 0, err
	}
	err = tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM `+m.versionTable).Scan(&version)
	return version, err
}

func (m migrations) applySteps(ctx context.Context, tx pgx.Tx, version int) error {
	if version > len(m.steps) {
		return fmt.Errorf("its schema is version %d, and this umpire knows only up to %d: upgrade umpire",
			version, len(m.steps))
	}
	for n := version; n < len(m.steps); n++ {
		if _, err := tx.Exec(ctx, m.steps[n]); err != nil {
			return fmt.Errorf("migrating to version %d: %w", n+1, err)
		}
		if _, err := tx.Exec(ctx, `INSERT INTO `+m.versionTable+` (version) VALUES ($1)`, n+1); err != nil {
			return err
		}
	}
	return nil
}
