package kubeapi

import (
	"reflect"

	admission "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	discovery "k8s.io/api/discovery/v1"
	flowcontrol "k8s.io/api/flowcontrol/v1"
	networking "k8s.io/api/networking/v1"
	rbac "k8s.io/api/rbac/v1"
	devices "k8s.io/api/resource/v1"
	scheduling "k8s.io/api/scheduling/v1"
	storage "k8s.io/api/storage/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

func of[T any]() reflect.Type { return reflect.TypeFor[T]() }

// fixed is defaults that depend on nothing, as a JSON object.
func fixed(fields string) func(*value) { return func(v *value) { v.fill(fields) } }

const (
	tcp       = `{"protocol":"TCP"}`
	probe     = `{"timeoutSeconds":1,"periodSeconds":10,"successThreshold":1,"failureThreshold":3}`
	fileMode  = `{"defaultMode":420}`
	httpsPort = `{"port":443}`
	rbd       = `{"pool":"rbd","user":"admin","keyring":"/etc/ceph/keyring"}`
	iscsi     = `{"iscsiInterface":"default"}`
	scaleIO   = `{"storageMode":"ThinProvisioned","fsType":"xfs"}`
	selectors = `"matchPolicy":"Equivalent","namespaceSelector":{},"objectSelector":{}`
	webhook   = selectors + `,"failurePolicy":"Fail","timeoutSeconds":10`
)

// defaults has what the server sets on each type, with the default feature gates and admission plugins.
// A value gets its defaults before the values inside it do. test/e2e/stored holds this table to a real server.
var defaults = map[reflect.Type]func(*value){
	// Pods.
	of[core.Pod]():                 pod,
	of[core.PodSpec]():             podSpec,
	of[core.Container]():           container,
	of[core.ContainerPort]():       fixed(tcp),
	of[core.Probe]():               fixed(probe),
	of[core.HTTPGetAction]():       fixed(`{"path":"/","scheme":"HTTP"}`),
	of[core.GRPCAction]():          fixed(`{"service":""}`),
	of[core.ObjectFieldSelector](): fixed(`{"apiVersion":"v1"}`),

	// Volumes.
	of[core.Volume]():                        volume,
	of[core.SecretVolumeSource]():            fixed(fileMode),
	of[core.ConfigMapVolumeSource]():         fixed(fileMode),
	of[core.DownwardAPIVolumeSource]():       fixed(fileMode),
	of[core.ProjectedVolumeSource]():         fixed(fileMode),
	of[core.ServiceAccountTokenProjection](): fixed(`{"expirationSeconds":3600}`),
	of[core.HostPathVolumeSource]():          fixed(`{"type":""}`),
	of[core.RBDVolumeSource]():               fixed(rbd),
	of[core.RBDPersistentVolumeSource]():     fixed(rbd),
	of[core.ISCSIVolumeSource]():             fixed(iscsi),
	of[core.ISCSIPersistentVolumeSource]():   fixed(iscsi),
	of[core.ScaleIOVolumeSource]():           fixed(scaleIO),
	of[core.ScaleIOPersistentVolumeSource](): fixed(scaleIO),
	of[core.AzureDiskVolumeSource](): fixed(
		`{"cachingMode":"ReadWrite","fsType":"ext4","readOnly":false,"kind":"Shared"}`),
	of[core.PersistentVolumeSpec]():        fixed(`{"persistentVolumeReclaimPolicy":"Retain","volumeMode":"Filesystem"}`),
	of[core.PersistentVolumeClaim]():       fixed(`{"apiVersion":"v1","kind":"PersistentVolumeClaim"}`),
	of[core.PersistentVolumeClaimSpec]():   fixed(`{"volumeMode":"Filesystem"}`),
	of[core.PersistentVolumeClaimStatus](): fixed(`{"phase":"Pending"}`),
	of[storage.StorageClass]():             fixed(`{"reclaimPolicy":"Delete","volumeBindingMode":"Immediate"}`),
	of[storage.CSIDriverSpec](): fixed(`{"attachRequired":true,"podInfoOnMount":false,"storageCapacity":false,
		"fsGroupPolicy":"ReadWriteOnceWithFSType","volumeLifecycleModes":["Persistent"],"requiresRepublish":false,
		"seLinuxMount":false}`),

	// Workloads.
	of[core.ReplicationController](): replicationController,
	of[apps.ReplicaSetSpec]():        fixed(`{"replicas":1}`),
	of[apps.DeploymentSpec]():        fixed(`{"replicas":1,"revisionHistoryLimit":10,"progressDeadlineSeconds":600}`),
	of[apps.DeploymentStrategy]():    rollingUpdate(`{"maxUnavailable":"25%","maxSurge":"25%"}`),
	of[apps.DaemonSet](): func(v *value) {
		v.fill(`{"deprecated.daemonset.template.generation":"1"}`, "metadata", "annotations")
	},
	of[apps.DaemonSetSpec]():           fixed(`{"revisionHistoryLimit":10}`),
	of[apps.DaemonSetUpdateStrategy](): rollingUpdate(`{"maxUnavailable":1,"maxSurge":0}`),
	of[apps.StatefulSetSpec](): fixed(`{"replicas":1,"revisionHistoryLimit":10,"podManagementPolicy":"OrderedReady",
		"persistentVolumeClaimRetentionPolicy":{}}`),
	of[apps.StatefulSetUpdateStrategy](): func(v *value) {
		v.fillIf(!v.has("type"), `{"type":"RollingUpdate","rollingUpdate":{}}`)
	},
	of[apps.RollingUpdateStatefulSetStrategy]():                fixed(`{"partition":0}`),
	of[apps.StatefulSetPersistentVolumeClaimRetentionPolicy](): fixed(`{"whenDeleted":"Retain","whenScaled":"Retain"}`),
	of[batch.Job](): job,
	of[batch.PodFailurePolicyOnPodConditionsPattern](): fixed(`{"status":"True"}`),
	of[batch.CronJobSpec](): fixed(
		`{"concurrencyPolicy":"Allow","suspend":false,"successfulJobsHistoryLimit":3,"failedJobsHistoryLimit":1}`),

	// Autoscaling.
	of[autoscalingv1.HorizontalPodAutoscalerSpec](): fixed(`{"minReplicas":1,"targetCPUUtilizationPercentage":80}`),
	of[autoscaling.HorizontalPodAutoscalerSpec](): fixed(`{"minReplicas":1,"metrics":[
		{"type":"Resource","resource":{"name":"cpu","target":{"type":"Utilization","averageUtilization":80}}}]}`),
	of[autoscaling.HorizontalPodAutoscalerBehavior](): func(v *value) {
		const double = `{"type":"Percent","value":100,"periodSeconds":15}`
		v.fill(`{"selectPolicy":"Max","policies":[`+double+`]}`, "scaleDown")
		v.fill(`{"selectPolicy":"Max","policies":[{"type":"Pods","value":4,"periodSeconds":15},`+double+`],
			"stabilizationWindowSeconds":0}`, "scaleUp")
	},

	// Networking.
	of[core.ServiceSpec](): serviceSpec,
	of[core.ServicePort](): func(v *value) {
		v.fill(tcp)
		v.setIfAbsent(v.Root.Get("port"), "targetPort")
	},
	of[core.EndpointPort]():            fixed(tcp),
	of[discovery.EndpointPort]():       fixed(`{"name":"","protocol":"TCP"}`),
	of[networking.NetworkPolicyPort](): fixed(tcp),
	of[networking.NetworkPolicySpec](): func(v *value) {
		v.fillIf(v.has("egress"), `{"policyTypes":["Ingress","Egress"]}`)
		v.fill(`{"policyTypes":["Ingress"]}`)
	},
	of[networking.IngressClassParametersReference](): fixed(`{"scope":"Cluster"}`),

	// Configuration and access.
	of[core.Secret]():              fixed(`{"type":"Opaque"}`),
	of[core.Namespace]():           namespace,
	of[core.LimitRangeItem]():      limitRangeItem,
	of[scheduling.PriorityClass](): fixed(`{"preemptionPolicy":"PreemptLowerPriority"}`),
	of[rbac.RoleRef]():             fixed(`{"apiGroup":"rbac.authorization.k8s.io"}`),
	of[rbac.Subject](): func(v *value) {
		v.fillIf(v.text("kind") != "ServiceAccount", `{"apiGroup":"rbac.authorization.k8s.io"}`)
	},

	// Extensions of the API server.
	of[admission.ValidatingWebhook]():             fixed(`{` + webhook + `}`),
	of[admission.MutatingWebhook]():               fixed(`{` + webhook + `,"reinvocationPolicy":"Never"}`),
	of[admission.RuleWithOperations]():            fixed(`{"scope":"*"}`),
	of[admission.NamedRuleWithOperations]():       fixed(`{"scope":"*"}`),
	of[admission.ServiceReference]():              fixed(httpsPort),
	of[admission.ValidatingAdmissionPolicySpec](): fixed(`{"failurePolicy":"Fail"}`),
	of[admission.MatchResources]():                fixed(`{` + selectors + `}`),
	of[extensions.CustomResourceDefinitionSpec](): definitionSpec,
	of[extensions.ServiceReference]():             fixed(httpsPort),

	// Flow control.
	of[flowcontrol.FlowSchemaSpec]():                    fixed(`{"matchingPrecedence":1000}`),
	of[flowcontrol.LimitedPriorityLevelConfiguration](): fixed(`{"nominalConcurrencyShares":30,"lendablePercent":0}`),
	of[flowcontrol.QueuingConfiguration]():              fixed(`{"handSize":8,"queues":64,"queueLengthLimit":50}`),

	// Devices.
	of[devices.ExactDeviceRequest](): deviceRequest,
	of[devices.DeviceSubRequest]():   deviceRequest,
}
