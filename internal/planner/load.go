package planner

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// load gives the manifests to each system, and reports what is wrong with them.
// Before is nil unless the request describes a change.
func (j *job) load(ctx context.Context) (before, after *fleet.Fleet, err error) {
	j.loadStarted = true
	in, err := ReadInput(ctx, j.req, j.Progress)
	if err != nil {
		return nil, nil, err
	}
	j.reportInput(in)
	objectsBefore, objectsAfter, warnings := in.States()
	after = j.loadFleet(objectsAfter)
	j.warn(slices.Concat(warnings, after.Warnings, typoWarnings(objectsAfter))...)
	j.reply.PlacementClusters = sets.Of(after.PlacementClusters)
	j.reply.Clusters = sets.Of(slices.Concat(after.PlacementClusters, after.OtherClusters))

	if len(j.req.GetBase()) > 0 || len(j.req.GetLive()) > 0 && len(j.req.GetFiles()) > 0 {
		before = j.loadFleet(objectsBefore)
	}
	return before, after, ctx.Err()
}

// reportInput reports the files and documents that gave no object.
func (j *job) reportInput(in *Input) {
	j.reply.Errors = slices.Concat(in.Live.Errors, in.Base.Errors, in.Files.Errors)
	if len(j.req.GetFiles()) > 0 && in.Files.IsEmpty() {
		j.reply.Errors = append(j.reply.Errors, notes.Newf(noInput, "", "The files hold no documents."))
	}
	if skipped := in.Files.Skipped; len(skipped) > 0 {
		j.warn(notes.Newf(notAnObject, "", "Skipped %s that an API server would not store as an object: %s.",
			prose.Count(len(skipped), "document"), prose.List(sets.Of(skipped))))
	}
	if templates := sets.Of(in.skipped[manifest.TemplateContent]); len(templates) > 0 {
		j.warn(notes.Newf(TemplateSkipped, "", "Skipped %s: %s. Give the output of the tool that renders them.",
			prose.Count(len(templates), "unrendered template"), prose.List(templates)))
	}
	j.reply.SkippedFiles = sets.Of(in.skipped[manifest.OtherContent])
}

func (j *job) loadFleet(objects *manifest.Objects) *fleet.Fleet {
	f := fleet.New(objects)
	f.RenderLimits = j.RenderLimits
	for _, system := range Systems {
		system.Load(f)
	}
	j.reply.Errors = append(j.reply.Errors, f.Errors...)
	return f
}
