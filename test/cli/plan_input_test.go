package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/umpire/umpire/internal/testkit"
)

// exampleFleet is the documents of examples/fleet.
func exampleFleet(t *testing.T) []string {
	paths, err := filepath.Glob(filepath.Join(testkit.Root(), "examples", "fleet", "*.yaml"))
	testkit.Must(t, err)
	var documents []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		testkit.Must(t, err)
		documents = append(documents, strings.Split(string(text), "---\n")...)
	}
	return documents
}

func writeFiles(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

func TestPlanIsTheSameHoweverTheFilesAreSaved(t *testing.T) {
	documents := exampleFleet(t)
	whole := strings.Join(documents, "---\n")
	windows := strings.ReplaceAll(whole, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
		testkit.Must(t, err)
		return text
	}
	scattered := map[string]string{".git/config.yaml": "a: [", "README.md": "a: ["}
	for i, document := range documents {
		scattered[fmt.Sprintf("%02d/deep/%d.%s", i/3, i%3, []string{"yaml", "YML"}[i%2])] = document
	}
	want := plan(t, 0, "", "-f examples/fleet --render -o json").Out
	for name, files := range map[string]map[string]string{
		"byte-order mark": {"a.yaml": "\uFEFF" + whole},
		"CRLF":            {"a.yaml": windows},
		"UTF-16LE":        {"a.yaml": utf16(unicode.LittleEndian)},
		"UTF-16BE":        {"a.yaml": utf16(unicode.BigEndian)},
		"scattered":       scattered,
	} {
		if diff := cmp.Diff(want, plan(t, 0, "", "--render -o json -f "+writeFiles(t, files)).Out); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestPlanFollowsLinksOnce(t *testing.T) {
	dir := t.TempDir()
	fleet := filepath.Join(testkit.Root(), "examples", "fleet")
	for name, target := range map[string]string{
		"loop": dir, "fleet": fleet, "again.yaml": filepath.Join(fleet, "clusters.yaml"),
	} {
		testkit.Must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	if diff := cmp.Diff(plan(t, 0, "", "-f examples/fleet").Out, plan(t, 0, "", "-f "+dir).Out); diff != "" {
		t.Error(diff)
	}
	testkit.Must(t, os.Symlink("nowhere", filepath.Join(dir, "broken.yaml")))
	testkit.Contains(t, plan(t, 2, "", "-f "+dir).Err, "cannot read", "broken.yaml")
}

func TestPlanAgainstAnEmptyBaseAddsEverything(t *testing.T) {
	testkit.Contains(t, plan(t, 0, "", "-f examples/fleet --base "+t.TempDir()).Out, "0→6", "new")
}

func TestPlanRefusesTooMuchInput(t *testing.T) {
	dir := writeFiles(t, map[string]string{"a.json": "", "b.json": ""})
	for _, name := range []string{"a.json", "b.json"} {
		testkit.Must(t, os.Truncate(filepath.Join(dir, name), 129<<20))
	}
	testkit.Contains(t, plan(t, 2, "", "-f "+dir).Err, "b.json", "256 MiB")
}

func TestPlanRefusesAManifestWhoseKeysHaveTheWrongCase(t *testing.T) {
	dir := writeFiles(t, map[string]string{"a.yaml": "apiversion: v1\nKind: ConfigMap\nmetadata: {name: a}\n"})
	testkit.Contains(t, squeeze(plan(t, 2, "", "-f examples/fleet -f "+dir).Out),
		"a.yaml:1: the object needs both apiVersion and kind")
}

func TestPlanNeverHidesAChangeBesideAKustomization(t *testing.T) {
	side := func(replicas, value string) string {
		return writeFiles(t, map[string]string{
			"kustomization.yaml": "resources: [app.yaml]\nreplicas: [{name: web, count: " + replicas + "}]",
			"app.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}" +
				everywhere("apps/v1", "Deployment", "east"),
			"unlisted.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {k: " + value + "}}",
		})
	}
	before, scaled, edited := side("3", "a"), side("5", "a"), side("3", "b")
	oneByOne := "-f " + scaled + "/kustomization.yaml -f " + scaled + "/app.yaml " +
		"--base " + before + "/kustomization.yaml --base " + before + "/app.yaml"
	testkit.Contains(t, plan(t, 0, "", oneByOne).Out, "2 replicas start")
	testkit.Contains(t, plan(t, 0, "", "-f "+edited+" --base "+before).Out, "Changed, and not planned")
}

func TestAToolsConfigurationFailsNothing(t *testing.T) {
	plan(t, 0, "{apiVersion: kind.x-k8s.io/v1alpha4, kind: Cluster}", "--strict -f examples/fleet -f -")
	plan(t, 0, "{apiVersion: example.com/v1, kind: InitConfig, spec: {}}", "--strict -f examples/fleet -f -")
}

func TestPlanOfARepositoryPassesStrictAndSaysWhatItSkips(t *testing.T) {
	const workload = `apiVersion: apps.kruise.io/v1alpha1
kind: UnitedDeployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    deploymentTemplate:
      metadata: {labels: {app: web}}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: web, image: web}]}
  topology: {subsets: [{name: a}, {name: b}]}
`
	dir := writeFiles(t, map[string]string{
		"base/web.yaml":           workload,
		"base/kustomization.yaml": "resources: [web.yaml]\ncommonAnnotations: {a: b}",
		"prod/kustomization.yaml": "resources: [../base]\ncommonLabels: {a: b}\nnamePrefix: prod-",
		"dev/kustomization.yaml":  "resources: [missing]",
		"tsconfig.json":           "{ // a\n}",
	})
	result := plan(t, 0, "", "--strict --exclude dev -f "+dir)
	testkit.Contains(t, result.Out, "prod-web")
	testkit.Contains(t, result.Err, "tsconfig.json")
	if strings.Contains(result.Err, "deprecated") {
		t.Error(result.Err)
	}
}

func TestPlanRefusesAnUnclearBaseRev(t *testing.T) {
	for args, want := range map[string]string{
		"-f a --base-rev=":              "it is empty",
		"-f - --base-rev main":          "standard input",
		"-f a --base b --base-rev main": "give --base or --base-rev",
		"-f a --base a --base-rev main": "nothing to read",
	} {
		testkit.Contains(t, plan(t, 2, "", args).Err, want)
	}
}
