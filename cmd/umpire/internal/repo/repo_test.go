package repo_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/umpire/umpire/cmd/umpire/internal/repo"
	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// tree is the content of some files, by path.
type tree map[string]string

func (t tree) with(more tree) tree {
	all := maps.Clone(t)
	maps.Copy(all, more)
	return all
}

func (t tree) under(folder string) tree {
	moved := tree{}
	for path, content := range t {
		moved[folder+"/"+path] = content
	}
	return moved
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, files tree) {
	for path, content := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

func enter(t *testing.T, files tree) {
	t.Chdir(t.TempDir())
	write(t, files)
}

func deployment(name string, replicas int) string {
	return fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: %s\nspec:\n  replicas: %d\n",
		name, replicas)
}

// describe gives a line for each object and each note of the input.
func describe(t *testing.T, o repo.Options) []string {
	in, err := repo.Read(t.Context(), o)
	if err != nil {
		return []string{"failed: " + err.Error()}
	}
	var lines []string
	addNotes := func(level string, notes []*umpirev1.Note) {
		for _, note := range notes {
			lines = append(lines, level+" "+note.GetCode()+" "+note.GetMessage())
		}
	}
	for i, files := range [][]*umpirev1.File{in.Base, in.Files} {
		for _, file := range files {
			parsed, err := manifest.Parse(t.Context(), file)
			must(t, err)
			for _, o := range parsed.Objects {
				line := fmt.Sprintf("%s%s:%d %s", []string{"base ", ""}[i], file.GetName(), o.Line(), o.Name)
				if replicas := o.Tree.Get("spec", "replicas"); replicas != nil {
					line += "=" + replicas.String()
				}
				if len(o.Meta.Annotations) > 0 {
					line += fmt.Sprint(" ", o.Meta.Annotations)
				}
				lines = append(lines, line)
			}
			addNotes("error", parsed.Errors)
		}
	}
	addNotes("error", in.Errors)
	addNotes("warning", in.Warnings)
	if len(in.Unrelated) > 0 {
		lines = append(lines, "unrelated "+strings.Join(in.Unrelated, " "))
	}
	return lines
}

// check compares the lines. In a wanted line, "…" stands for any text.
func check(t *testing.T, o repo.Options, want ...string) {
	t.Helper()
	got := describe(t, o)
	for i := range min(len(got), len(want)) {
		if matches(got[i], want[i]) {
			got[i] = want[i]
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%+v (-want +got):\n%s", o, diff)
	}
}

func matches(line, pattern string) bool {
	parts := strings.Split(pattern, "…")
	rest, found := strings.CutPrefix(line, parts[0])
	for _, part := range parts[1:] {
		if found {
			_, rest, found = strings.Cut(rest, part)
		}
	}
	return found && (rest == "" || strings.HasSuffix(pattern, "…"))
}

func paths(files ...string) repo.Options { return repo.Options{Files: files} }

var change = repo.Options{Files: []string{"new"}, Base: []string{"old"}}

func TestOtherFilesFailNothing(t *testing.T) {
	others := tree{
		"ansible.yml":       "- hosts: all\n  vars:\n    a: {{ b }}\n",
		"audit.yaml":        "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: []\n",
		"ci.yml":            "on: push\njobs:\n  a:\n    run: |\n      apiVersion: v1\n      kind: Pod\n",
		"empty.yaml":        "",
		"kind.yaml":         "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n",
		"kubeadm.yaml":      "apiVersion: kubeadm.k8s.io/v1beta3\nkind: InitConfiguration\n",
		"kubeconfig.yaml":   "apiVersion: v1\nkind: Config\nusers: []\n",
		"latin1.json":       "{\"a\": \"\xe9\"}",
		"skaffold.yaml":     "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata:\n  name: a\n",
		"tool.yaml":         "apiVersion: example.com/v1\nkind: Settings\nlevel: 3\n",
		"tsconfig.json":     "{\n  // strict\n  \"a\": [1,],\n  /* b */ }\n",
		"values.yaml":       "kind: Deployment\nreplicas: 1\nreplicas: 2\n",
		"with-comment.json": "{\n  // a\n  \"kind\": \"build\" \"b\"\n}\n",
	}
	enter(t, others.with(tree{
		"web.yaml": deployment("web", 1), "node_modules/a/a.yaml": deployment("a", 1), "vendor/a.yaml": deployment("a", 1),
	}))
	unrelated := strings.Join(slices.Sorted(maps.Keys(others)), " ")
	check(t, paths("."), "web.yaml:1 web=1", "unrelated node_modules vendor "+unrelated)
	check(t, paths("web.yaml", "tsconfig.json", "kind.yaml", "kubeconfig.yaml"), "web.yaml:1 web=1",
		"unrelated tsconfig.json")
	check(t, paths("tsconfig.json"), "failed: there is no manifest in tsconfig.json…")
	check(t, paths("vendor"), "vendor/a.yaml:1 a=1")
}

func TestABrokenManifestIsAnError(t *testing.T) {
	for name, content := range map[string]string{
		"a.yaml": deployment("a", 1) + "  b: [\n",
		"b.json": `{"apiVersion": "v1", "kind": "Pod" "metadata": {}}`,
		"c.yaml": "apiVersion v1\nkind: Pod\nmetadata: {name: a}\n",
		"d.yaml": "kind: Pod\nmetadata: {name: a}\n",
		"e.yaml": deployment("\xe9", 1),
		"f.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: |\n    {{ .Cluster }}\n  b: [}\n",
		"h.yaml": "apiVersion: policy.karmada.io/v1alpha1\nkind: PropagationPolicy\n",
		"g.yaml": "apiVersion: apps/v1\nkind: Deployment\n",
	} {
		enter(t, tree{name: content})
		check(t, paths("."), "error …"+name+":…")
	}
}

var chart = tree{
	"web.yaml":                deployment("web", 1),
	"app/Chart.yaml":          "apiVersion: v2\nname: app\n",
	"app/values.yaml":         "replicas: 1\n",
	"app/templates/a.yaml":    "kind: {{ .Values.kind }}\n",
	"app/templates/_a.tpl":    "a",
	"app/charts/b/Chart.yaml": "name: b\n",
}

func TestAChartGetsOneLine(t *testing.T) {
	enter(t, chart)
	const line = "The Helm chart in app is not planned; run `helm template` and give its output."
	check(t, paths("."), "web.yaml:1 web=1", "warning HELM_CHART "+line)
	check(t, paths("app"), "failed: "+line)
}

func TestTemplatesGetOneLine(t *testing.T) {
	enter(t, tree{
		"web.yaml": deployment("web", 1),
		"a.yaml":   deployment("{{ name }}", 1),
		"b.yaml":   "{% if b %}\n" + deployment("b", 1) + "{% endif %}\n",
		"c.yaml":   deployment(`"{{ name }}"`, 1),
	})
	check(t, paths("."), "web.yaml:1 web=1", "warning TEMPLATE_SKIPPED …a.yaml, b.yaml and c.yaml…")
	check(t, paths("a.yaml"), "error UNREADABLE a.yaml:4: …")
}

func TestAChangeToWhatIsNotReadIsReported(t *testing.T) {
	before := chart.with(tree{"vendor/a.yaml": "a: 1", "prod-values.yaml": "a: 1", "t.yaml": deployment("{{ a }}", 1)})
	for path, want := range map[string]string{
		"app/values.yaml":      "The Helm chart new/app changes, …helm template…",
		"app/templates/_a.tpl": "The Helm chart new/app changes…",
		"more/Chart.yaml":      "The Helm chart new/more is added…",
		"prod-values.yaml":     "The values file new/prod-values.yaml changes…",
		"t.yaml":               "The template new/t.yaml changes…",
		"vendor/a.yaml":        "The folder new/vendor changes…",
		"tsconfig.json":        "",
	} {
		enter(t, before.under("old").with(before.with(tree{path: before[path] + "\nb: 2"}).under("new")))
		got := slices.DeleteFunc(describe(t, change), func(l string) bool { return !strings.Contains(l, "CHANGE_NOT") })
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !matches(got[0], "warning …"+want)) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestExclude(t *testing.T) {
	files := tree{"a.yaml": deployment("a", 1), "x/tests/b.yaml": deployment("b", 1)}
	enter(t, files.under("old").with(files.under("new")))
	for _, pattern := range []string{
		"tests", "tests/", "b.*", "**/tests/**", "x/tests", "new/x", "./new/x/**", "old/**/b.yaml", "{x,y}/*/*.yaml",
	} {
		o := change
		o.Exclude = []string{"nothing", pattern}
		check(t, o, "base old/a.yaml:1 a=1", "new/a.yaml:1 a=1")
	}
	check(t, repo.Options{Files: []string{"new"}, Exclude: []string{"["}}, `failed: --exclude "[" is not a valid pattern`)
}
