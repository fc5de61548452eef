package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

func (r release) writeImages(platforms []platform) error {
	license, err := os.ReadFile(filepath.Join(r.root, "LICENSE"))
	if err != nil {
		return err
	}
	for _, p := range platforms {
		programs, err := r.compile(p)
		if err != nil {
			return err
		}
		// The Dockerfile gives the same files and settings.
		archive, err := r.image(p, append([]file{
			{"LICENSE", 0o644, license},
			{"etc/", 0o755, nil},
			{"etc/ssl/", 0o755, nil},
			{"etc/ssl/certs/", 0o755, nil},
			{"etc/ssl/certs/ca-certificates.crt", 0o644, certificates()},
		}, programs...))
		if err != nil {
			return err
		}
		if err := r.write(fmt.Sprintf("umpire_%s_image_%s.tar", r.version, p.arch), archive); err != nil {
			return err
		}
	}
	return nil
}

// certificates returns Mozilla's roots, at the version in go.mod. PEM cannot say that a root
// is trusted only up to a date, so such roots are left out.
func certificates() (text []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}

// image makes a tarball of an image with one layer.
func (r release) image(p platform, files []file) ([]byte, error) {
	var layer bytes.Buffer
	if err := writeTarGzip(&layer, files); err != nil {
		return nil, err
	}
	image := mutate.MediaType(empty.Image, types.OCIManifestSchema1)
	image = mutate.ConfigMediaType(image, types.OCIConfigJSON)
	image, err := mutate.ConfigFile(image, &v1.ConfigFile{
		OS: p.os, Architecture: p.arch, Created: v1.Time{Time: epoch}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:         "65532:65532",
			Entrypoint:   []string{"/umpire"},
			Cmd:          []string{"serve"},
			Env:          []string{"UMPIRE_GRPC_ADDR=:7600", "UMPIRE_HTTP_ADDR=:7601"},
			ExposedPorts: map[string]struct{}{"7600/tcp": {}, "7601/tcp": {}},
			Labels: map[string]string{
				"org.opencontainers.image.source":  "https://" + module,
				"org.opencontainers.image.version": r.version,
			},
		},
	})
	if err != nil {
		return nil, err
	}
	added, err := tarball.LayerFromOpener(opener(layer.Bytes()), tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	image, err = mutate.Append(image, mutate.Addendum{Layer: added, History: v1.History{Created: v1.Time{Time: epoch}}})
	if err != nil {
		return nil, err
	}
	return r.save(image, layer.Bytes())
}

// save writes an OCI layout with Docker's manifest.json beside it, so that tools of either kind load it.
func (r release) save(image v1.Image, layer []byte) ([]byte, error) {
	descriptor, errDescriptor := partial.Descriptor(image)
	manifest, errManifest := image.RawManifest()
	config, errConfig := image.RawConfigFile()
	if err := errors.Join(errDescriptor, errManifest, errConfig); err != nil {
		return nil, err
	}
	tag := "umpire:" + r.version
	descriptor.ArtifactType = ""
	descriptor.Annotations = map[string]string{
		"org.opencontainers.image.ref.name": r.version,
		"io.containerd.image.name":          "docker.io/library/" + tag,
	}
	index, errIndex := json.Marshal(v1.IndexManifest{
		SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: []v1.Descriptor{*descriptor},
	})
	configBlob := blob(config)
	layerBlob := blob(layer)
	docker, errDocker := json.Marshal(tarball.Manifest{
		{Config: configBlob.name, RepoTags: []string{tag}, Layers: []string{layerBlob.name}},
	})
	var archive bytes.Buffer
	err := errors.Join(errIndex, errDocker, writeTar(&archive, []file{
		{"blobs/", 0o755, nil},
		{"blobs/sha256/", 0o755, nil},
		blob(manifest), configBlob, layerBlob,
		{"index.json", 0o644, index},
		{"manifest.json", 0o644, docker},
		{"oci-layout", 0o644, []byte(`{"imageLayoutVersion":"1.0.0"}`)},
	}))
	return archive.Bytes(), err
}

func blob(data []byte) file {
	return file{fmt.Sprintf("blobs/sha256/%x", sha256.Sum256(data)), 0o644, data}
}

func opener(data []byte) tarball.Opener {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
}
