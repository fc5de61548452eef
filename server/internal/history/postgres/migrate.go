package postgres

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"
)

//go:embed migrations/001_decisions.sql
var version1 string

// migrations[n] takes the schema from version n to n+1. A released migration never changes.
var migrations = []string{version1}

// The keys of advisory locks. Each is "umpire" in ASCII, and then a number.
const (
	migrationLock int64 = 0x756d70697265_01
	expiryLock    int64 = 0x756d70697265_02
)

const (
	hasVersionTable = `
SELECT EXISTS (
	SELECT FROM pg_tables WHERE tablename = 'umpire_migrations' AND schemaname = ANY (current_schemas(false)))`

	createVersionTable = `
CREATE TABLE umpire_migrations (
	version integer PRIMARY KEY CHECK (version > 0),
	applied timestamptz NOT NULL DEFAULT now())`
)

// ensureMigrated migrates the database, unless that is done. After a failure, the next call tries again.
func (s *Store) ensureMigrated(ctx context.Context) error {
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
	if err := s.migrate(ctx, migrations); err != nil {
		return fmt.Errorf("preparing the history database: %w", err)
	}
	s.migrated.Store(true)
	return nil
}

// migrate applies the missing steps in one transaction. If none is missing, it needs no right to create tables.
func (s *Store) migrate(ctx context.Context, steps []string) error {
	var version int
	// With read committed, a replica that waited for the lock sees what the other replica did.
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
		version, err = lockSchema(ctx, tx)
		if err != nil {
			return err
		}
		return applySteps(ctx, tx, steps, version)
	})
	if err == nil && version < len(steps) {
		s.log.Info("migrated the history database", zap.Int("from", version), zap.Int("to", len(steps)))
	}
	return err
}

// lockSchema takes the migration lock, and returns the schema's version.
// In an empty database, it creates the table of versions.
func lockSchema(ctx context.Context, tx pgx.Tx) (version int, err error) {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
		return 0, err
	}
	var exists bool
	if err := tx.QueryRow(ctx, hasVersionTable).Scan(&exists); err != nil {
		return 0, err
	}
	if !exists {
		_, err = tx.Exec(ctx, createVersionTable)
		return 0, err
	}
	err = tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM umpire_migrations`).Scan(&version)
	return version, err
}

func applySteps(ctx context.Context, tx pgx.Tx, steps []string, version int) error {
	if version > len(steps) {
		return fmt.Errorf("its schema is version %d, and this umpire knows only up to %d: upgrade umpire",
			version, len(steps))
	}
	for n := version; n < len(steps); n++ {
		if _, err := tx.Exec(ctx, steps[n]); err != nil {
			return fmt.Errorf("migrating to version %d: %w", n+1, err)
		}
		if _, err := tx.Exec(ctx, `INSERT INTO umpire_migrations (version) VALUES ($1)`, n+1); err != nil {
			return err
		}
	}
	return nil
}
