package postgres

import (
	"context"
	"slices"
)

// MigrateFurther migrates as a later version would, with more steps.
func (s *Store) MigrateFurther(ctx context.Context, steps ...string) error {
	later := s.migrations
	later.steps = slices.Concat(later.steps, steps)
	return newSchema(later, s.pool, s.log).migrate(ctx)
}

// Expire deletes the records from before a time.
var Expire = (*Store).expire

// ExpireAnswers deletes the answers from before a time.
var ExpireAnswers = (*State).expire

// The catch-up's lock, and the limits of its steps.
const (
	CatchUpLock    = catchUpLock
	CatchUpRecords = catchUpRecords
	CatchUpBytes   = catchUpBytes
)
