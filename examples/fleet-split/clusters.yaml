apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: east-1
  labels: {cost: low}
spec: {syncMode: Push, region: us-east}
status:
  apiEnablements:
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}]
  resourceSummary:
    allocatable: {cpu: "32", memory: 128Gi, pods: "330"}
    allocated: {cpu: "14", memory: 50Gi, pods: "60"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: east-2
  labels: {cost: low}
spec: {syncMode: Push, region: us-east}
status:
  apiEnablements:
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}]
  resourceSummary:
    allocatable: {cpu: "32", memory: 128Gi, pods: "330"}
    allocated: {cpu: "14", memory: 50Gi, pods: "60"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: north
  labels: {cost: high}
spec: {syncMode: Push, region: eu-north}
status:
  apiEnablements:
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}]
  resourceSummary:
    allocatable: {cpu: "32", memory: 128Gi, pods: "330"}
    allocated: {cpu: "14", memory: 50Gi, pods: "60"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: west
  labels: {cost: low}
spec: {syncMode: Push, region: us-west}
status:
  apiEnablements:
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}]
  resourceSummary:
    allocatable: {cpu: "32", memory: 128Gi, pods: "330"}
    allocated: {cpu: "14", memory: 50Gi, pods: "60"}
