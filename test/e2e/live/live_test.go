//go:build e2e

package live_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func deployment(metadata string, replicas int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {%s},
  spec: {replicas: %d, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}}}`, metadata, replicas)
}

// counts is each target as NAME=CURRENT>REPLICAS.
func counts(item *umpirev1.PlanItem) string {
	var parts []string
	for _, t := range item.GetTargets() {
		parts = append(parts, fmt.Sprintf("%s=%d>%d", t.GetName(), t.GetCurrent(), t.GetReplicas()))
	}
	return strings.Join(parts, " ")
}

func TestLive(t *testing.T) {
	h := startHub(t)
	objects, err := os.ReadFile("testdata/hub.yaml")
	testkit.Must(t, err)
	h.create(t, string(objects))
	h.create(t, deployment("name: web, namespace: shop", 5))
	owner := &unstructured.Unstructured{}
	owner.SetAPIVersion("apps.kruise.io/v1alpha1")
	owner.SetKind("UnitedDeployment")
	testkit.Must(t, h.client.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "cache"}, owner))
	h.create(t, deployment(fmt.Sprintf(`name: cache-a, namespace: shop, labels: {apps.kruise.io/subset-name: a},
  ownerReferences: [{apiVersion: apps.kruise.io/v1alpha1, kind: UnitedDeployment, name: cache,
    uid: %q, controller: true}]`, owner.GetUID()), 3))
	h.admin = h.kubeconfig(t, "admin", "system:masters")
	h.limited = h.kubeconfig(t, "limited")

	// These share the API server, and the last one stops it.
	t.Run("plans what is live and skips absent groups", h.testPlansWhatIsLiveAndSkipsAbsentGroups)
	t.Run("an unchanged file moves nothing", h.testAnUnchangedFileMovesNothing)
	t.Run("a change shows", h.testAChangeShows)
	t.Run("reads every page of what a policy in a file selects", h.testReadsEveryPage)
	t.Run("names what is forbidden", h.testNamesWhatIsForbidden)
	t.Run("connects only when asked", h.testConnectsOnlyWhenAsked)
	t.Run("only reads, and no Secret that is not asked for", h.testOnlyReadsWhatIsNeeded)
	t.Run("a bad kubeconfig or a stopped server is exit 2", h.testAnUnusableServerIsExit2)
}

func (h *hub) testPlansWhatIsLiveAndSkipsAbsentGroups(t *testing.T) {
	t.Setenv("KUBECONFIG", h.admin)
	reply, items := plan(t, "", "--context", "hub")
	for _, name := range []string{
		"Deployment/shop/web", "Secret/shop/shared", "Widget//knob", "UnitedDeployment/shop/cache",
		"ServiceAccount/tools/agent",
	} {
		if len(items[name].GetTargets()) == 0 {
			t.Errorf("%s is not placed: %v", name, reply)
		}
	}
	if version := items["Widget//knob"].GetApiVersion(); version != "example.com/v1" {
		t.Errorf("the Widget is read as %s, which is not the preferred version", version)
	}
	testkit.Contains(t, counts(items["UnitedDeployment/shop/cache"]), "a=3>2 b=0>2")
	for _, warning := range reply.GetWarnings() {
		if strings.Contains(warning.GetMessage(), "incomplete") {
			t.Errorf("warned: %v", warning)
		}
	}
}

func (h *hub) testAnUnchangedFileMovesNothing(t *testing.T) {
	reply, items := plan(t, deployment("name: web", 5), "--kubeconfig", h.admin, "-f", "-")
	web := items["Deployment/shop/web"]
	if !reply.GetCompared() || len(web.GetTargets()) != 2 || len(web.GetLeaving()) > 0 {
		t.Fatalf("got %v", reply)
	}
	if web.GetChanged() {
		t.Errorf("the server's defaults count as a change: %v", web)
	}
	for _, target := range web.GetTargets() {
		if target.GetAdded() || target.GetReplicas() != target.GetCurrent() {
			t.Errorf("invented a move: %v", target)
		}
	}
}

func (h *hub) testAChangeShows(t *testing.T) {
	_, items := plan(t, deployment("name: web", 8), "--kubeconfig", h.admin, "-f", "-")
	testkit.Contains(t, counts(items["Deployment/shop/web"]), "=3>4", "=2>4")
	_, items = plan(t, deployment("name: web", 8), "--kubeconfig", h.admin, "-f", "-", "-n", "bulk")
	testkit.Contains(t, counts(items["Deployment/shop/web"]), "=3>3", "=2>2")
}

func (h *hub) testReadsEveryPage(t *testing.T) {
	const total = 510
	for i := range total {
		h.create(t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d, namespace: bulk}}", i))
	}
	_, items := plan(t, `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy,
  metadata: {name: all, namespace: bulk},
  spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]}}`, "--kubeconfig", h.admin, "-f", "-")
	for i := range total {
		if !items[fmt.Sprintf("ConfigMap/bulk/c%d", i)].GetChanged() {
			t.Fatalf("c%d is not planned", i)
		}
	}
	testkit.Contains(t, strings.Join(h.requests(t), "\n"), "list /api/v1/namespaces/bulk/configmaps?continue=")
}

func (h *hub) testNamesWhatIsForbidden(t *testing.T) {
	for _, format := range []string{"table", "markdown", "json", "yaml"} {
		result := testkit.Umpire(t, "", "plan", "--kubeconfig", h.limited, "-o", format)
		testkit.Contains(t, strings.Join(strings.Fields(strings.ReplaceAll(result.Out, `\`, "")), " "),
			"list deployments.apps in the namespace shop", "list uniteddeployments.apps.kruise.io in all namespaces",
			"list widgets.example.com at the cluster scope", "get secrets named")
		if result.Status != 0 {
			t.Errorf("%s: exit %d: %s", format, result.Status, result.Err)
		}
	}
	result := testkit.Umpire(t, "", "plan", "--kubeconfig", h.limited, "-o", "json", "--strict")
	testkit.Contains(t, result.Out, "FORBIDDEN")
	if result.Status != 1 {
		t.Errorf("exit %d with --strict", result.Status)
	}
}

func (h *hub) testConnectsOnlyWhenAsked(t *testing.T) {
	t.Setenv("KUBECONFIG", h.admin)
	before := len(h.requests(t))
	plan(t, deployment("name: web", 1), "-f", "-")
	if len(h.requests(t)) != before {
		t.Error("it connected")
	}
}

func (h *hub) testOnlyReadsWhatIsNeeded(t *testing.T) {
	requests := h.requests(t)
	secrets := []string{
		"get /api/v1/namespaces/shop/secrets/addons-edge",
		"list /api/v1/namespaces/shop/secrets?labelSelector=shared%3Dyes&limit=500",
	}
	testkit.Contains(t, strings.Join(requests, "\n"), secrets...)
	for _, request := range requests {
		reads := strings.HasPrefix(request, "get ") || strings.HasPrefix(request, "list ")
		otherSecret := strings.Contains(request, "/secrets") && !slices.Contains(secrets, request)
		if !reads || otherSecret || strings.Contains(request, "kubeadmiral") {
			t.Errorf("sent %s", request)
		}
	}
}

func (h *hub) testAnUnusableServerIsExit2(t *testing.T) {
	testkit.Must(t, h.env.ControlPlane.GetAPIServer().Stop())
	for want, args := range map[string][]string{
		"cannot reach the API server at": {h.admin},
		`no context "hob"`:               {h.admin, "--context", "hob"},
		"no such file":                   {h.admin + ".absent"},
		"cannot use the kubeconfig":      {write(t, "clusters: 3")},
		"one is empty":                   {""},
	} {
		result := testkit.Umpire(t, "", append([]string{"plan", "--kubeconfig"}, args...)...)
		testkit.Contains(t, result.Err, want)
		if result.Status != 2 || result.Out != "" {
			t.Errorf("%v: exit %d: %s", args, result.Status, result.Out)
		}
	}
}
