package kruise_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/kruise"
	"github.com/umpire/umpire/internal/planner/plantest"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/service/placement"
)

const (
	selector = "selector: {matchLabels: {app: web}}"
	pods     = "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: 'web:1'}]}}"

	deployments  = "deploymentTemplate"
	statefulSets = "statefulSetTemplate"
	advancedSets = "advancedStatefulSetTemplate"
	cloneSets    = "cloneSetTemplate"
)

// workloadOf is a valid selector and template. More is added to the workload's spec.
func workloadOf(template, more string) string {
	return fmt.Sprintf("%s, template: {%s: {metadata: {labels: {app: web}}, spec: {%[1]s, %[3]s, %s}}}",
		selector, template, pods, more)
}

// complete has the subsets a and b. Subset is added to the first.
func complete(template, more, subset string) string {
	topology := "topology: {subsets: [{name: a, " + subset + "}, {name: b}]}"
	return united("replicas: 4, "+workloadOf(template, more)+", "+topology, "")
}

func edit(t *testing.T, manifests, old, next string) string {
	t.Helper()
	testkit.Contains(t, manifests, old)
	return strings.Replace(manifests, old, next, 1)
}

func TestAdmission(t *testing.T) {
	const (
		first   = "spec.topology.subsets[0]."
		set     = "spec.template.statefulSetTemplate.spec."
		inPods  = "spec.template.deploymentTemplate.spec.template."
		rolling = "updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}"
	)
	valid := complete(deployments, "", "")
	subset := func(fields string) string { return complete(deployments, "", fields) }
	container := func(fields string) string { return edit(t, valid, "image: 'web:1'", "image: web, "+fields) }
	// The field is "" where OpenKruise accepts the object.
	for _, c := range []struct{ manifests, field string }{
		{valid, ""},
		{edit(t, valid, "name: web, uid", "name: Web, uid"), "metadata.name"},
		{edit(t, valid, "name: a,", "name: eu.west,"), first + "name"},
		{edit(t, valid, "name: a,", ""), first + "name"},
		{edit(t, valid, selector+",", ""), "spec.selector"},
		{edit(t, valid, selector, "selector: {}"), "spec.selector"},
		{edit(t, valid, selector, "selector: {matchExpressions: [{key: a, operator: In}]}"),
			"spec.selector.matchExpressions[0].values"},
		{united(threeSubsets+", template: {}, "+selector, ""), "spec.template"},
		{edit(t, valid, deployments, "cloneSetTemplate: {}, "+deployments), "spec.template"},
		{edit(t, valid, "labels: {app: web}", "labels: {}"), "spec.template.deploymentTemplate.metadata.labels"},
		{edit(t, complete(cloneSets, "", ""), "labels: {app: web}", "labels: {}"), ""},
		{edit(t, complete(cloneSets, "", ""), "spec: {"+selector+",", "spec: {"),
			"spec.template.cloneSetTemplate.spec.selector"},
		{edit(t, valid, "web}}, spec: {containers", "db}}, spec: {containers"), inPods + "metadata.labels"},
		{edit(t, valid, "containers:", "restartPolicy: Never, containers:"), inPods + "spec.restartPolicy"},
		{edit(t, valid, ", image: 'web:1'", ""), inPods + "spec.containers[0].image"},
		{container("volumeMounts: [{name: data, mountPath: /d}]"), inPods + "spec.containers[0].volumeMounts[0].name"},
		{container("ports: [{containerPort: http}]"), inPods + "spec.containers[0].ports[0].containerPort"},
		{container("resources: {requests: {cpu: 2}, limits: {cpu: 1}}"), inPods + "spec.containers[0].resources.requests"},
		{container("resources: {limits: {cpu: '1e-999999999'}}"), inPods + "spec.containers[0].resources.limits.cpu"},
		{complete(statefulSets, "replicas: 1", ""), set + "replicas"},
		{complete(cloneSets, "replicas: 1", ""), ""},
		{complete(statefulSets, rolling, ""), set + "updateStrategy.rollingUpdate.partition"},
		{complete(statefulSets, "updateStrategy: {rollingUpdate: {partition: 1}}", ""), ""},
		{complete(statefulSets, "updateStrategy: {type: OnDelete, rollingUpdate: {}}", ""),
			set + "updateStrategy.rollingUpdate"},
		{complete(statefulSets, "updateStrategy: {rollingUpdate: {maxUnavailable: 0%}}", ""),
			set + "updateStrategy.rollingUpdate.maxUnavailable"},
		{complete(statefulSets, "persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}", ""),
			set + "persistentVolumeClaimRetentionPolicy.whenScaled"},
		{subset("nodeSelectorTerm: {matchExpressions: [{key: z, operator: In, values: ['a b']}]}"), ""},
		{subset("nodeSelectorTerm: {matchExpressions: [{key: z, operator: Exists, values: [a]}]}"),
			first + "nodeSelectorTerm.matchExpressions[0].values"},
		{subset("nodeSelectorTerm: {matchFields: [{key: z, operator: In, values: [a]}]}"),
			first + "nodeSelectorTerm.matchFields[0].key"},
		{subset("tolerations: [{value: a}]"), first + "tolerations[0].operator"},
		{subset("tolerations: [{key: k, tolerationSeconds: 1}]"), first + "tolerations[0].effect"},
		{united(threeSubsets+", updateStrategy: {type: Rolling}", ""), "spec.updateStrategy.type"},
		{united(threeSubsets+", updateStrategy: {manualUpdate: {partitions: {d: 1}}}", ""),
			"spec.updateStrategy.manualUpdate.partitions"},
	} {
		item := plan(t, c.manifests, fleet.Scenario{})
		if err := item.GetError(); err.GetField() != c.field || c.field == "" && summary(item) != "a=2 b=2" {
			t.Errorf("got %v, want an error at %q, for:\n%s", item.PlanItem, c.field, c.manifests)
		}
	}
}

func TestWarnings(t *testing.T) {
	const split = "replicas: 4, topology: {subsets: [{name: a}, {name: b}]}"
	for _, c := range []struct{ manifests, code, field string }{
		{united(split+", template: {}", ""), "INCOMPLETE_TEMPLATE", "spec"},
		{united(split+", template: {deploymentTemplate: {metadata: {labels: {app: web}}, spec: {}}}, "+selector, ""),
			"INCOMPLETE_TEMPLATE", "spec.template.deploymentTemplate.spec"},
		{edit(t, complete(deployments, "", ""), "topology: {",
			"topology: {scheduleStrategy: {adaptive: {unschedulableLastSeconds: 1}}, "),
			"UNKNOWN_FIELD", "spec.topology.scheduleStrategy.adaptive.unschedulableLastSeconds"},
		{complete(cloneSets, "updateStrategy: {maxSurge: 1, rollingUpdate: {paused: true, maxSurge: 1}}", ""),
			"UNKNOWN_FIELD", "spec.template.cloneSetTemplate.spec.updateStrategy.maxSurge"},
		{complete(deployments, "", "patch: {labels: {a: b}, spec: {$setElementOrder/containers: [{name: web}]}}"),
			"UNKNOWN_FIELD", "spec.topology.subsets[0].patch.labels"},
	} {
		item := plan(t, c.manifests, fleet.Scenario{})
		if summary(item) != "a=2 b=2 "+c.code || item.GetWarnings()[0].GetField() != c.field {
			t.Errorf("got %v, want %s at %s", item.PlanItem, c.code, c.field)
		}
	}
}

func TestRemovingASubsetKeepsItsPartitionValid(t *testing.T) {
	manifests := united(threeSubsets+", updateStrategy: {manualUpdate: {partitions: {a: 1}}}", "subsetReplicas: {b: 3}")
	if got := summary(plan(t, manifests, fleet.Scenario{Without: []string{"a"}})); got != "b=4 c=3" {
		t.Errorf("got %q", got)
	}
}

func TestUpdates(t *testing.T) {
	const claim = "volumeClaimTemplates: [{metadata: {name: d}, spec: {resources: {requests: {storage: 1Gi}}}}]"
	const stored = "podManagementPolicy: OrderedReady, volumeClaimTemplates: [{apiVersion: v1, metadata: {name: d}, " +
		"spec: {resources: {requests: {storage: 1024Mi}}}, status: {phase: Pending}}]"
	const term = "nodeSelectorTerm: {matchExpressions: [{key: z, operator: Exists}]}"
	plain := complete(deployments, "", "")
	for _, c := range []struct{ before, after, want string }{
		{plain, complete(deployments, "", term), "spec.topology.subsets[0].nodeSelectorTerm"},
		{plain, complete(deployments, "", "tolerations: [{key: k}]"), "spec.topology.subsets[0].tolerations"},
		{plain, complete(deployments, "minReadySeconds: 1", "tolerations: [], patch: {}"), "a=2 b=2"},
		{plain, edit(t, complete(deployments, "", term), "name: a,", "name: c,"), "c=2 b=2"},
		{complete(deployments, "replicas: 1", ""), complete(deployments, "", term), "a=2 b=2"},
		{plain, complete(cloneSets, "", ""), "a=2 b=2 WORKLOADS_REPLACED"},
		{plain, strings.ReplaceAll(plain, "app: web", "app: db"), "a=2 b=2 NOT_MODELLED"},
		{complete(statefulSets, stored, ""), complete(statefulSets, claim+", minReadySeconds: 1", ""), "a=2 b=2"},
		{complete(statefulSets, "", ""), complete(statefulSets, claim, ""),
			"spec.template.statefulSetTemplate.spec.volumeClaimTemplates"},
		{complete(advancedSets, "", ""), complete(advancedSets, "updateStrategy: {type: OnDelete}", ""), "a=2 b=2"},
		{complete(advancedSets, "", ""), complete(advancedSets, "reserveOrdinals: [1]", ""),
			"spec.template.advancedStatefulSetTemplate.spec.reserveOrdinals"},
	} {
		item := plan(t, c.before, fleet.Scenario{})
		f := plantest.Load(t, kruise.System{}, c.after)
		// A refused update is still refused in a later plan, such as a sweep.
		for range 2 {
			item = plantest.Plan(t, f, fleet.Scenario{Prior: priorOf(item)})[0]
			if got := item.GetError().GetField() + summary(item); got != c.want {
				t.Errorf("got %q, want %q, for:\n%s", got, c.want, c.after)
			}
			if item.GetError() == nil {
				break
			}
		}
	}
}

func TestRender(t *testing.T) {
	manifests := complete(cloneSets, "", `nodeSelectorTerm: {matchExpressions: [{key: z, operator: Exists}]},
  tolerations: [{key: k}], patch: {spec: {containers: [{name: web, args: [x]}]}}`)
	manifests = edit(t, manifests, "replicas: 4", "replicas: 4, updateStrategy: {manualUpdate: {partitions: {a: 3}}}")
	item := plan(t, manifests, fleet.Scenario{})
	const labels = `{"app":"web","apps.kruise.io/subset-name":"a"}`
	want := `{"apiVersion":"apps.kruise.io/v1beta1","kind":"CloneSet",` +
		`"metadata":{"generateName":"web-a-","namespace":"default","labels":` + labels + `},` +
		`"spec":{"selector":{"matchLabels":` + labels + `},"template":{"metadata":{"labels":` + labels + `},` +
		`"spec":{"containers":[{"name":"web","image":"web:1","args":["x"],"resources":{}}],` +
		`"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":` +
		`{"nodeSelectorTerms":[{"matchExpressions":[{"key":"z","operator":"Exists"}]}]}}},"tolerations":[{"key":"k"}]}},` +
		`"replicas":2,"updateStrategy":{"rollingUpdate":{"partition":2}}}}`
	if got := item.Render(item.GetTargets()[0]).Object.String(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if other := item.Render(item.GetTargets()[1]).Object.String(); strings.Contains(other, "args") {
		t.Errorf("the patch of a reaches b: %s", other)
	}
}

func TestOnlyAStatefulSetGetsPodDefaults(t *testing.T) {
	for template, want := range map[string]string{statefulSets: "Always", deployments: "", advancedSets: ""} {
		item := plan(t, complete(template, "", ""), fleet.Scenario{})
		object := item.Render(item.GetTargets()[0]).Object
		if got, _ := object.Get("spec", "template", "spec", "containers", "0", "imagePullPolicy").Text(); got != want {
			t.Errorf("%s: got %q, want %q", template, got, want)
		}
	}
}

func TestABadPatchFailsOnlyItsSubset(t *testing.T) {
	for patch, want := range map[string]string{
		"{spec: {containers: [{image: x}]}}":                   "cannot be applied",
		"{spec: {containers: [{name: wbe, args: [x]}]}}":       "containers[0].image: is required",
		"{metadata: {labels: {app: db}}}":                      "must match spec.selector",
		"{metadata: {labels: {apps.kruise.io/subset-name: }}}": "changes the label",
		"[{op: add}]": "must be an object",
		"{spec: {$setElementOrder/containers: [{name: {}}, {name: {}}], containers: [{name: web}]}}": "cannot be applied",
	} {
		targets := plan(t, complete(deployments, "", "patch: "+patch), fleet.Scenario{}).GetTargets()
		testkit.Contains(t, targets[0].GetError().GetMessage(), want)
		if targets[1].GetError() != nil {
			t.Errorf("%s: b fails too: %v", patch, targets[1])
		}
	}
}

func TestASelectorWithoutLabelsFailsEverySubset(t *testing.T) {
	manifests := edit(t, complete(deployments, "", ""), selector,
		"selector: {matchExpressions: [{key: app, operator: Exists}]}")
	if got := plan(t, manifests, fleet.Scenario{}).GetTargets()[1].GetError(); got.GetField() != "spec.selector" {
		t.Errorf("got %v", got)
	}
}

func TestRenderingIsLimited(t *testing.T) {
	f := fleet.New(plantest.Objects(t, kruise.System{}, complete(deployments, "", "")))
	f.RenderLimits = placement.Limits{RenderBytes: 300}
	kruise.System{}.Load(f)
	if got := plantest.Plan(t, f, fleet.Scenario{})[0].GetError(); got.GetCode() != "LIMIT_EXCEEDED" {
		t.Errorf("got %v", got)
	}
}

func TestAWorkloadSpreadIsNamed(t *testing.T) {
	f := plantest.Load(t, kruise.System{},
		"{apiVersion: apps.kruise.io/v1alpha1, kind: WorkloadSpread, metadata: {name: s}}")
	if len(f.Warnings) != 1 || !fleet.NotModelled.Is(f.Warnings[0]) {
		t.Errorf("got %v", f.Warnings)
	}
}
