package repo

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/yaml"
)

// kustomizeLock guards kustomize's global schema, and the standard error stream.
var kustomizeLock sync.Mutex

// kustomize builds a kustomization in which load found no problem. Each object gets an annotation with its origin.
func kustomize(k *kustomization) (objects resmap.ResMap, err error) {
	withOrigins := k.Kustomization
	withOrigins.BuildMetadata = append(slices.Clone(k.BuildMetadata), types.OriginAnnotations)
	text, err := yaml.Marshal(withOrigins)
	if err != nil {
		return nil, err
	}
	kustomizeLock.Lock()
	defer kustomizeLock.Unlock()
	defer silence()()
	if slices.ContainsFunc(k.closure(), func(k *kustomization) bool { return len(k.OpenAPI) > 0 }) {
		defer openapi.ResetOpenAPI() // or the next build would use this one's schema
	}
	defer func() {
		// Some malformed objects and patches make kustomize panic.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize failed: %v", cause)
		}
	}()
	// The default options turn off plugins and Helm.
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // as in `kustomize build`
	return krusty.MakeKustomizer(options).Run(disk{filesys.MakeFsOnDisk(), k.file.resolved, text}, k.folder.resolved)
}

// silence drops the advice about deprecated fields, which kustomize prints for each file and has no option for.
func silence() (restore func()) {
	stderr, logOutput := os.Stderr, log.Writer()
	os.Stderr = nil // a write to it fails, and nothing else happens
	log.SetOutput(io.Discard)
	return func() {
		os.Stderr = stderr
		log.SetOutput(logOutput)
	}
}

// disk is the file system with one file replaced.
type disk struct {
	filesys.FileSystem
	path string
	text []byte
}

func (d disk) ReadFile(path string) ([]byte, error) {
	if path == d.path {
		return d.text, nil
	}
	return readRegular(path)
}

// innermost is the cause of one of kustomize's errors, on one line. The outer errors repeat it for each folder.
func innermost(err error) string {
	const maxLength = 400
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	message := []rune(strings.TrimSuffix(strings.Join(strings.Fields(err.Error()), " "), "."))
	if len(message) > maxLength {
		return "…" + string(message[len(message)-maxLength:])
	}
	return string(message)
}
