package repo_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/umpire/umpire/cmd/umpire/internal/repo"
)

func git(t *testing.T, args string) string {
	t.Helper()
	const settings = "-c user.name=a -c user.email=a@example.com -c protocol.file.allow=always "
	output, err := exec.Command("git", strings.Fields(settings+args)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v: %s", args, err, output)
	}
	return string(output)
}

func commit(t *testing.T, files tree) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	write(t, files)
	git(t, "init -q")
	git(t, "add -A")
	git(t, "commit -q -m a")
}

func at(revision string, files ...string) repo.Options {
	return repo.Options{Files: files, BaseRev: revision}
}

func TestTheBaseComesFromGit(t *testing.T) {
	enter(t, nil)
	commit(t, overlay.with(tree{"gone/a.yaml": deployment("a", 1)}))
	must(t, os.RemoveAll("gone"))
	write(t, tree{"base/app.yaml": overlay["base/app.yaml"] + "---\n" + deployment("b", 2)})
	git(t, "add base")
	write(t, tree{"added/c.yaml": deployment("c", 1)})
	status := git(t, "status --porcelain")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)

	check(t, at("HEAD", "prod"), "base HEAD:base/app.yaml:1 web=9", "base HEAD:base/app.yaml:8 web-api=5",
		"base/app.yaml:15 b=2", "base/app.yaml:1 web=9", "base/app.yaml:8 web-api=5")
	check(t, at("HEAD", "gone"), "base HEAD:gone/a.yaml:1 a=1")
	check(t, at("HEAD", "added"), "added/c.yaml:1 c=1")
	check(t, at("HEAD", "typo"), "failed: cannot read typo: …")
	check(t, at("nope", "prod"), "failed: --base-rev nope: the repository … has no such commit…")
	check(t, at("--all", "prod"), "failed: …has no such commit…")
	if got := git(t, "status --porcelain"); got != status {
		t.Errorf("the status was\n%s\nand is\n%s", status, got)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
	t.Chdir("added")
	check(t, at("HEAD", "../gone/a.yaml"), "base HEAD:../gone/a.yaml:1 a=1")
}

func TestAPathOutsideGitMustBeInTheBaseToo(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "b.yaml")
	enter(t, tree{outside: deployment("b", 1)})
	commit(t, tree{"a.yaml": deployment("a", 1)})
	o := at("HEAD", "a.yaml", outside)
	check(t, o, "failed: …is not in a git work tree…--base too")
	o.Base = []string{outside}
	check(t, o, "base HEAD:a.yaml:1 a=1", "base …/b.yaml:1 b=1", "a.yaml:1 a=1", "…/b.yaml:1 b=1")
}

func TestALinkIsReadAsItWas(t *testing.T) {
	enter(t, nil)
	must(t, os.Symlink("v1", "current"))
	commit(t, tree{"v1/a.yaml": deployment("a", 1), "v2/a.yaml": deployment("a", 2)})
	must(t, os.Remove("current"))
	must(t, os.Symlink("v2", "current"))
	check(t, at("HEAD", "current"), "base HEAD:current/a.yaml:1 a=1", "current/a.yaml:1 a=2")
}

func TestShallowClonesAndSubmodules(t *testing.T) {
	origin := t.TempDir()
	t.Chdir(origin)
	commit(t, tree{"a.yaml": deployment("a", 1)})
	commit(t, tree{"a.yaml": deployment("a", 2)})

	enter(t, nil)
	git(t, "clone -q --depth 1 file://"+origin+" .")
	check(t, at("HEAD~1", "."), "failed: …shallow clone…git fetch --unshallow…")
	check(t, at("HEAD", "."), "base HEAD:a.yaml:1 a=2", "a.yaml:1 a=2")

	enter(t, nil)
	git(t, "init -q")
	git(t, "submodule add -q "+origin+" shared")
	commit(t, nil)
	git(t, "-C shared checkout -q HEAD~1")
	check(t, at("HEAD", "."), "base HEAD:shared/a.yaml:1 a=2", "shared/a.yaml:1 a=1")
}
