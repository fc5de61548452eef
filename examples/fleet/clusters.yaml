# The fleet, as `kubectl get clusters,remedies -o yaml` would show it, trimmed.
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: east
  labels: {traffic: public}
spec: {syncMode: Push, region: us-east}
status:
  conditions:
  - {type: Ready, status: "True"}
  - {type: ServiceDomainNameResolutionReady, status: "True"}
  apiEnablements:
  - groupVersion: v1
    resources: [{name: configmaps, kind: ConfigMap}]
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}, {name: statefulsets, kind: StatefulSet}]
  resourceSummary:
    allocatable: {cpu: "64", memory: 256Gi, pods: "330"}
    allocated: {cpu: "34", memory: 100Gi, pods: "60"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: north
  labels: {traffic: public}
spec: {syncMode: Push, region: eu-north}
status:
  conditions:
  - {type: Ready, status: "True"}
  - {type: ServiceDomainNameResolutionReady, status: "True"}
  apiEnablements:
  - groupVersion: v1
    resources: [{name: configmaps, kind: ConfigMap}]
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}, {name: statefulsets, kind: StatefulSet}]
  resourceSummary:
    allocatable: {cpu: "32", memory: 128Gi, pods: "330"}
    allocated: {cpu: "14", memory: 50Gi, pods: "60"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: west
  labels: {traffic: internal}
spec: {syncMode: Push, region: us-west}
status:
  conditions:
  - {type: Ready, status: "True"}
  - {type: ServiceDomainNameResolutionReady, status: "False"}
  apiEnablements:
  - groupVersion: v1
    resources: [{name: configmaps, kind: ConfigMap}]
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}, {name: statefulsets, kind: StatefulSet}]
  resourceSummary:
    allocatable: {cpu: "48", memory: 192Gi, pods: "330"}
    allocated: {cpu: "24", memory: 80Gi, pods: "60"}
---
apiVersion: remedy.karmada.io/v1alpha1
kind: Remedy
metadata:
  name: dns-down
spec:
  decisionMatches:
  - clusterConditionMatch:
      conditionType: ServiceDomainNameResolutionReady
      operator: Equal
      conditionStatus: "False"
  actions: [TrafficControl]
