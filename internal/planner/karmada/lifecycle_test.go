package karmada_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada"
	"github.com/umpire/umpire/internal/planner/plantest"
)

const (
	toEast = "clusterAffinity: {clusterNames: [east]}"
	toWest = "clusterAffinity: {clusterNames: [west]}"
	// goldOnly selects the Deployments with the label tier=gold.
	goldOnly = "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {tier: gold}}}]"
	lazy     = ", activationPreference: Lazy"
	january  = `creationTimestamp: "2026-01-01T00:00:00Z"`
	february = `creationTimestamp: "2026-02-01T00:00:00Z"`
)

// namedPolicy takes more of the spec after its placement.
func namedPolicy(name, placement, more string) string {
	return policyOf("PropagationPolicy", name, deployments+", placement: {"+placement+"}"+more)
}

func webWith(metadata string, replicas int) string {
	return object("apps/v1", "Deployment", "web, uid: u, "+metadata, fmt.Sprintf("spec: {replicas: %d}", replicas))
}

// settled is the binding of web as a hub has it, at the resourceVersion 1 and under the policy p.
func settled(placement string, replicas int, rest string) string {
	applied := map[string]string{
		toEast: `{"clusterAffinity": {"clusterNames": ["east"]}}`, dynamic: appliedDynamic, "": "{}",
	}[placement]
	metadata := strings.Replace(claimOf("p"), "annotations: {",
		fmt.Sprintf("annotations: {policy.karmada.io/applied-placement: %q, ", applied), 1)
	return object("work.karmada.io/v1alpha2", "ResourceBinding", "b, "+metadata, fmt.Sprintf(
		`status: {lastScheduledTime: "2026-01-15T00:00:00Z"}, spec: {placement: {%s}, replicas: %d, %s,
  resource: {apiVersion: apps/v1, kind: Deployment, name: web, resourceVersion: "1"}}`, placement, replicas, rest))
}

func without(clusters ...string) fleet.Scenario { return fleet.Scenario{Without: clusters} }

// after plans each version of the manifests from the result of the one before, and gives the scenario of the next.
func after(t testing.TB, versions ...string) fleet.Scenario {
	var s fleet.Scenario
	for _, manifests := range versions {
		items := plantest.Plan(t, plantest.Load(t, karmada.System{}, manifests), s)
		s.Prior = map[fleet.ItemKey]*fleet.Item{}
		for _, item := range items {
			s.Prior[item.Key()] = item
		}
	}
	return s
}

func planWeb(t testing.TB, manifests string, s fleet.Scenario) *fleet.Item {
	t.Helper()
	for _, item := range plantest.Plan(t, plantest.Load(t, karmada.System{}, manifests), s) {
		if item.Key().Key == webKey {
			return item
		}
	}
	t.Fatal("web has no item")
	return nil
}

func TestOnlyTheLackOfACandidateDeletesAWorkload(t *testing.T) {
	terms := func(first, second string) string {
		return fmt.Sprintf("clusterAffinities: [{affinityName: a, clusterNames: [%s]}, "+
			"{affinityName: b, clusterNames: [%s]}], %s", first, second, dynamic)
	}
	for manifests, want := range map[string]bool{
		two + policy("clusterAffinity: {clusterNames: [eats]}"):           true,
		two + policy(terms("eats", "west")):                               true,
		two + policy(terms("west", "eats")):                               false,
		two + policy(dynamic):                                             false,
		two + policy("spreadConstraints: [{minGroups: 3, maxGroups: 3}]"): false,
		policy("clusterAffinity: {labelSelector: {matchLabels: {a: b}}}"): false, // only the Clusters are not given
	} {
		item := planWeb(t, manifests+web(20)+settled(toEast, 2, on("east", 2)), fleet.Scenario{})
		if item.GetError() == nil || item.RemovedOnError != want {
			t.Errorf("%s\ngot the error %v and RemovedOnError %t", manifests, item.GetError(), item.RemovedOnError)
		}
		if item.Workload == nil || item.Workload.Running["east"] != 2 {
			t.Errorf("%s\ngot the workload %v, want 2 running on east", manifests, item.Workload)
		}
	}
}

func TestAWorkloadWithARefusedPolicyStillRuns(t *testing.T) {
	manifests := two + policy("replicaScheduling: {replicaSchedulingType: x}") + web(2) +
		settled(toEast, 2, on("east", 2)+", replicaRequirements: {resourceRequest: {cpu: 1}}")
	item := planWeb(t, manifests, fleet.Scenario{})
	if w := item.Workload; item.GetError() == nil || w == nil || w.Running["east"] != 2 || w.Request["cpu"] == 0 {
		t.Errorf("got the error %v and the workload %v", item.GetError(), w)
	}
}

func TestAResourceWhosePolicyIsGone(t *testing.T) {
	bound := two + web(5) + settled(dynamic, 4, on("east", 4))
	deleted := after(t, two+policy(dynamic)+web(4))
	deletedAndLost := deleted
	deletedAndLost.Without = []string{"east"}
	check(t, map[string]example{
		"keeps its replicas":          {manifests: bound, want: "east=4 NO_POLICY"},
		"moves by its last placement": {manifests: bound, scenario: without("east"), want: "west=4 NO_POLICY"},
		"ignores a what-if's replicas": {
			manifests: bound, scenario: fleet.Scenario{Scale: map[manifest.Key]int32{webKey: 9}},
			want: "east=4 NO_POLICY UNPLACED",
		},
		"follows a new cluster if it is duplicated": {
			manifests: two + web(5) + settled("", 2, on("east", 2)), want: "east=2 west=2 NO_POLICY",
		},
		"is not rebalanced": {manifests: bound + rebalancer("r", ""), want: "east=4 NO_POLICY WOULD_DIFFER NOT_SCHEDULED"},
		"with no known placement, loses what a cluster had": {
			manifests: two + web(1) + binding("", on("east", 1)), scenario: without("east"), want: "NO_POLICY UNPLACED",
		},
		"in the change, with no binding": {manifests: two + web(9), scenario: deleted, want: "east=2 west=2 NO_POLICY"},
		"in the change, with a loss":     {manifests: two + web(9), scenario: deletedAndLost, want: "west=4 NO_POLICY"},
		"was never placed":               {manifests: two + web(9), want: ""},
	})
}

func TestEditsReachAResourceWithNoPolicyOnlyWithAnOverride(t *testing.T) {
	edited := object("apps/v1", "Deployment", "web, uid: u", "spec: {replicas: 9, minReadySeconds: 7}")
	label := overridePolicy("overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}")
	for overrides, wantEdit := range map[string]bool{"": false, label: true} {
		item := planWeb(t, two+edited+overrides, after(t, two+policy(toEast)+web(2)))
		spec := item.Render(item.GetTargets()[0]).Object.Get("spec")
		if spec.Get("replicas").String() != "2" || (spec.Get("minReadySeconds") != nil) != wantEdit {
			t.Errorf("with the overrides %q, got %s", overrides, spec)
		}
	}
}

func TestClaims(t *testing.T) {
	gold := func(placement, more string) string {
		return policyOf("PropagationPolicy", "p", goldOnly+", priority: 1, placement: {"+placement+"}"+more)
	}
	rest := two + namedPolicy("rest", toWest, "")
	silver := webWith(claimOf("p", "tier: silver")+`, resourceVersion: "2"`, 5)
	bound := settled(toEast, 2, on("east", 2))
	wasGold := after(t, rest+gold(toEast, "")+webWith("labels: {tier: gold}", 2))
	const unused = " POLICY_UNUSED@spec.resourceSelectors"
	check(t, map[string]example{
		"annotations alone claim nothing": {
			manifests: rest + namedPolicy("z", toEast, "") + webWith("annotations: {propagationpolicy.karmada.io/name: z}", 1),
			want:      "west=1",
		},
		"a policy that was made again has no claim": {
			manifests: rest + namedPolicy("z, labels: {propagationpolicy.karmada.io/permanent-id: new}", toEast, "") +
				webWith(claimOf("z"), 1),
			want: "west=1",
		},
		"a changed resource is frozen": {
			manifests: rest + gold(toEast, "") + silver + bound, want: "east=2" + unused + " CLAIM_FROZEN",
		},
		"another placement shows an edited policy": {
			manifests: rest + gold("", "") + silver + bound, want: "west=5" + unused,
		},
		"so does an unchanged resource": {
			manifests: rest + gold(toEast, "") + webWith(claimOf("p")+`, resourceVersion: "1"`, 2) + bound,
			want:      "west=2" + unused,
		},
		"a change of the resource freezes it": {
			manifests: rest + gold(toEast, ", preemption: Never") + webWith("labels: {tier: silver}", 5), scenario: wasGold,
			want: "east=2" + unused + " CLAIM_FROZEN",
		},
		"a change of the policy releases it": {
			manifests: rest + gold(toEast, ", conflictResolution: Overwrite") + webWith("labels: {tier: silver}", 5),
			scenario:  wasGold, want: "west=5" + unused,
		},
		"dropping all labels drops the claim": {
			manifests: rest + gold(toEast, "") + web(5), scenario: wasGold, want: "west=5" + unused,
		},
	})
}

func TestARaceOfPolicies(t *testing.T) {
	best, worse := namedPolicy("p", toEast, ", priority: 1"), namedPolicy("q", toWest, "")
	check(t, map[string]example{
		"the best comes last":            {manifests: two + web(1) + worse + best, want: "east=1 POLICY_RACE"},
		"the best comes before the rest": {manifests: two + web(1) + best + worse, want: "east=1"},
		"the resource comes last":        {manifests: two + worse + best + web(1), want: "east=1"},
		"the resource is on the hub":     {manifests: two + worse + best + webWith(january, 1), want: "east=1 POLICY_RACE"},
		"both give the same":             {manifests: two + web(1) + namedPolicy("q", toEast, "") + best, want: "east=1"},
	})
}

func TestPoliciesThatWait(t *testing.T) {
	const needsClass = ", schedulePriority: {priorityClassSource: KubePriorityClass, priorityClassName: high}"
	const waitsForClass = "POLICY_WAITING@spec.schedulePriority.priorityClassName"
	const waitsForEdit = "POLICY_WAITING@spec.activationPreference"
	class := func(name string) string { return object("scheduling.k8s.io/v1", "PriorityClass", name, "value: 1") }
	claimed := func(version string, replicas int) string {
		return webWith(claimOf("p")+`, resourceVersion: "`+version+`"`, replicas)
	}
	bound := two + settled(toEast, 2, on("east", 2))
	prioritized := two + settled(toEast, 2, on("east", 2)+", schedulePriority: {priority: 1}") + claimed("2", 3)
	wasEast := after(t, two+namedPolicy("p", toEast, lazy)+web(2))
	check(t, map[string]example{
		"a missing override": {
			manifests: bound + claimed("2", 3) + namedPolicy("p", toWest, ", dependentOverrides: [o]"),
			want:      "east=2 POLICY_WAITING@spec.dependentOverrides",
		},
		"an override that is given": {
			manifests: two + namedPolicy("p", toWest, ", dependentOverrides: [o]") + overridePolicy("") + web(1), want: "west=1",
		},
		"a missing class": {
			manifests: two + namedPolicy("p", toWest, needsClass) + web(1), want: waitsForClass,
		},
		"a class that is given": {
			manifests: two + namedPolicy("p", toWest, needsClass) + web(1) + class("high"), want: "west=1",
		},
		"a binding shows that the class exists": {
			manifests: prioritized + namedPolicy("p", toEast, needsClass), want: "east=3",
		},
		"unless the classes are given": {
			manifests: prioritized + namedPolicy("p", toEast, needsClass) + class("low"), want: "east=2 " + waitsForClass,
		},
		"a lazy edit": {
			manifests: bound + claimed("1", 2) + namedPolicy("p", toWest, lazy), want: "east=2 " + waitsForEdit,
		},
		"and then a new total": {manifests: bound + claimed("1", 3) + namedPolicy("p", toWest, lazy), want: "west=3"},
		"or any other edit":    {manifests: bound + claimed("2", 2) + namedPolicy("p", toWest, lazy), want: "west=2"},
		"lazy, with no edit":   {manifests: bound + claimed("1", 2) + namedPolicy("p", toEast, lazy), want: "east=2"},
		"lazy, and the older": {
			manifests: two + namedPolicy("p, "+january, toWest, lazy) + webWith(february, 1), want: "west=1",
		},
		"lazy, and the newer": {
			manifests: two + namedPolicy("p, "+february, toWest, lazy) + webWith(january, 1), want: waitsForEdit,
		},
		"a lazy policy for a resource that may be older": {
			manifests: two + namedPolicy("p", toWest, lazy) + web(2), scenario: after(t, two+web(2)),
			want: "west=2 " + waitsForEdit,
		},
		"a lazy change": {
			manifests: two + namedPolicy("p", toWest, lazy) + web(2), scenario: wasEast, want: "east=2 " + waitsForEdit,
		},
		"a lazy change with an edit": {
			manifests: two + namedPolicy("p", toWest, lazy) + webWith("labels: {a: b}", 2), scenario: wasEast, want: "west=2",
		},
		"a lazy policy takes over from a deleted one": {
			manifests: two + namedPolicy("q", toWest, lazy) + web(2), scenario: wasEast, want: "west=2",
		},
	})
}

func rebalancer(metadata, status string) string {
	return object("apps.karmada.io/v1alpha1", "WorkloadRebalancer", metadata, "status: {"+status+
		"}, spec: {workloads: [{apiVersion: apps/v1, kind: Deployment, namespace: default, name: web}]}")
}

func TestRebalancers(t *testing.T) {
	base := two + policy(dynamic) + web(4) + settled(dynamic, 4, on("east", 4))
	const finished = `finishTime: "2026-03-01T00:00:00Z"`
	const done = `, observedWorkloads: [{result: Successful,
  workload: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: web}}]`
	check(t, map[string]example{
		"unfinished":             {manifests: base + rebalancer("r", ""), want: "east=2 west=2", steps: "REBALANCED:r"},
		"finished":               {manifests: base + rebalancer("r, "+february, finished+done), want: "east=4"},
		"a workload added later": {manifests: base + rebalancer("r, "+february, finished), want: "east=2 west=2"},
		"but scheduled since":    {manifests: base + rebalancer("r, "+january, finished), want: "east=4"},
		"a second pass would differ": {
			manifests: cluster("east", "") + strings.Replace(cluster("west", ""), "pods: 6", "pods: 30", 1) + policy(dynamic) +
				web(6) + settled(dynamic, 6, on("east", 6)) + rebalancer("r", ""),
			want: "east=2 west=4 SCHEDULED_TWICE",
		},
		"its workload is not given": {manifests: rebalancer("r", ""), want: "REBALANCER_UNUSED@spec.workloads[0]"},
		"new in the change":         {manifests: base + rebalancer("r", ""), scenario: after(t, base), want: "east=2 west=2"},
		"applied by the first plan": {
			manifests: base + cluster("north", "") + rebalancer("r", ""), scenario: after(t, base+rebalancer("r", "")),
			want: "east=2 west=2", steps: "LEFT_ALONE:",
		},
	})
}

func TestSuspension(t *testing.T) {
	suspended := two + policy(dynamic) + settled(dynamic, 4, on("east", 4)+", suspension: {scheduling: true}")
	notToWest := two + namedPolicy("p", dynamic, ", suspension: {dispatchingOnClusters: {clusterNames: [west]}}") +
		web(4) + settled(dynamic, 4, on("east", 4))
	check(t, map[string]example{
		"scheduling, with no change": {manifests: suspended + web(4), want: "east=4"},
		"scheduling, with a change":  {manifests: suspended + web(6), want: "east=4 NOT_SCHEDULED"},
		"scheduling, with a loss": {
			manifests: suspended + web(4), scenario: without("east"), want: "NOT_SCHEDULED UNPLACED",
		},
		"dispatching, somewhere else": {manifests: notToWest, want: "east=4"},
		"dispatching, with a loss": {
			manifests: notToWest, scenario: without("east"), want: "west=4 DISPATCHING_SUSPENDED UNPLACED",
		},
		"a change of the scheduler": {
			manifests: two + namedPolicy("p", toEast, ", schedulerName: x") + web(1),
			scenario:  after(t, two+policy(toEast)+web(1)), want: "POLICY_REFUSED@spec.schedulerName",
		},
		"another scheduler": {
			manifests: two + namedPolicy("p", toWest, ", schedulerName: x") + web(3) + settled(toEast, 2, on("east", 2)),
			want:      "east=2 NOT_MODELLED",
		},
	})
}

func TestFeatureGates(t *testing.T) {
	held := two + namedPolicy("p", toEast, ", priority: 1") + webWith(claimOf("p"), 1)
	challenger := func(kind string, priority int) string {
		return policyOf(kind, "q", fmt.Sprintf("priority: %d, preemption: Always, "+
			"resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, namespace: default, name: web}]", priority))
	}
	const apart = toEast + ", workloadAffinity: {antiAffinity: {groupByLabelKey: g}}"
	api := func(group string) string {
		return object("apps/v1", "Deployment", "api, uid: u, labels: {g: "+group+"}", "")
	}
	const inGroup = " NOT_MODELLED@spec.placement.workloadAffinity"
	tainted := cluster("east", "taints: [{key: k, effect: NoExecute}]") + web(1)
	taintPolicy := func(status string) string {
		return policyOf("ClusterTaintPolicy", "t", "taints: [{key: k, effect: NoSchedule}], "+
			`addOnConditions: [{conditionType: Ready, operator: In, statusValues: ["`+status+`"]}]`)
	}
	down := bareCluster("east", `status: {conditions: [{type: Ready, status: "False"}]}`)
	check(t, map[string]example{
		"preemption": {
			manifests: held + challenger("PropagationPolicy", 2), want: "east=1 CLAIM_KEPT NOT_MODELLED@spec.preemption",
		},
		"not at the same priority":     {manifests: held + challenger("PropagationPolicy", 1), want: "east=1 CLAIM_KEPT"},
		"not by a cluster-wide policy": {manifests: held + challenger("ClusterPropagationPolicy", 2), want: "east=1"},
		"workload affinity": {
			manifests: two + policy(apart) + webWith("labels: {g: x}", 1) + api("x"), want: "east=1 east=1" + inGroup + inGroup,
		},
		"alone in its group": {
			manifests: two + policy(apart) + webWith("labels: {g: x}", 1) + api("z"), want: "east=1 east=1",
		},
		"a taint that is tolerated for a time": {
			manifests: tainted +
				policy("clusterTolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]"),
			want: "east=1 NOT_MODELLED",
		},
		"or for ever": {manifests: tainted + policy("clusterTolerations: [{key: k, operator: Exists}]"), want: "east=1"},
		"application failover": {
			manifests: two + web(1) + namedPolicy("p", toEast,
				", propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: 5}}}"),
			want: "east=1 NOT_MODELLED",
		},
		"a taint policy that applies": {manifests: down + taintPolicy("False"), want: "NOT_MODELLED"},
		"one that does not":           {manifests: down + taintPolicy("Unknown"), want: ""},
	})
}

func TestChangesOfClusters(t *testing.T) {
	placed := policy("") + web(1)
	noAPI := cluster("east", "") + bareCluster("west", "spec: {}, status: {apiEnablements: []}")
	onProd := overridePolicy("targetCluster: {labelSelector: {matchLabels: {env: prod}}}, " +
		"overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}")
	relabelled := cluster("east, labels: {env: prod}", "") + cluster("west", "")
	check(t, map[string]example{
		"a status reschedules nothing": {
			manifests: two + placed, scenario: after(t, noAPI+placed), want: "east=1 WOULD_DIFFER",
		},
		"a label does": {
			manifests: relabelled + placed, scenario: after(t, noAPI+placed), want: "east=1 west=1",
		},
		"and so does an edit": {
			manifests: two + policy("") + webWith("labels: {a: b}", 1), scenario: after(t, noAPI+placed), want: "east=1 west=1",
		},
		"a label renders nothing again": {
			manifests: relabelled + placed + onProd, scenario: after(t, two+placed+onProd),
			want: "east=1 west=1 OVERRIDES_DELAYED",
		},
		"a new override does": {
			manifests: relabelled + placed + onProd, scenario: after(t, two+placed), want: "east=1 west=1",
		},
		"the replicas of the base's binding add to the room": {
			manifests: cluster("east", "") + policy(dynamic) + web(10), want: "east=10",
			scenario: after(t, cluster("east", "")+policy(dynamic)+web(8)+settled(dynamic, 8, on("east", 8))),
		},
		"a single zone": {
			manifests: cluster("east", "zone: a") + cluster("west", "zone: a, zones: [b]") + web(1) +
				policy("clusterAffinity: {fieldSelector: {matchExpressions: [{key: zone, operator: In, values: [a]}]}}"),
			want: "east=1",
		},
	})
}

func TestOldDefaultTolerationsAreNoChange(t *testing.T) {
	toleration := func(key string) string {
		return `{"key": "` + key + `", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}`
	}
	old := toleration("cluster.karmada.io/not-ready") + ", " + toleration("cluster.karmada.io/unreachable")
	manifests := func(wanted, applied string) string {
		return two + web(4) + policy(equal+", clusterTolerations: ["+wanted+"]") + binding(`{"replicaScheduling": {}, `+
			`"clusterTolerations": [`+applied+"]}", on("east", 4))
	}
	check(t, map[string]example{
		"alone":               {manifests: manifests("", old), want: "east=4 WOULD_DIFFER"},
		"after its own":       {manifests: manifests(toleration("k"), toleration("k")+", "+old), want: "east=4 WOULD_DIFFER"},
		"its own is removed":  {manifests: manifests("", toleration("k")+", "+old), want: "east=2 west=2"},
		"the file adds them":  {manifests: manifests(old, ""), want: "east=2 west=2"},
		"only one is removed": {manifests: manifests("", toleration("cluster.karmada.io/not-ready")), want: "east=2 west=2"},
	})
}

func TestWhatIsNeverPropagated(t *testing.T) {
	selecting := func(apiVersion, kind string) string {
		return bareCluster("east", "") +
			policyOf("ClusterPropagationPolicy", "p", "resourceSelectors: [{apiVersion: "+apiVersion+", kind: "+kind+"}]")
	}
	selected := func(apiVersion, kind, namespace string) string {
		return selecting(apiVersion, kind) + object(apiVersion, kind, "x, namespace: "+namespace, "")
	}
	widgets := object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com",
		`spec: {group: example.com, names: {kind: Widget}, scope: Namespaced,
  versions: [{name: v1beta1, served: true}, {name: v1, served: true}, {name: v2, served: false}]}`)
	autoscaler := object("autoscaling/v1", "HorizontalPodAutoscaler", "x", "")
	const assumed, unused = "CLUSTER_WITHOUT_STATUS", " POLICY_UNUSED@spec.resourceSelectors"
	check(t, map[string]example{
		"a Lease": {
			manifests: selected("coordination.k8s.io/v1", "Lease", "a"), want: assumed + " NEVER_PROPAGATED",
		},
		"an Event":             {manifests: selected("v1", "Event", "a"), want: assumed + " NEVER_PROPAGATED"},
		"a reserved namespace": {manifests: selected("v1", "Secret", "karmada-es-a"), want: assumed + " RESERVED_NAMESPACE"},
		"a skipped namespace":  {manifests: selected("v1", "Secret", "kube-apps"), want: assumed + " RESERVED_NAMESPACE"},
		"a similar name":       {manifests: selected("v1", "Secret", "kubeflow"), want: "east=0 " + assumed},
		"a binding shows that it is not skipped": {
			manifests: selected("v1", "Secret", "kube-apps") + object("work.karmada.io/v1alpha2", "ResourceBinding",
				"b, namespace: kube-apps", "spec: {resource: {apiVersion: v1, kind: Secret, name: x}, placement: {}}"),
			want: "east=0 " + assumed,
		},
		"an old version": {
			manifests: selecting("autoscaling/v1", "HorizontalPodAutoscaler") + autoscaler, want: assumed + unused,
		},
		"the preferred version": {
			manifests: selecting("autoscaling/v2", "HorizontalPodAutoscaler") + autoscaler, want: "east=0 " + assumed,
		},
		"a CRD's old version": {
			manifests: widgets + selected("example.com/v1beta1", "Widget", "a"), want: assumed + unused,
		},
		"its highest served": {manifests: widgets + selected("example.com/v1", "Widget", "a"), want: "east=0 " + assumed},
	})
}

func TestMinGroupsCountsTheSelected(t *testing.T) {
	check(t, map[string]example{"explained": {
		manifests: two + web(1) + policy(dynamic+", spreadConstraints: [{minGroups: 2, maxGroups: 2}]"),
		want:      "east=1", steps: "FEWER_THAN_MIN_GROUPS:",
	}})
}

func TestAClusterResourceBindingShowsAScope(t *testing.T) {
	objects := plantest.Objects(t, karmada.System{}, object("example.com/v1", "Widget", "w", "")+
		object("work.karmada.io/v1alpha2", "ClusterResourceBinding", "b",
			"spec: {resource: {apiVersion: example.com/v1, kind: Widget, name: other}}"))
	if objects.Get(manifest.Key{Group: "example.com", Kind: "Widget", Name: "w"}) == nil {
		t.Error("the Widget has a namespace")
	}
}

func TestPreservedResourcesAreLeftBehind(t *testing.T) {
	item := planWeb(t, two+namedPolicy("p", toWest, ", preserveResourcesOnDeletion: true")+web(2),
		after(t, two+namedPolicy("p", toEast, ", preserveResourcesOnDeletion: true")+web(2)))
	if !item.OrphanedOn["east"] || !item.OrphanedOn["west"] {
		t.Errorf("got %v", item.OrphanedOn)
	}
}

func TestLiveNeedsOfBindingsAndClasses(t *testing.T) {
	manifests := settled(toEast, 1, on("east", 1)) + policyOf("PropagationPolicy", "p",
		"resourceSelectors: [{apiVersion: v1, kind: Service}], schedulePriority: {priorityClassName: high}")
	var got []string
	for _, n := range (karmada.System{}).LiveNeeds(plantest.Objects(t, karmada.System{}, manifests)) {
		got = append(got, n.Kind+"/"+n.Name)
	}
	if want := []string{"Service/", "PriorityClass/", "Deployment/web"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever the history, planning the same manifests again moves nothing, and no target is on a removed cluster.
func TestAnyHistorySettles(t *testing.T) {
	placements := []string{toEast, toWest, dynamic, equal, "", "clusterAffinity: {clusterNames: [eats]}"}
	options := []string{"", "", lazy, ", priority: 1", ", schedulerName: x", ", dependentOverrides: [o]"}
	version := rapid.Custom(func(t *rapid.T) string {
		tier := rapid.SampledFrom([]string{"", "labels: {tier: gold}", "labels: {tier: silver}"}).Draw(t, "labels")
		manifests := two + webWith(tier, rapid.IntRange(0, 14).Draw(t, "replicas"))
		for _, extra := range []string{cluster("north", ""), rebalancer("r", ""), overridePolicy("")} {
			manifests += rapid.SampledFrom([]string{"", extra}).Draw(t, "extra")
		}
		for _, name := range []string{"p", "q"}[:rapid.IntRange(0, 2).Draw(t, "policies")] {
			manifests += policyOf("PropagationPolicy", name, fmt.Sprintf("%s, placement: {%s}%s",
				rapid.SampledFrom([]string{deployments, goldOnly}).Draw(t, "selectors"),
				rapid.SampledFrom(placements).Draw(t, "placement"), rapid.SampledFrom(options).Draw(t, "option")))
		}
		return manifests
	})
	result := func(s fleet.Scenario) string {
		item := s.Prior[fleet.ItemKey{Key: webKey, System: "Karmada"}]
		if item == nil {
			return ""
		}
		text := item.GetError().GetCode()
		for _, target := range item.GetTargets() {
			text += fmt.Sprintf(" %s=%d", target.GetName(), target.GetReplicas())
		}
		return text
	}
	rapid.Check(t, func(rt *rapid.T) {
		history := rapid.SliceOfN(version, 1, 4).Draw(rt, "history")
		last := history[len(history)-1]
		first := after(t, history...)
		was, is := result(first), result(after(t, append(history, last)...))
		if was != is && was != "POLICY_REFUSED" { // a hub would never hold a refused version
			rt.Fatalf("%q becomes %q", was, is)
		}
		first.Without = []string{"east"}
		for _, item := range plantest.Plan(t, plantest.Load(t, karmada.System{}, last), first) {
			if err := item.Check(&first); err != nil {
				rt.Fatal(err)
			}
		}
	})
}
