package repo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// build is the result of a kustomization that no other includes.
type build struct {
	*kustomization
	objects []builtObject
	failed  bool
}

type builtObject struct {
	manifest.Key
	json string
	// source is the file that first defines the object, and the rest is the object's line and name there.
	source     place
	line       int
	sourceName string
}

// build builds the kustomizations that no other includes.
func (s *side) build(ctx context.Context) error {
	sources := sourceIndex{}
	for _, k := range s.topKustomizations() {
		b := &build{kustomization: k}
		s.builds = append(s.builds, b)
		problem := s.run(ctx, b, sources)
		b.failed = problem != nil
		// Several overlays can share one broken base.
		isSame := func(note *umpirev1.Note) bool { return note.GetMessage() == problem.GetMessage() }
		if b.failed && !slices.ContainsFunc(s.errors, isSame) {
			s.errors = append(s.errors, problem)
		}
		size := 0
		for _, o := range b.objects {
			size += len(o.json)
		}
		if err := cmp.Or(s.count(k.file.name(), size), ctx.Err()); err != nil {
			return err
		}
	}
	s.refuseConflicts()
	return nil
}

func (s *side) topKustomizations() []*kustomization {
	var tops []*kustomization
	reached := map[*kustomization]bool{}
	add := func(k *kustomization) {
		for _, included := range k.closure() {
			reached[included] = true
		}
		if k.Kind == types.ComponentKind || s.isDropped(k.folder) {
			s.leftovers = append(s.leftovers, k.file.name())
		} else {
			tops = append(tops, k)
		}
	}
	for _, k := range s.candidates {
		if !s.used[k.folder.resolved] {
			add(k)
		}
	}
	// The rest include each other in a cycle, which kustomize reports.
	for _, k := range s.candidates {
		if !reached[k] {
			add(k)
		}
	}
	return tops
}

// run fills in the build's objects, or says why it cannot.
func (s *side) run(ctx context.Context, b *build, sources sourceIndex) *umpirev1.Note {
	for _, k := range b.closure() {
		if k.problem != nil {
			return k.problem
		}
	}
	resources, err := kustomize(b.kustomization)
	if err != nil {
		return b.describeFailure(ctx, err)
	}
	for _, r := range resources.Resources() {
		o, err := b.objectOf(r)
		if err != nil {
			b.objects = nil
			return b.describeFailure(ctx, err)
		}
		o.line, o.sourceName = sources.find(ctx, o)
		b.objects = append(b.objects, o)
	}
	return nil
}

func (b *build) objectOf(r *resource.Resource) (builtObject, error) {
	o := builtObject{Key: manifest.KeyOf(r.GetApiVersion(), r.GetKind(), r.GetNamespace(), r.GetName()), source: b.file}
	origin, err := r.GetOrigin()
	if err != nil {
		return o, err
	}
	if origin != nil {
		// An object may come with an annotation that names a file elsewhere.
		path := filepath.Join(b.folder.resolved, cmp.Or(origin.Path, origin.ConfiguredIn))
		if exists(path) {
			o.source = b.folder.root.placeOf(path)
		}
	}
	if !slices.Contains(b.BuildMetadata, types.OriginAnnotations) {
		if err := r.SetOrigin(nil); err != nil {
			return o, err
		}
	}
	data, err := r.MarshalJSON()
	o.json = strings.TrimSpace(string(data))
	return o, err
}

// describeFailure prefers an error with a file and a line to kustomize's own, which has neither.
func (b *build) describeFailure(ctx context.Context, err error) *umpirev1.Note {
	all := b.closure()
	for _, k := range all {
		for _, file := range k.manifests {
			data, _ := readRegular(file.resolved) // kustomize's error covers a file that cannot be read
			parsed := parse(ctx, file, string(data))
			if found := slices.Concat(parsed.Errors, parsed.Warnings); len(found) > 0 {
				return b.notef(kustomizeFailed, "", "%s", strings.TrimSuffix(found[0].GetMessage(), "."))
			}
		}
	}
	if slices.ContainsFunc(all, (*kustomization).mayHoldSecrets) {
		return b.notef(kustomizeFailed, "", "kustomize's message could quote a Secret, so run `kustomize build %s` "+
			"to see it", b.folder.name())
	}
	return b.notef(kustomizeFailed, "", "%s", innermost(err))
}

// sourceIndex holds the objects of each source file by kind, and their lines by name.
type sourceIndex map[string]map[string]map[string]int

// find gives the line and the name that a built object has in its source file.
func (index sourceIndex) find(ctx context.Context, o builtObject) (line int, name string) {
	if index[o.source.resolved] == nil {
		byKind := map[string]map[string]int{}
		data, _ := readRegular(o.source.resolved) // without it, the line is 1
		for _, source := range parse(ctx, o.source, string(data)).Objects {
			if byKind[source.Kind] == nil {
				byKind[source.Kind] = map[string]int{}
			}
			byKind[source.Kind][source.Name] = source.Line()
		}
		index[o.source.resolved] = byKind
	}
	// A prefix and a suffix may have been added, so take the longest part of the name that the file defines.
	lines := index[o.source.resolved][o.Kind]
	for length := len(o.Name); length > 0 && len(lines) > 0; length-- {
		for start := 0; start+length <= len(o.Name); start++ {
			if name := o.Name[start : start+length]; lines[name] > 0 {
				return lines[name], name
			}
		}
	}
	return 1, o.Name
}

// collectBuilds adds the builds of one root to the request. A build that failed on either side is left out of both,
// or its objects would look as if the change added or deleted them.
func (s *side) collectBuilds(r *root) {
	for _, b := range s.builds {
		failedThere := func(other *build) bool { return other.failed && other.folder.key() == b.folder.key() }
		if b.folder.root == r && !b.failed && !slices.ContainsFunc(s.other.builds, failedThere) {
			s.files = append(s.files, b.files()...)
		}
	}
}

// files gives the objects in files that are named after their sources. Each object is on the line where it starts
// there, so that notes point at it.
func (b *build) files() []*umpirev1.File {
	// Kustomize's order is the order of applying. To keep it, a file may be repeated, with empty lines each time.
	const maxEmptyLines = 8 << 20
	emptyLines := 0
	for _, o := range b.objects {
		emptyLines += o.line
	}
	if emptyLines > maxEmptyLines {
		slices.SortStableFunc(b.objects, func(a, b builtObject) int {
			return cmp.Or(strings.Compare(a.source.resolved, b.source.resolved), a.line-b.line)
		})
	}
	var files []*umpirev1.File
	for rest := b.objects; len(rest) > 0; {
		var text strings.Builder
		source, line := rest[0].source, 1
		for len(rest) > 0 && rest[0].source == source && rest[0].line >= line {
			text.WriteString(strings.Repeat("\n", rest[0].line-line) + rest[0].json)
			line, rest = rest[0].line, rest[1:]
		}
		files = append(files, &umpirev1.File{Name: source.name(), Content: text.String()})
	}
	return files
}
