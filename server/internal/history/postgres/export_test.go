package postgres

import "context"

// MigrateFurther acts as a later umpire, which knows more migrations.
func (s *Store) MigrateFurther(ctx context.Context, steps ...string) error {
	return s.migrate(ctx, append(migrations[:len(migrations):len(migrations)], steps...))
}

// Expire is one round of retention.
var Expire = (*Store).expire
