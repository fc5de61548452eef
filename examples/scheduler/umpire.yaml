# A copy of karmada.yaml with a new name, a scheduler and an annotation.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: public-umpire
  namespace: shop
  annotations:
    umpire/split: |
      targets:
      - min: 2
spec:
  schedulerName: umpire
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
