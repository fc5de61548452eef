# One cluster, and one binding that needs ScheduleFleet.
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: east}
spec: {region: east}
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{kind: Deployment}]}]
  resourceSummary: {allocatable: {cpu: "10", pods: "100"}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: web
  namespace: default
  labels: {propagationpolicy.karmada.io/permanent-id: web}
  annotations: {umpire/split: "{}"}
spec: {schedulerName: umpire}
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  name: web-deployment
  namespace: default
  labels: {propagationpolicy.karmada.io/permanent-id: web}
  annotations: {propagationpolicy.karmada.io/namespace: default, propagationpolicy.karmada.io/name: web}
spec:
  schedulerName: umpire
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: web, uid: web}
  replicas: 3
  replicaRequirements: {resourceRequest: {cpu: "1"}}
  placement:
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}
