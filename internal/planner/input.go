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
	// skipped is the names of the files from folders that are not manifests, by what they hold.
	skipped map[manifest.Content][]string
}

// ReadInput parses a request's files. It fails only if ctx ends.
func ReadInput(ctx context.Context, req *umpirev1.PlanRequest, progress func(string, int, int)) (*Input, error) {
	in := &Input{
		Scope:     fleet.ScopeOf(nil, Kinds(), nil),
		namespace: cmp.Or(req.GetNamespace(), "default"),
		skipped:   map[manifest.Content][]string{},
	}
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
			if err := in.addFile(ctx, into, name, file); err != nil {
				return err
			}
		}
		return nil
	}
	return in, cmp.Or(read(&in.Live, req.GetLive()), read(&in.Base, req.GetBase()), read(&in.Files, req.GetFiles()))
}

func (in *Input) addFile(ctx context.Context, into *manifest.Parsed, name string, file *umpirev1.File) error {
	if file.GetInFolder() {
		if content := manifest.Classify(ctx, file.GetContent()); content != manifest.ManifestContent {
			in.skipped[content] = append(in.skipped[content], name)
			return ctx.Err()
		}
	}
	return into.Add(ctx, &umpirev1.File{Name: name, Content: file.GetContent()})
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
