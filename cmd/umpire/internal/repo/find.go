package repo

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Extensions is those of the files that are read from a folder.
var Extensions = []string{"yaml", "yml", "json"}

// find lists the files, kustomizations and charts of every root.
func (s *side) find(ctx context.Context) error {
	for _, r := range s.roots {
		if err := s.findIn(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (s *side) findIn(ctx context.Context, r *root) error {
	if r.path == "" {
		return nil
	}
	if r.path == StdinPath {
		s.found = append(s.found, place{root: r, relative: "."})
		return nil
	}
	info, err := os.Stat(r.path)
	if err != nil {
		return err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		// A pipe, as from <(helm template), has no path to resolve.
		s.found = append(s.found, place{r, ".", r.path})
		return nil
	}
	r.resolved, err = resolve(r.path)
	if err != nil {
		return err
	}
	w := walker{side: s, root: r, seen: map[string]bool{}}
	return w.visit(ctx, ".", info)
}

func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// walker follows symbolic links, which filepath.WalkDir does not. It visits nothing twice.
type walker struct {
	*side
	root *root
	seen map[string]bool
}

func (w *walker) visit(ctx context.Context, relative string, info fs.FileInfo) error {
	path := filepath.Join(w.root.path, relative)
	resolved, err := resolve(path)
	if err != nil || w.seen[resolved] || w.isExcluded(relative) && !info.IsDir() {
		return err
	}
	w.seen[resolved] = true
	at := place{w.root, relative, resolved}
	switch {
	case info.IsDir():
		return w.visitFolder(ctx, at)
	case !info.Mode().IsRegular():
		// Opening a pipe would hang if nobody writes to it.
		return fmt.Errorf("cannot read %s: not a regular file", at.name())
	case isKustomizationFile(path):
		folder, err := resolve(filepath.Dir(path))
		if err != nil {
			return err
		}
		w.addCandidate(place{w.root, filepath.Join(relative, ".."), folder}, at)
		return nil
	}
	w.found = append(w.found, at)
	return w.expect(at, info.Size())
}

func (w *walker) visitFolder(ctx context.Context, folder place) error {
	entries, err := os.ReadDir(folder.resolved)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "Chart.yaml" }) {
		return w.addUnplannedFolder(chartFolder, folder)
	}
	for _, entry := range entries {
		if err := w.visitEntry(ctx, filepath.Join(folder.relative, entry.Name())); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// visitEntry skips hidden folders, other people's packages, and files with other extensions.
func (w *walker) visitEntry(ctx context.Context, relative string) error {
	path, name := filepath.Join(w.root.path, relative), filepath.Base(relative)
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	switch {
	case isFolder && strings.HasPrefix(name, "."), !isFolder && !mayHoldManifests(name), w.isExcluded(relative):
		return nil
	case err != nil:
		return err
	case isFolder && (name == "vendor" || name == "node_modules"):
		return w.skipPackages(place{w.root, relative, path})
	}
	return w.visit(ctx, relative, info)
}

// skipPackages leaves out a folder of dependencies. A vendor folder that is not Go's may hold manifests that are
// applied, so a comparison notices its changes.
func (w *walker) skipPackages(folder place) error {
	w.unrelated = append(w.unrelated, folder.name())
	if filepath.Base(folder.relative) != "vendor" || exists(filepath.Join(folder.resolved, "modules.txt")) {
		return nil
	}
	return w.addUnplannedFolder(vendorFolder, folder)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func mayHoldManifests(name string) bool {
	extension := strings.TrimPrefix(filepath.Ext(name), ".")
	return slices.Contains(Extensions, strings.ToLower(extension)) || name == "Kustomization"
}

// isExcluded tests a path from the root, and from the working folder. It also tests the corresponding path on the
// other side, since a file that only one side leaves out would look like a change.
func (w *walker) isExcluded(relative string) bool {
	if len(w.exclude) == 0 {
		return false
	}
	paths := []string{relative, filepath.Join(w.root.given, relative)}
	if w.root.index < len(w.other.roots) {
		paths = append(paths, filepath.Join(w.other.roots[w.root.index].given, relative))
	}
	for _, pattern := range w.exclude {
		pattern = path.Clean(pattern)
		if !strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, filepath.Base(paths[1])) {
			return true
		}
		if slices.ContainsFunc(paths, func(p string) bool {
			return p != "." && doublestar.MatchUnvalidated(pattern, filepath.ToSlash(p))
		}) {
			return true
		}
	}
	return false
}
