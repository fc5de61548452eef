package karmada_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada"
	"github.com/umpire/umpire/internal/planner/plantest"
)

func patchingWest(patch string) string {
	return overridePolicy("overrideRules: [{targetCluster: {clusterNames: [west]}, " +
		"overriders: {plaintext: [" + patch + "]}}]")
}

func replicasOnWest(value string) string {
	return patchingWest("{path: /spec/replicas, operator: replace, value: " + value + "}")
}

// describeSizes gives each target as NAME=SCHEDULED/RUNS/ROOM or with its error, and then the item's warnings.
func describeSizes(item *fleet.Item) string {
	var parts []string
	for _, t := range item.GetTargets() {
		room, _ := item.Workload.Available(t.GetName())
		parts = append(parts, fmt.Sprintf("%s=%d/%d/%d%s",
			t.GetName(), t.GetReplicas(), fleet.EffectiveReplicas(t), room, t.GetError().GetCode()))
	}
	for _, warning := range item.GetWarnings() {
		parts = append(parts, warning.GetCode())
	}
	return strings.Join(parts, " ")
}

func TestWhatATargetRuns(t *testing.T) {
	divided := two + policy(equal) + web(4)
	for name, c := range map[string]struct{ manifests, want string }{
		"an override sets the count": {divided + replicasOnWest("0"), "east=2/2/6 west=2/0/6"},
		"a removed count defaults": {
			divided + patchingWest("{path: /spec/replicas, operator: remove}"), "east=2/2/6 west=2/1/6",
		},
		"a template with no replicas": {two + policy("") + web(0) + replicasOnWest("3"), "east=0/0/6 west=0/3/6"},
		"a larger request leaves less room": {
			divided + patchingWest("{path: /spec/template/spec/containers, operator: add, "+
				"value: [{resources: {limits: {cpu: 3}}}]}"), "east=2/2/6 west=2/2/1",
		},
		"a failure": {
			divided + patchingWest("{path: /spec/paused, operator: remove}"), "east=2/2/6 west=2/2/6OVERRIDE_FAILED",
		},
		"a negative count": {divided + replicasOnWest("-1"), "east=2/2/6 west=2/2/6 SIZE_UNREADABLE"},
	} {
		t.Run(name, func(t *testing.T) {
			f := plantest.Load(t, karmada.System{}, c.manifests)
			for _, s := range []fleet.Scenario{{CountsOnly: true}, {}, {CountsOnly: true}} {
				if got := describeSizes(plantest.Plan(t, f, s)[0]); got != c.want {
					t.Errorf("with CountsOnly=%t got %q, want %q", s.CountsOnly, got, c.want)
				}
			}
		})
	}
}

func TestRememberedSizesFollowTheShare(t *testing.T) {
	f := plantest.Load(t, karmada.System{}, two+policy(equal)+web(4)+
		patchingWest("{path: /spec/minReadySeconds, operator: add, value: 1}"))
	plantest.Plan(t, f, fleet.Scenario{CountsOnly: true})
	item := plantest.Plan(t, f, fleet.Scenario{CountsOnly: true, Without: []string{"east"}})[0]
	if got, want := describeSizes(item), "west=4/4/6"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAKindWhoseShareIsNotWrittenRunsWhole(t *testing.T) {
	const flink = "apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment"
	manifests := policyOf("PropagationPolicy", "p", "resourceSelectors: [{"+flink+"}], "+
		"placement: {clusterAffinity: {clusterNames: [east, west]}, "+equal+"}") +
		"---\n{" + flink + ", metadata: {name: f, uid: u}, spec: {jobManager: {replicas: 1}, taskManager: {replicas: 3}}}"
	item := plantest.Plan(t, plantest.Load(t, karmada.System{}, manifests), fleet.Scenario{Explain: true})[0]
	if got, want := describeSizes(item), "east=2/4/0 west=2/4/0"; !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if steps := fmt.Sprint(item.GetExplanation()); !strings.Contains(steps, "RUNS_OTHER_SIZE") {
		t.Errorf("no step explains it: %s", steps)
	}
}

func TestWhatRunsNowIsAfterTheOverridesOfTheFirstPlan(t *testing.T) {
	running := cluster("west", "") + policy(dynamic) + web(4) + binding(appliedDynamic, "replicas: 4, "+on("west", 4))
	first := plantest.Plan(t, plantest.Load(t, karmada.System{}, running+replicasOnWest("2")), fleet.Scenario{})[0]
	second := fleet.Scenario{Prior: map[fleet.ItemKey]*fleet.Item{first.Key(): first}}
	for name, item := range map[string]*fleet.Item{
		"the first plan":       first,
		"a changed override":   plantest.Plan(t, plantest.Load(t, karmada.System{}, running+replicasOnWest("5")), second)[0],
		"no override any more": plantest.Plan(t, plantest.Load(t, karmada.System{}, running), second)[0],
	} {
		current, counted := fleet.EffectiveReplicas(item.Current[0]), item.Workload.Running["west"]
		if current != 2 || counted != 2 {
			t.Errorf("%s: %d run now and %d are counted, want 2", name, current, counted)
		}
	}
}

func TestAnOverrideSelectsAJobByItsPodsLabels(t *testing.T) {
	const jobs = "apiVersion: batch/v1, kind: Job"
	manifests := policyOf("PropagationPolicy", "p",
		"resourceSelectors: [{"+jobs+"}], placement: {clusterAffinity: {clusterNames: [east]}}") +
		overridePolicy("resourceSelectors: [{"+jobs+", labelSelector: {matchLabels: {app: a}}}], "+
			"overriders: {plaintext: [{path: /spec/parallelism, operator: replace, value: 0}]}") +
		object("batch/v1", "Job", "j", "spec: {template: {metadata: {labels: {app: a}}}}")
	item := plantest.Plan(t, plantest.Load(t, karmada.System{}, manifests), fleet.Scenario{})[0]
	if got, want := describeSizes(item), "east=1/0/0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
