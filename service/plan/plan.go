// Package plan previews what Karmada, OpenKruise, KubeAdmiral and Sveltos would
// decide, from their manifests and with no control plane.
//
// It reads the manifests into requests for the decision packages, and says so
// wherever an answer rests on something that they lack or that it does not model.
package plan

import (
	"cmp"
	"context"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Service implements umpire.v1.PlanService. It is safe for concurrent use.
type Service struct {
	umpirev1.UnimplementedPlanServiceServer
	limits   Limits
	progress func(stage string, done, total int)
}

// Limits bounds the work that one plan can cause. Past one, the request is refused with RESOURCE_EXHAUSTED.
type Limits struct {
	// ReplyBytes is roughly the largest reply: its targets, notes, objects and diffs.
	ReplyBytes int
	// SweepSteps is the most totals that one request sweeps.
	SweepSteps int
}

// DefaultLimits returns the limits of a Service made without WithLimits.
func DefaultLimits() Limits { return Limits{ReplyBytes: 512 << 20, SweepSteps: 10_000} }

// Option changes a default of New.
type Option func(*Service)

// WithLimits replaces the default limits with the fields that are not zero.
func WithLimits(l Limits) Option {
	return func(s *Service) {
		s.limits = Limits{ReplyBytes: cmp.Or(l.ReplyBytes, s.limits.ReplyBytes), SweepSteps: cmp.Or(l.SweepSteps, s.limits.SweepSteps)}
	}
}

// WithProgress reports each step of a plan, on the goroutine that called Plan.
func WithProgress(report func(stage string, done, total int)) Option {
	return func(s *Service) { s.progress = report }
}

// New returns a Service.
func New(options ...Option) *Service {
	s := &Service{limits: DefaultLimits(), progress: func(string, int, int) {}}
	for _, option := range options {
		option(s)
	}
	return s
}

// Plan plans the request's manifests. It stops early once ctx ends.
func (s *Service) Plan(ctx context.Context, req *umpirev1.PlanRequest) (*umpirev1.PlanResponse, error) {
	// A file's name is a path, which may be as long as PATH_MAX.
	if err := wire.Inspect(req, wire.Bounds{Items: 100_000, TextBytes: 4096}); err != nil {
		return nil, err
	}
	reply, err := (&job{Service: s, req: req, reply: &umpirev1.PlanResponse{}, confidential: map[*jsontree.Node]bool{}}).run(ctx)
	if err != nil {
		return nil, refusal.From(err)
	}
	return reply, nil
}
