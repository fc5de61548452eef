# Whatever has no policy of its own runs whole on every cluster.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: everywhere, namespace: shop}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment}
  - {apiVersion: v1, kind: ConfigMap}
  placement:
    replicaScheduling: {replicaSchedulingType: Duplicated}
---
# web runs where public traffic arrives, two to one.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: public, namespace: shop}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, name: web}
  placement:
    clusterAffinity:
      labelSelector:
        matchLabels: {traffic: public}
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
        - {targetCluster: {clusterNames: [east]}, weight: 2}
        - {targetCluster: {clusterNames: [north]}, weight: 1}
---
# api goes where there is room.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: by-room, namespace: shop}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, name: api}
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: AvailableReplicas}
---
# ledger stays beside its disks.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: east-only, namespace: shop}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: StatefulSet, name: ledger}
  placement:
    clusterAffinity: {clusterNames: [east]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: currency, namespace: shop}
spec:
  resourceSelectors:
  - {apiVersion: v1, kind: ConfigMap, name: settings}
  overrideRules:
  - targetCluster: {clusterNames: [north]}
    overriders:
      plaintext:
      - {path: /data/currency, operator: replace, value: EUR}
