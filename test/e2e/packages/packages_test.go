//go:build e2e

// Package packages_test gets umpire in each of the ways that users do, and runs it outside the checkout.
package packages_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

const version = "v0.0.1-test"

func TestArchive(t *testing.T) {
	name := fmt.Sprintf("umpire_%s_%s_%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)
	platforms := "PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH
	dist := release(t, "dist", platforms)
	archive := read(t, dist, name)
	got := string(read(t, dist, "umpire_"+version+"_checksums.txt"))
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name); got != want {
		t.Errorf("the checksums are %q, want %q", got, want)
	}
	if !bytes.Equal(archive, read(t, release(t, "dist", platforms), name)) {
		t.Error("a second build gave different bytes")
	}
	dir := unpack(t, gunzip(t, archive))
	for _, document := range []string{"LICENSE", "README.md"} {
		if !bytes.Equal(read(t, dir, document), read(t, testkit.Root(), document)) {
			t.Errorf("the archive's %s is not the repository's", document)
		}
	}
	checkBinaries(t, dir)
}

// checkBinaries runs the binaries of a folder in an empty one, with no environment.
func checkBinaries(t *testing.T, bin string) {
	t.Helper()
	dir := t.TempDir()
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), args...)
		cmd.Dir = dir
		cmd.Env = []string{}
		return cmd
	}
	umpire := func(args ...string) *exec.Cmd { return command("umpire", args...) }
	testkit.Contains(t, succeed(t, command("umpire-scheduler", "--version")), version)
	testkit.Contains(t, succeed(t, umpire("version")), "umpire "+version+" ")

	fleet := os.DirFS(filepath.Join(testkit.Root(), "examples", "fleet"))
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "fleet"), fleet))
	testkit.Contains(t, succeed(t, umpire("plan", "-f", "fleet")), "Deployment/shop/web", "5 items, 30 replicas.")

	server := testkit.Launch(t, umpire("serve", "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0"))
	page := testkit.HTTP(t, "GET", server.URL+"/", "", "Accept", "text/html")
	assets := regexp.MustCompile(`(?:src|href)="\.?/?([^"]+\.(?:js|css))"`).FindAllStringSubmatch(page.Body, -1)
	isHTML := strings.HasPrefix(page.Header.Get("Content-Type"), "text/html")
	if page.Status != http.StatusOK || !isHTML || len(assets) == 0 {
		t.Fatalf("/ is not the dashboard: %v", page)
	}
	for _, asset := range assets {
		reply := testkit.HTTP(t, "GET", server.URL+"/"+asset[1], "")
		if reply.Status != http.StatusOK || reply.Body == "" || reply.Body == page.Body {
			t.Errorf("%s is not served: status %d", asset[1], reply.Status)
		}
	}
	testkit.Must(t, server.Stop())
}

// release runs make and returns the folder that it wrote to.
func release(t *testing.T, args ...string) string {
	t.Helper()
	dist := t.TempDir()
	args = append(args, "-C", testkit.Root(), "DIST="+dist, "VERSION="+version)
	succeed(t, exec.Command(testkit.Program(t, "make"), args...))
	return dist
}

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	result := testkit.Run(t, cmd)
	if result.Status != 0 {
		t.Fatalf("%v ended with %d:\n%s%s", cmd, result.Status, result.Out, result.Err)
	}
	return result.Out
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	testkit.Must(t, err)
	return data
}

func gunzip(t *testing.T, data []byte) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(data))
	testkit.Must(t, err)
	data, err = io.ReadAll(reader)
	testkit.Must(t, err)
	return data
}

// unpack extracts a tar file to a new folder.
// It checks that any user can read each file, and that only the owner can change it.
func unpack(t *testing.T, data []byte) string {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	testkit.Must(t, err)
	defer root.Close()
	archive := tar.NewReader(bytes.NewReader(data))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return root.Name()
		}
		testkit.Must(t, err)
		mode := header.FileInfo().Mode()
		if mode.Perm() != 0o755 && (mode.IsDir() || mode.Perm() != 0o644) {
			t.Errorf("%s has the mode %v", header.Name, mode)
		}
		if mode.IsDir() {
			testkit.Must(t, root.Mkdir(filepath.Clean(header.Name), mode.Perm()))
			continue
		}
		content, err := io.ReadAll(archive)
		testkit.Must(t, err)
		testkit.Must(t, root.WriteFile(header.Name, content, mode.Perm()))
	}
}
