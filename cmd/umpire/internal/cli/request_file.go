package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/yamldoc"
)

// maxRequestFileBytes keeps a wrong path from filling memory. It is far above what a server accepts.
const maxRequestFileBytes = 32 << 20

// requestFile is a file that holds one request.
type requestFile struct {
	name string
	*yamldoc.Document
}

func readRequestFile(cmd *cobra.Command, path string) (*requestFile, error) {
	seeHelp := fmt.Sprintf("`%s --help` has an example of a request", cmd.CommandPath())
	if path == "" {
		return nil, fmt.Errorf("give the request with -f FILE, or -f - for standard input; %s", seeHelp)
	}
	data, err := readFile(cmd, path, maxRequestFileBytes)
	if err != nil {
		return nil, err
	}
	name := displayName(path)
	document, bad := onlyDocument(data)
	switch {
	case bad != nil:
		return nil, fmt.Errorf("%s:%d: %s", name, bad.Line, bad.Cause)
	case document == nil:
		return nil, fmt.Errorf("%s holds no request", name)
	case isManifest(document):
		return nil, fmt.Errorf("%s is a Kubernetes manifest, not a request; `umpire plan` reads manifests, and %s",
			name, seeHelp)
	}
	return &requestFile{name, document}, nil
}

// onlyDocument returns nil if the file has no document.
func onlyDocument(data []byte) (*yamldoc.Document, *yamldoc.Error) {
	var only *yamldoc.Document
	for document := range yamldoc.Read(data) {
		switch {
		case len(document.Repeats) > 0:
			return nil, &document.Repeats[0]
		case document.Err != nil:
			return nil, document.Err
		case only != nil:
			const cause = "a second document starts here, but the file must hold one request"
			return nil, &yamldoc.Error{Line: document.Line(), Cause: cause}
		}
		only = document
	}
	return only, nil
}

func isManifest(document *yamldoc.Document) bool {
	const maxDepth = 100
	root, err := jsontree.Parse(string(document.JSON), maxDepth)
	return err == nil && root.Get("apiVersion") != nil && root.Get("kind") != nil
}

// describeRefusal gives the error to print for a refused request, with the line of each bad field.
func (f *requestFile) describeRefusal(err error) error {
	refused := refusal.From(err)
	if refused.Code == codes.FailedPrecondition {
		return failedError(escape.Text(refused.Message))
	}
	if len(refused.Fields) == 0 {
		return oneLineError(err)
	}
	lines := []string{"the request is invalid"}
	for _, field := range refused.Fields {
		lines = append(lines, fmt.Sprintf("  %s:%d: %s", f.name, f.LineOf(field.Path), field))
	}
	return errorOfLines(lines)
}
