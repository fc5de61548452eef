// Package plan previews what multi-cluster systems, such as Karmada, would decide.
// It reads their manifests, and needs no control plane.
//
// It says so wherever an answer depends on something that the manifests lack, or that it does not model.
package plan

import (
	"cmp"
	"context"

	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

// Service implements umpire.v1.PlanService. It is safe for concurrent use.
type Service struct {
	umpirev1.UnimplementedPlanServiceServer
	options planner.Options
}

// Limits bounds the work that one plan can cause. A request over a limit is refused with RESOURCE_EXHAUSTED.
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
		s.options.MaxReplyBytes = cmp.Or(l.ReplyBytes, s.options.MaxReplyBytes)
		s.options.MaxSweepSteps = cmp.Or(l.SweepSteps, s.options.MaxSweepSteps)
	}
}

// WithRenderLimits bounds each placement that a plan makes. An object over a limit is an item with an error.
func WithRenderLimits(l placement.Limits) Option {
	return func(s *Service) { s.options.RenderLimits = l }
}

// WithProgress reports each step of a plan, on the goroutine that called Plan.
func WithProgress(report func(stage string, done, total int)) Option {
	return func(s *Service) { s.options.Progress = report }
}

// New returns a Service.
func New(options ...Option) *Service {
	s := &Service{options: planner.Options{Progress: func(string, int, int) {}}}
	WithLimits(DefaultLimits())(s)
	for _, option := range options {
		option(s)
	}
	return s
}

// Plan plans the request's manifests. It stops early when ctx ends.
func (s *Service) Plan(ctx context.Context, req *umpirev1.PlanRequest) (*umpirev1.PlanResponse, error) {
	// A file's name is a path, which may be as long as PATH_MAX.
	if err := wire.Inspect(req, wire.Bounds{Items: 100_000, TextBytes: 4096}); err != nil {
		return nil, err
	}
	reply, err := planner.Plan(ctx, req, s.options)
	if err != nil {
		return nil, refusal.From(err)
	}
	return reply, nil
}
