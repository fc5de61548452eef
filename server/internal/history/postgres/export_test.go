package postgres

import (
	"context"
	"slices"
)

// MigrateFurther migrates as a later version would, with more steps.
func (s *Store) MigrateFurther(ctx context.Context, steps ...string) error {
	return s.migrate(ctx, slices.Concat(migrations, steps))
}

// Expire deletes the records from before a time.
var Expire = (*Store).expire
