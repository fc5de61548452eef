// Command release builds umpire's archives and its container image. With the same
// sources, version and Go toolchain, it writes the same bytes.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const module = "github.com/umpire/umpire"

// A version names files and tags the image, so it may have only the characters that a tag allows.
var validVersion = regexp.MustCompile(`^\w[\w.-]{0,127}$`)

type release struct{ root, out, version string }

type platform struct{ os, arch string }

func main() {
	var r release
	flag.StringVar(&r.root, "root", ".", "the top of the repository")
	flag.StringVar(&r.out, "out", "dist", "the folder to write to")
	flag.StringVar(&r.version, "version", "dev", "the version to build into the binaries")
	image := flag.Bool("image", false, "write images instead of archives")
	flag.Parse()
	if err := r.run(*image, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r release) run(image bool, names []string) error {
	if !validVersion.MatchString(r.version) {
		return fmt.Errorf("version %q must be letters, digits, dots, dashes and underscores, such as v1.2.3",
			r.version)
	}
	if len(names) == 0 {
		return errors.New("name at least one platform, such as linux/amd64")
	}
	var platforms []platform
	for _, name := range names {
		system, arch, _ := strings.Cut(name, "/")
		switch {
		case system == "" || arch == "":
			return fmt.Errorf("platform %q must be OS/ARCH, such as linux/amd64", name)
		case image && system != "linux":
			return fmt.Errorf("platform %q cannot have an image: only linux can", name)
		}
		platforms = append(platforms, platform{system, arch})
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	if image {
		return r.writeImages(platforms)
	}
	return r.writeArchives(platforms)
}

// compile builds the static binaries. It overrides the Go settings of this computer that would change the result.
func (r release) compile(p platform) ([]file, error) {
	dir, err := os.MkdirTemp("", "umpire-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	cmd := exec.Command("go", "build", "-C", r.root, "-trimpath", "-buildvcs=false", "-o", dir,
		"-ldflags=-s -w -X "+module+"/internal/version.stamped="+r.version, "./cmd/umpire", "./cmd/umpire-scheduler")
	// An empty GOFLAGS would fall back to what `go env -w` has set.
	cmd.Env = append(os.Environ(), "GOOS="+p.os, "GOARCH="+p.arch, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("building for %s/%s: %w", p.os, p.arch, err)
	}
	return readPrograms(dir)
}

// readPrograms reads every file of a folder, in the order of their names.
func readPrograms(dir string) ([]file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var programs []file
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		programs = append(programs, file{entry.Name(), 0o755, data})
	}
	return programs, nil
}

func (r release) write(name string, data []byte) error {
	path := filepath.Join(r.out, name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		return err
	}
	fmt.Println(path)
	return nil
}
