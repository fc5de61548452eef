//go:build e2e

package dashboard_test

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/chromedp/chromedp"

	"github.com/umpire/umpire/internal/testkit"
)

const rows = ".decisions tbody tr"

func TestOverviewFromEmptyToFlapping(t *testing.T) {
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open("/overview")
	b.sees(".welcome", "No decisions yet", "curl")
	b.looksRight("empty")
	testkit.Contains(t, b.runCommand(), "east")

	for i := range 6 {
		decide(t, server.URL, splitRoute, fmt.Sprintf(`{subject: flapper, replicas: 1,
			targets: [{name: east, current: %d, max: %d}, {name: west, current: %[2]d, max: %[1]d}]}`, i%2, 1-i%2))
	}
	decide(t, server.URL, splitRoute, split("broken", "east", -1))
	decide(t, server.URL, splitRoute, `{subject: full, replicas: 5, fill: {}, targets: [{name: east, max: 2}]}`)
	b.sees(".stats div", "Decisions9", "Refused1", "Flapping subjects1")
	b.sees(".ranking", "flapper", "5 switches", "UNPLACED", "broken")

	b.click(".ranking a[href*=flapper]")
	b.counts(rows, 6)
	b.counts(".chart rect.series-0", 3)
	b.click("summary")
	b.counts("details tbody tr", 6)

	b.click("#segment-1")
	b.sees("[aria-current]", "Only changes")
	b.counts(rows, 6)

	b.open("/nowhere")
	b.sees("h1", "No such page")
}

func TestListIsLiveFilteredPausedAndPaged(t *testing.T) {
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open("/decisions")
	b.sees(".state", "Live")
	for i := range 230 {
		decide(t, server.URL, splitRoute, split(fmt.Sprintf("app/%03d", i), "east", 1))
	}
	b.sees(rows+":first-child", "app/229")
	b.counts(rows, 100)

	b.click("#older")
	b.sees(".state", "Paused")
	b.sees(rows, "app/100")
	decide(t, server.URL, splitRoute, split("late", "west", 1))
	b.click("#older")
	b.counts(rows, 230)
	b.sees(rows+":first-child", "app/229")
	b.click("#pause")
	b.sees(rows+":first-child", "late")

	run(b, chromedp.SendKeys(chromedp.CSS("#filter-cluster"), "west\r"))
	b.until("location.hash === '#/decisions?cluster=west' && document.activeElement.id === 'filter-cluster'")
	b.counts(rows, 1)
	b.open("/decisions?subjectPrefix=app/01&kind=split&since=2020-01-01T00:00:00Z&until=2200-01-01T00:00:00Z")
	b.counts(rows, 10)
	b.open("/decisions?outcome=refused")
	b.sees(".empty", "No decision matches")
}

func TestPlanWithoutACluster(t *testing.T) {
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	b.click("#example")
	b.sees(".matrix tr", "shop/webDeployment · weighted6")
	run(b, chromedp.Focus(chromedp.CSS(`[aria-label="Plan without east"]`)))
	run(b, chromedp.KeyEvent("\r"))
	b.sees(".matrix tr", "weighted−66+36+36 lost")
	b.sees("#plan", "Losing the removed clusters")
	b.until("document.activeElement.ariaPressed === 'true'")
	b.looksRight("plan-page")
	b.click(`[aria-label="Plan without east"]`)
	b.counts("#plan .callout", 0)
}

func TestPlanShowsWhatRunsAndWhatIsDeleted(t *testing.T) {
	url := testkit.Serve(t).URL
	b := newBrowser(t, url)
	const fleet = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], placement: {clusterAffinity: {clusterNames: [east]}}}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: o}, spec: {
  overrideRules: [{overriders: {plaintext: [{operator: replace, path: /spec/replicas, value: 7}]}}]}}`
	files := `[{"content": ` + quoted(fleet) + `}]`
	b.open(decide(t, url, "/v1/plan", `{"files": `+files+`}`))
	b.sees(".matrix .count", "7")

	_, withoutWeb, _ := strings.Cut(fleet, "---")
	b.open(decide(t, url, "/v1/plan", `{"base": `+files+`, "files": [{"content": `+quoted(withoutWeb)+`}]}`))
	b.sees(".callout", "Deleted from every cluster: Deployment default/web")
}

func TestPlanReadsFilesAsTheCommandLineDoes(t *testing.T) {
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	b.write("#manifests", "a: [")
	save := func(name, text string, order binary.ByteOrder) string {
		content, err := binary.Append(nil, order, utf16.Encode([]rune(text)))
		testkit.Must(t, err)
		path := filepath.Join(t.TempDir(), name)
		testkit.Must(t, os.WriteFile(path, content, 0o600))
		return path
	}
	run(b, chromedp.SetUploadFiles(chromedp.CSS("#files"), []string{
		save("clusters.yaml", "\ufeff"+example(t, "fleet/clusters.yaml"), binary.LittleEndian),
		save("policies.yaml", "\ufeff"+example(t, "fleet/policies.yaml"), binary.BigEndian),
		save("workloads.yaml", "\ufeff"+example(t, "fleet/workloads.yaml"), binary.LittleEndian),
	}))
	b.sees(".matrix", "shop/ledger")
	b.sees(".notes.bad", "pasted")

	for name, order := range map[string]binary.ByteOrder{"le.yaml": binary.LittleEndian, "be.yaml": binary.BigEndian} {
		noMark := save(name, "kind: List", order)
		if got := testkit.Umpire(t, "", "plan", "-f", noMark); got.Status != 2 {
			t.Errorf("the command line gave %+v", got)
		}
		run(b, chromedp.SetUploadFiles(chromedp.CSS("#files"), []string{noMark}))
		b.sees("[role=alert]", name+" is not text, or is UTF-16 with no byte-order mark")
	}

	eval[bool](b, `(dataTransfer => {
		dataTransfer.items.add(new File([new Uint8Array([0xc3, 0x28])], 'binary.yaml'));
		return document.dispatchEvent(new DragEvent('drop', {dataTransfer}));
	})(new DataTransfer())`)
	b.sees("[role=alert]", "binary.yaml cannot be read")

	b.click(`[aria-label="Remove workloads.yaml"]`)
	b.counts(".chip", 2)
}

func TestHistoryOff(t *testing.T) {
	b := newBrowser(t, testkit.Serve(t, "--history", "off").URL, http.StatusBadRequest)
	for _, route := range []string{"/", "/overview", "/decisions", "/subject?subject=a", "/decision?id=a"} {
		b.open(route)
		b.sees("h2", "History is off")
	}
}

func TestDemoIsLabelledInBothThemes(t *testing.T) {
	demo := exec.Command(testkit.Binary(t), "demo", "--grpc-addr", "127.0.0.1:0", "--http-addr", "127.0.0.1:0")
	b := newBrowser(t, testkit.Launch(t, demo).URL)
	backgrounds := map[string]bool{}
	for range 2 {
		b.open("/decisions?kind=split&outcome=changed")
		b.click("#theme")
		b.until("document.querySelector('td.subject a') !== null")
		theme := eval[string](b, "document.documentElement.dataset.theme")
		for name, route := range map[string]string{
			"overview": "/overview",
			"list":     "/decisions",
			"timeline": eval[string](b, "document.querySelector('td.subject a').hash.slice(1)"),
			"decision": eval[string](b, "document.querySelector('td.answer a').hash.slice(1)"),
		} {
			b.open(route)
			b.until("document.querySelector('main svg, td.answer') !== null")
			b.until("/simulated/i.test(document.querySelector('#notice').innerText)")
			b.looksRight("demo-" + name + "-" + theme)
			backgrounds[eval[string](b, "getComputedStyle(document.body).backgroundColor")] = true
		}
	}
	if len(backgrounds) != 2 {
		t.Errorf("the two themes gave the backgrounds %v", backgrounds)
	}
}
