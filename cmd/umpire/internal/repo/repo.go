// Package repo finds and reads the manifests of a repository as it is: among kustomizations,
// Helm charts and other files, on disk or at a git revision. It fetches nothing, and runs only git.
package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// StdinPath is the path that stands for standard input.
const StdinPath = "-"

// Options says where the manifests are.
type Options struct {
	// Files and Base are the paths after a change and before it.
	Files, Base []string
	// BaseRev is the git revision that holds the base of each path in Files, unless that path is in Base too.
	BaseRev string
	// Exclude is the patterns of the files and folders to leave out.
	Exclude []string
	// Namespace is for the objects that have none.
	Namespace string
	Stdin     io.Reader
}

// Input is what the paths hold.
type Input struct {
	Files, Base []*umpirev1.File
	// Errors and Warnings are about what is missing from Files and Base. The caller must add them to the plan.
	Errors, Warnings []*umpirev1.Note
	// Unrelated is the files and folders that were left out because they cannot affect a plan.
	Unrelated []string
}

// Read finds the manifests, and builds the kustomizations. It fails if a path cannot be read, or if there is nothing
// to plan. Other faults are in the Input's errors.
func Read(ctx context.Context, o Options) (*Input, error) {
	in, err := read(ctx, o)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", e.Path, e.Err) // without the name of the system call
	}
	return in, err
}

func read(ctx context.Context, o Options) (*Input, error) {
	for _, pattern := range o.Exclude {
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("--exclude %s is not a valid pattern", prose.Quote(pattern))
		}
	}
	files := &reader{stdin: o.Stdin}
	after, before := newSide(files, o, o.Files), newSide(files, o, o.Base)
	if o.BaseRev != "" {
		git := &checkouts{revision: o.BaseRev}
		defer git.remove()
		var err error
		before.roots, err = git.baseOf(ctx, after.roots, o.Base)
		if err != nil {
			return nil, err
		}
	}
	after.other, before.other = before, after
	for _, step := range []func(*side, context.Context) error{(*side).find, (*side).build, (*side).collect} {
		for _, s := range []*side{after, before} {
			if err := step(s, ctx); err != nil {
				return nil, err
			}
		}
	}
	if len(after.roots) > 0 && len(after.files)+len(before.files) == 0 {
		return nil, after.nothingToPlan()
	}
	return &Input{
		Files: after.requestFiles(), Base: before.requestFiles(),
		Errors: slices.Concat(before.errors, after.errors), Warnings: after.warnings(), Unrelated: after.unrelated,
	}, nil
}

// Problems is the error for paths that hold nothing to plan. It has a line for each cause.
type Problems []string

func (p Problems) Error() string { return strings.Join(p, "\n") }

func (s *side) nothingToPlan() error {
	var lines Problems
	for _, note := range slices.Concat(s.other.errors, s.errors, s.warnings()) {
		lines = append(lines, note.GetMessage())
	}
	var paths []string
	for _, r := range s.roots {
		paths = append(paths, r.given)
	}
	switch {
	case len(lines) > 0:
		return lines
	case len(s.unrelated) > 0:
		return fmt.Errorf("there is no manifest in %s, only %s", prose.List(paths), prose.List(s.unrelated))
	case len(s.builds) > 0:
		return fmt.Errorf("the kustomizations in %s build no objects", prose.List(paths))
	case len(s.exclude) > 0:
		return fmt.Errorf("%s holds no .yaml, .yml or .json file that is not excluded", prose.List(paths))
	}
	return fmt.Errorf("the folder %s holds no .yaml, .yml or .json file", prose.List(paths))
}
