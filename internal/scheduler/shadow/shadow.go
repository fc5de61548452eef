// Package shadow compares the answers of Karmada's own scheduler with umpire's. It writes nothing.
package shadow

import (
	"context"

	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// Verdict says whether Karmada's strategy, as umpire computes it, gives the answer that Karmada gave.
type Verdict string

// The verdicts.
const (
	Agrees      Verdict = "agrees"
	Differs     Verdict = "differs"
	NotCompared Verdict = "notCompared"
)

// Report is the comparison for one binding. Each split is written as "east=2 and west=1".
type Report struct {
	Key     string
	Verdict Verdict
	// Karmada is what the binding has, Umpire is what umpire computes with Karmada's strategy,
	// and Balanced is what balanced would give. Balanced is empty if it does not apply.
	Karmada, Umpire, Balanced string
	// Moves is how many replicas balanced would move.
	Moves int64
	// Note says what else a reader must know, such as why it was not compared.
	Note string
}

// Observer follows the bindings that are marked as Ours, which here are those of Karmada's own scheduler.
type Observer struct {
	Ask policysplit.Ask
}

// Observe returns a report for each binding that has a new answer since the last call,
// and how many of all the bindings have each verdict.
func (o *Observer) Observe(ctx context.Context, world scheduler.World) ([]Report, map[Verdict]int, error) {
	return nil, nil, ctx.Err()
}
