package postgres

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

const expiryBatchSize = 1000

// deleteOldest takes an id, a batch size and a lock. It deletes nothing while another replica holds the lock.
const deleteOldest = `
WITH d AS (
	DELETE FROM umpire_decisions WHERE id = ANY (ARRAY(
		SELECT id FROM umpire_decisions WHERE id < $1 AND (SELECT pg_try_advisory_xact_lock($3)) ORDER BY id LIMIT $2))
	RETURNING id, clusters, warnings
), untagged AS (
	DELETE FROM umpire_tags WHERE (tag, id) IN (SELECT tag, id FROM d, ` + tagsOfRow + `)
)
SELECT count(*) FROM d`

// runExpiry calls expire until ctx ends. It runs at once, and then every minute, or more often
// if retention is shorter.
func (s *Store) runExpiry(
	ctx context.Context, what string, retention time.Duration, expire func(context.Context, time.Time) error,
) {
	ticker := time.NewTicker(min(max(retention, time.Second), time.Minute))
	defer ticker.Stop()
	for {
		err := expire(ctx, time.Now().Add(-retention))
		if err != nil && ctx.Err() == nil && !errors.Is(err, state.ErrNotSetUp) { // the catch-up logs that one
			s.log.Warn("cannot delete old "+what, zap.Error(err))
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// expire deletes the records from before a time, in short transactions. It keeps those that the state still needs.
func (s *Store) expire(ctx context.Context, before time.Time) error {
	end := store.NewID(before, 0)
	if s.State != nil {
		end = s.State.firstNeeded(ctx, end)
	}
	return s.withSchema(ctx, func() error {
		for deleted := expiryBatchSize; deleted == expiryBatchSize; {
			row := s.pool.QueryRow(ctx, deleteOldest, end[:], expiryBatchSize, expiryLock)
			if err := row.Scan(&deleted); err != nil {
				return err
			}
		}
		return nil
	})
}
