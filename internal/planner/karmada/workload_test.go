package karmada_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada"
	"github.com/umpire/umpire/internal/planner/plantest"
)

func webOverAB(replicas int) string {
	return needer("web", replicas) + placing("apps/v1 Deployment web", "a, b", dynamic, "")
}

func TestCustomResources(t *testing.T) {
	over := func(resource, spec, placement string) string {
		parts := strings.Fields(resource)
		return object(parts[0], parts[1], "x, uid: u", "spec: {"+spec+"}") + placing(resource+" x", "a, b", placement, "")
	}
	const cloneSet, flink = "apps.kruise.io/v1alpha1 CloneSet", "flink.apache.org/v1beta1 FlinkDeployment"
	checkStories(t, "CloneSet/x", map[string]story{
		"its share is written": {
			files: over(cloneSet, "replicas: 6, template: {}", equal), want: "a=3 b=3", says: "replicas:3",
		},
		"it can be scaled": {
			files: over(cloneSet, "replicas: 6, template: {}", equal), scale: []string{"cloneset/x=8"}, want: "a=4 b=4",
		},
		"the interpreter fails": {files: over(cloneSet, "template: {}", equal), want: "INVALID_FIELD"},
		"unless the user's goes first": {
			files: over(cloneSet, "template: {}", equal) + luaFor("apps.kruise.io/v1alpha1", "CloneSet", "replicaResource"),
			want:  "a b NOT_MODELLED", says: "ResourceInterpreterCustomization/lua",
		},
	})
	checkStories(t, "FlinkDeployment/x", map[string]story{
		"each cluster runs all of it": {
			files: over(flink, "taskManager: {replicas: 3}", equal), want: "a=2>4 b=2>4 NOT_MODELLED REPLICAS_NOT_WRITTEN",
		},
		"as it does when duplicated": {files: over(flink, "taskManager: {replicas: 3}", ""), want: "a=4 b=4"},
	})
	checkStories(t, "RayCluster/x", map[string]story{
		"the gate would change a split": {
			files: over("ray.io/v1 RayCluster", "", equal), want: "a b NOT_MODELLED", says: "MultiplePodTemplatesScheduling",
		},
		"but not a copy": {files: over("ray.io/v1 RayCluster", "", ""), want: "a b"},
	})
	const widget = "example.com/v1 Widget"
	checkStories(t, "Widget/x", map[string]story{
		"with replicas":        {files: over(widget, "replicas: 2", ""), want: "a b NOT_MODELLED", says: "goes whole"},
		"with nested replicas": {files: over(widget, "pools: [{replicas: 2}]", equal), want: "a b NOT_MODELLED"},
		"with none":            {files: over(widget, "size: large", equal), want: "a b"},
	})
}

func TestUsersInterpreters(t *testing.T) {
	webhook := func(operation, kind string) string {
		return object("config.karmada.io/v1alpha1", "ResourceInterpreterWebhookConfiguration", "hook", fmt.Sprintf(
			`webhooks: [{rules: [{operations: ["%s"], apiGroups: ["*"], apiVersions: [v1], kinds: [%s]}]}]`, operation, kind))
	}
	const plain, warned = "a=1 b=1", "a=1 b=1 NOT_MODELLED"
	lua := func(operation string) string { return luaFor("apps/v1", "Deployment", operation) }
	checkStories(t, "Deployment/web", map[string]story{
		"a reader":            {files: webOverAB(2) + lua("replicaResource"), want: warned},
		"a writer":            {files: webOverAB(2) + lua("replicaRevision"), want: warned},
		"a health check":      {files: webOverAB(2) + lua("healthInterpretation"), want: plain},
		"unused dependencies": {files: webOverAB(2) + lua("dependencyInterpretation"), want: plain},
		"followed dependencies": {
			files: needer("web", 2) + withDeps("web", "a, b") + lua("dependencyInterpretation"), want: warned,
		},
		"a webhook":             {files: webOverAB(2) + webhook("*", "Deployment"), want: warned},
		"for another kind":      {files: webOverAB(2) + webhook("*", "Widget"), want: plain},
		"for another operation": {files: webOverAB(2) + webhook("Retain", "Deployment"), want: plain},
	})
}

func TestAutoscalers(t *testing.T) {
	const target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}"
	hpa := func(limits string) string {
		return object("autoscaling.karmada.io/v1alpha1", "FederatedHPA", "h", "spec: {"+target+", "+limits+"}")
	}
	cron := func(target, rule string) string {
		return object("autoscaling.karmada.io/v1alpha1", "CronFederatedHPA", "c", "spec: {"+target+", rules: [{"+rule+"}]}")
	}
	fourToEight := hpa("minReplicas: 4, maxReplicas: 8")
	inMembers := func(limits string) string {
		return object("autoscaling/v2", "HorizontalPodAutoscaler", "m", "spec: {"+target+", "+limits+"}") +
			placing("autoscaling/v2 HorizontalPodAutoscaler m", "b", "", "")
	}
	checkStories(t, "Deployment/web", map[string]story{
		"the minimum": {
			files: webOverAB(2) + fourToEight, want: "a=2 b=2 AUTOSCALED", says: "FederatedHPA/default/h",
		},
		"the maximum":     {files: webOverAB(12) + fourToEight, want: "a=4 b=4 AUTOSCALED"},
		"between them":    {files: webOverAB(6) + fourToEight, want: "a=3 b=3", says: "4 to 8"},
		"zero stays zero": {files: webOverAB(0) + fourToEight, want: "", says: "0 replicas"},
		"a scale wins":    {files: webOverAB(6) + fourToEight, scale: []string{"deployment/web=2"}, want: "a=1 b=1"},
		"too many": {
			files: webOverAB(2) + hpa("minReplicas: 40, maxReplicas: 80"), want: "UNSCHEDULABLE AUTOSCALED",
		},
		"a refused one": {files: webOverAB(2) + hpa("minReplicas: 4, maxReplicas: 3"), want: "a=1 b=1"},
		"another version": {
			files: webOverAB(2) + strings.Replace(fourToEight, "apps/v1", "apps/v2", 1), want: "a=1 b=1 NOT_MODELLED",
		},
		"a schedule":      {files: webOverAB(2) + cron(target, ""), want: "a=1 b=1 AUTOSCALED"},
		"a suspended one": {files: webOverAB(2) + cron(target, "suspend: true"), want: "a=1 b=1"},
		"one on the limits": {
			files: webOverAB(6) + fourToEight +
				cron("scaleTargetRef: {apiVersion: autoscaling.karmada.io/v1alpha1, kind: FederatedHPA, name: h}", ""),
			want: "a=3 b=3 AUTOSCALED", says: "CronFederatedHPA/default/c",
		},
		"a member's own": {
			files: webOverAB(2) + inMembers("minReplicas: 2, maxReplicas: 5"), want: "a=1 b=1 AUTOSCALED", says: "runs on b.",
		},
		"that allows it": {files: webOverAB(2) + inMembers("maxReplicas: 5"), want: "a=1 b=1"},
	})
	checkStories(t, "FederatedHPA/h", map[string]story{
		"a refused one": {files: webOverAB(2) + hpa("minReplicas: 0, maxReplicas: 3"), want: "POLICY_REFUSED"},
	})
}

func TestQuotasAndLimitRanges(t *testing.T) {
	federated := func(spec string) string { return webOverAB(2) + policyOf("FederatedResourceQuota", "q", spec) }
	sent := func(kind, spec, clusters string) string {
		return webOverAB(2) + object("v1", kind, "q", "spec: {"+spec+"}") + placing("v1 "+kind+" q", clusters, "", "")
	}
	const plain, warned = "a=1 b=1", "a=1 b=1 NOT_MODELLED"
	checkStories(t, "Deployment/web", map[string]story{
		"an overall limit":    {files: federated("overall: {cpu: 1}"), want: warned, says: "FederatedQuotaEnforcement"},
		"of another resource": {files: federated("overall: {memory: 1Gi}"), want: plain},
		"an assignment": {
			files: federated("staticAssignments: [{clusterName: b, hard: {pods: 1}}]"), want: warned, says: "namespace on b.",
		},
		"to another cluster": {
			files: federated("staticAssignments: [{clusterName: c, hard: {pods: 1}}]"), want: plain,
		},
		"a quota that is sent": {files: sent("ResourceQuota", "hard: {limits.memory: 1Gi}", "a"), want: warned},
		"elsewhere":            {files: sent("ResourceQuota", "hard: {cpu: 1}", "c"), want: plain},
		"on other things": {
			files: sent("ResourceQuota", "hard: {secrets: 1, requests.a.io/gpu: 1}", "a"), want: plain,
		},
		"a default request": {
			files: sent("LimitRange", "limits: [{type: Container, default: {memory: 1Gi}}]", "a"), want: warned,
		},
		"that it does not need": {
			files: sent("LimitRange", "limits: [{type: Container, default: {cpu: 1}}]", "a"), want: plain,
		},
	})
}

func TestASidecarTakesRoomThatKarmadaDoesNotCount(t *testing.T) {
	withSidecar := strings.Replace(webOverAB(20), "{containers:",
		"{initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 500m}}}], containers:", 1)
	item := plantest.Plan(t, plantest.Load(t, karmada.System{}, threeClusters+withSidecar), fleet.Scenario{})[0]
	room, _ := item.Workload.Available("a")
	if item.GetError() != nil || item.Workload.Request["cpu"] != 1500 || room != 6 {
		t.Errorf("got %v, a request of %v and room for %d", item.GetError(), item.Workload.Request, room)
	}
}
