// Package planner previews what multi-cluster systems would decide, from their manifests.
//
// Each system is a folder that implements fleet.System. This package names none of them outside
// the list below. It asks the what-if questions, compares two plans, and gives the verdict.
package planner

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada"
	"github.com/umpire/umpire/internal/planner/kruise"
	"github.com/umpire/umpire/internal/planner/kubeadmiral"
	"github.com/umpire/umpire/internal/planner/sveltos"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

// Systems is every system that can be planned.
var Systems = []fleet.System{karmada.System{}, kruise.System{}, kubeadmiral.System{}, sveltos.System{}}

// SystemNames lists the systems by name.
func SystemNames() []string {
	names := make([]string, len(Systems))
	for i, system := range Systems {
		names[i] = system.Name()
	}
	return names
}

// Kinds lists the kinds of every system.
func Kinds() []fleet.Kind {
	var kinds []fleet.Kind
	for _, system := range Systems {
		kinds = append(kinds, system.Kinds()...)
	}
	return kinds
}

func isControllerKey(key string) bool {
	return slices.ContainsFunc(Systems, func(system fleet.System) bool { return system.IsControllerKey(key) })
}

// Options is the settings of a plan. Every field is required.
type Options struct {
	// MaxReplyBytes is roughly the largest reply, and MaxSweepSteps the most totals that it sweeps.
	MaxReplyBytes, MaxSweepSteps int
	RenderLimits                 placement.Limits
	// Progress reports each step, on the goroutine that called Plan.
	Progress func(stage string, done, total int)
}

// Plan plans the request's manifests. It stops early when ctx ends.
func Plan(ctx context.Context, req *umpirev1.PlanRequest, options Options) (*umpirev1.PlanResponse, error) {
	j := &job{Options: options, req: req, reply: &umpirev1.PlanResponse{}}
	if err := j.run(ctx); err != nil {
		return nil, j.withClusters(ctx, err)
	}
	Finalize(j.reply, req)
	return j.reply, nil
}

// Finalize sorts the notes of a plan, and decides whether it fails.
// A caller that adds its own errors or warnings about the input must call it again.
func Finalize(reply *umpirev1.PlanResponse, req *umpirev1.PlanRequest) {
	reply.Warnings = sortedNotes(reply.GetWarnings())
	reply.Errors = sortedNotes(reply.GetErrors())
	reply.Failed = hasFailure(reply) || len(StrictFailures(reply, req)) > 0
}

// sortedNotes drops repeats, and gives an order that does not depend on the order of the files.
func sortedNotes(notes []*umpirev1.Note) []*umpirev1.Note {
	compare := func(a, b *umpirev1.Note) int {
		return cmp.Or(strings.Compare(a.GetCode(), b.GetCode()), strings.Compare(a.GetTarget(), b.GetTarget()),
			strings.Compare(a.GetMessage(), b.GetMessage()))
	}
	slices.SortFunc(notes, compare)
	return slices.CompactFunc(notes, func(a, b *umpirev1.Note) bool { return compare(a, b) == 0 })
}

// Losses lists every loss that a plan has judged: its removal if it has one, and then those of survive.
func Losses(reply *umpirev1.PlanResponse) []*umpirev1.Loss {
	if reply.GetRemoval() == nil {
		return reply.GetLosses()
	}
	return slices.Concat([]*umpirev1.Loss{reply.GetRemoval()}, reply.GetLosses())
}

func hasFailure(reply *umpirev1.PlanResponse) bool {
	targetFails := func(target *umpirev1.PlanTarget) bool { return target.GetError() != nil }
	itemFails := func(item *umpirev1.PlanItem) bool {
		return item.GetError() != nil || slices.ContainsFunc(item.GetTargets(), targetFails)
	}
	return len(reply.GetErrors()) > 0 || slices.ContainsFunc(reply.GetItems(), itemFails) ||
		slices.ContainsFunc(Losses(reply), func(loss *umpirev1.Loss) bool { return len(loss.GetCasualties()) > 0 }) ||
		slices.ContainsFunc(reply.GetSweeps(), func(sweep *umpirev1.Sweep) bool { return len(sweep.GetFailures()) > 0 })
}

// StrictFailures lists, sorted, the codes of the warnings that fail a plan because it is strict.
func StrictFailures(reply *umpirev1.PlanResponse, req *umpirev1.PlanRequest) []string {
	if !req.GetStrict() {
		return nil
	}
	codes := map[string]bool{}
	add := func(warnings []*umpirev1.Note) {
		for _, warning := range warnings {
			codes[warning.GetCode()] = true
		}
	}
	add(reply.GetWarnings())
	for _, item := range reply.GetItems() {
		add(item.GetWarnings())
	}
	for _, loss := range Losses(reply) {
		add(loss.GetWarnings())
	}
	for _, allowed := range req.GetAllow() {
		delete(codes, allowed)
	}
	return slices.Sorted(maps.Keys(codes))
}
