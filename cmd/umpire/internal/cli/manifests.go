package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// mostManifestBytes bounds all that one plan reads, so that a mistaken path cannot fill memory.
const mostManifestBytes = 256 << 20

var manifestExtensions = []string{"yaml", "yml", "json"}

// manifests reads the paths that flags give.
type manifests struct {
	cmd *cobra.Command
	// emptyFolders says that a folder may hold nothing, as one side of a comparison may.
	emptyFolders bool
	bytes        int64
	// errors is the files that are not text. The others are still planned.
	errors []*umpirev1.Note
}

// source is a file to read, and its size if that is known.
type source struct {
	path string
	size int64
}

// read gives at least one file for each path.
func (m *manifests) read(paths []string) ([]*umpirev1.File, error) {
	var files []*umpirev1.File
	for _, path := range paths {
		sources, err := find(path)
		if err != nil {
			return nil, unreadable(err)
		}
		if len(sources) == 0 && !m.emptyFolders {
			return nil, fmt.Errorf("the folder %s holds no .yaml, .yml or .json file", path)
		} else if len(sources) == 0 {
			files = append(files, &umpirev1.File{Name: strings.ToValidUTF8(path, "?")})
		}
		expected := m.bytes
		for _, s := range sources {
			if expected += s.size; expected > mostManifestBytes {
				return nil, tooMuch(s.path)
			}
		}
		for _, s := range sources {
			file, err := m.file(s.path)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

func (m *manifests) file(path string) (*umpirev1.File, error) {
	name, data, err := readFile(m.cmd, path, int(mostManifestBytes-m.bytes))
	if errors.Is(err, errTooLarge) {
		return nil, tooMuch(name)
	} else if err != nil {
		return nil, unreadable(err)
	}
	m.bytes += int64(len(data))
	name = strings.ToValidUTF8(name, "?")
	content, fault := yamldoc.Text(data)
	if fault != nil {
		m.errors = append(m.errors, notes.Newf("UNREADABLE", name, "%s:%d: %s.", name, fault.Line, fault.Cause))
	}
	return &umpirev1.File{Name: name, Content: content}, nil
}

func tooMuch(name string) error {
	return fmt.Errorf("with %s the input is over the limit of %d MiB; give only the folders that hold manifests", name, mostManifestBytes>>20)
}

// unreadable leaves the name of the system call out of an error.
func unreadable(err error) error {
	if e := (*fs.PathError)(nil); errors.As(err, &e) {
		return fmt.Errorf("cannot read %s: %w", e.Path, e.Err)
	}
	return err
}

// find lists the files that a path stands for.
func find(path string) ([]source, error) {
	if path == "-" {
		return []source{{path: path}}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []source{{path, info.Size()}}, nil
	}
	w := walk{seen: map[string]bool{}}
	err = w.visit(path, info)
	return w.found, err
}

// walk lists a folder's manifests by name. It follows links, and visits nothing twice.
type walk struct {
	seen  map[string]bool
	found []source
}

func (w *walk) visit(path string, info fs.FileInfo) error {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil || w.seen[resolved] {
		return err
	}
	w.seen[resolved] = true
	switch {
	case info.IsDir():
		return w.folder(path)
	case !info.Mode().IsRegular():
		// Opening a pipe that nobody writes to would hang.
		return fmt.Errorf("cannot read %s: not a regular file", path)
	}
	w.found = append(w.found, source{path, info.Size()})
	return nil
}

func (w *walk) folder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		wanted := slices.Contains(manifestExtensions, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			wanted = !strings.HasPrefix(entry.Name(), ".")
		}
		if wanted && err == nil {
			err = w.visit(path, info)
		}
		if wanted && err != nil {
			return err
		}
	}
	return nil
}
