# Three Karmada clusters and three workloads. Click east in the plan to see what happens without it.
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: east}
status:
  conditions: [{type: Ready, status: "True"}]
  apiEnablements:
  - {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}
  resourceSummary:
    allocatable: {cpu: "64", pods: "330"}
    allocated: {cpu: "20", pods: "60"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: north}
status:
  conditions: [{type: Ready, status: "True"}]
  apiEnablements:
  - {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}
  resourceSummary:
    allocatable: {cpu: "32", pods: "330"}
    allocated: {cpu: "12", pods: "60"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: west}
status:
  conditions: [{type: Ready, status: "True"}]
  apiEnablements:
  - {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}
  resourceSummary:
    allocatable: {cpu: "48", pods: "330"}
    allocated: {cpu: "16", pods: "60"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, uid: 7d1c4e52-90ab-4c3e-8f16-2b5a6e0d9310}
spec:
  replicas: 12
  template:
    spec:
      containers:
      - {name: web, image: registry.example.com/shop/web, resources: {requests: {cpu: "1"}}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: weighted, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
        - {targetCluster: {clusterNames: [east]}, weight: 2}
        - {targetCluster: {clusterNames: [north, west]}, weight: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop, uid: 7d1c4e52-90ab-4c3e-8f16-2b5a6e0d9311}
spec:
  replicas: 18
  template:
    spec:
      containers:
      - {name: api, image: registry.example.com/shop/api, resources: {requests: {cpu: "1"}}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: by-room, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: api}]
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: AvailableReplicas}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway, namespace: shop, uid: 7d1c4e52-90ab-4c3e-8f16-2b5a6e0d9312}
spec:
  replicas: 2
  template:
    spec:
      containers:
      - {name: gateway, image: registry.example.com/shop/gateway, resources: {requests: {cpu: "1"}}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: everywhere, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: gateway}]
  placement:
    replicaScheduling:
      replicaSchedulingType: Duplicated
