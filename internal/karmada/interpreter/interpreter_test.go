package interpreter_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/interpreter"
)

const (
	deployment = "apps/v1 Deployment"
	cloneSet   = "apps.kruise.io/v1alpha1 CloneSet"
	flink      = "flink.apache.org/v1beta1 FlinkDeployment"
	rayService = "ray.io/v1 RayService"
	workflow   = "argoproj.io/v1alpha1 Workflow"
)

// parse makes an object from "APIVERSION KIND" and the fields of its spec.
func parse(t interface{ Fatal(...any) }, typeName, spec string) (interpreter.Kind, *jsontree.Node) {
	text, err := yaml.YAMLToJSON([]byte("{metadata: {name: x}, spec: {" + spec + "}}"))
	if err != nil {
		t.Fatal(err)
	}
	object, err := jsontree.Parse(string(text), 100)
	if err != nil {
		t.Fatal(err)
	}
	apiVersion, name, _ := strings.Cut(typeName, " ")
	kind, _ := interpreter.For(schema.FromAPIVersionAndKind(apiVersion, name))
	return kind, object
}

func template(pod string) string { return "template: {spec: {" + pod + "}}" }

func cpu(amount int) string { return fmt.Sprintf("resources: {requests: {cpu: %d}}", amount) }

func oneContainer(cpus int) string { return template("containers: [{" + cpu(cpus) + "}]") }

func TestRead(t *testing.T) {
	for _, c := range []struct{ typeName, spec, want string }{
		{deployment, "", "1 map[]"},
		{deployment, "replicas: -1", "bad spec.replicas"},
		{deployment, `replicas: "2"`, "bad spec.replicas"},
		{deployment, template("containers: [{resources: {limits: {cpu: 2, gpu: 1, a.io/gpu: 1}, requests: {cpu: 1}}}]"),
			"1 map[a.io/gpu:1 cpu:1000]"},
		{"batch/v1 Job", "parallelism: 5, completions: 3", "3 map[]"},
		{"v1 Pod", "containers: [{" + cpu(1) + "}], overhead: {cpu: 10m}", "1 map[cpu:1010]"},
		{cloneSet, "replicas: 6, " + oneContainer(2), "6 map[cpu:2000]"},
		{cloneSet, oneContainer(2), "bad spec.replicas"},
		{cloneSet, "replicas: 6", "bad spec.template"},
		{"apps.kruise.io/v1beta1 CloneSet", "replicas: 6", "none"},
		{"apps.kruise.io/v1beta1 StatefulSet", "replicas: 2, " + oneContainer(1), "2 map[cpu:1000]"},
		{"apps.kruise.io/v1alpha1 UnitedDeployment",
			"replicas: 4, template: {deploymentTemplate: {spec: {" + oneContainer(1) + "}}}", "4 map[]"},
		{"apps.kruise.io/v1alpha1 BroadcastJob", oneContainer(1), "1 map[cpu:1000]"},
		{"apps.kruise.io/v1alpha1 BroadcastJob", "parallelism: 50%, " + oneContainer(1), "bad spec.parallelism"},
		{"kubeflow.org/v1 Notebook", "replicas: 3, " + oneContainer(1), "1 map[cpu:1000]"},
		{"argoproj.io/v1alpha1 Rollout", "replicas: 3", "none"},
		{workflow, "parallelism: 3, containers: [{" + cpu(1) + "}]", "3 map[]"},
		{flink, "", "2 map[]"},
		{flink, `job: {parallelism: 7}, flinkConfiguration: {taskmanager.numberOfTaskSlots: "2"}`, "5 map[]"},
		{flink, `job: {parallelism: 7}, flinkConfiguration: {taskmanager.numberOfTaskSlots: "0"}`, "2 map[]"},
		{flink, `jobManager: {replicas: 2, resource: {cpu: 0.5, memory: 1Ki}},
		  taskManager: {replicas: 3, resource: {cpu: 2, memory: 2048m}}`, "5 map[cpu:2000 memory:1024]"},
		{flink, "taskManager: {resource: {memory: 2g}}", "bad spec.taskManager.resource.memory"},
		{flink, "taskManager: {replicas: 1e30}", "bad spec"},
		{rayService, "", "0 map[]"},
		{rayService, "rayClusterConfig: {headGroupSpec: {" + oneContainer(1) + "}, workerGroupSpecs: [{replicas: 2, " +
			oneContainer(3) + "}, {replicas: 4}]}", "7 map[cpu:3000]"},
		{rayService, "rayClusterConfig: {headGroupSpec: {template: {}}, workerGroupSpecs: [{" + oneContainer(3) + "}]}",
			"1 map[]"},
	} {
		kind, object := parse(t, c.typeName, strings.ReplaceAll(c.spec, "\t", ""))
		got := "none"
		switch w, bad := kind.Read(object); {
		case bad != nil:
			got = "bad " + strings.Join(bad.Path, ".")
		case w != nil:
			maps.DeleteFunc(w.Estimate, func(_ string, amount int64) bool { return amount == 0 })
			got = fmt.Sprint(w.Limit(w.Count), w.Estimate)
		}
		if got != c.want {
			t.Errorf("%s {%s}: got %s, want %s", c.typeName, c.spec, got, c.want)
		}
	}
}

func TestAPodMayTakeMoreThanItsEstimate(t *testing.T) {
	app, sidecar := "containers: [{"+cpu(2)+"}], ", "{restartPolicy: Always, "+cpu(1)+"}"
	for pod, want := range map[string][2]int64{
		app + "initContainers: [{" + cpu(3) + "}]":                  {3000, 3000},
		app + "initContainers: [" + sidecar + "]":                   {2000, 3000},
		app + "initContainers: [" + sidecar + ", {" + cpu(3) + "}]": {3000, 4000},
		app + "initContainers: [{" + cpu(3) + "}, " + sidecar + "]": {3000, 3000},
		app + cpu(5):                                      {2000, 5000},
		app + "resources: {limits: {cpu: 5}}":             {2000, 2000},
		"containers: [{}], resources: {limits: {cpu: 5}}": {0, 5000},
	} {
		kind, object := parse(t, deployment, template(pod))
		w, _ := kind.Read(object)
		if got := [2]int64{w.Estimate["cpu"], w.Request["cpu"]}; got != want {
			t.Errorf("%s: got %v, want %v", pod, got, want)
		}
	}
}

func TestAPodsLimitOnHugePagesIsItsRequest(t *testing.T) {
	kind, object := parse(t, deployment, template(
		"containers: [{resources: {limits: {hugepages-2Mi: 2Mi}}}], resources: {limits: {hugepages-2Mi: 8Mi}}"))
	w, _ := kind.Read(object)
	if w.Estimate["hugepages-2Mi"] != 2<<20 || w.Request["hugepages-2Mi"] != 8<<20 {
		t.Errorf("got the estimate %v and the request %v", w.Estimate, w.Request)
	}
}

func rayWith(sizes []int) string {
	var groups []string
	for _, size := range sizes {
		groups = append(groups, fmt.Sprintf("{replicas: %d}", size))
	}
	return "rayClusterConfig: {headGroupSpec: {template: {}}, workerGroupSpecs: [" + strings.Join(groups, ", ") + "]}"
}

func TestWorkerGroupsShareTheReplicas(t *testing.T) {
	for _, c := range []struct {
		sizes    []int
		replicas int32
		want     []int
	}{
		{[]int{9}, 4, []int{3}},
		{[]int{1, 2}, 0, []int{0, 0}},
		{[]int{1, 2}, 7, []int{2, 4}},
		{[]int{0, 0, 0}, 6, []int{2, 2, 1}},
		{[]int{1, 1, 0}, 2, []int{1, 1, -1}},
	} {
		kind, object := parse(t, rayService, rayWith(c.sizes))
		_, want := parse(t, rayService, rayWith(c.want))
		draft := jsontree.Draft{Root: object}
		kind.Write(&draft, c.replicas)
		if !jsontree.Equal(draft.Root, want) {
			t.Errorf("%v at %d: got %s, want %v", c.sizes, c.replicas, draft.Root, c.want)
		}
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typeName := rapid.SampledFrom([]string{deployment, "batch/v1 Job", cloneSet, workflow, rayService}).Draw(t, "kind")
		sizes := rapid.SliceOfN(rapid.IntRange(0, 20), 1, 5).Draw(t, "sizes")
		replicas := rapid.Int32Range(1, 1000).Draw(t, "replicas")
		kind, object := parse(t, typeName, "template: {}, "+rayWith(sizes))
		draft := jsontree.Draft{Root: object}
		kind.Write(&draft, replicas)
		if w, bad := kind.Read(draft.Root); bad != nil || w.Count != replicas {
			t.Fatalf("got %v, %v from %s", w, bad, draft.Root)
		}
	})
}

func TestReferences(t *testing.T) {
	const uses = "serviceAccountName: a"
	secretVolume := "volumes: [{secret: {secretName: s}}, {persistentVolumeClaim: {claimName: p}}]"
	ownClaim := "volumeClaimTemplates: [{metadata: {name: p}}], " + template(secretVolume)
	for _, c := range []struct{ typeName, spec, want string }{
		{"v1 Pod", `containers: [{envFrom: [{configMapRef: {name: a}}, {secretRef: {name: b}}]}],
		  initContainers: [{env: [{valueFrom: {configMapKeyRef: {name: a}}}, {value: v}]}],
		  ephemeralContainers: [{env: [{valueFrom: {secretKeyRef: {name: c, optional: true}}}]}],
		  imagePullSecrets: [{name: d}, {name: ""}], serviceAccountName: default`, "ConfigMap/a Secret/b Secret/c Secret/d"},
		{"v1 Pod", `volumes: [{configMap: {name: a}}, {projected: {sources: [{configMap: {name: b}}, {secret: {name: c}}]}},
		  {azureFile: {secretName: d}}, {csi: {nodePublishSecretRef: {name: e}}}, {rbd: {secretRef: {name: f}}}]`,
			"ConfigMap/a ConfigMap/b Secret/c Secret/d Secret/e Secret/f"},
		{deployment, template("serviceAccount: old"), "ServiceAccount/old"},
		{deployment, template("serviceAccount: old, " + uses), "ServiceAccount/a"},
		{cloneSet, template("serviceAccount: old"), ""},
		{"apps/v1 StatefulSet", ownClaim, "Secret/s"},
		{"apps.kruise.io/v1beta1 StatefulSet", ownClaim, "PersistentVolumeClaim/p Secret/s"},
		{"batch/v1 CronJob", "jobTemplate: {spec: {" + template(uses) + "}}", "ServiceAccount/a"},
		{"networking.k8s.io/v1 Ingress", "tls: [{}, {secretName: s}], defaultBackend: {service: {name: w}}", "Secret/s"},
		{"multicluster.x-k8s.io/v1alpha1 ServiceImport", "", "EndpointSlice/derived-x Service/derived-x"},
		{workflow, secretVolume + ", executor: {serviceAccountName: default}",
			"PersistentVolumeClaim/p ServiceAccount/default"},
		{"kubeflow.org/v1 PyTorchJob", "pytorchReplicaSpecs: {Worker: {" + template(uses) + "}}", "ServiceAccount/a"},
		{"kubeflow.org/v1 Notebook", template(uses), ""},
		{"ray.io/v1 RayJob", "rayClusterSpec: {workerGroupSpecs: [{" + template(uses) + "}]}", "ServiceAccount/a"},
		{"helm.toolkit.fluxcd.io/v2beta1 HelmRelease",
			"valuesFrom: [{kind: ConfigMap, name: v}], kubeConfig: {secretRef: {name: k}}", "ConfigMap/v Secret/k"},
		{"helm.toolkit.fluxcd.io/v2 HelmRelease", "valuesFrom: [{kind: ConfigMap, name: v}]", ""},
		{"source.toolkit.fluxcd.io/v1beta2 OCIRepository", "secretRef: {name: s}", ""},
		{"source.toolkit.fluxcd.io/v1beta2 OCIRepository", "secretRef: {name: s}, " + uses, "Secret/s ServiceAccount/a"},
	} {
		kind, object := parse(t, c.typeName, strings.ReplaceAll(c.spec, "\t", ""))
		var names []string
		for _, ref := range kind.References(object) {
			names = append(names, ref.Kind+"/"+ref.Name)
			if !interpreter.CanFollow(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()) {
				t.Errorf("CanFollow lacks %v", ref)
			}
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s {%s}: got %q, want %q", c.typeName, c.spec, got, c.want)
		}
	}
}
