package karmada_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/planner/karmada"
	"github.com/umpire/umpire/internal/planner/plantest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// threeClusters is a, b and c, which serve every kind of these tests and have 10 CPUs each.
var threeClusters = func() string {
	var apis, manifests string
	for apiVersion, kinds := range map[string]string{
		"v1": "ConfigMap Namespace ResourceQuota LimitRange Pod", "apps/v1": "Deployment", "example.com/v1": "Widget",
		"autoscaling/v2": "HorizontalPodAutoscaler", "flink.apache.org/v1beta1": "FlinkDeployment", "ray.io/v1": "RayCluster",
		"apps.kruise.io/v1alpha1": "CloneSet", "multicluster.x-k8s.io/v1alpha1": "ServiceImport",
	} {
		apis += fmt.Sprintf("{groupVersion: %s, resources: [{kind: %s}]}, ", apiVersion,
			strings.ReplaceAll(kinds, " ", "}, {kind: "))
	}
	for _, name := range []string{"a", "b", "c"} {
		manifests += bareCluster(name,
			"status: {resourceSummary: {allocatable: {pods: 100, cpu: 10}}, apiEnablements: ["+apis+"]}")
	}
	return manifests
}()

// placing is a policy for the resource "APIVERSION KIND NAME".
func placing(resource, clusters, placement, spec string) string {
	parts := strings.Fields(resource)
	kind := "PropagationPolicy"
	if parts[1] == "Namespace" {
		kind = "ClusterPropagationPolicy"
	}
	return policyOf(kind, parts[2], fmt.Sprintf(`resourceSelectors: [{apiVersion: %s, kind: %s, name: %s}],
  placement: {clusterAffinity: {clusterNames: [%s]}, %s}, %s`, parts[0], parts[1], parts[2], clusters, placement, spec))
}

// needer is a Deployment whose replicas take 1 CPU, and refer to the ConfigMap conf.
func needer(name string, replicas int) string {
	return object("apps/v1", "Deployment", name+", uid: u", fmt.Sprintf(`spec: {replicas: %d, template: {spec: {containers:
  [{resources: {requests: {cpu: 1}}, envFrom: [{configMapRef: {name: conf}}]}]}}}`, replicas))
}

func withDeps(name, clusters string) string {
	return placing("apps/v1 Deployment "+name, clusters, dynamic, "propagateDeps: true")
}

// story is a plan of threeClusters and some manifests, and what it says about one item.
type story struct {
	base, files    string
	scale, without []string
	// want is the item's targets, then -NAME for each that it leaves, then the codes of its error and warnings.
	want string
	// says is a part of its explanation, warnings, objects or diffs.
	says string
}

func checkStories(t *testing.T, itemName string, stories map[string]story) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			req := &umpirev1.PlanRequest{
				Files: []*umpirev1.File{{Name: "new", Content: threeClusters + s.files}},
				Scale: s.scale, Without: s.without, Explain: true, Render: true,
			}
			if s.base != "" {
				req.Base = []*umpirev1.File{{Name: "old", Content: threeClusters + s.base}}
			}
			options := planner.Options{MaxReplyBytes: 1 << 20, MaxSweepSteps: 1, Progress: func(string, int, int) {}}
			reply, err := planner.Plan(t.Context(), req, options)
			if err != nil || len(reply.GetErrors()) > 0 {
				t.Fatal(err, reply.GetErrors())
			}
			got, text := "no item", ""
			for _, item := range reply.GetItems() {
				if item.GetKind()+"/"+item.GetName() == itemName {
					got, text = tell(item)
				}
			}
			if got != s.want || !strings.Contains(text, s.says) {
				t.Errorf("got %q, want %q and %q in:\n%s", got, s.want, s.says, text)
			}
		})
	}
}

func tell(item *umpirev1.PlanItem) (outcome, text string) {
	var parts []string
	for _, t := range item.GetTargets() {
		part := t.GetName()
		if t.Replicas != nil {
			part += fmt.Sprint("=", t.GetReplicas())
		}
		if t.GetEffectiveReplicas() != t.GetReplicas() {
			part += fmt.Sprint(">", t.GetEffectiveReplicas())
		}
		parts = append(parts, part)
		text += fmt.Sprintln(t.GetName(), t.GetObject().AsMap(), t.GetDiff())
	}
	for _, t := range item.GetLeaving() {
		parts = append(parts, "-"+t.GetName())
	}
	for _, n := range slices.Concat([]*umpirev1.Note{item.GetError()}, item.GetWarnings()) {
		parts = append(parts, n.GetCode())
	}
	for _, n := range slices.Concat(item.GetWarnings(), item.GetExplanation()) {
		text += n.GetMessage() + "\n"
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " "), text
}

func boundTo(name, resource, spec string) string {
	parts := strings.Fields(resource)
	return object("work.karmada.io/v1alpha2", "ResourceBinding", name,
		fmt.Sprintf("spec: {resource: {apiVersion: %s, kind: %s, name: %s}, %s}", parts[0], parts[1], parts[2], spec))
}

func luaFor(apiVersion, kind, operation string) string {
	return object("config.karmada.io/v1alpha1", "ResourceInterpreterCustomization", "lua", fmt.Sprintf(
		"spec: {target: {apiVersion: %s, kind: %s}, customizations: {%s: {luaScript: x}}}", apiVersion, kind, operation))
}

func TestDependencies(t *testing.T) {
	conf := object("v1", "ConfigMap", "conf", "data: {k: old}")
	webOnA := conf + needer("web", 1) + withDeps("web", "a")
	apiOnB := needer("api", 1) + withDeps("api", "b")
	requiredOnB := boundTo("conf", "v1 ConfigMap conf", "requiredBy: [{name: api, clusters: [{name: b}]}]")
	apiBinding := boundTo("api", "apps/v1 Deployment api", "propagateDeps: true, clusters: [{name: b, replicas: 1}]")
	checkStories(t, "ConfigMap/conf", map[string]story{
		"it follows": {files: webOnA, want: "a", says: "It follows Deployment/default/web"},
		"only under propagateDeps": {
			files: conf + needer("web", 1) + placing("apps/v1 Deployment web", "a", "", ""), want: "no item",
		},
		"the union with its own policy": {
			files: webOnA + apiOnB + placing("v1 ConfigMap conf", "b, c", "", ""), want: "a b c",
		},
		"its own policy fails": {
			files: webOnA + placing("v1 ConfigMap conf", "typo", "", ""), want: "a UNSCHEDULABLE",
		},
		"overrides apply": {
			files: webOnA + overridePolicy(`overrideRules: [{overriders: {plaintext:
  [{path: /data/k, operator: replace, value: overridden}]}}], resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]`),
			want: "a", says: "k:overridden",
		},
		"an edit is a diff": {
			base: webOnA, files: strings.Replace(webOnA, "k: old", "k: new", 1), want: "a", says: "+  k: new",
		},
		"it moves":               {base: webOnA, files: conf + needer("web", 1) + withDeps("web", "c"), want: "c -a"},
		"a dependent is deleted": {base: webOnA + apiOnB, files: webOnA, want: "a -b"},
		"the option is turned off": {
			base: webOnA, files: strings.Replace(webOnA, "Deps: true", "Deps: false", 1), want: "-a",
		},
		"a dependent that does not fit keeps it": {
			base: webOnA, files: conf + needer("web", 99) + withDeps("web", "a, b"), want: "a",
		},
		"a dependent with no policy keeps it": {base: webOnA, files: conf + needer("web", 1), want: "a"},
		"a dependent with no cluster takes it along": {
			base: webOnA, files: conf + needer("web", 1) + withDeps("web", "typo"), want: "-a",
		},
		"a lost cluster": {
			files: conf + needer("web", 2) + withDeps("web", "a, b"), without: []string{"a"}, want: "b -a",
		},
		"its binding is its current state": {
			files: conf + requiredOnB + apiBinding + needer("api", 1) + withDeps("api", "c"), want: "c -b",
		},
		"a dependent that is not given": {files: webOnA + requiredOnB + apiBinding, want: "a -b DEPENDENT_MISSING"},
		"a binding that is not given":   {files: webOnA + requiredOnB, want: "a b DEPENDENT_MISSING"},
		"a user's interpreter found it": {
			files: conf + requiredOnB + luaFor("example.com/v1", "Widget", "dependencyInterpretation") +
				boundTo("api", "example.com/v1 Widget w", "propagateDeps: true, clusters: [{name: b}]") +
				object("example.com/v1", "Widget", "w", "") + placing("example.com/v1 Widget w", "c", "", "propagateDeps: true"),
			want: "c -b",
		},
	})
	checkStories(t, "Deployment/web", map[string]story{
		"a missing one is only explained": {
			files: needer("web", 1) + withDeps("web", "a"), want: "a=1", says: "It refers to ConfigMap/default/conf",
		},
	})
	slice := func(service string) string {
		return object("multicluster.x-k8s.io/v1alpha1", "ServiceImport", "db", "") +
			placing("multicluster.x-k8s.io/v1alpha1 ServiceImport db", "b", "", "") +
			object("discovery.k8s.io/v1", "EndpointSlice", "s, labels: {kubernetes.io/service-name: "+service+"}", "")
	}
	checkStories(t, "EndpointSlice/s", map[string]story{
		"by its label":  {files: slice("derived-db"), want: "b"},
		"another label": {files: slice("db"), want: "no item"},
	})
}

func TestNamespaces(t *testing.T) {
	shop := object("v1", "Namespace", "shop", "")
	skipped := object("v1", "Namespace", "shop, labels: {namespace.karmada.io/skip-auto-propagation: 'True'}", "")
	on := func(clusters string) string { return placing("v1 Namespace shop", clusters, "", "") }
	checkStories(t, "Namespace/shop", map[string]story{
		"it goes everywhere":        {files: shop, want: "a b c", says: "every cluster"},
		"whatever a policy says":    {files: shop + on("a"), want: "a b c"},
		"but not with the label":    {files: skipped, want: "no item"},
		"then a policy decides":     {files: skipped + on("a"), want: "a"},
		"the label removes nothing": {base: shop, files: skipped, want: "a b c", says: "removes nothing"},
		"a policy that moves off a cluster deletes it": {
			base: shop + on("a, b"), files: shop + on("b"), want: "b c -a NAMESPACE_DELETED",
		},
		"a lost cluster": {files: shop + on("a, b"), without: []string{"a"}, want: "b c -a"},
		"overrides apply": {
			files: shop + policyOf("ClusterOverridePolicy", "o",
				"overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {k: v}}]}}]"),
			want: "a b c", says: "k:v",
		},
	})
	for _, name := range []string{"default", "kube-apps", "karmada-system", "karmada-es-a"} {
		exempt := story{files: object("v1", "Namespace", name, ""), want: "no item"}
		checkStories(t, "Namespace/"+name, map[string]story{name: exempt})
	}
	if f := plantest.Load(t, karmada.System{}, shop); len(f.Units) > 0 {
		t.Error("a Namespace is planned with no object of Karmada")
	}
}

func TestALiveHubIsAskedForFollowers(t *testing.T) {
	for manifests, want := range map[string]string{
		needer("web", 1) + withDeps("web", "a"):                                          "ConfigMap/conf",
		needer("web", 1) + placing("apps/v1 Deployment web", "a", "", ""):                "",
		needer("web", 1) + boundTo("b", "apps/v1 Deployment web", "propagateDeps: true"): "ConfigMap/conf",
		boundTo("b", "v1 Secret s", "requiredBy: [{name: x}]"):                           "Secret/s",
		threeClusters: "Namespace/",
	} {
		var got []string
		for _, need := range (karmada.System{}).LiveNeeds(plantest.Objects(t, karmada.System{}, manifests)) {
			if need.Kind != "Deployment" {
				got = append(got, need.Kind+"/"+need.Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %q for %s", got, want, manifests)
		}
	}
}
