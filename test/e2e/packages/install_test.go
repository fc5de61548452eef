//go:build e2e

package packages_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

const module = "github.com/umpire/umpire"

func TestGoInstall(t *testing.T) {
	setting := func(name string) string { return strings.TrimSpace(succeed(t, exec.Command("go", "env", name))) }
	// The usual proxies come last, for the checksum database and anything that is not cached.
	proxies := strings.Join([]string{
		"file://" + publish(t),
		"file://" + filepath.Join(setting("GOMODCACHE"), "cache", "download"),
		setting("GOPROXY"),
	}, ",")
	bin := t.TempDir()
	install := exec.Command("go", "install", module+"/cmd/umpire@"+version, module+"/cmd/umpire-scheduler@"+version)
	install.Dir = t.TempDir()
	install.Env = append(os.Environ(),
		"GOBIN="+bin,
		"GOPROXY="+proxies,
		"GONOPROXY=none",
		"GONOSUMDB="+module+","+setting("GONOSUMDB"),
		// A separate module cache keeps the test's version out of the user's cache.
		"GOMODCACHE="+t.TempDir(),
		// With -trimpath and no cgo, it shares compiled dependencies with the archive's build.
		"GOFLAGS=-mod=mod -modcacherw -trimpath", "CGO_ENABLED=0")
	succeed(t, install)
	checkBinaries(t, bin)
}

// publish makes a module proxy that holds the checkout as one version.
func publish(t *testing.T) string {
	t.Helper()
	var archive bytes.Buffer
	zipped := zip.NewWriter(&archive)
	for _, name := range moduleFiles(t) {
		entry, err := zipped.Create(module + "@" + version + "/" + name)
		testkit.Must(t, err)
		_, err = entry.Write(read(t, testkit.Root(), name))
		testkit.Must(t, err)
	}
	testkit.Must(t, zipped.Close())
	proxy := t.TempDir()
	dir := filepath.Join(proxy, module, "@v")
	testkit.Must(t, os.MkdirAll(dir, 0o755))
	for name, content := range map[string][]byte{
		"list":            []byte(version + "\n"),
		version + ".info": []byte(`{"Version": "` + version + `"}`),
		version + ".mod":  read(t, testkit.Root(), "go.mod"),
		version + ".zip":  archive.Bytes(),
	} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return proxy
}

// moduleFiles lists the files that a commit of the checkout would have.
// Like a module's zip, it leaves out symlinks and nested modules.
func moduleFiles(t *testing.T) []string {
	t.Helper()
	listed := succeed(t, exec.Command(testkit.Program(t, "git"), "-C", testkit.Root(),
		"ls-files", "-z", "--cached", "--others", "--exclude-standard"))
	names := strings.Split(strings.TrimSuffix(listed, "\x00"), "\x00")
	var nested []string
	for _, name := range names {
		if dir, found := strings.CutSuffix(name, "/go.mod"); found {
			nested = append(nested, dir+"/")
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Lstat(filepath.Join(testkit.Root(), name))
		if errors.Is(err, fs.ErrNotExist) {
			return true
		}
		testkit.Must(t, err)
		isNested := slices.ContainsFunc(nested, func(dir string) bool { return strings.HasPrefix(name, dir) })
		return isNested || !info.Mode().IsRegular()
	})
}
