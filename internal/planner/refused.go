package planner

import (
	"context"

	"github.com/umpire/umpire/internal/refusal"
)

// withClusters adds the clusters of the manifests to a refusal, so that history finds it by them.
func (j *job) withClusters(ctx context.Context, err error) error {
	refused := *refusal.From(err)
	if !j.loadStarted {
		// A bad option is refused before the manifests are read. If they are bad too, the option is still the cause.
		_, _, _ = j.load(ctx)
	}
	refused.Clusters = j.reply.GetClusters()
	if len(refused.Clusters) == 0 {
		return err
	}
	return refusedPlan{error: err, refusal: &refused}
}

// refusedPlan is an error in which errors.As finds the refusal with its clusters first.
type refusedPlan struct {
	error
	refusal *refusal.Error
}

func (e refusedPlan) Unwrap() []error { return []error{e.refusal, e.error} }
