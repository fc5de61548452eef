package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxManifestBytes limits all the files of one plan together, so that a wrong path cannot fill memory.
const maxManifestBytes = 256 << 20

// manifestReader reads the files and folders of one plan.
type manifestReader struct {
	cmd *cobra.Command
	// allowEmptyFolders is for a comparison, in which one side may have no manifests.
	allowEmptyFolders bool
	bytesRead         int64
	// errors has a note for each file that is not text. The other files are still planned.
	errors []*umpirev1.Note
}

// read returns at least one file for each path. An empty folder gives an empty file.
func (m *manifestReader) read(paths []string) ([]*umpirev1.File, error) {
	var files []*umpirev1.File
	for _, path := range paths {
		found, err := m.find(path)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			files = append(files, &umpirev1.File{Name: fileName(path)})
		}
		for _, f := range found {
			file, err := m.readFile(f.path)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// find lists the files of a path. It checks their sizes, so that too much input is refused before it is read.
func (m *manifestReader) find(path string) ([]foundFile, error) {
	found, err := findManifests(path)
	if err != nil {
		return nil, readError(err)
	}
	if len(found) == 0 && !m.allowEmptyFolders {
		return nil, fmt.Errorf("the folder %s holds no .yaml, .yml or .json file", path)
	}
	total := m.bytesRead
	for _, f := range found {
		total += f.size
		if total > maxManifestBytes {
			return nil, tooMuchInput(f.path)
		}
	}
	return found, nil
}

func (m *manifestReader) readFile(path string) (*umpirev1.File, error) {
	data, err := readFile(m.cmd, path, maxManifestBytes-m.bytesRead)
	if errors.Is(err, errTooLarge) {
		return nil, tooMuchInput(path)
	}
	if err != nil {
		return nil, err
	}
	m.bytesRead += int64(len(data))
	name := fileName(path)
	content, bad := yamldoc.Text(data)
	if bad != nil {
		m.errors = append(m.errors, notes.InFilef(manifest.Unreadable, name, name, bad.Line, "%s.", bad.Cause))
	}
	return &umpirev1.File{Name: name, Content: content}, nil
}

// fileName is the name of a file in a request, where it must be valid UTF-8.
func fileName(path string) string { return strings.ToValidUTF8(displayName(path), "?") }

func tooMuchInput(path string) error {
	return fmt.Errorf("with %s the input is over the limit of %d MiB; give only the folders that hold manifests",
		displayName(path), maxManifestBytes>>20)
}
