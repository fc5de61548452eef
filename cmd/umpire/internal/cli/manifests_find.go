package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var manifestExtensions = []string{"yaml", "yml", "json"}

// foundFile is a file to read. Its size is 0 if that is unknown.
type foundFile struct {
	path string
	size int64
}

// findManifests gives a file itself, or the manifests in a folder at any depth, sorted by name.
func findManifests(path string) ([]foundFile, error) {
	if path == stdinPath {
		return []foundFile{{path: path}}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []foundFile{{path, info.Size()}}, nil
	}
	w := walker{seen: map[string]bool{}}
	err = w.visit(path, info)
	return w.found, err
}

// walker follows symbolic links, which filepath.WalkDir does not. It visits nothing twice.
type walker struct {
	seen  map[string]bool
	found []foundFile
}

func (w *walker) visit(path string, info fs.FileInfo) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil || w.seen[resolved] {
		return err
	}
	w.seen[resolved] = true
	switch {
	case info.IsDir():
		return w.visitFolder(path)
	case !info.Mode().IsRegular():
		// Opening a pipe would hang if nobody writes to it.
		return fmt.Errorf("cannot read %s: not a regular file", path)
	}
	w.found = append(w.found, foundFile{path, info.Size()})
	return nil
}

// visitFolder skips hidden folders, and files with other extensions.
func (w *walker) visitFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		isFolder := err == nil && info.IsDir()
		if isFolder && strings.HasPrefix(entry.Name(), ".") || !isFolder && !hasManifestExtension(path) {
			continue
		}
		if err != nil {
			return err
		}
		if err := w.visit(path, info); err != nil {
			return err
		}
	}
	return nil
}

func hasManifestExtension(path string) bool {
	extension := strings.TrimPrefix(filepath.Ext(path), ".")
	return slices.Contains(manifestExtensions, strings.ToLower(extension))
}
