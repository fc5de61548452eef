package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/internal/yamldoc"
)

const (
	stdinName = "<stdin>"
	// largestRequestFile is far above what a server accepts; it stops a mistaken path from filling memory.
	largestRequestFile = 32 << 20
)

var errTooLarge = errors.New("larger than the limit")

// readFile reads a path, or standard input for "-", and returns the name to call it by.
func readFile(cmd *cobra.Command, path string, most int) (name string, data []byte, err error) {
	name, in := stdinName, cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", nil, err
		}
		defer file.Close()
		name, in = path, file
	}
	if data, err = io.ReadAll(io.LimitReader(in, int64(most)+1)); err == nil && len(data) > most {
		err = fmt.Errorf("%s is %w of %d bytes", name, errTooLarge, most)
	}
	return name, data, err
}

// requestSource is the one document of a request file.
type requestSource struct {
	name     string
	document *yamldoc.Document
}

func readRequest(cmd *cobra.Command, path string) (requestSource, error) {
	if path == "" {
		return requestSource{}, fmt.Errorf("give the request with -f FILE, or -f - for standard input; `%s --help` has an example", cmd.CommandPath())
	}
	name, data, err := readFile(cmd, path, largestRequestFile)
	if err != nil {
		return requestSource{}, err
	}
	source := requestSource{name: name}
	for document := range yamldoc.Read(data) {
		fault := document.Err
		if len(document.Repeats) > 0 {
			fault = &document.Repeats[0]
		} else if fault == nil && source.document != nil {
			fault = &yamldoc.Error{Line: document.Line(), Cause: "a second document starts here, but the file must hold one request"}
		}
		if fault != nil {
			return source, fmt.Errorf("%s:%d: %s", name, fault.Line, fault.Cause)
		}
		source.document = document
	}
	if source.document == nil {
		return source, errors.New(name + " holds no request")
	}
	if root, err := jsontree.Parse(string(source.document.JSON), 100); err == nil && root.Get("apiVersion") != nil && root.Get("kind") != nil {
		return source, fmt.Errorf("%s is a Kubernetes manifest, not a request; `umpire plan` reads manifests, and `%s --help` has an example of a request", name, cmd.CommandPath())
	}
	return source, nil
}

func (s requestSource) decode(into proto.Message) error {
	return wire.DecodeJSON(s.document.JSON, into)
}
