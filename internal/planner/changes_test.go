package planner_test

import (
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestOtherChanges(t *testing.T) {
	const note = `{apiVersion: v1, kind: ConfigMap, metadata: {name: note}, data: {k: old}}`
	fleet := strings.Join([]string{two, dynamic, deployment("web", 4)}, "\n---\n")
	change := func(before, after string) *request {
		return &request{Strict: true, Base: files(fleet, before), Files: files(fleet, after)}
	}
	check(t, map[string]example{
		"an edit": {
			req:  change(note, strings.Replace(note, "old", "new", 1)),
			says: []string{"note CHANGE_TYPE_EDITED planned=false", "CHANGE_NOT_PLANNED ConfigMap/default/note", "failed=true"},
		},
		"an addition": {req: change("", note), says: []string{"note CHANGE_TYPE_ADDED planned=false", "failed=true"}},
		"a deletion":  {req: change(note, ""), says: []string{"note CHANGE_TYPE_DELETED planned=false", "failed=true"}},
		"another order of keys is no change": {
			req:  change(note, `{data: {k: old}, kind: ConfigMap, apiVersion: v1, metadata: {name: note}}`),
			says: []string{"failed=false"}, neverShows: "CHANGE_",
		},
		"a change that is planned and moves nothing": {
			req: &request{
				Strict: true, Base: files(fleet), Files: files(strings.Replace(fleet, "placement:", "priority: 1, placement:", 1)),
			},
			says: []string{"p CHANGE_TYPE_EDITED planned=true", "failed=false"},
		},
		"an item's own change is not listed again": {
			req:  &request{Base: files(fleet), Files: files(two, dynamic, deployment("web", 6))},
			says: []string{"changed=true"}, neverShows: "CHANGE_",
		},
		"deleting a cluster moves its replicas, and is no outage": {
			req:  &request{Base: files(fleet), Files: files(cluster("east", 6), dynamic, deployment("web", 4))},
			says: []string{"east 2>4 west 2>0 changed=true lost=0"},
		},
		"unreadable input fails the plan": {req: &request{Files: files(fleet, "a: [")}, says: []string{"failed=true"}},
	})
}

func TestOtherSystemsAreNamed(t *testing.T) {
	for system, object := range map[string]string{
		"Argo CD":                 "argoproj.io/v1alpha1, kind: ApplicationSet",
		"Flux":                    "helm.toolkit.fluxcd.io/v2, kind: HelmRelease",
		"Fleet":                   "fleet.cattle.io/v1alpha1, kind: GitRepo",
		"Open Cluster Management": "cluster.open-cluster-management.io/v1beta1, kind: Placement",
		"KubeFleet":               "placement.kubernetes-fleet.io/v1, kind: ClusterResourcePlacement",
		"KubeFed":                 "types.kubefed.io/v1beta1, kind: FederatedDeployment",
	} {
		check(t, map[string]example{system: {
			req:  &request{Files: files("{apiVersion: " + object + ", metadata: {name: x}}")},
			says: []string{"SYSTEM_NOT_PLANNED " + system + " "},
		}})
	}
	check(t, map[string]example{"a Rollout is not Argo CD's": {
		req:        &request{Files: files("{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: x}}")},
		neverShows: "SYSTEM_NOT_PLANNED",
	}})
}

func TestDeletedEverywhere(t *testing.T) {
	base := files(two, onEast, deployment("web", 4), secret("s"))
	onWest := strings.Replace(onEast, "east", "west", 1)
	check(t, map[string]example{
		"its manifest is deleted": {
			req:  &request{Base: base, Files: files(two, onEast, secret("s"))},
			says: []string{"DELETED_EVERYWHERE Deployment/default/web"},
		},
		"a Secret runs nothing": {
			req: &request{Base: base, Files: files(two, onEast, deployment("web", 4))}, neverShows: "DELETED_EVERYWHERE",
		},
		"a move is no deletion": {
			req:        &request{Base: base, Files: files(two, onWest, deployment("web", 4))},
			neverShows: "DELETED_EVERYWHERE",
		},
		"nor is a simulated loss": {
			req: &request{Files: base, Without: []string{"east"}}, neverShows: "DELETED_EVERYWHERE",
		},
	})
}

func TestHarmfulChangesWarn(t *testing.T) {
	const binding = `{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: b}, spec: {
  resource: {apiVersion: apps/v1, kind: Deployment, name: web}, clusters: [{name: east, replicas: 2}]}}`
	east := strings.Replace(cluster("east", 6), "allocatable: {", "allocated: {cpu: 2}, allocatable: {cpu: 10, ", 1)
	withCPU := func(cpu string) []*umpirev1.File {
		pod := "{containers: [{name: c, resources: {requests: {cpu: " + cpu + "}}}]}"
		return files(east, onEast, binding, web("replicas: 2, template: {spec: "+pod+"}"))
	}
	withSecret := func(name, option string, more ...string) []*umpirev1.File {
		return files(append(more, two, web("template: {spec: {imagePullSecrets: [{name: "+name+"}]}}"),
			`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p}, spec: {`+option+`
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]}}`)...)
	}
	const follow = "propagateDeps: true,"
	followed, running := withSecret("s", follow, secret("v")), files(two, equal, deployment("web", 2))
	for name, c := range map[string]struct {
		base, files []*umpirev1.File
		says        string
	}{
		"running replicas ask for more than is free": {withCPU("1"), withCPU("6"), "it needs 10 cpu where 8 are free"},
		"they ask for just what is free":             {withCPU("1"), withCPU("5"), "failed=false"},
		"an override stops every replica": {
			running, files(two, equal, deployment("web", 2), overrideReplicas), "STOPS_EVERYWHERE",
		},
		"its only cluster is deleted": {
			files(two, onEast, web("")), files(cluster("west", 6), onEast, web("")), "DELETED_EVERYWHERE",
		},
		"the last cluster is deleted": {
			files(cluster("east", 6), onEast, web("")), files(onEast, web("")), "DELETED_EVERYWHERE",
		},
		"an interpreter is deleted": {
			files(two, `{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization, metadata: {name: i}}`),
			files(two), "CHANGE_NOT_PLANNED",
		},
		"propagateDeps is dropped":      {followed, withSecret("s", "", secret("v")), "no longer sends to east and west"},
		"the Secret is deleted":         {followed, withSecret("s", follow), "DEPENDENCY_LOST Secret/default/s"},
		"its name is misspelt":          {followed, withSecret("z", follow, secret("v")), "DEPENDENCY_LOST Secret/default/z"},
		"it never was in the manifests": {withSecret("z", follow), withSecret("z", follow), "failed=false"},
		"an excluded cluster is misspelt": {
			running, files(two, policy("p", "placement: {clusterAffinity: {exclude: [wets]}}"), web("")), "it names wets",
		},
		"an override's cluster is misspelt": {
			running,
			files(two, equal, web(""), strings.Replace(overrideReplicas, "[{", "[{targetCluster: {clusterNames: [wets]}, ", 1)),
			"it names wets",
		},
	} {
		req := &request{Strict: true, Base: c.base, Files: c.files}
		check(t, map[string]example{name: {req: req, says: []string{c.says}}})
	}
}

func TestAnAllowedWarningDoesNotFailAStrictPlan(t *testing.T) {
	tie := files(two, equal, web("replicas: 3"))
	check(t, map[string]example{
		"its code": {
			req: &request{Strict: true, Allow: []string{"NO_UID"}, Files: tie}, says: []string{"NO_UID", "failed=false"},
		},
		"another code": {req: &request{Strict: true, Allow: []string{"NO_ROOM"}, Files: tie}, says: []string{"failed=true"}},
	})
}

func TestAnObjectThatIsNowhere(t *testing.T) {
	manifests := files(web(""))
	only := []string{"Deployment/web"}
	check(t, map[string]example{
		"is explained": {
			req: &request{Files: manifests, Only: only, Explain: true}, says: []string{"placed nowhere", "failed=false"},
		},
		"is refused if it is only to be shown": {
			req: &request{Files: manifests, Only: only}, says: []string{"INVALID_FIELD only[0]", "--explain"},
		},
	})
}

func TestClusterUse(t *testing.T) {
	busy := strings.Replace(cluster("east", 20), "allocatable:", "allocated: {pods: 9}, allocatable:", 1)
	const binding = `{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: b}, spec: {
  resource: {apiVersion: apps/v1, kind: Deployment, name: web}, clusters: [{name: east, replicas: 4}]}}`
	live := files(busy, onEast, deployment("web", 4), binding)
	for name, c := range map[string]struct {
		req           *request
		before, after int64
	}{
		"a new workload":              {&request{Files: files(busy, onEast, deployment("web", 4))}, 9, 13},
		"what runs is counted once":   {&request{Files: live}, 9, 9},
		"a scale-down gives back":     {&request{Files: live, Scale: []string{"Deployment/web=1"}}, 9, 6},
		"so does a deletion":          {&request{Base: live, Files: files(busy, onEast)}, 9, 5},
		"a lost cluster runs nothing": {&request{Files: live, Without: []string{"east"}}, 9, 0},
		"a change to what is only planned": {
			&request{Base: files(busy, onEast, deployment("web", 4)), Files: files(busy, onEast, deployment("web", 6))}, 13, 15,
		},
		"what cannot be placed stays": {
			&request{Base: files(busy, dynamic, deployment("web", 4)), Files: files(busy, dynamic, deployment("web", 60))},
			13, 13,
		},
	} {
		reply, err := planner.Plan(t.Context(), c.req, options())
		if err != nil {
			t.Fatal(err)
		}
		pods := reply.GetClusterUse()[0].GetResources()[0]
		if pods.GetAllocatable() != 20 || pods.GetBefore() != c.before || pods.GetAfter() != c.after {
			t.Errorf("%s: got %v, want %d and then %d of 20", name, pods, c.before, c.after)
		}
	}
}
