// Package source_test checks rules about the source code that no linter checks.
package source_test

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const root = "../.."

// listedPackage is what `go list` says about a package.
type listedPackage struct {
	ImportPath, Dir, Export            string
	GoFiles, TestGoFiles, XTestGoFiles []string
	DepOnly                            bool
}

// module is the hand-written Go code of this module.
type module struct {
	positions *token.FileSet
	// files and testFiles are sorted by package path. Only files has types.
	files, testFiles []*ast.File
	types            *types.Info
}

func load(t *testing.T) *module {
	t.Helper()
	m, err := loadOnce()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

var loadOnce = sync.OnceValues(func() (*module, error) {
	packages, err := listPackages()
	if err != nil {
		return nil, err
	}
	m := &module{positions: token.NewFileSet(), types: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	config := types.Config{Importer: importer.ForCompiler(m.positions, "gc", func(path string) (io.ReadCloser, error) {
		i := slices.IndexFunc(packages, func(p listedPackage) bool { return p.ImportPath == path })
		return os.Open(packages[i].Export)
	})}
	for _, p := range packages {
		if p.DepOnly {
			continue
		}
		all, err := m.parse(p.Dir, slices.Concat(p.GoFiles, p.TestGoFiles, p.XTestGoFiles))
		if err != nil {
			return nil, err
		}
		files, testFiles := all[:len(p.GoFiles)], all[len(p.GoFiles):]
		if _, err := config.Check(p.ImportPath, m.positions, files, m.types); err != nil {
			return nil, err
		}
		m.testFiles = append(m.testFiles, testFiles...)
		m.files = append(m.files, slices.DeleteFunc(files, ast.IsGenerated)...)
	}
	return m, nil
})

func listPackages() ([]listedPackage, error) {
	cmd := exec.Command("go", "list", "-C", root, "-tags=e2e,soak", "-deps", "-export", "-json", "./...")
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	var packages []listedPackage
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	slices.SortFunc(packages, func(a, b listedPackage) int { return strings.Compare(a.ImportPath, b.ImportPath) })
	return packages, nil
}

func (m *module) parse(dir string, names []string) ([]*ast.File, error) {
	// Go caches a test's result by what the test opens. Opening the folder makes a new file count.
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(m.positions, filepath.Join(dir, name), nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}
