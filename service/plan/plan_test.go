package plan_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/plan"
)

type request = umpirev1.PlanRequest

func files(documents ...string) []*umpirev1.File {
	return []*umpirev1.File{{Name: "f.yaml", Content: strings.Join(documents, "\n---\n")}}
}

func cluster(name string, pods int) string {
	return fmt.Sprintf(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s, labels: {zone: %[1]s}}, status: {resourceSummary: {allocatable: {pods: %d}},
  apiEnablements: [{groupVersion: apps/v1, resources: [{kind: Deployment}]}, {groupVersion: v1, resources: [{kind: Secret}]}]}}`, name, pods)
}

func deployment(name string, replicas int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, uid: u}, spec: {replicas: %d}}`, name, replicas)
}

func policy(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: %s},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}, {apiVersion: v1, kind: Secret}], %s}}`, name, spec)
}

var (
	two     = cluster("east", 6) + "\n---\n" + cluster("west", 6)
	dynamic = policy("p", "placement: {replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}}")
	onEast  = policy("p", "placement: {clusterAffinity: {clusterNames: [east]}}")
)

func secret(value string) string {
	return `{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {kubectl.kubernetes.io/last-applied-configuration: ` + value + `}}, stringData: {k: ` + value + `, same: hunter0}}`
}

// describe writes a plan in a form that is short to assert on.
func describe(reply *umpirev1.PlanResponse, err error) string {
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	note := func(notes ...*umpirev1.Note) {
		for _, n := range notes {
			if n != nil {
				fmt.Fprintf(&out, "%s %s\n", n.GetCode(), n.GetMessage())
			}
		}
	}
	for _, item := range reply.GetItems() {
		fmt.Fprintf(&out, "%s by %s:", item.GetName(), item.GetPolicy())
		for _, t := range append(item.GetTargets(), item.GetLeaving()...) {
			fmt.Fprintf(&out, " %s %d>%d", t.GetName(), t.GetCurrent(), t.GetReplicas())
		}
		fmt.Fprintf(&out, " changed=%t lost=%d %v\n", item.GetChanged(), item.GetLost(), item.GetAddedActions())
		for _, t := range item.GetTargets() {
			fmt.Fprintln(&out, t.GetDiff(), t.GetObject().AsMap())
		}
		note(append(append(item.GetWarnings(), item.GetError()), item.GetExplanation()...)...)
	}
	for _, loss := range reply.GetLosses() {
		note(append(loss.GetCasualties(), loss.GetWarnings()...)...)
	}
	for _, sweep := range reply.GetSweeps() {
		note(append(sweep.GetFailures(), sweep.GetShrinks()...)...)
	}
	note(append(reply.GetWarnings(), reply.GetErrors()...)...)
	return out.String() + fmt.Sprintf("failed=%t", reply.GetFailed())
}

func TestPlan(t *testing.T) {
	live := `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: b, resourceVersion: "7", annotations: {propagationpolicy.karmada.io/name: p}}, spec: {replicas: 3}, status: {replicas: 3}}`
	equal := policy("p", "placement: {replicaScheduling: {}}")
	for name, c := range map[string]struct {
		req        *request
		says       []string
		neverShows string
	}{
		"an unchanged fleet changes nothing": {
			req:  &request{Base: files(two, dynamic, deployment("web", 5)), Files: files(deployment("web", 5), dynamic, two)},
			says: []string{"changed=false", "failed=false"}, neverShows: "changed=true",
		},
		"a change moves replicas and shows a diff": {
			req:  &request{Base: files(two, dynamic, deployment("web", 4), deployment("old", 2)), Files: files(two, onEast, deployment("web", 4))},
			says: []string{"web by p: east 2>4 west 2>0 changed=true", "-  replicas: 2\n+  replicas: 4", "old by : east 1>0 west 1>0 changed=true"},
		},
		"removing a policy tears nothing down": {
			req:  &request{Base: files(two, dynamic, deployment("web", 4)), Files: files(two, deployment("web", 4))},
			says: []string{"east 2>2 west 2>2", "NO_POLICY"},
		},
		"an unreadable document is not a deleted one": {
			req:  &request{Base: files(two, dynamic, deployment("web", 4)), Files: files(two, dynamic, "replicas: {{ .Values.n }}")},
			says: []string{"east 2>2 west 2>2", "MAYBE_UNREADABLE", "unrendered template"},
		},
		"no input": {req: &request{Files: files("")}, says: []string{"NO_INPUT"}},
		"slips outside a policy's spec": {
			req: &request{Files: files(two, dynamic, strings.Replace(onEast, "Propagation", "Propagatoin", 1),
				`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replica: 6, template: {spec: {containers: [{image: "{{ .Values.i }}", resources: {request: {}}}]}}}}`)},
			says: []string{`did you mean "PropagationPolicy"?`, `did you mean "replicas"?`, `did you mean "requests"?`, "UNRENDERED_TEMPLATE"},
		},
		"what a Secret holds is not shown": {
			req: &request{Render: true, Files: files("password: *hunter", `{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, metadata: {name: c, labels: {a: b}}}`,
				`{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterProfile, metadata: {name: p}, spec: {clusterSelector: {matchLabels: {a: b}}, policyRefs: [{kind: Secret, name: s}]}}`,
				`{apiVersion: v1, kind: Secret, type: addons.projectsveltos.io/cluster-profile, metadata: {name: s}, stringData: {a: "{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {k: hunter}}"}}`)},
			says: []string{"content:(masked)", "names no anchor"}, neverShows: "hunter",
		},
		"a better policy takes nothing that is claimed": {
			req:  &request{Base: files(two, onEast, deployment("web", 1)), Files: files(two, onEast, policy("q", "priority: 9"), deployment("web", 1))},
			says: []string{"web by p: east 1>1 changed=false", "CLAIM_KEPT"},
		},
		"a file over a live object invents no move": {
			req:  &request{Live: files(two, equal, live), Files: files(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}`)},
			says: []string{"east 1>1 west 2>2 changed=false"}, neverShows: "NO_UID",
		},
		"a file keeps the server's defaults and the autoscaler's count, but not what it applied before": {
			req: &request{Render: true, Live: files(two, equal, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: u, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"paused":true}}'}},
  spec: {replicas: 4, paused: true, template: {spec: {containers: [{name: a, imagePullPolicy: Always}]}}}}`),
				Files: files(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: a}]}}}}`)},
			says: []string{"east 2>2 west 2>2", "-  paused: true", "imagePullPolicy:Always"},
		},
		"a tie that needs a uid says so": {
			req:  &request{Strict: true, Files: files(two, equal, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}`)},
			says: []string{"NO_UID", "failed=true"},
		},
		"without": {
			req:  &request{Files: files(two, dynamic, deployment("web", 4)), Without: []string{"east"}},
			says: []string{"west 2>4 east 2>0 changed=true lost=2"},
		},
		"planned replicas add no room": {
			req:  &request{Files: files(two, dynamic, deployment("web", 10)), Survive: true},
			says: []string{"WOULD_NOT_FIT Without east:", "4 missing", "failed=true"},
		},
		"a workload on one cluster does not survive": {
			req:  &request{Files: files(two, policy("p", "placement: {replicaScheduling: {replicaDivisionPreference: Aggregated}}"), deployment("web", 2)), Survive: true},
			says: []string{"LOSES_EVERY_REPLICA Deployment/default/web runs only on east"},
		},
		"static weights that overfill the survivor": {
			req: &request{Files: files(two, equal, deployment("web", 10)), Survive: true}, says: []string{"WOULD_NOT_FIT", "west (10, with room for 6)"},
		},
		"survivors that do not fit together": {
			req:  &request{Files: files(two, dynamic, deployment("a", 4), deployment("b", 4)), Survive: true},
			says: []string{"do not fit on west together: they need 8 pods where 6 are left", "failed=false"},
		},
		"a sweep": {
			req: &request{Files: files(two, dynamic, deployment("web", 1)), Scale: []string{"deployments/web=1..20"}}, says: []string{"At 13..20 replicas", "failed=true"},
		},
		"a condition": {
			req: &request{Condition: []string{"east:Dns=False"}, Files: files(two, `{apiVersion: remedy.karmada.io/v1alpha1, kind: Remedy, metadata: {name: r},
  spec: {actions: [TrafficControl], decisionMatches: [{}, {clusterConditionMatch: {conditionType: Dns, operator: Equal, conditionStatus: "False"}}]}}`)},
			says: []string{"east by : changed=true lost=0 [TrafficControl]", "west by : changed=false"},
		},
		"why not": {
			req:  &request{Explain: true, Only: []string{"deployment/web"}, Files: files(two, onEast, policy("q", "priority: -1"), deployment("web", 1), deployment("api", 1))},
			says: []string{"west fails the affinity test: it is not in clusterNames.", "loses to p: it has the higher priority"}, neverShows: "api by",
		},
		"secrets are masked, but their changes show": {
			req:  &request{Render: true, Base: files(two, onEast, secret("hunter1")), Files: files(two, onEast, secret("hunter2"))},
			says: []string{"-  k: (masked)\n+  k: (masked, changed)", "changed=true"}, neverShows: "hunter",
		},
		"secrets on request": {req: &request{Render: true, ShowSecrets: true, Files: files(two, onEast, secret("hunter2"))}, says: []string{"k:hunter2"}},
		"typos and broken documents": {
			req: &request{Files: files(policy("p", "placement: {clusterAffinity: {clusterName: [east]}}"), "a: b: c", "replicaCount: 3", two, deployment("web", 1), deployment("web", 2),
				`{apiVersion: apps/v1, kind: Deployment, metadata: {name: bad}, spec: {replicas: "2"}}`)},
			says: []string{
				`f.yaml:2: PropagationPolicy/default/p: spec.placement.clusterAffinity.clusterName: unknown field, which is ignored; did you mean "clusterNames"?`,
				"UNREADABLE f.yaml:4:", "NOT_AN_OBJECT", "DUPLICATE_OBJECT", "east 0>2", "spec.replicas: must be a whole number",
			},
		},
		"mistyped questions": {
			req:  &request{Files: files(two, dynamic, deployment("web", 1)), Without: []string{"eats"}, Only: []string{"Deployment/wbe"}},
			says: []string{`did you mean "east"?`, `did you mean "Deployment/web"?`},
		},
		"a sweep past its limit": {req: &request{Files: files(two), Scale: []string{"a/b=0..2000000000"}}, says: []string{"max-sweep-steps"}},
		"a vast quantity": {
			req: &request{Files: files(strings.Replace(cluster("east", 1), "pods: 1", `pods: "1e999999999"`, 1))}, says: []string{"allocatable.pods: is not a valid quantity"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := describe(plan.New().Plan(t.Context(), c.req))
			if testkit.Contains(t, got, c.says...); c.neverShows != "" && strings.Contains(got, c.neverShows) {
				t.Errorf("%q is in:\n%s", c.neverShows, got)
			}
		})
	}
}

func TestAPlanStopsWithItsCaller(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	planned := 0
	service := plan.New(plan.WithProgress(func(stage string, _, _ int) {
		if stage == "planning" {
			planned++
			cancel()
		}
	}))
	if _, err := service.Plan(ctx, &request{Files: files(two, dynamic, deployment("a", 1), deployment("b", 1))}); status.Code(err) != codes.Canceled || planned != 1 {
		t.Errorf("got %v after %d workloads", err, planned)
	}
}

func ExampleService_Plan() {
	reply, err := plan.New().Plan(context.Background(), &umpirev1.PlanRequest{Files: []*umpirev1.File{{Name: "web.yaml", Content: `
apiVersion: apps.kruise.io/v1alpha1
kind: UnitedDeployment
metadata: {name: web}
spec:
  replicas: 6
  topology: {subsets: [{name: east, replicas: 2}, {name: west}]}`}}})
	if err != nil {
		panic(err)
	}
	for _, target := range reply.GetItems()[0].GetTargets() {
		fmt.Println(target.GetName(), target.GetReplicas())
	}
	// Output:
	// east 2
	// west 4
}
