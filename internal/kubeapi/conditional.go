package kubeapi

import (
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
)

// This file has the defaults that depend on other fields.

// AssignedPort stands for a node port, which only the server can choose.
const AssignedPort = "30000"

func podSpec(v *value) {
	v.fill(`{"dnsPolicy":"ClusterFirst","restartPolicy":"Always","securityContext":{},
		"terminationGracePeriodSeconds":30,"schedulerName":"default-scheduler"}`)
	v.setIfAbsent(v.Root.Get("serviceAccount"), "serviceAccountName")
	if name := v.Root.Get("serviceAccountName"); name != nil {
		v.Put(jsontree.Pointer{"serviceAccount"}, name)
	}
}

func container(v *value) {
	name, _, hasDigest := strings.Cut(v.text("image"), "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	v.fillIf(tag == "latest" || name != "" && !hasTag && !hasDigest, `{"imagePullPolicy":"Always"}`)
	v.fill(`{"imagePullPolicy":"IfNotPresent","terminationMessagePath":"/dev/termination-log",
		"terminationMessagePolicy":"File"}`)
}

func volume(v *value) {
	for field := range v.Root.All() {
		if field != "name" {
			return
		}
	}
	v.fill(`{"emptyDir":{}}`)
}

// pod has what a Pod gets and a pod template does not.
func pod(v *value) {
	v.fill(`{"enableServiceLinks":true,"priority":0,"preemptionPolicy":"PreemptLowerPriority"}`, "spec")
	for _, list := range []string{"containers", "initContainers"} {
		v.each(func(c *value) {
			c.fillFrom(c.Root.Get("resources", "limits"), "resources", "requests")
			if v.has("spec", "hostNetwork") {
				c.each(func(port *value) { port.setIfAbsent(port.Root.Get("containerPort"), "hostPort") }, "ports")
			}
		}, "spec", list)
	}
	v.fill(`{"tolerations":[]}`, "spec")
	for _, taint := range []string{"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"} {
		if !toleratesEviction(v.Root.Get("spec", "tolerations"), taint) {
			toleration := parse(`{"key":"` + taint + `","operator":"Exists","effect":"NoExecute","tolerationSeconds":300}`)
			_ = v.Add(jsontree.Pointer{"spec", "tolerations", "-"}, toleration) // it fails only on a value of the wrong type
		}
	}
}

func toleratesEviction(tolerations *jsontree.Node, taint string) bool {
	for _, t := range tolerations.All() {
		key, effect := t.TextAt("key"), t.TextAt("effect")
		if (key == "" || key == taint) && (effect == "" || effect == "NoExecute") {
			return true
		}
	}
	return false
}

func rollingUpdate(limits string) func(*value) {
	return func(v *value) {
		v.fill(`{"type":"RollingUpdate"}`)
		v.fillIf(v.text("type") == "RollingUpdate", limits, "rollingUpdate")
	}
}

// inheritPodLabels fills the map at path, if that is empty.
func inheritPodLabels(v *value, path ...string) {
	if !v.has(path...) {
		v.fillFrom(v.Root.Get("spec", "template", "metadata", "labels"), path...)
	}
}

func replicationController(v *value) {
	v.fill(`{"replicas":1}`, "spec")
	inheritPodLabels(v, "spec", "selector")
	inheritPodLabels(v, "metadata", "labels")
}

// job has what a Job gets and a CronJob's template does not.
func job(v *value) {
	v.fillIf(v.Root.Get("spec", "parallelism") == nil, `{"parallelism":1,"completions":1}`, "spec")
	v.fillIf(v.Root.Get("spec", "backoffLimitPerIndex") != nil, `{"backoffLimit":2147483647}`, "spec")
	v.fillIf(v.has("spec", "podFailurePolicy"), `{"podReplacementPolicy":"Failed"}`, "spec")
	v.fill(`{"backoffLimit":6,"completionMode":"NonIndexed","suspend":false,"manualSelector":false,
		"podReplacementPolicy":"TerminatingOrFailed"}`, "spec")
	if !v.has("spec", "manualSelector") {
		const prefix = "batch.kubernetes.io/"
		name := v.text("metadata", "name")
		v.fill(toJSON(map[string]string{prefix + "controller-uid": Assigned}), "spec", "selector", "matchLabels")
		v.fill(toJSON(map[string]string{
			"job-name": name, prefix + "job-name": name, "controller-uid": Assigned, prefix + "controller-uid": Assigned,
		}), "spec", "template", "metadata", "labels")
	}
	inheritPodLabels(v, "metadata", "labels")
}

// serviceSpec assumes a server that has only IPv4 addresses to give.
func serviceSpec(v *value) {
	v.fill(`{"type":"ClusterIP","sessionAffinity":"None"}`)
	if v.text("sessionAffinity") == "ClientIP" {
		v.fill(`{"timeoutSeconds":10800}`, "sessionAffinityConfig", "clientIP")
	} else {
		v.drop("sessionAffinityConfig")
	}
	serviceType := v.text("type")
	if serviceType == "ExternalName" {
		return
	}
	if v.text("clusterIP") == "None" && !v.has("selector") && !v.has("ipFamilyPolicy") {
		v.fill(`{"ipFamilyPolicy":"RequireDualStack","ipFamilies":["IPv4","IPv6"]}`)
	}
	v.fill(`{"internalTrafficPolicy":"Cluster","ipFamilyPolicy":"SingleStack","ipFamilies":["IPv4"],
		"clusterIP":"` + Assigned + `"}`)
	v.fill(toJSON(map[string][]string{"clusterIPs": {v.text("clusterIP")}}))
	v.fillIf(serviceType != "ClusterIP" || v.has("externalIPs"), `{"externalTrafficPolicy":"Cluster"}`)
	if serviceType == "LoadBalancer" {
		v.fill(`{"allocateLoadBalancerNodePorts":true}`)
		v.fillIf(v.text("externalTrafficPolicy") == "Local", `{"healthCheckNodePort":`+AssignedPort+`}`)
	}
	if serviceType == "NodePort" || v.has("allocateLoadBalancerNodePorts") {
		v.each(func(port *value) {
			port.dropIfEmpty("nodePort")
			port.fill(`{"nodePort":` + AssignedPort + `}`)
		}, "ports")
	}
}

func namespace(v *value) {
	name := jsontree.String(v.text("metadata", "name"))
	v.Put(jsontree.Pointer{"metadata", "labels", "kubernetes.io/metadata.name"}, name)
	v.fill(`{"finalizers":["kubernetes"]}`, "spec")
}

func limitRangeItem(v *value) {
	if v.text("type") == "Container" {
		v.fillFrom(v.Root.Get("max"), "default")
		v.fillFrom(v.Root.Get("default"), "defaultRequest")
		v.fillFrom(v.Root.Get("min"), "defaultRequest")
	}
}

func definitionSpec(v *value) {
	kind := v.text("names", "kind")
	v.fill(toJSON(map[string]string{"singular": strings.ToLower(kind), "listKind": kind + "List"}), "names")
	v.fill(`{"conversion":{"strategy":"None"}}`)
}

func deviceRequest(v *value) {
	v.fill(`{"allocationMode":"ExactCount"}`)
	v.fillIf(v.text("allocationMode") == "ExactCount", `{"count":1}`)
}
