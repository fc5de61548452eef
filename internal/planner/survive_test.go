package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/planner"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var (
	duplicated = policy("p", "placement: {}")
	onTwo      = policy("p", "placement: {spreadConstraints: [{minGroups: 2, maxGroups: 2}]}")
	onFirst    = policy("p", "placement: {clusterAffinity: {clusterNames: [c0]}}")
)

const overrideReplicas = `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: o}, spec: {
  overrideRules: [{overriders: {plaintext: [{operator: replace, path: /spec/replicas, value: 0}]}}]}}`

func bare(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s}, spec: {%s}}`,
		name, spec)
}

// onBoth is an object, and a policy that sends it to every cluster.
func onBoth(apiVersion, kind string) string {
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: x}, spec: {}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p}, spec: {
  resourceSelectors: [{apiVersion: %[1]s, kind: %[2]s}]}}`, apiVersion, kind)
}

func patchOnB(path, value string) string {
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: o}, spec: {
  overrideRules: [{targetCluster: {clusterNames: [b]},
    overriders: {plaintext: [{operator: add, path: %s, value: %s}]}}]}}`, path, value)
}

func inRegion(cluster, region string) string {
	return strings.Replace(cluster, "status: {", "spec: {region: "+region+"}, status: {", 1)
}

func notReady(cluster string) string {
	return strings.Replace(cluster, "status: {", `status: {conditions: [{type: Ready, status: "False"}], `, 1)
}

func TestSurvive(t *testing.T) {
	survive := func(documents ...string) *request { return &request{Survive: true, Files: files(documents...)} }
	check(t, map[string]example{
		"a workload that is too big already": {
			req:  survive(two, equal, deployment("web", 13)),
			says: []string{"losing east: 1 workloads, 1 casualties", "west (13, with room for 6)"},
		},
		"a duplicated workload that is too big already": {
			req:  survive(two, duplicated, deployment("web", 7)),
			says: []string{"losing east: 1 workloads, 1 casualties", "west (7, with room for 6)"},
		},
		"a binding with more replicas than the cluster can hold": {
			req: survive(two, duplicated, deployment("web", 7), `{apiVersion: work.karmada.io/v1alpha2,
  kind: ResourceBinding, metadata: {name: b}, spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: web},
  clusters: [{name: east, replicas: 7}, {name: west, replicas: 7}]}}`),
			says: []string{"west (7, with room for 6)", "failed=true"},
		},
		"only a cluster that is not ready is left": {
			req:  survive(cluster("east", 6), notReady(cluster("west", 6)), duplicated, deployment("web", 2)),
			says: []string{"LOSES_EVERY_REPLICA", "west, which is not ready", "losing west: 1 workloads, 0 casualties"},
		},
		"replicas would move to a cluster that is not ready": {
			req:  survive(two, notReady(cluster("north", 6)), equal, deployment("web", 6)),
			says: []string{"would move to north, which is not ready", "ON_CLUSTER_NOT_READY north"},
		},
		"replicas would move to a cluster whose override fails": {
			req: survive(two, cluster("north", 6), deployment("web", 2), policy("p", `placement: {clusterAffinities: [
  {affinityName: a, clusterNames: [east]}, {affinityName: b, clusterNames: [north]}]}`),
				`{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: o}, spec: {overrideRules: [
  {targetCluster: {clusterNames: [north]}, overriders: {plaintext: [{operator: remove, path: /spec/absent}]}}]}}`),
			says: []string{"would move to north, which gets no object"},
		},
		"workloads that fit alone but not together": {
			req:  survive(two, dynamic, deployment("a", 4), deployment("b", 4)),
			says: []string{"losing east: 2 workloads, 2 casualties", "8 pods where 6 are free", "failed=true"},
		},
		"workloads that never fitted together": {
			req:  survive(two, duplicated, deployment("a", 4), deployment("b", 4)),
			says: []string{"losing east: 2 workloads, 2 casualties"},
		},
		"workloads that are not shown still take room": {
			req: &request{
				Survive: true, Only: []string{"Deployment/a"}, Files: files(two, dynamic, deployment("a", 4), deployment("b", 4)),
			},
			says: []string{"losing east: 1 workloads, 1 casualties"},
		},
		"an override runs no replica anywhere": {
			req:  survive(two, equal, deployment("web", 2), overrideReplicas),
			says: []string{"None of its replicas runs", "failed=true"},
		},
		"an item with no replicas that has no other cluster": {
			req: survive(two, onEast, secret("s")), says: []string{"WOULD_NOT_FIT Secret/default/s", "failed=true"},
		},
		"a CronJob that would move is down until then": {
			req: survive(two, `{apiVersion: batch/v1, kind: CronJob, metadata: {name: j}}`,
				bare("a", ""), bare("b", ""),
				`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p}, spec: {
  resourceSelectors: [{apiVersion: batch/v1, kind: CronJob}], placement: {spreadConstraints: [{maxGroups: 1}]}}}`),
			says: []string{"LOSES_EVERY_REPLICA CronJob/default/j"},
		},
		"a DaemonSet whose other cluster has the taint of one that is down": {
			req: survive(onBoth("apps/v1", "DaemonSet"), bare("a", ""),
				bare("b", "taints: [{key: cluster.karmada.io/not-ready, effect: PreferNoSchedule}]")),
			says: []string{"losing a: 0 workloads, 1 casualties", "losing b: 0 workloads, 0 casualties"},
		},
		"a CronJob that is suspended on its other cluster": {
			req:  survive(onBoth("batch/v1", "CronJob"), bare("a", ""), bare("b", ""), patchOnB("/spec/suspend", "true")),
			says: []string{"losing a: 0 workloads, 1 casualties", "losing b: 0 workloads, 0 casualties"},
		},
		"a workload whose other cluster would refuse it": {
			req:  survive(onBoth("apps/v1", "Deployment"), bare("a", ""), bare("b", ""), patchOnB("/spec/paused", "[]")),
			says: []string{"b (its overrides give no valid object)", "losing b: 1 workloads, 0 casualties"},
		},
		"an exact fit survives": {
			req:  survive(two, dynamic, deployment("a", 4), deployment("b", 2)),
			says: []string{"failed=false"},
		},
		"unknown room is not called fine": {
			req: survive(cluster("east", 6), `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: west}}`,
				equal, deployment("web", 4)),
			says: []string{"ROOM_UNKNOWN east", "move to west", "failed=false"},
		},
	})
}

func TestLosingAGroup(t *testing.T) {
	fleet := files(inRegion(cluster("a", 6), "eu"), inRegion(cluster("b", 6), "eu"), inRegion(cluster("c", 6), "us"),
		strings.Replace(cluster("d", 6), "name: d", "name: d, labels: {tier: gold}", 1), dynamic, deployment("web", 16))
	check(t, map[string]example{
		"each cluster alone": {req: &request{Files: fleet, Survive: true}, says: []string{"failed=false"}},
		"by region": {
			req: &request{Files: fleet, SurviveBy: "region"},
			says: []string{
				"losing region=eu: 1 workloads, 1 casualties", "losing region=us: 1 workloads, 0 casualties",
				"losing d: 1 workloads, 0 casualties", "NOT_GROUPED region",
			},
		},
		"without a region": {
			req:  &request{Files: fleet, Without: []string{"region=eu"}},
			says: []string{"losing region=eu: 1 workloads, 1 casualties", "lost=8"},
		},
		"without a label": {
			req: &request{Files: fleet, Without: []string{"tier=gold"}}, says: []string{"d 4>0", "failed=false"},
		},
		"mistyped keys and values": {
			req:  &request{Files: fleet, Without: []string{"tier=glod"}, SurviveBy: "regoin"},
			says: []string{`without[0] suggests "gold"`, `surviveBy suggests "region"`},
		},
	})
}

func drawFleet(t *rapid.T) []*umpirev1.File {
	policies := []string{dynamic, aggregated, equal, duplicated, onTwo, onFirst}
	documents := []string{rapid.SampledFrom(policies).Draw(t, "policy"), secret("s")}
	for i := range rapid.IntRange(2, 4).Draw(t, "clusters") {
		c := cluster(fmt.Sprint("c", i), rapid.IntRange(0, 12).Draw(t, "pods"))
		c = inRegion(c, rapid.SampledFrom([]string{"eu", "us"}).Draw(t, "region"))
		if rapid.IntRange(0, 5).Draw(t, "ready") == 5 {
			c = notReady(c)
		}
		documents = append(documents, c)
	}
	for i := range rapid.IntRange(0, 3).Draw(t, "workloads") {
		documents = append(documents, deployment(fmt.Sprint("w", i), rapid.IntRange(1, 8).Draw(t, "replicas")))
	}
	return files(documents...)
}

func mustPlan(t *rapid.T, req *request) *umpirev1.PlanResponse {
	reply, err := planner.Plan(t.Context(), req, options())
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestWithoutGivesTheVerdictOfSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := &request{Files: drawFleet(t), Survive: true}
		req.SurviveBy = rapid.SampledFrom([]string{"", "region"}).Draw(t, "key")
		if rapid.Bool().Draw(t, "is a change") {
			req.Base = drawFleet(t)
		}
		failsAnyway := mustPlan(t, &request{Files: req.GetFiles()}).GetFailed()
		for _, loss := range mustPlan(t, req).GetLosses() {
			without := mustPlan(t, &request{Base: req.GetBase(), Files: req.GetFiles(), Without: []string{loss.GetCluster()}})
			if diff := cmp.Diff(loss, without.GetRemoval(), protocmp.Transform()); diff != "" {
				t.Fatal(diff)
			}
			if req.Base == nil && !failsAnyway && without.GetFailed() != (len(loss.GetCasualties()) > 0) {
				t.Fatalf("the verdicts differ:\n%s", describe(without, nil))
			}
		}
	})
}

// freePods is what each cluster has left once every item is placed.
func freePods(reply *umpirev1.PlanResponse) map[string]int64 {
	pods := map[string]int64{}
	for _, use := range reply.GetClusterUse() {
		pods[use.GetCluster()] = use.GetResources()[0].GetAllocatable()
	}
	for _, item := range reply.GetItems() {
		for _, target := range item.GetTargets() {
			pods[target.GetName()] -= int64(target.GetReplicas())
		}
	}
	return pods
}

// This checks the verdict against the plan that it is about, with no code of the verdict's own.
func TestALossThatPassesLeavesEveryWorkloadRunning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reply := mustPlan(t, &request{Files: drawFleet(t), Without: []string{"c0"}})
		if reply.GetFailed() {
			return
		}
		pods := freePods(reply)
		for _, item := range reply.GetItems() {
			for _, target := range item.GetTargets() {
				gains := target.GetReplicas() > target.GetCurrent()
				if item.GetLost() > 0 && gains && pods[target.GetName()] < 0 {
					t.Fatalf("%s moves to %s, which is too full:\n%s", item.GetName(), target.GetName(), describe(reply, nil))
				}
			}
			if len(item.GetTargets()) == 0 {
				t.Fatalf("%s runs nowhere:\n%s", item.GetName(), describe(reply, nil))
			}
		}
	})
}

func TestSurviveInOtherSystems(t *testing.T) {
	member := func(name string) string {
		return fmt.Sprintf(`{apiVersion: core.kubeadmiral.io/v1alpha1, kind: FederatedCluster, metadata: {name: %s},
  status: {conditions: [{type: Joined, status: "True"}, {type: Ready, status: "True"}],
    resources: {allocatable: {cpu: 10}, available: {cpu: 4}}}}`, name)
	}
	federated := func(replicas int, patch, status string) *request {
		return &request{Survive: true, Files: files(member("a"), member("b"), fmt.Sprintf(`
{apiVersion: core.kubeadmiral.io/v1alpha1, kind: FederatedObject, metadata: {name: w}, status: {clusters: [%s]}, spec: {
  template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: w}, spec: {replicas: %d,
    template: {spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}}}},
  placements: [{controller: c, placement: [{cluster: a}, {cluster: b}]}],
  overrides: [{controller: c, clusters: [{cluster: b, patches: [%s]}]}]}}`, status, replicas, patch))}
	}
	const created = "{cluster: a, status: OK}, {cluster: b, status: OK}"
	check(t, map[string]example{
		"a federated workload that fits":   {req: federated(4, "", ""), says: []string{"failed=false"}},
		"one that is too big":              {req: federated(5, "", ""), says: []string{"b (5, with room for 4)"}},
		"one that runs already":            {req: federated(6, "", created), says: []string{"failed=false"}},
		"one that the cluster cannot hold": {req: federated(11, "", created), says: []string{"b (11, with room for 10)"}},
		"one that a patch breaks": {
			req:  federated(1, "{op: replace, path: /spec/template/spec/containers, value: x}", ""),
			says: []string{"OVERRIDE_BREAKS_TYPE b", "losing a: 1 workloads, 1 casualties"},
		},
		"a subset that schedules nothing": {
			req: &request{Survive: true, Files: files(`{apiVersion: apps.kruise.io/v1beta1, kind: UnitedDeployment,
  metadata: {name: u}, spec: {replicas: 4, topology: {subsets: [{name: a}, {name: b}]}}, status: {subsetStatuses: [
    {name: a, replicas: 2, readyReplicas: 2},
    {name: b, replicas: 2, conditions: [{type: Schedulable, status: "False"}]}]}}`)},
			says: []string{"move to b, where it cannot run", "losing b: 1 workloads, 0 casualties"},
		},
	})
}
