package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	r := release{root: t.TempDir(), out: t.TempDir(), version: "v1.2.3"}
	for name, text := range map[string]string{
		"go.mod":                       "module m",
		"LICENSE":                      "terms",
		"README.md":                    "words",
		"cmd/umpire/main.go":           "package main\nfunc main() {}",
		"cmd/umpire-scheduler/main.go": "package main\nfunc main() {}",
	} {
		must(t, os.MkdirAll(filepath.Join(r.root, filepath.Dir(name)), 0o755))
		must(t, os.WriteFile(filepath.Join(r.root, name), []byte(text), 0o644))
	}
	must(t, r.run(false, []string{"windows/amd64"}))
	archive, err := zip.OpenReader(filepath.Join(r.out, "umpire_v1.2.3_windows_amd64.zip"))
	must(t, err)
	defer archive.Close()
	for name, start := range map[string]string{
		"umpire.exe": "MZ", "umpire-scheduler.exe": "MZ", "LICENSE": "terms", "README.md": "words",
	} {
		if data, err := fs.ReadFile(archive, name); err != nil || !bytes.HasPrefix(data, []byte(start)) {
			t.Errorf("%s does not start with %q (%v)", name, start, err)
		}
	}
}

func TestTheImageLoadsAndItsDigestsMatch(t *testing.T) {
	files := []file{{"umpire", 0o755, []byte("program")}}
	archive, err := release{version: "v1.2.3"}.image(platform{"linux", "arm64"}, files)
	must(t, err)
	image, err := tarball.Image(opener(archive), nil)
	must(t, err)
	must(t, validate.Image(image))
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ version, platforms, want string }{
		{"v1 beta", "linux/amd64", `version "v1 beta"`},
		{"v1", "", "at least one platform"},
		{"v1", "linux", "must be OS/ARCH"},
		{"v1", "darwin/arm64", "only linux"},
	} {
		err := release{out: t.TempDir(), version: c.version}.run(true, strings.Fields(c.platforms))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
