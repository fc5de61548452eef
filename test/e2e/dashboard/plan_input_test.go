//go:build e2e

package dashboard_test

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/testkit"
)

// drop drags files and folders from the disk onto the page.
func (b *browser) drop(paths ...string) {
	b.t.Helper()
	b.counts("#manifests", 1)
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{
		input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop,
	} {
		_, err := chromedp.Call(b.ctx, input.DispatchDragEvent,
			input.DispatchDragEventParams{Type: step, X: 200, Y: 200, Data: data})
		testkit.Must(b.t, err)
	}
}

func (b *browser) choose(picker string, paths ...string) {
	b.t.Helper()
	run(b, chromedp.SetUploadFiles(chromedp.CSS(picker), paths))
}

func (b *browser) clearPlan() {
	b.t.Helper()
	b.write("#manifests", "#")
	b.click("#clear")
	b.sees("#plan", "Paste or drop manifests")
}

func (b *browser) hasText(text string) {
	b.t.Helper()
	b.until("document.querySelector('#manifests').value === %s", text)
}

func saveFile(t *testing.T, name, text string) string {
	t.Helper()
	return saveFolder(t, "files", map[string]string{name: text}) + "/" + name
}

func asUTF16(t *testing.T, text string, order binary.ByteOrder) string {
	t.Helper()
	content, err := binary.Append(nil, order, utf16.Encode([]rune(text)))
	testkit.Must(t, err)
	return string(content)
}

func deploymentNamed(name string) string {
	return fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: %s\n  namespace: shop\n", name)
}

// wouldAsk is true if the browser would ask before it leaves the page.
const wouldAsk = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"

func TestPlanReadsFilesAsTheCommandLineDoes(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	const mark = "\ufeff"
	good := []string{
		saveFile(t, "clusters.yaml", asUTF16(t, mark+example(t, "fleet/clusters.yaml"), binary.LittleEndian)),
		saveFile(t, "policies.yaml", asUTF16(t, mark+example(t, "fleet/policies.yaml"), binary.BigEndian)),
		saveFile(t, "workloads.yaml", mark+strings.ReplaceAll(example(t, "fleet/workloads.yaml"), "\n", "\r\n")),
	}
	b.choose("#files", good...)
	b.agreesWithCommand("-f", good[0], "-f", good[1], "-f", good[2])

	bad := []string{
		saveFile(t, "le.yaml", asUTF16(t, "kind: List", binary.LittleEndian)),
		saveFile(t, "be.yaml", asUTF16(t, "kind: List", binary.BigEndian)),
		saveFile(t, "binary.yaml", "\xc3\x28"),
	}
	b.drop(append(bad, saveFile(t, "extra.yaml", deploymentNamed("extra")))...)
	b.sees(".problems .bad", "le.yaml is not text, or is UTF-16 with no byte-order mark", "be.yaml is not text",
		"binary.yaml cannot be read")
	b.sees(".verdict", "The plan fails", "6 items")
	for _, path := range bad {
		if got := testkit.Umpire(t, "", "plan", "-f", path); got.Status != 2 {
			t.Errorf("the command line gave %+v", got)
		}
	}
	b.click(`[aria-label="Remove workloads.yaml"]`)
	b.sees(".verdict", "1 item")
}

func TestTwoFilesOfOneNameBothCount(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	b.write("#manifests", exampleFleet(t))
	b.choose("#files", saveFile(t, "app.yaml", deploymentNamed("one")), saveFile(t, "app.yaml", deploymentNamed("two")))
	b.sees(".matrix", "shop/one", "shop/two")
	b.drop(saveFile(t, "app.yaml", deploymentNamed("three")), saveFile(t, "pasted", deploymentNamed("four")))
	b.sees(".chip", "app.yaml (2)", "app.yaml (3)", "pasted (2)")
	b.sees(".verdict", "9 items")
	b.looksRight("plan-namesakes")
	b.click("#replace")
	b.sees(".verdict", "7 items")
	b.sees(".matrix", "shop/three", "shop/four")
}

func TestPlanReadsAFolderAsTheCommandLineDoes(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"fleet.yaml":               exampleFleet(t),
		"a/app.yaml":               deploymentNamed("a"),
		"b/deep/app.YML":           deploymentNamed("b"),
		"flux/kustomization.yaml":  "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: f}",
		"notes.txt":                deploymentNamed("text"),
		".git/app.yaml":            deploymentNamed("hidden"),
		"vendor/app.yaml":          deploymentNamed("vendored"),
		"node_modules/app.yaml":    deploymentNamed("module"),
		"chart/Chart.yaml":         "name: chart",
		"chart/templates/app.yaml": deploymentNamed("charted"),
		"template.yaml":            deploymentNamed("t") + "{{- include \"labels\" . }}\n",
		"tsconfig.json":            "{ // not JSON",
		"kind.yaml":                "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes: []",
		"kubeconfig.yaml":          "apiVersion: v1\nkind: Config\nusers: [{user: {token: not-for-the-server}}]",
	}
	// A browser lists a folder 100 entries at a time.
	for i := range 120 {
		files[fmt.Sprintf("many/%03d.yaml", i)] = deploymentNamed(fmt.Sprint("many-", i))
	}
	folder := saveFolder(t, "repo", files)
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	for _, add := range []func(){func() { b.drop(folder) }, func() { b.choose("#folder", folder) }} {
		b.clearPlan()
		add()
		b.agreesWithCommand("-f", folder)
		b.sees(".problems .warn", "The Helm chart in repo/chart", "1 unrendered template: repo/template.yaml")
		b.sees(".files-read", "hides symbolic links")
		b.click(".files-read details:last-child summary")
		b.sees(".files-read ul", "repo/kind.yamlrepo/kubeconfig.yamlrepo/node_modulesrepo/tsconfig.jsonrepo/vendor")
		b.until("!JSON.stringify(sessionStorage).includes('not-for-the-server')")
	}
	b.looksRight("plan-folder")

	overlay := map[string]string{"prod/kustomization.yaml": "resources: [app.yaml]", "prod/app.yaml": deploymentNamed("k")}
	b.clearPlan()
	b.drop(saveFolder(t, "repo", overlay))
	b.sees("#plan", "There is no plan.", "repo/prod is a kustomization")
	overlay["fleet.yaml"] = exampleFleet(t)
	b.clearPlan()
	b.drop(saveFolder(t, "repo", overlay))
	b.sees(".verdict.bad", "No verdict", "5 items")
	b.sees(".problems .bad", "repo/prod is a kustomization")
}

// The page and manifest.Classify each have a rule for what may be a manifest. The page's must not be the stricter.
func TestThePageUploadsEveryFileThatTheCommandWouldRead(t *testing.T) {
	t.Parallel()
	var texts []string
	pairs := [][2]string{{"apiVersion", "apps/v1"}, {"kind", "Deployment"}, {"metadata", "{}"}, {"Kind", "Config"}}
	for _, format := range []string{
		"%s: %s\n", "  %s : %s\n", "- %s:\t%s\r\n", "'%s': '%s'\n", `"%s":"%s",`,
		"\u00a0%s: %s\n", "%s: {{ %q }}\n", "%s:%s\n",
	} {
		for chosen := range 1 << len(pairs) {
			text := ""
			for i, pair := range pairs {
				if chosen&(1<<i) != 0 {
					text += fmt.Sprintf(format, pair[0], pair[1])
				}
			}
			texts = append(texts, text, "{"+strings.TrimSuffix(text, ",")+"}", text+"---\n"+deploymentNamed("more"))
		}
	}
	list, err := json.Marshal(texts)
	testkit.Must(t, err)
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	isUploaded := eval[[]bool](b, `import('/assets/pages/plan/sources.js').then(async ({readSources}) => {
		const folderOf = text => ({name: 'repo', list: () => [{name: 'a.yaml', open: () => new Blob([text])}]});
		return (await readSources(JSON.parse(%s).map(folderOf))).map(source => source.files.length > 0);
	})`, string(list))
	for i, text := range texts {
		isRead := manifest.Classify(t.Context(), text) != manifest.OtherContent
		if isRead && !isUploaded[i] {
			t.Errorf("the command reads %q, but the page skips it", text)
		}
		if !isRead && !manifest.LooksLikeManifest(text) && isUploaded[i] {
			t.Errorf("the page uploads %q, which is nothing like a manifest", text)
		}
	}
}

func TestAnErrorGoesToItsLine(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	broken := exampleFleet(t) + "---\n" + deploymentNamed("a") + "  labels: a: b\nspec: {}\n"
	b.planText(broken)
	b.click(".to-line")
	b.until(`(e => e.value.slice(e.selectionStart, e.selectionEnd) === '  labels: a: b' &&
		e.scrollTop > e.scrollHeight - 2 * e.clientHeight)(document.activeElement)`)

	// After an edit, the line's number is no longer that of the editor.
	b.write("#manifests", "# more\n"+broken)
	b.click(".to-line")
	b.sees(".excerpt mark", "labels: a: b")

	b.clearPlan()
	b.drop(saveFolder(t, "repo", map[string]string{"a/f.yaml": strings.ReplaceAll(broken, "\n", "\r\n")}))
	b.sees(".to-line", "of repo/a/f.yaml")
	b.click(".to-line")
	b.sees(".excerpt mark", "labels: a: b")
	b.looksRight("plan-line")
}

func TestManifestsAreNeverLost(t *testing.T) {
	t.Parallel()
	server := serveGuarded(t)
	b := newBrowser(t, server.URL, http.StatusUnauthorized)
	b.signIn("/plan", "admin")
	text := exampleFleet(t)
	b.write("#manifests", text)
	b.drop(saveFile(t, "app.yaml", deploymentNamed("dropped")))
	isKept := func() {
		t.Helper()
		b.hasText(text)
		b.click("#run")
		b.sees("#plan:not(.outdated) .matrix", "shop/dropped", "shop/ledger")
	}
	isKept()

	b.click("#example")
	b.sees(".verdict", "3 items")
	b.write("#manifests", "# typed over the example")
	run(b, chromedp.Reload())
	b.hasText("# typed over the example")
	b.click("#example")
	isKept()

	b.click(".brand")
	b.counts("#manifests", 0)
	b.click("nav a[href='#/plan']")
	isKept()

	// The session ends while the page is open.
	b.open("/plan")
	b.awaitPlan()
	eval[bool](b, "fetch('/logout', {method: 'POST', redirect: 'manual'}).then(() => true)")
	b.click("#run")
	b.submitToken("admin")
	isKept()

	ctx, closeTab := chromedp.NewContext(b.ctx)
	testkit.Must(t, chromedp.Do(ctx))
	other := &browser{t: t, ctx: ctx, url: b.url}
	other.open("/plan")
	other.hasText("")
	other.write("#manifests", "# another tab")
	closeTab()
	run(b, chromedp.Reload())
	isKept()

	b.click("#clear")
	b.until("!/apiVersion/.test(JSON.stringify([sessionStorage, localStorage]))")
	b.click("#undo")
	isKept()

	// Clear removes only the text that is on the screen.
	b.click("#clear")
	b.sees("#input-notice", "The example, with anything typed over it, is kept")
	b.click("#example")
	b.hasText("# typed over the example")
	b.click("#clear")
	b.until("!/apiVersion|typed over/.test(JSON.stringify([sessionStorage, localStorage]))")
}

func TestLargeManifestsAreKeptOrThePageSaysSo(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	b.drop(saveFile(t, "fleet.yaml", exampleFleet(t)))
	b.awaitPlan()
	b.until("!" + wouldAsk)

	// This file fits only when it is compressed.
	b.drop(saveFile(t, "large.yaml", deploymentNamed("large")+"# é"+strings.Repeat("a", 6<<20)))
	b.sees(".matrix", "shop/large")
	b.until("!" + wouldAsk)
	b.open("/plan")
	b.sees(".matrix", "shop/large", "shop/ledger")

	noise := make([]byte, 6<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	b.drop(saveFile(t, "noise.yaml", deploymentNamed("noise")+"# "+base64.StdEncoding.EncodeToString(noise)))
	b.sees("#kept", "The browser cannot keep these manifests.")
	b.sees(".matrix", "shop/noise")
	b.click(".brand")
	b.counts("#manifests", 0)
	b.until(wouldAsk)

	dialogs := chromedp.Events(b.ctx, page.JavascriptDialogOpening)
	go func() {
		for _, err := range dialogs {
			if err != nil {
				return
			}
			// If this fails, the page does not open below.
			_, _ = chromedp.Call(b.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}
	}()
	b.open("/plan")
	b.sees("#kept", "were too large to keep, and are gone")
	b.counts(".chip", 0)
}
