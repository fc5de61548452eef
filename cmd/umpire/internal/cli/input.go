package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/repo"
)

// stdinPath is the path that stands for standard input.
const stdinPath = repo.StdinPath

var manifestExtensions = repo.Extensions

var errTooLarge = errors.New("larger than the limit")

// displayName is what messages call the file.
func displayName(path string) string {
	if path == stdinPath {
		return "<stdin>"
	}
	return path
}

func openFile(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path == stdinPath {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	return os.Open(path)
}

func readFile(cmd *cobra.Command, path string, maxBytes int64) ([]byte, error) {
	file, err := openFile(cmd, path)
	if err != nil {
		return nil, readError(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if int64(len(data)) > maxBytes {
		return nil, fmt.Errorf("%s is %w of %d bytes", displayName(path), errTooLarge, maxBytes)
	}
	return data, readError(err)
}

// readError rewords an error about a file, so that it does not name a system call.
func readError(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", e.Path, e.Err)
	}
	return err
}
