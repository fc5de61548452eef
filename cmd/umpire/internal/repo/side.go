package repo

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// root is one path of -f or --base.
type root struct {
	// index is its position among the paths of its flag.
	index int
	// given is the path as the user wrote it, and revision the git revision that it is read at, if any.
	given, revision string
	// path is where it is on disk. It is empty if the change adds or deletes it.
	path string
	// resolved is the absolute path, without links.
	resolved string
}

// place is a file or a folder that a root leads to.
type place struct {
	root *root
	// relative is its path from the root, and resolved its absolute path without links.
	relative, resolved string
}

// placeKey is equal for the places that correspond before and after a change.
type placeKey struct {
	index    int
	relative string
}

func (r *root) placeOf(resolved string) place {
	relative, err := filepath.Rel(r.resolved, resolved)
	if err != nil {
		relative = resolved // on another drive
	}
	return place{r, relative, resolved}
}

func (p place) key() placeKey { return placeKey{p.root.index, p.relative} }

// isNamed reports whether the user gave this very path.
func (p place) isNamed() bool { return p.relative == "." }

// name is what messages call the place. In a request it must be valid UTF-8.
func (p place) name() string {
	name := filepath.Join(p.root.given, p.relative)
	switch {
	case p.root.given == StdinPath:
		name = "<stdin>"
	case p.root.revision != "":
		name = p.root.revision + ":" + name
	case p.isNamed():
		name = p.root.given
	}
	return strings.ToValidUTF8(name, "?")
}

// side is the manifests before a change, or those after it.
type side struct {
	*reader
	roots     []*root
	other     *side
	exclude   []string
	namespace string

	// found is the files that may be manifests.
	found []place
	// kustomizations holds each one that was found or is included, by its resolved folder.
	kustomizations map[string]*kustomization
	// candidates is the kustomizations that were found, in order.
	candidates []*kustomization
	// includedBy gives the folder of a kustomization that lists a file or a folder.
	includedBy map[placeKey]placeKey
	// used is the resolved files and folders that kustomizations list, and usedFolders the folders of those files.
	used, usedFolders map[string]bool
	builds            []*build

	files                []*umpirev1.File
	errors               []*umpirev1.Note
	unrelated, leftovers []string
	unplanned            []unplanned
}

func newSide(files *reader, o Options, paths []string) *side {
	s := &side{
		reader: files, exclude: o.Exclude, namespace: o.Namespace, kustomizations: map[string]*kustomization{},
		includedBy: map[placeKey]placeKey{}, used: map[string]bool{}, usedFolders: map[string]bool{},
	}
	for i, path := range paths {
		s.roots = append(s.roots, &root{index: i, given: path, path: path})
	}
	return s
}

func (s *side) isCompared() bool { return len(s.other.roots) > 0 }

// collect lists the files of the request. Within a path, what is built comes last, so it wins over a loose copy.
func (s *side) collect(ctx context.Context) error {
	isLeftover := s.leftoverTest()
	for _, r := range s.roots {
		for _, file := range s.found {
			if file.root != r || s.used[file.resolved] {
				continue
			}
			if err := s.collectFile(ctx, file, isLeftover); err != nil {
				return err
			}
		}
		s.collectBuilds(r)
	}
	return ctx.Err()
}

func (s *side) collectFile(ctx context.Context, file place, isLeftover leftoverTest) error {
	data, err := s.read(file)
	if err != nil {
		return err
	}
	name := file.name()
	text, bad := yamldoc.Text(data)
	content := classify(ctx, file, data, text)
	if isValuesFile(file) && (content == manifest.OtherContent || !manifest.LooksLikeManifest(text)) {
		s.unplanned = append(s.unplanned, unplanned{valuesFile, file, digestOf(text)})
	}
	switch {
	case content == manifest.OtherContent:
		s.unrelated = append(s.unrelated, name)
	case content == manifest.TemplateContent:
		s.unplanned = append(s.unplanned, unplanned{templateFile, file, digestOf(text)})
	case !file.isNamed() && s.isBelowUnreadKustomization(file):
		// The kustomization has an error, and may list this file.
	case isLeftover(ctx, file, text):
		s.leftovers = append(s.leftovers, name)
		if !s.isDropped(file) { // otherwise the plan shows it as added or deleted
			s.unplanned = append(s.unplanned, unplanned{leftoverFile, file, digestOf(text)})
		}
	default:
		if bad != nil {
			s.errors = append(s.errors, notes.InFilef(manifest.Unreadable, name, name, bad.Line, "%s.", bad.Cause))
		}
		s.files = append(s.files, &umpirev1.File{Name: name, Content: text})
	}
	return nil
}

// requestFiles gives an empty list for a side with no manifests, so that the request is still a comparison.
func (s *side) requestFiles() []*umpirev1.File {
	if len(s.files) == 0 && len(s.roots) > 0 {
		return []*umpirev1.File{{Name: place{root: s.roots[0], relative: "."}.name(), Content: "[]"}}
	}
	return slices.Clip(s.files)
}
