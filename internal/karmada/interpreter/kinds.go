// Package interpreter has the rules of the resource interpreters that Karmada ships: how many replicas an object has,
// what one of them needs, where a cluster's share is written, and which objects it refers to.
package interpreter

import "k8s.io/apimachinery/pkg/runtime/schema"

// Kind is what Karmada knows about one kind of object. The zero value is a kind that it has no interpreter for.
type Kind struct {
	// Version is the only API version that the interpreter is for. It is empty for Kubernetes' own kinds,
	// which the API server converts.
	Version string
	// CountField is the field of the spec that holds the replicas, if one field does.
	CountField string
	// HasComponents says that with the feature gate MultiplePodTemplatesScheduling, Karmada reads its pods as components.
	HasComponents bool

	read       func(*reader) *Workload
	write      writer
	references []referrer
}

const (
	podTemplate = "spec.template.spec"
	kruise      = "apps.kruise.io"
	fluxSource  = "source.toolkit.fluxcd.io"
)

// Kyverno's kinds and Kruise's SidecarSet are left out. They have no replicas, and nothing follows them.
var kinds = map[string]Kind{
	"Pod":              {read: readPod, references: refer(storedPodAt("spec"))},
	"Deployment.apps":  counted("", "replicas", readBuiltIn, storedPodAt(podTemplate)),
	"ReplicaSet.apps":  counted("", "replicas", readBuiltIn, storedPodAt(podTemplate)),
	"StatefulSet.apps": counted("", "replicas", readBuiltIn, statefulSetReferences),
	"Job.batch":        counted("", "parallelism", readJob, storedPodAt(podTemplate)),
	"DaemonSet.apps":   {references: refer(storedPodAt(podTemplate))},
	"CronJob.batch":    {references: refer(storedPodAt("spec.jobTemplate." + podTemplate))},

	"Ingress.networking.k8s.io":           {references: refer(named(secret, "spec.tls.*.secretName"))},
	"ServiceImport.multicluster.x-k8s.io": {Version: "v1alpha1", references: refer(serviceImportReferences)},

	"CloneSet." + kruise:     counted("v1alpha1", "replicas", readKruise, podAt(podTemplate)),
	"StatefulSet." + kruise:  counted("v1beta1", "replicas", readKruise, podAt(podTemplate)),
	"BroadcastJob." + kruise: counted("v1alpha1", "parallelism", readBroadcastJob, podAt(podTemplate)),
	// Its spec.template is not a pod template, so Karmada finds no requests and no references there.
	"UnitedDeployment." + kruise: counted("v1alpha1", "replicas", readKruise, podAt(podTemplate)),
	"DaemonSet." + kruise:        {Version: "v1alpha1", references: refer(podAt(podTemplate))},
	"AdvancedCronJob." + kruise: {
		Version: "v1alpha1", references: refer(podAt("spec.template.jobTemplate|broadcastJobTemplate." + podTemplate)),
	},

	"Workflow.argoproj.io":             counted("v1alpha1", "parallelism", readWorkflow, workflowReferences...),
	"FlinkDeployment.flink.apache.org": {Version: "v1beta1", HasComponents: true, read: readFlink},

	"Job.batch.volcano.sh":                  {Version: "v1alpha1", HasComponents: true},
	"SparkApplication.sparkoperator.k8s.io": {Version: "v1beta2", HasComponents: true},

	"Notebook.kubeflow.org": {Version: "v1", read: readNotebook},
	"MPIJob.kubeflow.org":   {Version: "v2beta1", HasComponents: true},
	"PyTorchJob.kubeflow.org": {
		Version: "v1", HasComponents: true, references: refer(podAt("spec.pytorchReplicaSpecs.Master|Worker.template.spec")),
	},
	"TFJob.kubeflow.org": {
		Version: "v1", HasComponents: true,
		references: refer(podAt("spec.tfReplicaSpecs.PS|Worker|Chief|Master|Evaluator.template.spec")),
	},

	"RayCluster.ray.io": {Version: "v1", HasComponents: true},
	"RayJob.ray.io": {
		Version: "v1", HasComponents: true,
		references: append(rayPods("spec.rayClusterSpec"), podAt("spec.submitterPodTemplate.spec")),
	},
	"RayService.ray.io": {
		Version: "v1", read: readRayService, write: writeRayService, references: rayPods("spec.rayClusterConfig"),
	},

	"HelmRelease.helm.toolkit.fluxcd.io": {Version: "v2beta1", references: refer(
		helmValuesReferences, fluxAccount, fluxSecrets("spec.chart.spec.verify", "spec.kubeConfig"))},
	"Kustomization.kustomize.toolkit.fluxcd.io": {
		Version: "v1", references: refer(fluxAccount, fluxSecrets("spec.decryption", "spec.kubeConfig")),
	},
	"GitRepository." + fluxSource:  {Version: "v1", references: refer(fluxSecrets("spec", "spec.verify"))},
	"Bucket." + fluxSource:         {Version: "v1beta2", references: refer(fluxSecrets("spec"))},
	"HelmChart." + fluxSource:      {Version: "v1beta2", references: refer(fluxSecrets("spec.verify"))},
	"HelmRepository." + fluxSource: {Version: "v1beta2", references: refer(fluxSecrets("spec"))},
	"OCIRepository." + fluxSource:  {Version: "v1beta2", references: refer(ociRepositoryReferences)},
}

// counted is a kind that has its replicas in one field of its spec.
func counted(version, field string, read func(*reader) *Workload, references ...referrer) Kind {
	return Kind{Version: version, CountField: field, read: read, write: writeField(field), references: references}
}

// For returns the interpreter of a kind. If Karmada has one only for another version, it also returns that version.
func For(gvk schema.GroupVersionKind) (kind Kind, otherVersion string) {
	kind = kinds[gvk.GroupKind().String()]
	if kind.Version != "" && kind.Version != gvk.Version {
		return Kind{}, kind.Version
	}
	return kind, ""
}

// HasReplicas reports whether Karmada reads replicas from such an object.
func (k Kind) HasReplicas() bool { return k.read != nil }

// WritesReplicas reports whether Karmada writes each cluster's share into its copy.
// If it reads replicas and does not write them, each chosen cluster gets the whole object.
func (k Kind) WritesReplicas() bool { return k.write != nil }

// HasReferences reports whether any object can follow such an object.
func (k Kind) HasReferences() bool { return len(k.references) > 0 }
