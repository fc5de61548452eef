package planner_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type request = umpirev1.PlanRequest

func files(documents ...string) []*umpirev1.File {
	return []*umpirev1.File{{Name: "f.yaml", Content: strings.Join(documents, "\n---\n")}}
}

func cluster(name string, pods int) string {
	return fmt.Sprintf(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s}, status: {
  resourceSummary: {allocatable: {pods: %d}}, apiEnablements: [
    {groupVersion: apps/v1, resources: [{kind: Deployment}]}, {groupVersion: v1, resources: [{kind: Secret}]}]}}`,
		name, pods)
}

func deployment(name string, replicas int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, uid: u}, spec: {replicas: %d}}`,
		name, replicas)
}

// web is a Deployment as a user writes it, with no uid.
func web(spec string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {` + spec + `}}`
}

func policy(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: %s},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}, {apiVersion: v1, kind: Secret}], %s}}`,
		name, spec)
}

func secret(value string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, stringData: {k: %s, same: hunter0},
  metadata: {name: s, annotations: {kubectl.kubernetes.io/last-applied-configuration: %[1]s}}}`, value)
}

// sveltosDeploys is a profile that deploys a ConfigMap, which is stored in a source of the given kind.
func sveltosDeploys(sourceKind, value string) string {
	data := map[string]string{"Secret": "stringData", "ConfigMap": "data"}[sourceKind]
	return fmt.Sprintf(`
{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, metadata: {name: c, labels: {a: b}}}
---
{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterProfile, metadata: {name: p},
  spec: {clusterSelector: {matchLabels: {a: b}}, policyRefs: [{kind: %s, name: s}]}}
---
{apiVersion: v1, kind: %[1]s, type: addons.projectsveltos.io/cluster-profile, metadata: {name: s},
  %s: {a: "{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {k: %s}}"}}`, sourceKind, data, value)
}

var (
	two        = cluster("east", 6) + "\n---\n" + cluster("west", 6)
	dynamic    = policy("p", "placement: {replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}}")
	aggregated = policy("p", "placement: {replicaScheduling: {replicaDivisionPreference: Aggregated}}")
	equal      = policy("p", "placement: {replicaScheduling: {}}")
	onEast     = policy("p", "placement: {clusterAffinity: {clusterNames: [east]}}")
)

func options() planner.Options {
	return planner.Options{MaxReplyBytes: 1 << 20, MaxSweepSteps: 100, Progress: func(string, int, int) {}}
}

// describe writes a plan in a form that is short to assert on.
func describe(reply *umpirev1.PlanResponse, err error) string {
	var out strings.Builder
	if err != nil {
		for _, field := range refusal.From(err).Fields {
			fmt.Fprintf(&out, "%s %s suggests %q\n", field.Code, field.Path, field.Suggestion)
		}
		return out.String() + err.Error()
	}
	allNotes := slices.Concat(reply.GetWarnings(), reply.GetErrors())
	for _, item := range reply.GetItems() {
		describeItem(&out, item)
		allNotes = slices.Concat(allNotes, item.GetWarnings(), item.GetExplanation(), []*umpirev1.Note{item.GetError()})
	}
	for _, c := range reply.GetOtherChanges() {
		fmt.Fprintf(&out, "%s %s planned=%t\n", c.GetName(), c.GetType(), c.GetPlanned())
	}
	for _, loss := range planner.Losses(reply) {
		fmt.Fprintf(&out, "losing %s: %d workloads, %d casualties\n",
			loss.GetCluster(), loss.GetWorkloads(), len(loss.GetCasualties()))
		allNotes = slices.Concat(allNotes, loss.GetCasualties(), loss.GetWarnings())
	}
	for _, sweep := range reply.GetSweeps() {
		allNotes = slices.Concat(allNotes, sweep.GetFailures(), sweep.GetShrinks())
	}
	for _, n := range allNotes {
		fmt.Fprintf(&out, "%s %s %s->%s %s\n", n.GetCode(), n.GetTarget(), n.GetField(), n.GetSuggestion(), n.GetMessage())
	}
	fmt.Fprintf(&out, "clusters=%v of %v failed=%t", reply.GetPlacementClusters(), reply.GetClusters(), reply.GetFailed())
	return out.String()
}

func describeItem(out *strings.Builder, item *umpirev1.PlanItem) {
	fmt.Fprintf(out, "%s by %s:", item.GetName(), item.GetPolicy())
	for _, t := range slices.Concat(item.GetTargets(), item.GetLeaving()) {
		fmt.Fprintf(out, " %s %d>%d", t.GetName(), t.GetCurrent(), t.GetReplicas())
	}
	fmt.Fprintf(out, " changed=%t lost=%d %v\n", item.GetChanged(), item.GetLost(), item.GetAddedActions())
	for _, t := range item.GetTargets() {
		fmt.Fprintf(out, "%sonlyReplicas=%t %v\n", t.GetDiff(), t.GetDiffIsReplicasOnly(), t.GetObject().AsMap())
	}
}

type example struct {
	req        *request
	says       []string
	neverShows string
}

func check(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			got := describe(planner.Plan(t.Context(), e.req, options()))
			for _, part := range e.says {
				if !strings.Contains(got, part) {
					t.Errorf("want %q in:\n%s", part, got)
				}
			}
			if e.neverShows != "" && strings.Contains(got, e.neverShows) {
				t.Errorf("%q is in:\n%s", e.neverShows, got)
			}
		})
	}
}

func TestChanges(t *testing.T) {
	base := files(two, dynamic, deployment("web", 4))
	check(t, map[string]example{
		"an unchanged fleet changes nothing": {
			req:  &request{Base: base, Files: files(deployment("web", 4), dynamic, two)},
			says: []string{"changed=false", "failed=false"}, neverShows: "changed=true",
		},
		"a change moves replicas and shows a diff": {
			req: &request{
				Base:  files(two, dynamic, deployment("web", 4), deployment("old", 2)),
				Files: files(two, onEast, deployment("web", 4)),
			},
			says: []string{
				"web by p: east 2>4 west 2>0 changed=true", "-  replicas: 2\n+  replicas: 4\nonlyReplicas=true",
				"old by : east 1>0 west 1>0 changed=true",
			},
		},
		"a diff with more than the replicas": {
			req:  &request{Base: base, Files: files(two, dynamic, web("replicas: 6, paused: true"))},
			says: []string{"+  paused: true", "onlyReplicas=false"}, neverShows: "onlyReplicas=true",
		},
		"removing a policy deletes nothing": {
			req:  &request{Base: base, Files: files(two, deployment("web", 4))},
			says: []string{"east 2>2 west 2>2", "NO_POLICY"},
		},
		"an unreadable document is not a deleted one": {
			req:  &request{Base: base, Files: files(two, dynamic, "replicas: {{ .Values.n }}")},
			says: []string{"east 2>2 west 2>2", "MAYBE_UNREADABLE", "unrendered template"},
		},
		"a better policy takes nothing that is claimed": {
			req: &request{
				Base:  files(two, onEast, deployment("web", 1)),
				Files: files(two, onEast, policy("q", "priority: 9"), deployment("web", 1)),
			},
			says: []string{"web by p: east 1>1 changed=false", "CLAIM_KEPT"},
		},
		"a file over a live object invents no move": {
			req: &request{Files: files(web("replicas: 3")), Live: files(two, equal, `{apiVersion: apps/v1, kind: Deployment,
  metadata: {name: web, uid: b, resourceVersion: "7", annotations: {propagationpolicy.karmada.io/name: p}},
  spec: {replicas: 3}, status: {replicas: 3}}`)},
			says: []string{"east 1>1 west 2>2 changed=false"}, neverShows: "NO_UID",
		},
		"a file keeps the server's defaults and the autoscaler's count, but not what it applied before": {
			req: &request{
				Render: true, Files: files(web("template: {spec: {containers: [{name: a}]}}")),
				Live: files(two, equal, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: u,
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"paused":true}}'}},
  spec: {replicas: 4, paused: true, template: {spec: {containers: [{name: a, imagePullPolicy: Always}]}}}}`),
			},
			says: []string{"east 2>2 west 2>2", "-  paused: true", "imagePullPolicy:Always"},
		},
	})
}

func TestInput(t *testing.T) {
	widget := files(`{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}`,
		`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p},
  spec: {resourceSelectors: [{apiVersion: example.com/v1, kind: Widget}]}}`)
	check(t, map[string]example{
		"no input":        {req: &request{Files: files("")}, says: []string{"NO_INPUT"}},
		"nothing to plan": {req: &request{Files: files(web(""))}, says: []string{"NOTHING_TO_PLAN", "Karmada"}},
		"clusters and workloads, but no policy": {
			req: &request{Strict: true, Files: files(two, web(""))}, says: []string{"NOTHING_TO_PLAN", "failed=true"},
		},
		"a lost cluster, but no policy": {
			req:  &request{Strict: true, Without: []string{"east"}, Files: files(two, web(""))},
			says: []string{"NOTHING_TO_PLAN", "failed=true"},
		},
		"a simulated condition, but no policy": {
			req:  &request{Condition: []string{"east:Ready=False"}, Files: files(two, web(""))},
			says: []string{"NOTHING_TO_PLAN"},
		},
		"a change to manifests that place nothing": {
			req:  &request{Strict: true, Without: []string{"east"}, Base: files(two, web("")), Files: files(two, web(""))},
			says: []string{"failed=false"}, neverShows: "NOTHING_TO_PLAN",
		},
		"a Job with no labels has those of its pods": {
			req: &request{Files: files(two, `{apiVersion: batch/v1, kind: Job, metadata: {name: j},
  spec: {template: {metadata: {labels: {a: b}}}}}`, `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy,
  metadata: {name: p}, spec: {resourceSelectors: [
    {apiVersion: batch/v1, kind: Job, labelSelector: {matchLabels: {a: b}}}]}}`)},
			says: []string{"j by p"},
		},
		"a template in a Secret is not quoted": {
			req:  &request{Files: files("kind: Secret\nstringData:\n  p: {{ hunter }}")},
			says: []string{"unrendered template"}, neverShows: "hunter",
		},
		"typos outside a policy's spec": {
			req: &request{Files: files(two, dynamic, strings.Replace(onEast, "Propagation", "Propagatoin", 1),
				web(`replica: 6, template: {spec: {containers: [{image: "{{ .Values.i }}", resources: {request: {}}}]}}`))},
			says: []string{
				"kind->PropagationPolicy", `did you mean "replicas"?`, `did you mean "requests"?`, "UNRENDERED_TEMPLATE",
			},
		},
		"a typo in any kind of any system": {
			req: &request{Files: files(
				`{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterTaintPolcy, metadata: {name: a}}`,
				`{apiVersion: core.kubeadmral.io/v1alpha1, kind: OverridePolicy, metadata: {name: a}}`)},
			says: []string{"kind->ClusterTaintPolicy", "apiVersion->core.kubeadmiral.io"},
		},
		"typos and broken documents": {
			req: &request{Files: files(
				policy("p", "placement: {clusterAffinity: {clusterName: [east]}}"), "a: b: c", "replicaCount: 3", two,
				deployment("web", 1), deployment("web", 2), strings.Replace(deployment("bad", 2), "2", `"2"`, 1))},
			says: []string{
				"spec.placement.clusterAffinity.clusterName->clusterNames f.yaml:2: PropagationPolicy/default/p:",
				"UNREADABLE f.yaml -> f.yaml:4:", "NOT_AN_OBJECT", "DUPLICATE_OBJECT", "east 0>2",
				"spec.replicas: must be a whole number",
			},
		},
		"a huge quantity": {
			req:  &request{Files: files(strings.Replace(cluster("east", 1), "pods: 1", `pods: "1e999999999"`, 1))},
			says: []string{"INVALID_FIELD Cluster/east status.resourceSummary.allocatable.pods"},
		},
		"a custom kind has a namespace": {req: &request{Files: widget}, says: []string{"w by p"}},
		"unless the request says that it has none": {
			req:  &request{Files: widget, ClusterScopedKinds: []string{"Widget.example.com"}},
			says: []string{"POLICY_UNUSED"}, neverShows: "w by p",
		},
		"strict fails on a warning": {
			req:  &request{Strict: true, Files: files(two, equal, web("replicas: 3"))},
			says: []string{"NO_UID", "failed=true"},
		},
		"only some clusters can be placed on": {
			req:  &request{Files: files(two, sveltosDeploys("ConfigMap", "v"))},
			says: []string{"clusters=[east west] of [default/c east west]"},
		},
	})
}

func TestSecrets(t *testing.T) {
	check(t, map[string]example{
		"values are masked, but their changes show": {
			req: &request{
				Render: true, Base: files(two, onEast, secret("hunter1")), Files: files(two, onEast, secret("hunter2")),
			},
			says: []string{"-  k: (masked)\n+  k: (masked, changed)", "changed=true"}, neverShows: "hunter",
		},
		"values are shown on request": {
			req:  &request{Render: true, ShowSecrets: true, Files: files(two, onEast, secret("hunter2"))},
			says: []string{"k:aHVudGVyMg=="},
		},
		"an object that is stored in a Secret is masked whole": {
			req:  &request{Render: true, Files: files("password: *hunter", sveltosDeploys("Secret", "hunter"))},
			says: []string{"content:(masked)", "names no anchor"}, neverShows: "hunter",
		},
		"so is the diff of an object that moves into a Secret": {
			req: &request{
				Base: files(sveltosDeploys("ConfigMap", "hunter1")), Files: files(sveltosDeploys("Secret", "hunter2")),
			},
			says: []string{"+content: (masked, changed)"}, neverShows: "hunter",
		},
	})
}

func TestWhatIf(t *testing.T) {
	fleet := func(policy string, replicas int) []*umpirev1.File {
		return files(two, policy, deployment("web", replicas))
	}
	check(t, map[string]example{
		"without": {
			req:  &request{Files: fleet(dynamic, 4), Without: []string{"east"}},
			says: []string{"west 2>4 east 2>0 changed=true lost=2"},
		},
		"planned replicas add no room": {
			req:  &request{Files: fleet(dynamic, 10), Survive: true},
			says: []string{"losing east: 1 workloads, 1 casualties", "WOULD_NOT_FIT", "4 missing", "failed=true"},
		},
		"a workload on one cluster does not survive": {
			req:  &request{Files: fleet(aggregated, 2), Survive: true},
			says: []string{"LOSES_EVERY_REPLICA Deployment/default/web", "losing west: 0 workloads, 0 casualties"},
		},
		"static weights that overfill the cluster that is left": {
			req:  &request{Files: fleet(equal, 10), Survive: true},
			says: []string{"WOULD_NOT_FIT", "west (10, with room for 6)"},
		},
		"a sweep": {
			req:  &request{Files: fleet(dynamic, 1), Scale: []string{"deployments/web=1..20"}},
			says: []string{"UNSCHEDULABLE 13..20", "failed=true"},
		},
		"a sweep up to the largest total": {
			req:  &request{Files: fleet(dynamic, 1), Scale: []string{"deployments/web=2147483646..2147483647"}},
			says: []string{"UNSCHEDULABLE 2147483646..2147483647"},
		},
		"a sweep over its limit": {
			req: &request{Files: files(two), Scale: []string{"a/b=0..2147483647"}}, says: []string{"max-sweep-steps"},
		},
		"a condition": {
			req: &request{Condition: []string{"east:Dns=False"}, Files: files(two, `{apiVersion: remedy.karmada.io/v1alpha1,
  kind: Remedy, metadata: {name: r}, spec: {actions: [TrafficControl],
  decisionMatches: [{}, {clusterConditionMatch: {conditionType: Dns, operator: Equal, conditionStatus: "False"}}]}}`)},
			says:       []string{"east by : changed=true lost=0 [TrafficControl]", "west by : changed=false"},
			neverShows: "NO_REMEDIES",
		},
		"a condition that nothing reads": {
			req: &request{Files: fleet(dynamic, 1), Condition: []string{"east:Dns=False"}}, says: []string{"NO_REMEDIES"},
		},
		"why not": {
			req: &request{
				Explain: true, Only: []string{"deployment/web"},
				Files: files(two, onEast, policy("q", "priority: -1"), deployment("web", 1), deployment("api", 1)),
			},
			says: []string{"REJECTED_AFFINITY west", "POLICY_LOST q"}, neverShows: "api by",
		},
		"mistyped names": {
			req:  &request{Files: fleet(dynamic, 1), Without: []string{"eats"}, Only: []string{"Deployment/wbe"}},
			says: []string{`UNKNOWN_VALUE without[0] suggests "east"`, `UNKNOWN_VALUE only[0] suggests "Deployment/web"`},
		},
	})
}

func TestAKindCanBeInThePlural(t *testing.T) {
	for kind, plural := range map[string]string{
		"Ingress": "ingresses", "NetworkPolicy": "networkpolicies", "Gateway": "gateways", "Endpoints": "endpoints",
		"Mesh": "meshes.example.com",
	} {
		manifests := files(fmt.Sprintf(`{apiVersion: example.com/v1, kind: %s, metadata: {name: web}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p},
  spec: {resourceSelectors: [{apiVersion: example.com/v1, kind: %[1]s}]}}`, kind))
		reply, err := planner.Plan(t.Context(), &request{Files: manifests, Only: []string{plural + "/web"}}, options())
		if len(reply.GetItems()) != 1 {
			t.Errorf("%s/web: got %v, %v", plural, reply, err)
		}
	}
}

func TestAPlanStopsWithItsCaller(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	planned := 0
	settings := options()
	settings.Progress = func(stage string, _, _ int) {
		if stage == "planning" {
			planned++
			cancel()
		}
	}
	_, err := planner.Plan(ctx, &request{Files: files(two, dynamic, deployment("a", 1), deployment("b", 1))}, settings)
	if !errors.Is(err, context.Canceled) || planned != 1 {
		t.Errorf("got %v after %d workloads", err, planned)
	}
}
