package repo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
)

// refuseConflicts fails the builds that define one object differently. Of equal definitions it keeps the first.
func (s *side) refuseConflicts() {
	type definitions struct {
		json   string
		differ bool
		builds []*build
	}
	byKey := map[manifest.Key]*definitions{}
	var keys []manifest.Key
	for _, b := range s.builds {
		for _, o := range b.objects {
			key := s.keyOf(o)
			if byKey[key] == nil {
				byKey[key] = &definitions{json: o.json}
				keys = append(keys, key)
			}
			d := byKey[key]
			d.differ = d.differ || d.json != o.json
			if !slices.Contains(d.builds, b) {
				d.builds = append(d.builds, b)
			}
		}
	}
	for _, key := range keys {
		d := byKey[key]
		if d.differ && len(d.builds) > 1 && slices.ContainsFunc(d.builds, func(b *build) bool { return !b.failed }) {
			s.refuseConflict(key, d.builds)
		}
	}
	for _, b := range s.builds {
		b.objects = slices.DeleteFunc(b.objects, func(o builtObject) bool {
			builds := byKey[s.keyOf(o)].builds
			return !b.failed && builds[slices.IndexFunc(builds, func(b *build) bool { return !b.failed })] != b
		})
	}
}

// keyOf leaves out the default namespace, so that an object without a namespace is equal to one that names it.
func (s *side) keyOf(o builtObject) manifest.Key {
	if o.Namespace == cmp.Or(s.namespace, "default") {
		o.Namespace = ""
	}
	return o.Key
}

func (s *side) refuseConflict(key manifest.Key, builds []*build) {
	var folders []string
	for _, b := range builds {
		b.failed = true
		folders = append(folders, b.folder.name())
	}
	s.errors = append(s.errors, notes.Newf(overlaysConflict, key.String(),
		"The overlays %s each define %s, so none of them is planned; pick one with -f, or leave the others out "+
			"with --exclude.", prose.List(folders), prose.Clip(key.String())))
}

// isDropped reports whether a kustomization lists this place on the other side of the change, and not on this side.
// To read it anyway would hide that the change adds or removes its objects.
func (s *side) isDropped(p place) bool {
	includer, isIncluded := s.other.includedBy[p.key()]
	return isIncluded && !p.isNamed() &&
		slices.ContainsFunc(s.candidates, func(k *kustomization) bool { return k.folder.key() == includer })
}

// isBelowUnreadKustomization reports whether a kustomization above the file could not be parsed.
func (s *side) isBelowUnreadKustomization(file place) bool {
	return slices.ContainsFunc(s.candidates, func(k *kustomization) bool {
		return k.Kind == "" && isWithin(k.folder.resolved, file.resolved) // parsing sets the kind
	})
}

// leftoverTest reports whether a manifest that no kustomization uses belongs with one all the same.
type leftoverTest func(ctx context.Context, file place, text string) bool

func (s *side) leftoverTest() leftoverTest {
	built := map[manifest.Key]bool{}
	for _, b := range s.builds {
		for _, o := range b.objects {
			built[manifest.Key{Group: o.Group, Kind: o.Kind, Name: o.sourceName}] = true
		}
	}
	isBuilt := func(o *manifest.Object) bool { return built[manifest.Key{Group: o.Group, Kind: o.Kind, Name: o.Name}] }
	return func(ctx context.Context, file place, text string) bool {
		folder := filepath.Dir(file.resolved)
		switch {
		case file.isNamed():
			return false
		case s.kustomizations[folder] != nil, s.usedFolders[folder], s.isDropped(file):
			return true
		}
		// Further down, only an unused patch or an old copy is a leftover.
		isAbove := func(k *kustomization) bool { return isWithin(k.folder.resolved, folder) }
		return slices.ContainsFunc(s.candidates, isAbove) && slices.ContainsFunc(parse(ctx, file, text).Objects, isBuilt)
	}
}
