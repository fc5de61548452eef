package karmada_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada"
	"github.com/umpire/umpire/internal/planner/plantest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	equal   = "replicaScheduling: {}"
	dynamic = "replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}"
	// appliedDynamic is the same placement as Karmada records it.
	appliedDynamic = `{"replicaScheduling": {"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted",
  "weightPreference": {"dynamicWeight": "AvailableReplicas"}}}`
	deployments = "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]"
)

var (
	two    = cluster("east", "") + cluster("west", "")
	webKey = manifest.Key{Group: "apps", Kind: "Deployment", Namespace: "default", Name: "web"}
)

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, metadata, rest)
}

func bareCluster(metadata, rest string) string {
	return object("cluster.karmada.io/v1alpha1", "Cluster", metadata, rest)
}

// cluster has room for 6 pods and 4 CPUs.
func cluster(metadata, spec string) string {
	return bareCluster(metadata, "spec: {"+spec+`}, status: {resourceSummary: {allocatable: {pods: 6, cpu: 4}},
  apiEnablements: [{groupVersion: apps/v1, resources: [{kind: Deployment}]}]}`)
}

func web(replicas int) string {
	return object("apps/v1", "Deployment", "web, uid: u", fmt.Sprintf("spec: {replicas: %d}", replicas))
}

func policyOf(kind, metadata, spec string) string {
	return object("policy.karmada.io/v1alpha1", kind, metadata, "spec: {"+spec+"}")
}

func policy(placement string) string {
	return policyOf("PropagationPolicy", "p", deployments+", placement: {"+placement+"}")
}

func overridePolicy(spec string) string { return policyOf("OverridePolicy", "o", spec) }

func binding(applied, spec string) string {
	return object("work.karmada.io/v1alpha2", "ResourceBinding",
		fmt.Sprintf("b, annotations: {policy.karmada.io/applied-placement: %q}", applied),
		`status: {lastScheduledTime: "2026-01-01T00:00:00Z"},
  spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: web}, `+spec+"}")
}

// claimOf is the metadata with which a policy claims a resource. It leaves room for more labels.
func claimOf(policy string, labels ...string) string {
	return fmt.Sprintf("annotations: {propagationpolicy.karmada.io/name: %s}, "+
		"labels: {propagationpolicy.karmada.io/permanent-id: id, %s}", policy, strings.Join(labels, ", "))
}

func on(name string, replicas int) string {
	return fmt.Sprintf("clusters: [{name: %s, replicas: %d}]", name, replicas)
}

func remedy(spec string) string {
	return object("remedy.karmada.io/v1alpha1", "Remedy", "r", "spec: {"+spec+"}")
}

// summary lists the targets and actions, and then each warning and error as CODE@field->suggestion.
func summary(f *fleet.Fleet, items []*fleet.Item) string {
	var parts []string
	found := slices.Concat(f.Errors, f.Warnings)
	for _, item := range items {
		found = append(slices.Concat(found, item.GetWarnings()), item.GetError())
		parts = append(parts, item.GetActions()...)
		for _, t := range item.GetTargets() {
			parts = append(parts, fmt.Sprintf("%s=%d", t.GetName(), t.GetReplicas()))
			found = append(found, t.GetError())
		}
	}
	for _, n := range found {
		if n != nil {
			text := strings.TrimSuffix(n.GetCode()+"@"+n.GetField(), "@") + "->" + n.GetSuggestion()
			parts = append(parts, strings.TrimSuffix(text, "->"))
		}
	}
	return strings.Join(parts, " ")
}

type example struct {
	manifests string
	scenario  fleet.Scenario
	want      string
	// steps are some steps of the first item's explanation, each as CODE:target.
	steps string
}

func check(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			f := plantest.Load(t, karmada.System{}, e.manifests)
			e.scenario.Explain = true
			for range 2 { // planning must not change the next answer
				items := plantest.Plan(t, f, e.scenario)
				if got := summary(f, items); got != e.want {
					t.Fatalf("got %q, want %q", got, e.want)
				}
				for step := range strings.FieldsSeq(e.steps) {
					isStep := func(n *umpirev1.Note) bool { return n.GetCode()+":"+n.GetTarget() == step }
					if !slices.ContainsFunc(items[0].GetExplanation(), isStep) {
						t.Errorf("%s is not in %v", step, items[0].GetExplanation())
					}
				}
				plantest.Plan(t, f, fleet.Scenario{Without: []string{"west"}})
			}
		})
	}
}

func TestBindings(t *testing.T) {
	base := two + policy(dynamic) + web(4)
	check(t, map[string]example{
		"left alone": {
			manifests: base + binding(appliedDynamic, on("east", 4)), want: "east=4", steps: "LEFT_ALONE:",
		},
		"left alone, although a reschedule would move it": {
			manifests: base + binding(appliedDynamic, on("east", 4)+", gracefulEvictionTasks: [{fromCluster: east}]"),
			want:      "east=4 WOULD_DIFFER", steps: "LEFT_ALONE: REJECTED_EVICTION:east",
		},
		"left alone, although a reschedule would fail": {
			manifests: two + policy(dynamic) + web(20) + binding(appliedDynamic, on("unexported", 20)),
			want:      "unexported=20 WOULD_DIFFER",
		},
		"a new total": {
			manifests: base + binding(appliedDynamic, on("east", 2)), want: "east=3 west=1", steps: "RESCHEDULED:",
		},
		"a requested reschedule": {
			manifests: base + binding(appliedDynamic, on("east", 4)+`, rescheduleTriggeredAt: "2026-01-02T00:00:00Z"`),
			want:      "east=2 west=2", steps: "RESCHEDULED:",
		},
		"a new placement": {
			manifests: two + policy(equal) + web(4) + binding(appliedDynamic, on("east", 4)), want: "east=2 west=2",
		},
		"a removed cluster": {
			manifests: base + binding(appliedDynamic, on("east", 4)), scenario: fleet.Scenario{Without: []string{"east"}},
			want: "west=4", steps: "RESCHEDULED: REJECTED_PRESENCE:east",
		},
		"an unreadable applied placement": {
			manifests: base + binding("{", on("east", 4)),
			want:      "east=4 INVALID_FIELD@metadata.annotations", steps: "RESCHEDULED:",
		},
		"negative replicas": {manifests: binding("", on("east", -1)), want: "INVALID_FIELD@spec.clusters"},
		"no resource":       {manifests: binding("", on("east", 1)), want: "BINDING_UNUSED@spec.resource"},
		"no policy":         {manifests: web(1) + binding("", on("east", 1)), want: "east=1 NO_POLICY"},
	})
}

func TestScheduling(t *testing.T) {
	pod := func(spec string) string {
		return object("apps/v1", "Deployment", "web, uid: u", "spec: {replicas: 3, template: {spec: {"+spec+"}}}")
	}
	check(t, map[string]example{
		"every test": {
			manifests: cluster(`a, deletionTimestamp: "2026-01-01T00:00:00Z"`, "") + cluster("b", "") +
				cluster("c", "taints: [{key: k, effect: NoSchedule}]") + bareCluster("d", "status: {apiEnablements: []}") +
				cluster("e", "") + cluster("f", "zones: [z]") + web(1) +
				binding("", "gracefulEvictionTasks: [{fromCluster: f}]") +
				policy("clusterAffinity: {exclude: [b]}, spreadConstraints: [{spreadByField: zone}, {maxGroups: 1}]"),
			want: "UNSCHEDULABLE",
			steps: "REJECTED_PRESENCE:a REJECTED_AFFINITY:b REJECTED_TAINT:c " +
				"REJECTED_API:d REJECTED_TOPOLOGY:e REJECTED_EVICTION:f",
		},
		"terms": {
			manifests: two + web(8) +
				policy("clusterAffinities: [{affinityName: a, clusterNames: [east]}, {affinityName: b}], "+dynamic),
			want: "east=4 west=4", steps: "TERM:a TERM_FAILED:a TERM:b",
		},
		"a spread": {
			manifests: two + web(0) + policy("spreadConstraints: [{maxGroups: 1}]"),
			want:      "east=0", steps: "SELECTED:east NOT_SELECTED:west",
		},
		"too little room": {manifests: two + policy(dynamic) + web(13), want: "UNSCHEDULABLE"},
		"overfull":        {manifests: two + policy(equal) + web(14), want: "east=7 west=7 NO_ROOM"},
		"scaled": {
			manifests: two + policy(equal) + web(14), scenario: fleet.Scenario{Scale: map[manifest.Key]int32{webKey: 2}},
			want: "east=1 west=1",
		},
		"a tie with no uid": {
			manifests: two + policy(equal) + object("apps/v1", "Deployment", "web", ""), want: "east=1 NO_UID",
		},
		"a limit counts as a request, and containers add up": {
			manifests: two + policy(dynamic) +
				pod("containers: [{resources: {limits: {cpu: 2}}}, {resources: {requests: {cpu: 1}}}]"),
			want: "UNSCHEDULABLE",
		},
		"an init container does not add": {
			manifests: two + policy("") +
				pod("containers: [{resources: {limits: {cpu: 1}}}], initContainers: [{resources: {limits: {cpu: 1}}}]"),
			want: "east=3 west=3",
		},
		"a typo": {
			manifests: two + policy("") + pod("containers: [{resource: {}}]"),
			want:      "east=3 west=3 UNKNOWN_FIELD@spec.template.spec.containers[0].resource->resources",
		},
	})
}

func TestAssumptions(t *testing.T) {
	other := policyOf("PropagationPolicy", "q",
		deployments+", priority: -1, placement: {clusterAffinity: {clusterNames: [west]}}")
	check(t, map[string]example{
		"a cluster with no status has every API and unlimited room": {
			manifests: bareCluster("east", "") + policy(dynamic) + web(1000), want: "east=1000 CLUSTER_WITHOUT_STATUS",
		},
		"with no Cluster, a policy has the clusters that it names": {
			manifests: policy("clusterAffinity: {clusterNames: [east]}") + other + web(1), want: "east=1 NO_CLUSTERS",
		},
		"but not those that another policy names": {
			manifests: policy("") + other + web(1), want: "NO_CLUSTERS UNSCHEDULABLE", steps: "REJECTED_AFFINITY:west",
		},
	})
}

func TestASecondPlanStartsFromTheFirst(t *testing.T) {
	first := plantest.Plan(t, plantest.Load(t, karmada.System{}, two+policy(dynamic)+web(8)), fleet.Scenario{})[0]
	second := fleet.Scenario{Prior: map[fleet.ItemKey]*fleet.Item{first.Key(): first}}
	check(t, map[string]example{
		"a new cluster gets nothing": {
			manifests: two + cluster("north", "") + policy(dynamic) + web(8), scenario: second,
			want: "east=4 west=4", steps: "LEFT_ALONE:",
		},
		"a cluster that is gone reschedules it, and planned replicas add no room": {
			manifests: cluster("east", "") + policy(dynamic) + web(8), scenario: second, want: "UNSCHEDULABLE",
		},
	})
}

func TestPolicies(t *testing.T) {
	const onWest = ", placement: {clusterAffinity: {clusterNames: [west]}}"
	better := policyOf("PropagationPolicy", "q", deployments+onWest+", priority: 1")
	claimed := object("apps/v1", "Deployment", "web, "+claimOf("p"), "")
	check(t, map[string]example{
		"priority": {manifests: two + policy("") + better + web(1), want: "west=1", steps: "POLICY_WON:q POLICY_LOST:p"},
		"a claim":  {manifests: two + policy("") + better + claimed, want: "east=1 west=1 CLAIM_KEPT"},
		"a namespace's policy comes first": {
			manifests: two + policy("") + web(1) + policyOf("ClusterPropagationPolicy", "q", deployments+onWest+", priority: 1"),
			want:      "east=1 west=1",
		},
		"refused": {
			manifests: two + policy("replicaScheduling: {replicaSchedulingType: Divded}"),
			want:      "POLICY_REFUSED@spec.placement.replicaScheduling.replicaSchedulingType->Divided",
		},
		"unused": {
			manifests: two + policy("clusterAffinity: {clusterNames: [x]}, spreadConstraints: [{}]"),
			want: "UNKNOWN_CLUSTER@spec.placement POLICY_UNUSED@spec.resourceSelectors " +
				"NO_MAX_GROUPS@spec.placement.spreadConstraints[0]",
		},
	})
}

func TestOverrides(t *testing.T) {
	base := two + policy("") + web(1)
	const other = "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: other}], "
	check(t, map[string]example{
		"a failure is one cluster's": {
			manifests: base +
				overridePolicy("targetCluster: {exclude: [east]}, overriders: {plaintext: [{path: /x, operator: remove}]}"),
			want:  "east=1 west=1 OVERRIDE_FAILED@spec.overriders.plaintext[0]",
			steps: "OVERRIDE_SKIPPED:east OVERRIDE_APPLIED:west",
		},
		"a warning is given once": {
			manifests: base + overridePolicy("overriders: {plaintext: [{path: a/b, operator: add}]}"),
			want:      "east=1 west=1 PATH_NOT_ROOTED@spec.overriders.plaintext[0]",
		},
		"a wrong type refuses the resource": {
			manifests: base + overridePolicy("overriders: {plaintext: {}}"), want: "POLICY_REFUSED@spec.overriders.plaintext",
		},
		"a refused policy that selects nothing is a warning": {
			manifests: base + overridePolicy(other+"overriders: {plaintext: [null]}"),
			want:      "east=1 west=1 POLICY_REFUSED@spec.overriders.plaintext[0]",
		},
		"a refused policy that selects only after another override": {
			manifests: base +
				policyOf("ClusterOverridePolicy", "c", "targetCluster: {exclude: [east]}, "+
					"overriders: {plaintext: [{path: /metadata/name, operator: replace, value: other}]}") +
				overridePolicy(other+"overriders: []"),
			want: "east=1 west=1 POLICY_REFUSED@spec.overriders POLICY_REFUSED@spec.overriders",
		},
		"unused": {
			manifests: base + overridePolicy(other+"overrideRule: []"),
			want:      "east=1 west=1 UNKNOWN_FIELD@spec.overrideRule->overrideRules POLICY_UNUSED@spec.resourceSelectors",
		},
		"unreadable selectors": {
			manifests: base + overridePolicy("resourceSelectors: {}"),
			want:      "POLICY_REFUSED@spec.resourceSelectors",
		},
	})
}

func TestAJobsCompletionsAreDivided(t *testing.T) {
	manifests := bareCluster("east", "") + bareCluster("west", "") +
		object("batch/v1", "Job", "job, uid: u", "spec: {parallelism: 4, completions: 10}") +
		policyOf("PropagationPolicy", "p", "resourceSelectors: [{apiVersion: batch/v1, kind: Job}], placement: {"+equal+"}")
	item := plantest.Plan(t, plantest.Load(t, karmada.System{}, manifests), fleet.Scenario{})[0]
	spec := item.Render(item.GetTargets()[1]).Object.Get("spec")
	if spec.Get("parallelism").String() != "2" || spec.Get("completions").String() != "5" {
		t.Errorf("got %s", spec)
	}
}

func TestRemedies(t *testing.T) {
	whenNotReady := func(operator string) string {
		return remedy(`actions: [TrafficControl], decisionMatches: [{},
  {clusterConditionMatch: {conditionType: Ready, conditionStatus: "True", operator: ` + operator + "}}]")
	}
	east := bareCluster("east", "")
	check(t, map[string]example{
		"a cluster with no status is ready": {manifests: east + whenNotReady("NotEqual"), want: "CLUSTER_WITHOUT_STATUS"},
		"a simulated condition": {
			manifests: east + whenNotReady("NotEqual"),
			scenario:  fleet.Scenario{Conditions: []fleet.Condition{{Cluster: "east", Type: "Ready", Status: "False"}}},
			want:      "TrafficControl CLUSTER_WITHOUT_STATUS",
		},
		"an error has the manifest's path": {
			manifests: two + whenNotReady("Sometimes"),
			want:      "POLICY_REFUSED@spec.decisionMatches[1].clusterConditionMatch.operator",
		},
		"no Remedy": {manifests: bareCluster("east", "status: {remedyActions: [TrafficControl]}"), want: "NO_REMEDIES"},
	})
}

func TestLiveNeeds(t *testing.T) {
	const selectors = `resourceSelectors: [
  {apiVersion: v1, kind: Secret, name: s, labelSelector: {matchLabels: {ignored: x}}},
  {apiVersion: apps/v1, kind: Deployment, namespace: shop, labelSelector: {matchLabels: {a: b}}},
  {apiVersion: v1, kind: Secret, labelSelector: {matchExpressions: [{key: a, operator: Near}]}},
  {kind: Secret}, {apiVersion: a/b/c, kind: Secret}]`
	for kind, want := range map[string][]string{
		"PropagationPolicy":        {"Secret default/s "},
		"ClusterPropagationPolicy": {"Secret /s ", "Deployment.apps shop/ a=b"},
		"OverridePolicy":           nil,
	} {
		var got []string
		system := karmada.System{}
		for _, n := range system.LiveNeeds(plantest.Objects(t, system, policyOf(kind, "p", selectors))) {
			got = append(got, fmt.Sprintf("%s%s %s/%s %s", n.GroupKind(), n.Version, n.Namespace, n.Name, n.LabelSelector))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
	}
}
