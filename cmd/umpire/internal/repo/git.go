package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/prose"
)

// checkouts is temporary copies of one git revision. It changes nothing in a repository.
type checkouts struct {
	revision string
	// temporary is the folder that holds them all, and byTop each copy by the top of its work tree.
	temporary string
	byTop     map[string]string
}

func (c *checkouts) remove() { _ = os.RemoveAll(c.temporary) }

// baseOf gives the roots at the revision, and marks those that the change deletes. A path in fixed is read from disk.
func (c *checkouts) baseOf(ctx context.Context, roots []*root, fixed []string) ([]*root, error) {
	var base []*root
	for _, r := range roots {
		old := *r
		base = append(base, &old)
		if slices.Contains(fixed, r.given) {
			continue
		}
		path, err := c.locate(ctx, r.path)
		if err != nil {
			return nil, fmt.Errorf("--base-rev %s: %w", prose.Clip(c.revision), err)
		}
		old.revision, old.path = c.revision, path
		switch {
		case !exists(old.path):
			old.path = ""
		case !exists(r.path):
			r.path = ""
		}
	}
	return base, nil
}

// locate gives the place of a path in the copy of its repository.
func (c *checkouts) locate(ctx context.Context, path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	folder := absolute
	for !isFolder(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	top, err := git(ctx, folder, "", "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return "", err
	}
	if err != nil {
		return "", fmt.Errorf("%s is not in a git work tree (%w); if it does not change, give it with --base too", path, err)
	}
	top = filepath.Clean(top)
	copied, err := c.copyOf(ctx, top)
	if err != nil {
		return "", err
	}
	relative, err := pathFrom(top, absolute)
	return filepath.Join(copied, relative), err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// pathFrom follows only the links that lead into the work tree. A link inside it may differ at the revision.
func pathFrom(top, path string) (string, error) {
	parts := strings.SplitAfter(path, string(filepath.Separator))
	for i := range parts {
		resolved, err := filepath.EvalSymlinks(strings.Join(parts[:i+1], ""))
		if err == nil && isWithin(top, resolved) {
			return filepath.Rel(top, filepath.Join(resolved, strings.Join(parts[i+1:], "")))
		}
	}
	return "", fmt.Errorf("%s is outside the work tree %s", path, top)
}

// copyOf copies the whole revision, because a kustomization may have its base anywhere in the repository.
func (c *checkouts) copyOf(ctx context.Context, top string) (string, error) {
	if c.byTop[top] != "" {
		return c.byTop[top], nil
	}
	commit, err := git(ctx, top, "", "rev-parse", "--verify", "--quiet", "--end-of-options", c.revision+"^{commit}")
	if err != nil {
		return "", unknownRevision(ctx, top)
	}
	if c.temporary == "" {
		c.byTop = map[string]string{}
		c.temporary, err = os.MkdirTemp("", "umpire-base-")
		if err != nil {
			return "", err
		}
	}
	c.byTop[top] = filepath.Join(c.temporary, fmt.Sprint(len(c.byTop)))
	return c.byTop[top], c.checkOut(ctx, top, commit, c.byTop[top])
}

func unknownRevision(ctx context.Context, top string) error {
	if shallow, _ := git(ctx, top, "", "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return fmt.Errorf("the shallow clone %s has no such commit; fetch it first, as with `git fetch --unshallow`, "+
			"or with `fetch-depth: 0` in actions/checkout", top)
	}
	return fmt.Errorf("the repository %s has no such commit; check the name, or fetch it first", top)
}

// checkOut writes a commit's files through an index of its own. Git converts them as it does for the work tree.
func (c *checkouts) checkOut(ctx context.Context, top, commit, into string) error {
	if err := os.MkdirAll(into, 0o700); err != nil {
		return err
	}
	index := filepath.Join(c.temporary, "index-"+commit)
	if _, err := git(ctx, top, index, "read-tree", commit); err != nil {
		return err
	}
	if _, err := git(ctx, top, index, "checkout-index", "--all", "--prefix", into+"/"); err != nil {
		return err
	}
	entries, err := git(ctx, top, index, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		// An entry is "MODE OBJECT STAGE\tPATH". A submodule that is not checked out is empty on both sides.
		fields, path, _ := strings.Cut(entry, "\t")
		fields, isSubmodule := strings.CutPrefix(fields, "160000 ")
		if !isSubmodule || !exists(filepath.Join(top, path, ".git")) {
			continue
		}
		pinned, _, _ := strings.Cut(fields, " ")
		if err := c.checkOut(ctx, filepath.Join(top, path), pinned, filepath.Join(into, path)); err != nil {
			return fmt.Errorf("the submodule %s: %w", path, err)
		}
	}
	return nil
}

// git runs a command in a folder, with the given index file if that is not empty. It runs no hook and fetches nothing.
func git(ctx context.Context, folder, index string, args ...string) (string, error) {
	settings := []string{
		"-C", folder, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false",
		"-c", "core.sparseCheckout=false", "-c", "submodule.recurse=false", "-c", "protocol.allow=never",
	}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	// Inside a git hook, these would make every folder look like the top of the hook's repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_DIR=") || strings.HasPrefix(variable, "GIT_WORK_TREE=")
	})
	cmd.Env = append(cmd.Env, "GIT_LFS_SKIP_SMUDGE=1", "GIT_NO_LAZY_FETCH=1")
	if index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if message, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && message != "" {
		return "", fmt.Errorf("git %s: %s", args[0], message)
	}
	return strings.TrimSuffix(string(output), "\n"), err
}
