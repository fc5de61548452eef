# The policy public of examples/fleet, as Karmada's own scheduler has it.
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
