// Command compat lists what the exported Go API promises, with one promise on each line.
// It fails if a line of the baseline is missing from that list.
//
// The baseline is text, and not the compiler's export data that apidiff keeps. Export data
// includes the types of every dependency, cannot be reviewed, and changes with the toolchain.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	root := flag.String("root", ".", "the top of the module")
	baseline := flag.String("baseline", "api/go.txt", "the file of promises")
	write := flag.Bool("write", false, "rewrite the baseline")
	flag.Parse()
	if err := run(*root, *baseline, *write, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "compat:", err)
		os.Exit(1)
	}
}

func run(root, baseline string, write bool, patterns []string) error {
	current, err := promises(root, patterns)
	if err != nil {
		return err
	}
	if write {
		return os.WriteFile(baseline, []byte(strings.Join(current, "\n")+"\n"), 0o644)
	}
	before, err := os.ReadFile(baseline)
	if err != nil {
		return err
	}
	var broken []string
	for line := range strings.Lines(string(before)) {
		line = strings.TrimSpace(line)
		if _, kept := slices.BinarySearch(current, line); !kept {
			broken = append(broken, line)
		}
	}
	if len(broken) > 0 {
		return fmt.Errorf("the Go API breaks these promises of %s:\n  %s", baseline, strings.Join(broken, "\n  "))
	}
	return nil
}

// promises describes, in sorted lines, the packages that another module can import.
func promises(root string, patterns []string) ([]string, error) {
	cmd := exec.Command("go", "list", "-C", root, "-export", "-json=ImportPath,Name,Export,Module")
	cmd.Args = append(cmd.Args, patterns...)
	cmd.Stderr = os.Stderr
	listed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var lines []string
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var p struct {
			ImportPath, Name, Export string
			Module                   struct{ Path string }
		}
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		if p.Name == "main" || isInternal(p.ImportPath) {
			continue
		}
		d := describer{files: token.NewFileSet(), module: p.Module.Path}
		openExport := func(string) (io.ReadCloser, error) { return os.Open(p.Export) }
		d.pkg, err = importer.ForCompiler(d.files, "gc", openExport).Import(p.ImportPath)
		if err != nil {
			return nil, err
		}
		lines = append(lines, d.describe()...)
	}
	slices.Sort(lines)
	return lines, nil
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }
