//go:build e2e

package packages_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"debug/elf"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

type descriptor struct{ Digest string }

func TestImage(t *testing.T) {
	name := fmt.Sprintf("umpire_%s_image_%s.tar", version, runtime.GOARCH)
	saved := read(t, release(t, "image"), name)
	if !bytes.Equal(saved, read(t, release(t, "image"), name)) {
		t.Error("a second build gave different bytes")
	}
	layout := unpack(t, saved)
	blob := func(d descriptor) []byte {
		data := read(t, layout, "blobs", strings.Replace(d.Digest, ":", "/", 1))
		if got := fmt.Sprintf("sha256:%x", sha256.Sum256(data)); got != d.Digest {
			t.Fatalf("the blob %s has the digest %s", d.Digest, got)
		}
		return data
	}
	var index struct{ Manifests [1]descriptor }
	testkit.Must(t, json.Unmarshal(read(t, layout, "index.json"), &index))
	var manifest struct {
		Config descriptor
		Layers [1]descriptor
	}
	testkit.Must(t, json.Unmarshal(blob(index.Manifests[0]), &manifest))
	var image struct {
		OS, Architecture string
		Config           struct {
			User            string
			Entrypoint, Cmd json.RawMessage
			Env             []string
			ExposedPorts    map[string]struct{}
		}
	}
	testkit.Must(t, json.Unmarshal(blob(manifest.Config), &image))
	if image.OS != "linux" || image.Architecture != runtime.GOARCH {
		t.Errorf("the image is for %s/%s", image.OS, image.Architecture)
	}

	c := image.Config
	ports := slices.Sorted(maps.Keys(c.ExposedPorts))
	settings := fmt.Sprintf("USER %s\nENV %s\nEXPOSE %s\nENTRYPOINT %s\nCMD %s\n",
		c.User, strings.Join(c.Env, " "), strings.Join(ports, " "), c.Entrypoint, c.Cmd)
	testkit.Contains(t, settings,
		"USER 65532:65532\n", "EXPOSE 7600/tcp 7601/tcp\n", `ENTRYPOINT ["/umpire"]`, `CMD ["serve"]`)
	testkit.Contains(t, string(read(t, testkit.Root(), "Dockerfile")), settings)

	root := unpack(t, gunzip(t, blob(manifest.Layers[0])))
	if !x509.NewCertPool().AppendCertsFromPEM(read(t, root, "etc/ssl/certs/ca-certificates.crt")) {
		t.Error("the image has no CA certificates")
	}
	isDynamic := func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC }
	for _, name := range []string{"umpire", "umpire-scheduler"} {
		program, err := elf.NewFile(bytes.NewReader(read(t, root, name)))
		testkit.Must(t, err)
		if slices.ContainsFunc(program.Progs, isDynamic) {
			t.Errorf("%s is linked dynamically", name)
		}
	}
	if runtime.GOOS == "linux" {
		checkBinaries(t, root)
	}
}
