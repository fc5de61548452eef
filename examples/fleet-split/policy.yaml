# A policy for umpire-scheduler. Preview it with `umpire plan -f examples/fleet-split`.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: web
  namespace: shop
  annotations:
    umpire/split: |
      domainLabel: region
      balanced: {survive: {minAvailable: 70%}}
      targets:
        - min: 1
        - {labelSelector: cost=high, max: 20%, tier: 1}
spec:
  schedulerName: umpire
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement:
    replicaScheduling: {replicaSchedulingType: Divided}
