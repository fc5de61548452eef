package repo

import (
	"fmt"
	"io"
	"os"
)

// maxBytes limits all the files of one plan together, so that a wrong path cannot fill memory.
const maxBytes = 256 << 20

// reader reads the files of one plan, within the limit.
type reader struct {
	stdin io.Reader
	// bytesFound is the size of the files that will be read. With it, too much input is refused before it is read.
	bytesFound int64
	bytesRead  int64
}

func (r *reader) expect(file place, size int64) error {
	r.bytesFound += size
	if r.bytesFound > maxBytes {
		return tooMuchInput(file.name())
	}
	return nil
}

// read reads a file that the request will hold.
func (r *reader) read(file place) ([]byte, error) {
	source := r.stdin
	if file.root.path != StdinPath {
		opened, err := os.Open(file.resolved)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		source = opened
	}
	data, err := io.ReadAll(io.LimitReader(source, maxBytes-r.bytesRead+1))
	if err != nil {
		return nil, err
	}
	return data, r.count(file.name(), len(data))
}

func (r *reader) count(name string, size int) error {
	r.bytesRead += int64(size)
	if r.bytesRead > maxBytes {
		return tooMuchInput(name)
	}
	return nil
}

func tooMuchInput(name string) error {
	return fmt.Errorf("with %s the input is over the limit of %d MiB; give only the folders that hold manifests, "+
		"or use --exclude", name, maxBytes>>20)
}

// readRegular reads a file that a kustomization names. That may be anything, such as a device.
func readRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxBytes:
		return nil, tooMuchInput(path)
	}
	return os.ReadFile(path)
}
