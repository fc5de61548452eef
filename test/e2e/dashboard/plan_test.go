//go:build e2e

package dashboard_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/umpire/umpire/internal/testkit"
)

const planRows = ".matrix tbody tr:not(.details)"

func withoutButton(cluster string) string {
	return fmt.Sprintf(`[aria-label="Plan without %s"]`, cluster)
}

func exampleFleet(t *testing.T) string {
	t.Helper()
	return example(t, "fleet/clusters.yaml") + "---\n" + example(t, "fleet/policies.yaml") + "---\n" +
		example(t, "fleet/workloads.yaml")
}

// planText pastes manifests and plans them.
func (b *browser) planText(text string) {
	b.t.Helper()
	b.write("#manifests", text)
	b.click("#run")
}

// awaitPlan waits until the page shows a plan that is current.
func (b *browser) awaitPlan() {
	b.t.Helper()
	b.until("document.querySelector('#plan:not(.outdated) .verdict') !== null")
}

var thousandsSeparator = regexp.MustCompile(`(\d),(\d)`)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// agreesWithCommand checks the plan on show against `umpire plan`: its verdict, its totals and its codes.
func (b *browser) agreesWithCommand(args ...string) {
	b.t.Helper()
	b.counts(".verdict", 1)
	printed := testkit.Umpire(b.t, "", append([]string{"plan"}, args...)...)
	title := eval[string](b, "document.querySelector('.verdict h2').textContent")
	want := "The plan passes"
	if printed.Status != 0 {
		want = "The plan fails"
	}
	if !strings.HasPrefix(title, want) {
		b.t.Errorf("%v: the page says %q, and the command's status is %d", args, title, printed.Status)
	}
	totals := thousandsSeparator.ReplaceAllString(eval[string](b, "document.querySelector('.totals').textContent"), "$1$2")
	testkit.Contains(b.t, " "+oneLine(printed.Out), " "+totals)

	data := testkit.Umpire(b.t, "", append([]string{"plan", "-o", "json"}, args...)...).Out
	shown := eval[string](b, "document.querySelector('.problems')?.textContent ?? ''")
	for _, code := range regexp.MustCompile(`"code": "(\w+)"`).FindAllStringSubmatch(data, -1) {
		testkit.Contains(b.t, shown, code[1])
	}
}

// isInSight checks that nothing covers the middle of an element, and that it is on the screen.
func (b *browser) isInSight(selector string) {
	b.t.Helper()
	b.until(`(e => (r => e.contains(document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2)))(
		e.getBoundingClientRect()))(document.querySelector(%s))`, selector)
}

func TestPlanWithoutACluster(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL, http.StatusBadRequest)
	b.open("/plan")
	b.click("#example")
	b.sees(planRows, "shop/webDeployment · weighted12633")
	b.sees(".verdict.good", "The plan passes", "3 items, 36 replicas.")
	b.looksRight("plan-example")
	run(b, chromedp.Focus(chromedp.CSS(withoutButton("east"))))
	run(b, chromedp.KeyEvent("\r"))
	b.sees(planRows, "weighted6 lost126→03→63→6")
	b.sees("#plan", "Losing the removed clusters", "Planned without east.")
	b.until("document.activeElement.ariaPressed === 'true'")
	b.sees(".reminder", "Without east: The plan passes. 3 items change")
	b.looksRight("plan-without")
	b.click(withoutButton("east"))
	b.sees(".verdict", "3 items, 36 replicas.")

	b.click(withoutButton("east"))
	b.click(withoutButton("north"))
	b.sees(".verdict", "Planned without east, north.")
	b.planText(strings.ReplaceAll(eval[string](b, "document.querySelector('#manifests').value"), "east", "south"))
	b.sees("#plan", "no longer left out: east.", "Planned without north.")
	b.counts(withoutButton("east"), 0)

	decide(t, server.URL, splitRoute, split("web", "east", 1))
	var list struct{ Decisions []struct{ Kind string } }
	body := testkit.HTTP(t, http.MethodGet, server.URL+"/v1/decisions", "").Body
	testkit.Must(t, json.Unmarshal([]byte(body), &list))
	if len(list.Decisions) != 1 {
		t.Errorf("the page's plans are recorded: %v", list.Decisions)
	}
}

func TestPlanAgreesWithTheCommand(t *testing.T) {
	t.Parallel()
	url := testkit.Serve(t).URL
	b := newBrowser(t, url)
	b.open("/plan")
	for _, folder := range []string{"examples/fleet-split", "examples/fleet"} {
		b.clearPlan()
		b.drop(testkit.Root() + "/" + folder)
		b.agreesWithCommand("-f", folder)
	}
	byCluster := oneLine(testkit.Umpire(t, "", "plan", "-f", "examples/fleet", "--by-cluster").Out)
	b.counts(".plan-use tbody tr", 3)
	for _, row := range eval[[]string](b, "[...document.querySelectorAll('.plan-use tbody tr')].map(e => e.innerText)") {
		testkit.Contains(t, byCluster, oneLine(row))
	}
	for _, cluster := range []string{"north", "east"} {
		b.click(withoutButton(cluster))
		b.awaitPlan()
		b.agreesWithCommand("-f", "examples/fleet", "--without", cluster)
		b.click(withoutButton(cluster))
	}

	fleet := exampleFleet(t)
	withoutWeb := strings.Replace(fleet, "{name: web, namespace: shop", "{name: site, namespace: shop", 1)
	withWarning := fleet + "---\nnot: an object"
	quota := fleet + "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}}"
	base := saveFolder(t, "base", map[string]string{"f": fleet}) + "/f"
	withBase := `"base": [{"content": ` + quoted(fleet) + `}]`
	for _, c := range []struct {
		text, fields, want string
		flags              []string
	}{
		{fleet, `"survive": true`, "1 would not survive", []string{"--survive"}},
		{withWarning, `"strict": true`, "so a warning fails it", []string{"--strict"}},
		{fleet, `"scale": ["Deployment/api=90..200"]`, "Some totals", []string{"--scale", "Deployment/api=90..200"}},
		{withoutWeb, withBase, "it deletes 1 running item everywhere", []string{"--base", base}},
		{quota, withBase, "ResourceQuota/default/q", []string{"--base", base}},
		{fleet, withBase, "No changes to 5 items", []string{"--base", base}},
	} {
		b.open(decide(t, url, planRoute, `{"files": [{"content": `+quoted(c.text)+`}], `+c.fields+`}`))
		b.agreesWithCommand(append(c.flags, "-f", saveFolder(t, "change", map[string]string{"f": c.text})+"/f")...)
		b.sees("main", c.want)
	}
	b.click(".opener")
	b.sees(".details .notes", "This plan was made without explain.")
}

func TestAPlanThatPlacesNoWorkloadIsNotGreen(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	noPolicies := example(t, "fleet/clusters.yaml") + "---\n" + example(t, "fleet/workloads.yaml")
	const namespace = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"
	for _, text := range []string{noPolicies, noPolicies + namespace} {
		b.planText(text)
		b.awaitPlan()
		b.sees(".verdict.warn", "no policy selects any workload", "both the workloads and their policies")
	}
	b.looksRight("plan-no-policy")

	b.planText(exampleFleet(t))
	b.sees("#plan:not(.outdated) .verdict", "A workload that no policy selects is not counted")
	b.click(planRows + ":last-child .opener")
	b.sees(".details h3 + .shares", "Placed oneast3")
	b.looksRight("plan-places")
}

func TestPlanShowsOwnersSubsetsAndAFullCluster(t *testing.T) {
	t.Parallel()
	const profile = `---
{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterProfile, metadata: {name: %s}, spec: {tier: %d,
 clusterSelector: {matchLabels: {env: prod}}, helmCharts: [{releaseName: dns, releaseNamespace: infra,
 chartName: a/dns, chartVersion: 1.0.0, repositoryName: a, repositoryURL: "https://charts.example.com"}]}}
`
	const others = `---
{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, status: {ready: true},
 metadata: {name: edge, namespace: shops, labels: {env: prod}}}
---
{apiVersion: apps.kruise.io/v1alpha1, kind: UnitedDeployment, metadata: {name: cache}, spec: {replicas: 5,
 template: {deploymentTemplate: {spec: {}}}, topology: {subsets: [{name: zone-a, replicas: 1}, {name: zone-b}]}}}
`
	// West is then over its size, at 112.5 percent. That tie is rounded to the even number.
	fleet := strings.Replace(exampleFleet(t), `allocated: {cpu: "24"`, `allocated: {cpu: "53500m"`, 1)
	file := saveFile(t, "f.yaml", fleet+others+fmt.Sprintf(profile, "base", 100)+fmt.Sprintf(profile, "hotfix", 50))
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	b.drop(file)
	b.agreesWithCommand("-f", file)
	b.sees(".verdict.warn", "More would be in use than there is on west.")
	b.sees(".plan-use tbody tr:first-child .bad", "53.5→54 of 48 (112%)")
	testkit.Contains(t, testkit.Umpire(t, "", "plan", "-f", file, "--by-cluster").Out, "53.5→54 of 48 (112%)")
	b.sees(planRows, "hotfixrefused: ClusterProfile/base", "default/cacheUnitedDeploymentINCOMPLETE_TEMPLATE514")
	b.write("[name=text]", "HelmRelease")
	b.click(".opener")
	b.sees(".explanation .notes", "hotfix")
	b.looksRight("plan-owners")
	for _, name := range []string{"shops/edge", "zone-a"} {
		b.click(withoutButton(name))
		b.awaitPlan()
		b.agreesWithCommand("-f", file, "--without", name)
		b.click(withoutButton(name))
	}
}

func TestPlanShowsWhatRunsAndWhatIsDeleted(t *testing.T) {
	t.Parallel()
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
	b.open(decide(t, url, planRoute, `{"files": `+files+`}`))
	b.sees(".matrix .count", "7")

	_, withoutWeb, _ := strings.Cut(fleet, "---")
	b.open(decide(t, url, planRoute, `{"base": `+files+`, "files": [{"content": `+quoted(withoutWeb)+`}]}`))
	b.sees(".problems .bad", "Deleted from every cluster", "It leaves east, and stops 7 replicas.Deployment/default/web")
	b.looksRight("plan-deleted")
}

func TestPlanPutsProblemsFirstAndFilters(t *testing.T) {
	t.Parallel()
	folder := saveFolder(t, "fleet", fleetFiles(40, 300))
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	b.drop(folder)
	b.agreesWithCommand("-f", folder)
	b.sees(".problems .bad", "8935000 missing", "region=moon")
	b.isInSight(".verdict h2")
	b.isInSight(".problems li p")
	b.looksRight("plan-40")

	b.write("[name=text]", " TEAM-00  app-001")
	b.counts(planRows, 5)
	b.sees(".hidden-rows", "The filter hides 295 of 300 rows. 18 hidden rows have a problem.")
	b.click(".problems .bad li:last-child .to-row")
	b.until("document.activeElement.textContent === 'team-19/app-0299'")
	b.isInSight(".opener[aria-expanded=true]")
	b.sees(".details", "8935000 missing", "PropagationPolicy/team-19/app-0299 places it")
	b.sees(".pager", "Rows 201 to 300 of 300")
	run(b, chromedp.Focus(chromedp.CSS(".pager button")))
	run(b, chromedp.KeyEvent("\r"))
	b.sees(planRows+":first-child", "app-0100")
	b.until("document.activeElement.textContent === 'Previous'")

	b.click("[name=problems]")
	b.counts(planRows, 18)
	b.write("[name=clusters]", "eu-west")
	b.counts(".matrix .cluster", 8)
	b.sees(".hidden-rows", "and 32 of 40 clusters")
	b.click(".hidden-rows button")
	b.counts(planRows, 100)

	b.click("[name=changed]")
	b.click(withoutButton("eu-west-01"))
	b.awaitPlan()
	b.agreesWithCommand("-f", folder, "--without", "eu-west-01")
	unchanged := eval[string](b, `document.querySelector('.totals').textContent.match(/(\d+) items unchanged/)[1]`)
	b.sees(".hidden-rows", "The filter hides "+unchanged+" of 300 rows.")
	b.looksRight("plan-40-without")

	for _, width := range []int64{375, 1280} {
		run(b, chromedp.EmulateViewport(width, 800))
		eval[bool](b, "(e => (e.scrollIntoView(), e.scrollTo(1e6, 1e6), true))(document.querySelector('.grid'))")
		b.isInSight(withoutButton("us-west-07"))
		b.isInSight(planRows + ":last-child .opener")
	}
}

func TestPlanOf100ClustersBy2000Workloads(t *testing.T) {
	t.Parallel()
	folder := saveFolder(t, "fleet", fleetFiles(100, 2000))
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	b.drop(folder)
	b.sees(".verdict", "The plan fails", "2,000 items", "14 items cannot be placed")
	b.sees("#kept", "are kept in this tab")
	run(b, chromedp.DoubleClick(chromedp.CSS("#run")))
	b.click(withoutButton("us-east-03"))
	b.sees(".verdict", "Planned without us-east-03.")
	b.click(".problems .bad li:last-child .to-row")
	b.sees(".details", "PropagationPolicy/team-19/app-1999 places it")
	b.counts("[role=alert]", 0)
	if elements := eval[int](b, "document.querySelectorAll('main *').length"); elements > 10_000 {
		t.Errorf("the page has %d elements", elements)
	}
	b.looksRight("plan-100")
}

func TestARowExplainsItselfAmongItemsOfOneName(t *testing.T) {
	t.Parallel()
	const pair = `---
{apiVersion: %[1]s/v1, kind: Widget, metadata: {name: w, namespace: shop}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: for-%[1]s, namespace: shop},
 spec: {resourceSelectors: [{apiVersion: %[1]s/v1, kind: Widget}], placement: {clusterAffinity: {clusterNames: [e]}}}}
`
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/plan")
	text := fmt.Sprintf(pair, "a.example") + fmt.Sprintf(pair, "b.example")
	b.planText(text)
	b.counts(planRows, 2)
	// The explanation is for the table on show, whatever the editor holds by now.
	b.write("#manifests", strings.ReplaceAll(text, "for-", "edited-"))
	b.click(planRows + ":last-child .opener")
	b.sees(".details .explanation", "shop/for-b.example places it")
	b.click(".opener")
	b.sees(".details:nth-child(2) .explanation", "shop/for-a.example places it")
	b.click(".opener")
	b.counts(".details", 1)

	b.planText(strings.ReplaceAll(text, "name: w,", "name: w/x,"))
	b.awaitPlan()
	b.click(".opener")
	b.sees(".details .explanation", "shop/for-a.example places it")
}

func TestAPlanOverALimitSaysWhatToDo(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"max-plan-reply-bytes", "max-plan-request-bytes"} {
		url := testkit.Serve(t, "--"+flag, "20000").URL
		b := newBrowser(t, url, http.StatusTooManyRequests, http.StatusRequestEntityTooLarge, http.StatusBadRequest)
		b.open("/plan")
		b.drop(saveFolder(t, "fleet", fleetFiles(40, 300)))
		b.sees("#plan", flag, "umpire plan -f FOLDER")
	}
}
