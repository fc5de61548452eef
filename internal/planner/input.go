package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/planner/fleet"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Input is the manifests of a request, parsed.
type Input struct {
	Live, Base, Files manifest.Parsed
	// Scope is the cluster-scoped kinds that the systems and the request know of.
	Scope     manifest.Scope
	namespace string
}

// ReadInput parses a request's files. It fails only if ctx ends.
func ReadInput(ctx context.Context, req *umpirev1.PlanRequest, progress func(string, int, int)) (*Input, error) {
	in := &Input{Scope: fleet.ScopeOf(nil, Kinds(), nil), namespace: cmp.Or(req.GetNamespace(), "default")}
	for _, kind := range req.GetClusterScopedKinds() {
		in.Scope[schema.ParseGroupKind(kind)] = true
	}
	done := 0
	total := len(req.GetLive()) + len(req.GetBase()) + len(req.GetFiles())
	read := func(into *manifest.Parsed, files []*umpirev1.File) error {
		for _, file := range files {
			progress("reading", done, total)
			done++
			name := cmp.Or(file.GetName(), fmt.Sprintf("file %d", done))
			if err := into.Add(ctx, &umpirev1.File{Name: name, Content: file.GetContent()}); err != nil {
				return err
			}
		}
		return nil
	}
	return in, cmp.Or(read(&in.Live, req.GetLive()), read(&in.Base, req.GetBase()), read(&in.Files, req.GetFiles()))
}

// States gives the objects before the change and after it, and the warnings about the input.
func (in *Input) States() (before, after *manifest.Objects, warnings []*umpirev1.Note) {
	scope := fleet.ScopeOf(in.Scope, Kinds(), slices.Concat(in.Live.Objects, in.Base.Objects, in.Files.Objects))
	live, liveRepeats := manifest.Collect(in.Live.Objects, scope, in.namespace)
	files, fileRepeats := manifest.Collect(in.Files.Objects, scope, in.namespace)
	// Warnings about the base are skipped, since the change may have fixed their cause.
	base, _ := manifest.Collect(in.Base.Objects, scope, in.namespace)
	before, after = manifest.Layers{Live: live, Base: base, Files: files, IsControllerKey: isControllerKey}.Merge()
	return before, after, slices.Concat(in.Live.Warnings, liveRepeats, in.Files.Warnings, fileRepeats)
}

// KeysInFiles returns the keys of the objects of one kind that the base or the files define.
func (in *Input) KeysInFiles(kind schema.GroupKind) map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, o := range slices.Concat(in.Base.Objects, in.Files.Objects) {
		if o.GroupKind() == kind {
			keys[in.Scope.SetNamespace(o, in.namespace).Key] = true
		}
	}
	return keys
}
