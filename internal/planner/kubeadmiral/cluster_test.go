package kubeadmiral_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/kubeadmiral"
	"github.com/umpire/umpire/internal/planner/plantest"
)

func TestClustersAreDescribed(t *testing.T) {
	east := strings.NewReplacer("name: east", "name: east, labels: {region: eu}",
		"status: {", "status: {resources: {allocatable: {cpu: 4}, available: {cpu: 1500m}}, ",
	).Replace(cluster("east", "True"))
	f := plantest.Load(t, kubeadmiral.System{}, east+object("FederatedCluster", "north", "")+
		cluster("south", "False")+strings.Replace(cluster("west", "True"), "True", "Unknown", 1))
	want := []fleet.Cluster{
		{
			Name: "east", Labels: map[string]string{"region": "eu"},
			Allocatable: capacity.Amounts{"cpu": 4000}, Free: capacity.Amounts{"cpu": 1500},
		},
		{Name: "north"},
		{Name: "south", NotReady: true},
		{Name: "west", NotReady: true},
	}
	if diff := cmp.Diff(want, f.Clusters); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestAChangeThatTheSchedulerReadsIsNamed(t *testing.T) {
	shares := "overrides: [" + eastPatches("global-scheduler", "{path: /spec/replicas, value: 1}") + "]"
	divided := joined + federated("a", placed("global-scheduler", "east"), shares)
	duplicated := joined + federated("a", placed("global-scheduler", "east"))
	byHand := joined + federated("a", placed("x", "east"))
	for _, c := range []struct{ before, old, next, want string }{
		{divided, "", "", "a: east=1"},
		{divided, "replicas: 1", "replicas: 5", "a: east=1 NOT_RESCHEDULED"},
		{duplicated, "replicas: 1", "replicas: 5", "a: east=5"},
		{duplicated, "name: west", "name: west, labels: {env: prod}", "a: east=1 NOT_RESCHEDULED"},
		{duplicated, "status: {", "spec: {taints: [{key: k, effect: NoExecute}]}\nstatus: {", "a: east=1 NOT_RESCHEDULED"},
		{byHand, "name: west", "name: west, labels: {env: prod}", "a: east=1"},
	} {
		first := plan(t, c.before)[0]
		f := plantest.Load(t, kubeadmiral.System{}, strings.Replace(c.before, c.old, c.next, 1))
		items := plantest.Plan(t, f, fleet.Scenario{Prior: map[fleet.ItemKey]*fleet.Item{first.Key(): first}})
		if got := summary(f, items); got != c.want {
			t.Errorf("%q: got %q, want %q", c.next, got, c.want)
		}
	}
}
