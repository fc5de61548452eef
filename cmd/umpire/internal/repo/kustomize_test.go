package repo_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/umpire/umpire/cmd/umpire/internal/repo"
)

var overlay = tree{
	"base/kustomization.yaml": "resources: [app.yaml]\ncommonLabels: {a: b}\n",
	"base/app.yaml":           deployment("web", 1) + "---\n" + deployment("web-api", 1),
	"big/kustomization.yml":   "kind: Component\nreplicas: [{name: web-api, count: 5}]\n",
	"prod/kustomization.yaml": "bases: [../base]\ncomponents: [../big]\npatches: [{path: patches/web.yaml}]\n",
	"prod/patches/web.yaml":   deployment("web", 9),
}

func TestOnlyTheTopKustomizationsAreBuilt(t *testing.T) {
	enter(t, overlay)
	for _, o := range []repo.Options{
		paths("."), paths("prod"), paths("prod/kustomization.yaml"), paths("base", "prod"), paths("prod", "base", "prod"),
	} {
		check(t, o, "base/app.yaml:1 web=9", "base/app.yaml:8 web-api=5")
	}
	check(t, paths("base"), "base/app.yaml:1 web=1", "base/app.yaml:8 web-api=1")
}

func TestRenamedAndGeneratedObjectsPointAtTheirSource(t *testing.T) {
	enter(t, overlay.with(tree{
		"eu/Kustomization": "resources: [../prod]\nnamePrefix: eu-\nconfigMapGenerator: [{name: c, files: [a=in/a.yaml]}]\n",
		"eu/in/a.yaml":     deployment("embedded", 1),
	}))
	check(t, paths("."), "eu/Kustomization:1 eu-c-…", "base/app.yaml:1 eu-web=9", "base/app.yaml:8 eu-web-api=5")
}

func TestLooseManifestsAreReadAndLeftoversAreNamed(t *testing.T) {
	enter(t, overlay.with(tree{
		"loose.yaml":              deployment("loose", 1),
		"prod/extra/job.yaml":     deployment("extra", 1),
		"flux/kustomization.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: f}\n",
		"base/old.yaml":           deployment("old", 1),
		"prod/patches/off.yaml":   deployment("off", 1),
		"prod/unused/web.yaml":    deployment("web", 2),
	}))
	check(t, paths("."), "flux/kustomization.yaml:1 f", "loose.yaml:1 loose=1", "prod/extra/job.yaml:1 extra=1",
		"base/app.yaml:1 web=9", "base/app.yaml:8 web-api=5",
		"warning NOT_IN_KUSTOMIZATION …base/old.yaml, prod/patches/off.yaml and prod/unused/web.yaml…")
	check(t, paths("base/kustomization.yaml", "base/old.yaml"),
		"base/app.yaml:1 web=1", "base/app.yaml:8 web-api=1", "base/old.yaml:1 old=1")
}

func TestRemovingAnEntryRemovesItsObjects(t *testing.T) {
	files := tree{
		"a.yaml": deployment("a", 1), "b/b.yaml": deployment("b", 1),
		"c/kustomization.yaml": "resources: [c.yaml]", "c/c.yaml": deployment("c", 1),
	}
	enter(t, files.under("old").with(files.under("new")).with(tree{
		"old/kustomization.yaml": "resources: [a.yaml, b/b.yaml, c]", "new/kustomization.yaml": "resources: [a.yaml]",
	}))
	check(t, change, "base old/a.yaml:1 a=1", "base old/b/b.yaml:1 b=1", "base old/c/c.yaml:1 c=1", "new/a.yaml:1 a=1",
		"warning NOT_IN_KUSTOMIZATION …new/c/kustomization.yaml and new/b/b.yaml…")
	check(t, repo.Options{Files: change.Base, Base: change.Files},
		"base new/a.yaml:1 a=1", "old/a.yaml:1 a=1", "old/b/b.yaml:1 b=1", "old/c/c.yaml:1 c=1")
}

func TestTwoOverlaysOfOneObjectAreAnError(t *testing.T) {
	enter(t, overlay.with(tree{
		"dev/kustomization.yaml": "resources: [../base]\nnamespace: default\n", "loose.yaml": deployment("loose", 1),
	}))
	const message = "The overlays dev and prod each define Deployment/web, …pick one…"
	check(t, paths("."), "loose.yaml:1 loose=1", "error OVERLAYS_CONFLICT "+message)
	check(t, paths("dev", "prod"), "failed: "+message)
	check(t, repo.Options{Files: []string{"."}, Exclude: []string{"dev"}},
		"loose.yaml:1 loose=1", "base/app.yaml:1 web=9", "base/app.yaml:8 web-api=5")

	write(t, tree{"dev/kustomization.yaml": "resources: [../base]\nnamespace: dev\n"})
	check(t, paths("dev", "prod"),
		"base/app.yaml:1 web=1", "base/app.yaml:8 web-api=1", "base/app.yaml:1 web=9", "base/app.yaml:8 web-api=5")
	write(t, tree{
		"dev/kustomization.yaml": overlay["prod/kustomization.yaml"], "dev/patches/web.yaml": deployment("web", 9),
	})
	check(t, paths("dev", "prod"), "base/app.yaml:1 web=9", "base/app.yaml:8 web-api=5")
}

func TestABrokenBuildDeletesNothing(t *testing.T) {
	enter(t, overlay.under("old").with(overlay.under("new")).with(tree{
		"new/prod/kustomization.yaml": "resources:\n- ../base\n- gone.yaml\n",
		"old/a.yaml":                  deployment("a", 1), "new/a.yaml": deployment("a", 1),
	}))
	check(t, change, "base old/a.yaml:1 a=1", "new/a.yaml:1 a=1",
		`error KUSTOMIZE_FAILED new/prod/kustomization.yaml:3: …"gone.yaml", which does not exist.`,
		"warning NOT_IN_KUSTOMIZATION …")

	write(t, tree{"new/prod/kustomization.yaml": "resources: [}"})
	check(t, paths("new/prod"), "failed: new/prod/kustomization.yaml:1: not valid YAML…node content.")
}

func TestAFailedBuildNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"resources: [a.yaml}":                                "kustomization.yaml:1: not valid YAML…",
		"resourcess: [a.yaml]":                               `…unknown field "resourcess"…`,
		"resources: [bad.yaml]":                              "…bad.yaml:7: not valid YAML…",
		"resources: [../a.yaml]":                             "…outside its folder…",
		"resources: [loop]":                                  "…cycle detected…",
		"resources: [a.yaml]\npatches: [{path: other.yaml}]": "…Deployment…other…",
		"secretGenerator: [{name: s, literals: [hunter]}]":   "…run `kustomize build k` to see it.",
		"helmCharts: [{name: a}]":                            "…does not run Helm…",
		"generators: [plugin.yaml]":                          `…needs the plugin "Exec"…`,
	} {
		enter(t, tree{
			"k/kustomization.yaml": text, "k/a.yaml": deployment("a", 1), "k/other.yaml": deployment("other", 1),
			"a.yaml": deployment("a", 1), "k/bad.yaml": deployment("a", 1) + "  b: [}\n",
			"k/loop/kustomization.yaml": "resources: [..]",
			"k/plugin.yaml":             "apiVersion: example.com/v1\nkind: Exec\nmetadata: {name: a}\n",
		})
		check(t, paths("k/kustomization.yaml"), "failed: k/"+want)
	}
}

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("fetched %s", r.URL)
	}))
	defer server.Close()
	const patcher = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: 'URL'}"
	for _, text := range []string{
		"resources: ['URL']", "bases: ['URL.git//a?ref=v1']", "components: ['git::URL']", "crds: ['URL']",
		"configurations: ['URL']", "openapi: {path: 'URL'}", "patches: [{path: 'URL'}]", "patchesStrategicMerge: ['URL']",
		"patchesJson6902: [{path: 'URL', target: {name: a}}]", "replacements: [{path: 'URL'}]", "generators: ['URL']",
		"configMapGenerator: [{name: a, files: ['a=URL']}]", "secretGenerator: [{name: a, env: 'URL'}]",
		`transformers: ["` + patcher + `"]`, "validators: [p/p.yaml]", "transformers: [p]", "Resources: ['URL']",
	} {
		url := strings.Replace(server.URL, "://", "://user:hunter@", 1) + "/org/repo"
		enter(t, tree{
			"top/kustomization.yaml": "resources: [../k]", "k/kustomization.yaml": strings.ReplaceAll(text, "URL", url),
			"k/p/kustomization.yaml": "resources: [p.yaml]", "k/p/p.yaml": strings.ReplaceAll(patcher, "URL", url),
		})
		check(t, paths("top"), "failed: k/kustomization.yaml:1: cannot be built: …"+server.URL+"…fetches nothing…")
	}
}
